"""Holds --instr-list against the functions in the debug information of a plain build."""
import os
import re
import subprocess
from collections import defaultdict, namedtuple

ENTRY = re.compile(
    r"^0x([0-9a-f]+):( +)DW_TAG_(subprogram|structure_type|class_type)\n((?: +DW_AT.*\n)*)", re.M)
ATTRIBUTE = re.compile(r'DW_AT_(\w+)\t\("?(.*?)"?\)$', re.M)
STRUCTOR = re.compile(r"\b(\w+)(?:<.*>)?::(~?\1)[(<]")
HAS_CODE = {"low_pc", "ranges", "inline"}
LEAST_SHARE = 0.999

Function = namedtuple("Function", "file line name is_structor")


def read_entries(object_file):
    """Functions by their offset. Each has its attributes, and those of the class it is in."""
    dump = subprocess.run(["llvm-dwarfdump", "--debug-info", object_file], capture_output=True,
                          text=True, errors="replace").stdout
    functions, classes = {}, {}
    for offset, indent, tag, text in (match.groups() for match in ENTRY.finditer(dump)):
        attributes = dict(ATTRIBUTE.findall(text))
        if tag == "subprogram":
            functions[int(offset, 16)] = {**attributes, "class": classes.get(len(indent) - 2, {})}
        else:
            classes[len(indent)] = attributes
    return functions


def resolve(entry, entries):
    origin = entry.get("specification") or entry.get("abstract_origin")
    if not origin:
        return entry
    declared = resolve(entries.get(int(origin.split()[0], 16), {}), entries)
    return {**declared, **entry, "class": declared.get("class", {})}


def defined_functions(object_file):
    """Each function with code that someone wrote."""
    entries = read_entries(object_file)
    for entry in (resolve(e, entries) for e in entries.values() if HAS_CODE & e.keys()):
        name = re.match(r"~?\w*", entry.get("name", ""))[0]
        is_structor = name.lstrip("~") == entry["class"].get("name", "?").split("<")[0]
        if "artificial" in entry and entry.get("name", "").startswith("operator()"):
            entry, name = entry["class"], "lambda"
        if "artificial" not in entry and "decl_file" in entry and "decl_line" in entry:
            file = os.path.normpath(entry["decl_file"])
            yield Function(file, int(entry["decl_line"]), name, is_structor)


def compare(corpus, objects, is_own_file, rename=lambda path: path):
    """is_own_file(object, file) is false for the object's system headers, which do not count."""
    listed, structors = defaultdict(set), set()
    for line in set(corpus.list.read_text(errors="replace").splitlines()):
        place, name, _, _ = line.split("\t")
        listed[place].add(name)
        structors.update(match[2] for match in STRUCTOR.finditer(name))

    def is_listed(f):
        # gcc gives a constructor or destructor the place of its declaration, not of its body.
        return (any(f.name in name for name in listed[f"{rename(f.file)}:{f.line}"])
                or (f.is_structor and f.name in structors))

    wanted = {f for o in objects for f in defined_functions(o) if is_own_file(o, f.file)}
    missing = sorted(f for f in wanted if not is_listed(f))
    found = len(wanted) - len(missing)
    corpus.verdict(found >= LEAST_SHARE * len(wanted) > 0,
                   f"{found} of the {len(wanted)} functions in the debug information are listed")
    for function in missing[:20]:
        print(f"     not listed: {function.file}:{function.line} {function.name}")
