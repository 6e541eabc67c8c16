/* The settings of a traced program: X(variable, flag of `instr run`, value, help). */
#ifndef INSTR_SETTINGS_H
#define INSTR_SETTINGS_H

#define INSTR_DEFAULT_DIR "instr-traces"

/* clang-format off */
#define INSTR_SETTINGS(X) \
    X(INSTR_DIR, "dir", "FOLDER", \
      "Where runs are written (default ./" INSTR_DEFAULT_DIR ")") \
    X(INSTR_FLUSH_INTERVAL, "flush-interval", "TIME", \
      "Write buffers to disk this often, such as 500ms or 2s (default: when they are full)") \
    X(INSTR_BUFFER_DIR, "buffer-dir", "FOLDER", \
      "Keep buffers here (default: in the node file, or in /dev/shm where that is unsafe)") \
    X(INSTR_CLOCK, "clock", "auto|system", \
      "system: always call clock_gettime (default auto: read the cycle counter if it is sound)") \
    X(INSTR_EVENTS, "events", "LIST", \
      "What to record, of calls,user,locks,io,memory,messages,tracer or all; +NAME adds, -NAME removes") \
    X(INSTR_METRICS, "metrics", "LIST", \
      "Measure these too in each call: cpu, faults, switches, or counters such as cycles") \
    X(INSTR_SAMPLE, "sample", "HZ", \
      "Sample each thread's native call chain this often in a second of its CPU time")
/* clang-format on */

#endif
