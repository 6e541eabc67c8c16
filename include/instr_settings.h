/* The settings of a traced program: X(variable, flag of `instr run`, value, help). */
#ifndef INSTR_SETTINGS_H
#define INSTR_SETTINGS_H

#define INSTR_DEFAULT_DIR "instr-traces"

/* clang-format off */
#define INSTR_SETTINGS(X) \
    X(INSTR_DIR, "dir", "FOLDER", \
      "Where runs are written (default ./" INSTR_DEFAULT_DIR ")") \
    X(INSTR_MODE, "mode", "MODE", \
      "trace (default); profile: totals only; flight: the newest events only; off") \
    X(INSTR_MAX_SIZE, "max-size", "SIZE", \
      "The most that a node writes, such as 200M (default 8G); a trace then goes on as totals") \
    X(INSTR_BUDGET, "budget", "SHARE", \
      "Count hot, short functions rather than time them, to keep timing under this, such as 5%") \
    X(INSTR_FILTER, "filter", "GLOBS|FILE", \
      "Record only these functions, such as 'parse*,-parse_char', or as a selection file says") \
    X(INSTR_MIN_DURATION, "min-duration", "TIME", \
      "Leave out calls that are shorter, such as 10us") \
    X(INSTR_START, "start", "HOW", \
      "recording (default); paused; or stopped before main, until `instr ctl` says otherwise") \
    X(INSTR_FLUSH_INTERVAL, "flush-interval", "TIME", \
      "Write buffers to disk this often, such as 500ms or 2s (default: when they are full)") \
    X(INSTR_BUFFER_DIR, "buffer-dir", "FOLDER", \
      "Keep buffers here (default: in the node file, or in /dev/shm where that is unsafe)") \
    X(INSTR_CLOCK, "clock", "CLOCK", \
      "auto (default): the cycle counter if it is sound; system: clock_gettime; tick: a spare core") \
    X(INSTR_EVENTS, "events", "LIST", \
      "What to record, of calls,user,locks,io,memory,messages,tracer or all; +NAME adds, -NAME removes") \
    X(INSTR_METRICS, "metrics", "LIST", \
      "Measure these too in each call: cpu, faults, switches, or counters such as cycles") \
    X(INSTR_SAMPLE, "sample", "HZ", \
      "Sample each thread's native call chain this often in a second of its CPU time")
/* clang-format on */

#endif
