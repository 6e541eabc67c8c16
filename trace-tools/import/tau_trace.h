/* Loads a TAU trace: a folder with a file for each thread, one of those, or tau_merge's file. */
#ifndef IMPORT_TAU_TRACE_H
#define IMPORT_TAU_TRACE_H

#include "reader/trace.h"

bool is_tau_folder(const char *path);
bool is_tau_file(const char *path);

bool load_tau_folder(Trace *trace, const char *path, GError **error);
bool load_tau_file(Trace *trace, const char *path, GError **error);

#endif
