#include "suite.h"
#include "wrapper/feature_probe.h"
#include "wrapper/response_file.h"
#include "wrapper/steps.h"
#include "wrapper/target.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static Command *parse(const char *line)
{
    g_auto(GStrv) argv = NULL;
    g_unsetenv("INSTR_FLAGS");
    g_unsetenv("INSTR_CC");
    ck_assert(g_shell_parse_argv(line, NULL, &argv, NULL));
    Command *command = command_parse((const char *const *)argv, false, NULL);
    ck_assert_ptr_nonnull(command);
    return command;
}

static void expect_words(GPtrArray *words, const char *expected)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++)
        g_string_append_printf(line, "%s%s", i ? " " : "", (char *)words->pdata[i]);
    ck_assert_str_eq(line->str, expected);
}

static const struct {
    const char *line;
    Mode mode;
} modes[] = {
    {"-c a.c", MODE_COMPILE},
    {"--compile -xc -", MODE_COMPILE},
    {"-c a.S", MODE_COMPILE},
    {"-c a.c -MF -E", MODE_COMPILE},
    {"-c a.c -Xlinker -S", MODE_COMPILE},
    {"a.c", MODE_LINK},
    {"-v a.o", MODE_LINK},
    {"-lmain", MODE_LINK},
    {"-shared -Wl,--whole-archive,a.a -o a.so", MODE_LINK},
    {"-c -E a.c", MODE_PASS},
    {"-c a.o", MODE_PASS},
    {"-c a.c b.c -o a.o", MODE_PASS},
    {"-c a.c -I", MODE_PASS},
    {"-x c++-header a.cxx -o a.gch", MODE_PASS},
    {"-Wl,--version", MODE_PASS},
    {"-v -isystem a.c --param b.c", MODE_PASS},
    {"-print-file-name=libc.a a.c", MODE_PASS},
};

START_TEST(finds_the_mode)
{
    g_autoptr(Command) command = parse(modes[_i].line);
    ck_assert_int_eq(command->mode, modes[_i].mode);
}
END_TEST

static const struct {
    const char *line;
    Runtime runtime;
} runtimes[] = {
    {"a.o", RUNTIME_SHARED},
    {"a.o -static-libgcc -static-libstdc++ -nostartfiles -rdynamic", RUNTIME_SHARED},
    {"a.o -shared -nostdlib -l c", RUNTIME_SHARED},
    {"a.o -nodefaultlibs -Wl,-lc", RUNTIME_SHARED},
    {"a.o -shared -nostdlib", RUNTIME_SHARED_IF_NEEDED},
    {"a.o --static", RUNTIME_STATIC},
    {"a.o -static-pie -nostdlib /usr/lib/libc.a", RUNTIME_STATIC},
    {"a.o -static -nostdlib -lcrypt", RUNTIME_IDLE},
    {"a.o -r", RUNTIME_ABSENT},
    {"a.o -nostdlib -Wl,-d,-r", RUNTIME_ABSENT},
};

START_TEST(chooses_the_runtime)
{
    g_autoptr(Command) command = parse(runtimes[_i].line);
    ck_assert_int_eq(link_choose_runtime(command), runtimes[_i].runtime);
}
END_TEST

static const struct {
    const char *line;
    bool is_probe, is_our_target;
} kinds[] = {
    {"-c conftest.c", true, true},
    {"conftest.o -o conftest", true, true},
    {"-c x.c -o CMakeFiles/cmTC_1a2b3.dir/x.c.o", true, true},
    {"/b/meson-private/tmpx/testfile.c", true, true},
    {"-c conftest_runner.c -o CMakeFiles/app.dir/a.o", false, true},
    {"-m32 a.o", false, false},
    {"-m32 -m64 a.o", false, true},
    {"--target=wasm32-wasi a.o", false, false},
    {"-target mips-linux-gnu a.o", false, false},
};

START_TEST(tells_probes_and_targets)
{
    g_autoptr(Command) command = parse(kinds[_i].line);
    ck_assert_int_eq(is_feature_probe(command), kinds[_i].is_probe);
    ck_assert_int_eq(target_of_command_is_ours(command), kinds[_i].is_our_target);
}
END_TEST

START_TEST(takes_launchers_and_own_options_from_the_front)
{
    g_autoptr(Command) command = parse("--instr-all env sh -c a.c");
    expect_words(command->compiler, "env sh");
    expect_words(command->words, "-c a.c");
    ck_assert(command->options->all);
}
END_TEST

START_TEST(gives_each_step_its_flags)
{
    g_autoptr(Command) command = parse(
        "a.c -O2 -DX -P -Xclang -include-pch -Xclang p -include h -MMD -save-temps -c -o d/a.o");
    g_autoptr(Dialect) gcc = dialect_new("#define __GNUC__ 12\n");
    Unit unit = {
        .input = command->arguments->pdata[0], .folder = "t", .dialect = gcc, .rewritten = "t/a.i"};
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    g_ptr_array_add(units, &unit);

    g_auto(Invocation) diagnose = step_diagnose(command, &unit);
    expect_words(diagnose.argv, "cc -O2 -DX -P -Xclang -include-pch -Xclang p -include h -MMD -MQ "
                                "d/a.o -MF d/a.d -c -o t/untouched.o a.c");
    g_auto(Invocation) preprocess = step_preprocess(command, &unit, false);
    expect_words(preprocess.argv, "cc -O2 -DX -include h -w -E a.c");
    g_auto(Invocation) produce = step_produce(command, units, RUNTIME_ABSENT, false);
    expect_words(produce.argv, "cc -x cpp-output t/a.i -O2 -save-temps -c -o d/a.o -w");
}
END_TEST

START_TEST(response_file_keeps_every_word)
{
    g_autoptr(GPtrArray) written = words_new(), read = words_new();
    words_add(written, "plain", "", "two words", "\"'\\", "line\nend", NULL);
    g_autofree char *text = response_file_format(written, 0);
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    ck_assert(write_file(path, text, strlen(text), NULL));

    g_autofree char *reference = g_strconcat("@", path, NULL);
    response_file_expand(read, reference);
    ck_assert_uint_eq(read->len, written->len);
    for (guint i = 0; i < written->len; i++)
        ck_assert_str_eq(read->pdata[i], written->pdata[i]);

    ck_assert(write_file(path, reference, strlen(reference), NULL));
    g_ptr_array_set_size(read, 0);
    response_file_expand(read, reference); /* which now names itself */
    expect_words(read, reference);
    g_unlink(path);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_the_mode, 0, G_N_ELEMENTS(modes));
    tcase_add_loop_test(tests, chooses_the_runtime, 0, G_N_ELEMENTS(runtimes));
    tcase_add_loop_test(tests, tells_probes_and_targets, 0, G_N_ELEMENTS(kinds));
    tcase_add_test(tests, takes_launchers_and_own_options_from_the_front);
    tcase_add_test(tests, gives_each_step_its_flags);
    tcase_add_test(tests, response_file_keeps_every_word);
}
