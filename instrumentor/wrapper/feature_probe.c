#include "wrapper/feature_probe.h"

#include <string.h>

/* Those of the autotools, of CMake, and of zlib's script. */
static const char *const probe_names[] = {
    "conftest",   "conftest.*",      "conftest[0-9].*", "conftstm.*", "libconftest.*",
    "cmTC_?????", "libcmTC_?????.*", "ztest[0-9]*",     NULL,
};

static const char *const probe_folders[] = {
    "*/CMakeFiles/CMakeTmp/*",
    "*/CMakeFiles/CMakeScratch/*",
    "*/CMakeFiles/cmTC_?????.dir/*",
    "*/CMakeFiles/[0-9]*/CompilerId*/*",
    "*/CMakeFiles/_CMakeLTOTest-*/*",
    "*/CMakeFiles/ShowIncludes/*",
    "*/meson-private/*",
    "*/.sconf_temp/*",   /* SCons */
    "*/.conf_check_*/*", /* Waf */
    "*/objs/autotest*",  /* nginx */
    "*/ffconf.*/*",      /* FFmpeg */
    "*/config-temp/*",   /* QEMU */
    NULL,
};

static bool is_probe_path(const char *path, const char *working_folder)
{
    g_autofree char *absolute = g_canonicalize_filename(path, working_folder);
    return matches_any(probe_names, strrchr(absolute, '/') + 1) ||
           matches_any(probe_folders, absolute);
}

bool is_feature_probe(const Command *command)
{
    g_autofree char *working_folder = g_get_current_dir();
    if (is_probe_path(command->output ? command->output : "a.out", working_folder))
        return true;
    /* The first input is enough, and a link may have thousands. */
    for (guint i = 0; i < command->arguments->len; i++) {
        const Argument *argument = command->arguments->pdata[i];
        if (argument->role == ROLE_INPUT)
            return is_probe_path(argument->value, working_folder);
    }
    return false;
}
