"""Small readers of the exports that hold sums, and of TAU's files, for which none is packaged.

Each gives {function: Cost}, where a field that the format lacks is None.
"""
import gzip
import json
import re
import struct
from collections import Counter, namedtuple
from decimal import Decimal
from xml.etree import ElementTree

from timelines import fields, read_varint

Cost = namedtuple("Cost", "calls total_ns self_ns")
SVG = "{http://www.w3.org/2000/svg}"


def reported(case, *args):
    """What `instr report` says, for comparison."""
    costs = {}
    for row in json.loads(case.instr("report", "--format", "json", *args).stdout):
        before = costs.get(row["function"], (0, 0, 0))
        costs[row["function"]] = Cost(*(sum + row[key] for sum, key in zip(before, Cost._fields)))
    return costs


def without_calls(costs):
    return {name: cost._replace(calls=None) for name, cost in costs.items() if cost.total_ns}


def sum_stacks(stacks):
    """From (names with the outermost first, calls, self time)."""
    calls, totals, selves = Counter(), Counter(), Counter()
    for names, count, self_ns in stacks:
        calls[names[-1]] += count
        selves[names[-1]] += self_ns
        totals.update(dict.fromkeys(names, self_ns))
    return {name: Cost(calls[name], totals[name], selves[name]) for name in totals}


def stacks_of_events(events):
    """From one thread's (time, name, whether it opens), where None names the tracer's work."""
    stack, last = [], 0
    for time, name, opens in events:
        assert time >= last
        if stack and stack[-1] is not None:
            yield list(stack), 0, time - last
        last = time
        if not opens:
            assert stack.pop() == name
            continue
        stack.append(name)
        if name is not None:
            yield list(stack), 1, 0
    assert not stack


def folded_costs(path):
    lines = [line.rsplit(" ", 1) for line in path.read_text(encoding="utf-8").splitlines()]
    return without_calls(sum_stacks((names.split(";"), 0, int(ns)) for names, ns in lines))


def packed(data):
    at = 0
    while at < len(data):
        value, at = read_varint(data, at)
        yield value


def pprof_costs(path):
    profile = fields(gzip.decompress(path.read_bytes()))
    functions = {f[1][0]: profile[6][f[2][0]].decode() for f in map(fields, profile[5])}
    places = {place[1][0]: functions[fields(place[4][0])[1][0]] for place in map(fields, profile[4])}
    return sum_stacks(([places[i] for i in packed(sample[1][0])][::-1], *packed(sample[2][0]))
                      for sample in map(fields, profile[2]))


def speedscope_costs(path):
    file = json.loads(path.read_text(encoding="utf-8"))
    names = [frame["name"] for frame in file["shared"]["frames"]]
    return sum_stacks(stack for profile in file["profiles"] for stack in stacks_of_events(
        (event["at"], names[event["frame"]], event["type"] == "O") for event in profile["events"]))


def callgrind_costs(path):
    names, calls, totals, selves = {}, Counter(), Counter(), Counter()
    lines = iter(path.read_text(encoding="utf-8").splitlines())
    for line in lines:
        if found := re.fullmatch(r"c?fn=(\(\d+\)) ?(.*)", line):
            name = names.setdefault(*found.groups())
        elif line.startswith("calls="):
            calls[name] += int(line[6:].split()[0])
            totals[name] += int(next(lines).split()[1])
        elif line[:1].isdigit():
            selves[name] += int(line.split()[1])
    return {name: Cost(calls[name], totals[name], selves[name]) for name in calls}


def flame_frames(path):
    """(name, calls, total_ns, x, y, width) of each frame."""
    for frame in ElementTree.parse(path).getroot().findall(SVG + "svg"):
        name, total, calls = re.fullmatch(r"(.*) \(([\d,]+) ns, .*%, ([\d,]+) calls?\)",
                                          frame.find(SVG + "title").text).groups()
        yield (name, int(calls.replace(",", "")), int(total.replace(",", "")),
               *(float(frame.get(key)) for key in ("x", "y", "width")))


def tau_name(text):
    return re.sub(r" \[\{.*\} \{\d+,0\}\]$", "", text.rstrip())


def tau_profile_costs(folder):
    costs = {}
    for path in folder.glob("profile.*"):
        first, _, *lines = path.read_text(encoding="utf-8").splitlines()
        count = int(first.split()[0])
        assert lines[count] == "0 aggregates"
        for line in lines[:count]:
            _, name, numbers, group, _ = line.split('"')
            calls, _, self_us, total_us = map(Decimal, numbers.split()[:4])
            if "TAU_CALLPATH" not in group:
                before = costs.get(tau_name(name), (0, 0, 0))
                costs[tau_name(name)] = Cost(*map(sum, zip(before, (calls, total_us * 1000,
                                                                    self_us * 1000))))
    return costs


def tau_threads(folder):
    """For each thread, its records as (name, kind, parameter, microseconds)."""
    for path in sorted(folder.glob("tautrace.*.trc")):
        _, node, _, thread, _ = path.name.split(".")
        first, _, *lines = (folder / f"events.{node}.edf").read_text(encoding="utf-8").splitlines()
        assert first == f"{len(lines)} dynamic_trace_events"
        events = {int(head.split()[0]): (tau_name(name), kind[1:])
                  for head, name, kind in (line.split('"') for line in lines)}
        records = list(struct.iter_unpack("<iHHqQ", path.read_bytes()))
        assert {record[1:3] for record in records} == {(int(node), int(thread))}
        yield [(*events[number], parameter, time) for number, _, _, parameter, time in records]


def tau_costs(folder):
    return sum_stacks(stack for records in tau_threads(folder) for stack in stacks_of_events(
        (time * 1000, None if name == "FLUSH" else name, parameter == 1)
        for name, kind, parameter, time in records if kind == "EntryExit"))
