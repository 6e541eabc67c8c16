#include "wrapper/flags.h"

#include <glib.h>
#include <string.h>

static const FlagRule flag_rules[] = {
    /* Stages and files */
    {"-c", VALUE_NONE, ROLE_NO_LINK, NULL},
    {"--compile", VALUE_NONE, ROLE_NO_LINK, "-c"},
    {"-o", VALUE_EITHER, ROLE_OUTPUT, NULL},
    {"--output", VALUE_LONG, ROLE_OUTPUT, "-o"},
    {"-x", VALUE_EITHER, ROLE_LANGUAGE, NULL},
    {"--language", VALUE_LONG, ROLE_LANGUAGE, "-x"},
    {"-E", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-S", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-M", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-MM", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-###", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-fsyntax-only", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"--preprocess", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"--assemble", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"--dependencies", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"--user-dependencies", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"--version", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"--target-help", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-dumpversion", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-dumpfullversion", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-dumpmachine", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-dumpspecs", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"--analyze", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"--precompile", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-emit-ast", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-cc1", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-cc1as", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-fmodule-only", VALUE_NONE, ROLE_NO_OBJECT, NULL},
    {"-show", VALUE_JOINED, ROLE_NO_OBJECT, NULL},
    {"--showme", VALUE_JOINED, ROLE_NO_OBJECT, NULL},
    {"--help", VALUE_JOINED, ROLE_NO_OBJECT, NULL},
    {"-print-", VALUE_JOINED, ROLE_NO_OBJECT, NULL},
    {"--print-", VALUE_JOINED, ROLE_NO_OBJECT, NULL},
    {"-fmodule-header", VALUE_JOINED, ROLE_NO_OBJECT, NULL},

    /* The preprocessor */
    {"-D", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"-U", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"-I", VALUE_EITHER, ROLE_PREPROCESSOR | ROLE_ASSEMBLER, NULL},
    {"-A", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"-include", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"-imacros", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"-iquote", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"-iprefix", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"-iwithprefix", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"-iwithprefixbefore", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"-ivfsoverlay", VALUE_EITHER, ROLE_PREPROCESSOR, NULL},
    {"--include", VALUE_LONG, ROLE_PREPROCESSOR, "-include"},
    {"--define-macro", VALUE_LONG, ROLE_PREPROCESSOR, NULL},
    {"--undefine-macro", VALUE_LONG, ROLE_PREPROCESSOR, NULL},
    {"--include-directory", VALUE_LONG, ROLE_PREPROCESSOR, NULL},
    {"--imacros", VALUE_LONG, ROLE_PREPROCESSOR, NULL},
    {"--assert", VALUE_LONG, ROLE_PREPROCESSOR, NULL},
    {"--embed-dir", VALUE_LONG, ROLE_PREPROCESSOR, NULL},
    {"-Xpreprocessor", VALUE_SEPARATE, ROLE_PREPROCESSOR, NULL},
    {"-Wp,", VALUE_JOINED, ROLE_PREPROCESSOR, NULL},
    {"-finput-charset=", VALUE_JOINED, ROLE_PREPROCESSOR, NULL},
    {"-undef", VALUE_NONE, ROLE_PREPROCESSOR, NULL},
    {"-traditional-cpp", VALUE_NONE, ROLE_PREPROCESSOR, NULL},
    {"-isystem", VALUE_EITHER, ROLE_SYSTEM_PATH, NULL},
    {"-isystem-after", VALUE_EITHER, ROLE_SYSTEM_PATH, NULL},
    {"-cxx-isystem", VALUE_EITHER, ROLE_SYSTEM_PATH, NULL},
    {"-idirafter", VALUE_EITHER, ROLE_SYSTEM_PATH, NULL},
    {"-isysroot", VALUE_EITHER, ROLE_SYSTEM_PATH, NULL},
    {"-iwithsysroot", VALUE_EITHER, ROLE_SYSTEM_PATH, NULL},
    {"-imultilib", VALUE_EITHER, ROLE_SYSTEM_PATH, NULL},
    {"-imultiarch", VALUE_EITHER, ROLE_SYSTEM_PATH, NULL},
    {"-include-pch", VALUE_SEPARATE, ROLE_PRECOMPILED, NULL},
    {"-P", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-C", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-CC", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-dD", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-dM", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-dN", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-dI", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-dU", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-fdirectives-only", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-fpch-preprocess", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-frewrite-includes", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-fuse-line-directives", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-fminimize-whitespace", VALUE_NONE, ROLE_TEXT_FORM, NULL},
    {"-fdebug-cpp", VALUE_NONE, ROLE_TEXT_FORM, NULL},

    /* Dependency files */
    {"-MD", VALUE_NONE, ROLE_DEPENDENCY, NULL},
    {"-MMD", VALUE_NONE, ROLE_DEPENDENCY, NULL},
    {"-MP", VALUE_NONE, ROLE_DEPENDENCY, NULL},
    {"-MG", VALUE_NONE, ROLE_DEPENDENCY, NULL},
    {"-MV", VALUE_NONE, ROLE_DEPENDENCY, NULL},
    {"--write-dependencies", VALUE_NONE, ROLE_DEPENDENCY, "-MD"},
    {"--write-user-dependencies", VALUE_NONE, ROLE_DEPENDENCY, "-MMD"},
    {"-MF", VALUE_EITHER, ROLE_DEPENDENCY, NULL},
    {"-MT", VALUE_EITHER, ROLE_DEPENDENCY, NULL},
    {"-MQ", VALUE_EITHER, ROLE_DEPENDENCY, NULL},
    {"-Wp,-MD,", VALUE_JOINED, ROLE_DEPENDENCY, NULL},
    {"-Wp,-MMD,", VALUE_JOINED, ROLE_DEPENDENCY, "-Wp,-MD,"},
    {"-Wp,-M", VALUE_JOINED, ROLE_DEPENDENCY, NULL},
    {"-fdeps-", VALUE_JOINED, ROLE_DEPENDENCY, NULL},

    /* Reports and side files */
    {"-H", VALUE_NONE, ROLE_REPORT, NULL},
    {"-MJ", VALUE_EITHER, ROLE_REPORT, NULL},
    {"-aux-info", VALUE_LONG, ROLE_REPORT, NULL},
    {"--serialize-diagnostics", VALUE_SEPARATE, ROLE_REPORT, NULL},
    {"-serialize-diagnostics", VALUE_SEPARATE, ROLE_REPORT, NULL},
    {"-fopt-info", VALUE_JOINED, ROLE_REPORT, NULL},
    {"-fanalyzer", VALUE_NONE, ROLE_REPORT, NULL},
    {"-fdiagnostics-format=", VALUE_JOINED, ROLE_REPORT, NULL},
    {"-save-temps", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"--save-temps", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-fprofile-use", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-fprofile-instr-use", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-fprofile-sample-use", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-fauto-profile", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-fbranch-probabilities", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-fprofile-note=", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-fdump-", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-ftime-trace", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-foptimization-record-file=", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-Wa,-a", VALUE_JOINED, ROLE_PRODUCT, NULL},
    {"-dumpbase", VALUE_SEPARATE, ROLE_PRODUCT, NULL},
    {"-dumpbase-ext", VALUE_SEPARATE, ROLE_PRODUCT, NULL},
    {"-dumpdir", VALUE_SEPARATE, ROLE_PRODUCT, NULL},

    /* The linker */
    {"-l", VALUE_EITHER, ROLE_LINKER, NULL},
    {"-L", VALUE_EITHER, ROLE_LINKER, NULL},
    {"-T", VALUE_EITHER, ROLE_LINKER, NULL},
    {"-u", VALUE_EITHER, ROLE_LINKER, NULL},
    {"-z", VALUE_EITHER, ROLE_LINKER, NULL},
    {"-Xlinker", VALUE_SEPARATE, ROLE_LINKER, NULL},
    {"--for-linker", VALUE_LONG, ROLE_LINKER, "-Xlinker"},
    {"--library-directory", VALUE_LONG, ROLE_LINKER, "-L"},
    {"-e", VALUE_SEPARATE, ROLE_LINKER, NULL},
    {"-rpath", VALUE_SEPARATE, ROLE_LINKER, NULL},
    {"-Tbss", VALUE_SEPARATE, ROLE_LINKER, NULL},
    {"-Tdata", VALUE_SEPARATE, ROLE_LINKER, NULL},
    {"-Ttext", VALUE_SEPARATE, ROLE_LINKER, NULL},
    {"--entry", VALUE_LONG, ROLE_LINKER, NULL},
    {"-Wl,", VALUE_JOINED, ROLE_LINKER, NULL},
    {"-fuse-ld=", VALUE_JOINED, ROLE_LINKER, NULL},
    {"--ld-path=", VALUE_JOINED, ROLE_LINKER, NULL},
    {"-static-lib", VALUE_JOINED, ROLE_LINKER, NULL},
    {"-shared-lib", VALUE_JOINED, ROLE_LINKER, NULL},
    {"-r", VALUE_NONE, ROLE_LINKER, NULL},
    {"-s", VALUE_NONE, ROLE_LINKER, NULL},
    {"-shared", VALUE_NONE, ROLE_LINKER, NULL},
    {"-static", VALUE_NONE, ROLE_LINKER, NULL},
    {"-static-pie", VALUE_NONE, ROLE_LINKER, NULL},
    {"-pie", VALUE_NONE, ROLE_LINKER, NULL},
    {"-no-pie", VALUE_NONE, ROLE_LINKER, NULL},
    {"-rdynamic", VALUE_NONE, ROLE_LINKER, NULL},
    {"-nostdlib", VALUE_NONE, ROLE_LINKER, NULL},
    {"-nodefaultlibs", VALUE_NONE, ROLE_LINKER, NULL},
    {"-nolibc", VALUE_NONE, ROLE_LINKER, NULL},
    {"-nostartfiles", VALUE_NONE, ROLE_LINKER, NULL},
    {"--shared", VALUE_NONE, ROLE_LINKER, "-shared"},
    {"--static", VALUE_NONE, ROLE_LINKER, "-static"},
    {"--static-pie", VALUE_NONE, ROLE_LINKER, "-static-pie"},
    {"--no-standard-libraries", VALUE_NONE, ROLE_LINKER, "-nostdlib"},

    /* Listed so that the wrapper can ask for them, or so that their values are not taken for files
     */
    {"-w", VALUE_NONE, ROLE_COMMON, NULL},
    {"--no-warnings", VALUE_NONE, ROLE_COMMON, "-w"},
    {"-v", VALUE_NONE, ROLE_COMMON, NULL},
    {"--verbose", VALUE_NONE, ROLE_COMMON, "-v"},
    {"-coverage", VALUE_NONE, ROLE_COMMON, "--coverage"},
    {"--target", VALUE_LONG, ROLE_COMMON, NULL},
    {"-target", VALUE_SEPARATE, ROLE_COMMON, "--target"},
    {"--param", VALUE_LONG, ROLE_COMMON, NULL},
    {"--sysroot", VALUE_LONG, ROLE_COMMON, NULL},
    {"--std", VALUE_LONG, ROLE_COMMON, NULL},
    {"--specs", VALUE_LONG, ROLE_COMMON, NULL},
    {"-specs", VALUE_LONG, ROLE_COMMON, NULL},
    {"--config", VALUE_LONG, ROLE_COMMON, NULL},
    {"--prefix", VALUE_LONG, ROLE_COMMON, NULL},
    {"--gcc-toolchain", VALUE_LONG, ROLE_COMMON, NULL},
    {"-resource-dir", VALUE_LONG, ROLE_COMMON, NULL},
    {"-working-directory", VALUE_LONG, ROLE_COMMON, NULL},
    {"-B", VALUE_EITHER, ROLE_COMMON, NULL},
    {"-F", VALUE_EITHER, ROLE_COMMON, NULL},
    {"-J", VALUE_EITHER, ROLE_COMMON, NULL},
    {"-Xassembler", VALUE_SEPARATE, ROLE_COMMON, NULL},
    {"-Xclang", VALUE_SEPARATE, ROLE_COMMON, NULL},
    {"-Xanalyzer", VALUE_SEPARATE, ROLE_COMMON, NULL},
    {"-Xopenmp-target", VALUE_SEPARATE, ROLE_COMMON, NULL},
    {"-mllvm", VALUE_SEPARATE, ROLE_COMMON, NULL},
    {"-arch", VALUE_SEPARATE, ROLE_COMMON, NULL},
    {"-wrapper", VALUE_SEPARATE, ROLE_COMMON, NULL},
    {"-gcc-toolchain", VALUE_SEPARATE, ROLE_COMMON, NULL},
    {"-fdebug-compilation-dir", VALUE_SEPARATE, ROLE_COMMON, NULL},
};

/* Each list has a space around every word. A language is a value of -x. */
static const struct {
    InputKind kind;
    const char *extensions, *languages;
} input_rules[] = {
    {INPUT_SOURCE, " .c .cc .cp .cpp .cxx .c++ .C .CC .CPP .CXX .C++ ", " c c++ "},
    {INPUT_PREPROCESSED, " .i .ii ", " cpp-output c++-cpp-output "},
    {INPUT_HEADER, " .h .hh .hp .hpp .hxx .h++ .tcc .H .HPP ",
     " c-header c++-header c++-system-header c++-user-header "},
    {INPUT_FOREIGN,
     " .s .S .sx .m .mm .M .mi .mii .cu .hip .cl .cppm .ll .d .go .adb .ads "
     ".f .for .ftn .f90 .f95 .f03 .f08 .F .FOR .FTN .fpp .FPP .F90 .F95 .F03 .F08 ",
     ""},
};

static bool rule_fits(const FlagRule *rule, const char *word)
{
    if (rule->name[1] != word[1] || !g_str_has_prefix(word, rule->name))
        return false;
    char next = word[strlen(rule->name)];
    return !next || rule->form == VALUE_JOINED || rule->form == VALUE_EITHER ||
           (rule->form == VALUE_LONG && next == '=');
}

const FlagRule *flag_rule_find(const char *word)
{
    const FlagRule *best = NULL;
    for (size_t i = 0; word[0] == '-' && i < G_N_ELEMENTS(flag_rules); i++)
        if (rule_fits(&flag_rules[i], word) &&
            (!best || strlen(flag_rules[i].name) > strlen(best->name)))
            best = &flag_rules[i];
    return best;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

char *path_with_extension(const char *path, const char *extension)
{
    return g_strdup_printf("%.*s%s", (int)(path_extension(path) - path), path, extension);
}

InputKind input_kind(const char *path, const char *language)
{
    g_autofree char *key = g_strconcat(" ", language ? language : path_extension(path), " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(input_rules); i++)
        if (strstr(language ? input_rules[i].languages : input_rules[i].extensions, key))
            return input_rules[i].kind;
    return language ? INPUT_FOREIGN : INPUT_LINKED;
}
