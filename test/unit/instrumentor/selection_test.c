#include "selection/selection.h"
#include "suite.h"

#include <string.h>

#define TAU(section, lines) "BEGIN_" section "\n" lines "\nEND_" section "\n"
#define REGIONS(words) "SCOREP_REGION_NAMES_BEGIN " words " SCOREP_REGION_NAMES_END\n"
#define FILES(words) "SCOREP_FILE_NAMES_BEGIN " words " SCOREP_FILE_NAMES_END\n"

static const Candidate solve = {
    .names = (const char *const[]){"solve", NULL},
    .signatures = (const char *const[]){"int solve(char **, int) C", NULL},
    .paths = (const char *const[]){"/src/my lib/solve.c", NULL},
};

/* Each file, and what it says about the function above. */
static const struct {
    const char *file, *verdict;
} files[] = {
    {"# nothing yet", "included"},
    {"\n", "f: the selection file is empty"},
    {TAU("EXCLUDE_LIST", "solve"), "excluded by f:2"},
    {TAU("EXCLUDE_LIST", "# solve\n  int solve(char**,int) C  "), "excluded by f:3"},
    {TAU("EXCLUDE_LIST", "int solve(char *, int) C"), "included"},
    {TAU("EXCLUDE_LIST", "sol*"), "included"},
    {TAU("EXCLUDE_LIST", "\"#s?lve#\""), "excluded by f:2"},
    {TAU("EXCLUDE_LIST", "solve") TAU("INCLUDE_LIST", "solve"), "excluded by f:2"},
    {TAU("INCLUDE_LIST", "other"), "not included by f"},
    {TAU("INCLUDE_LIST", ""), "included"},
    {TAU("FILE_EXCLUDE_LIST", "s*.c"), "excluded by f:2"},
    {TAU("FILE_EXCLUDE_LIST", "my lib/solve.c"), "included"},
    {TAU("FILE_INCLUDE_LIST", "*/my lib/*") TAU("INCLUDE_LIST", "other"), "not included by f"},
    {"\xef\xbb\xbf"
     "BEGIN_EXCLUDE_LIST\r\n\r\n\tsolve\r\nEND_EXCLUDE_LIST",
     "excluded by f:3"},
    {"BEGIN_EXCLUDE_LIST\rsolve\rEND_EXCLUDE_LIST\r", "excluded by f:2"},
    {TAU("LOOPS_LIST", "solve.c:3"), "f:2: ignored 'solve.c:3'*"},
    {"stray\n" TAU("EXCLUDE_LIST", ""), "f:1: ignored 'stray'*"},
    {"\nsolve\n", "f:2: neither a TAU nor a Score-P*"},
    {"\nBEGIN_EXCLUDE_LIST\nsolve\n", "f:2: BEGIN_EXCLUDE_LIST has no END_EXCLUDE_LIST"},
    {"BEGIN_EXCLUDE_LIST\nEND_INCLUDE_LIST\n", "f:2: expected END_EXCLUDE_LIST*"},
    {TAU("EXCLUDE_LIST", "\"#solve"), "f:2: the closing quote is missing"},

    {REGIONS("INCLUDE other"), "included"},
    {REGIONS("EXCLUDE *\nINCLUDE a s[aeiou]lve"), "included"},
    {REGIONS("INCLUDE solve\nEXCLUDE a\ns*"), "excluded by f:3"},
    {REGIONS("EXCLUDE a# solve\n \\ solve int*"), "included"},
    {REGIONS("EXCLUDE MANGLED solve"), "excluded by f:1"},
    {FILES("EXCLUDE solve.c"), "included"},
    {"# why\n" FILES("EXCLUDE */my\\ lib/*") REGIONS("INCLUDE solve"), "excluded by f:2"},
    {REGIONS("\nsolve"), "f:2: expected INCLUDE or EXCLUDE*"},
    {REGIONS("EXCLUDE a \\\nb"), "f:1: a backslash*"},
    {"SCOREP_FILE_NAMES_BEGIN\n" REGIONS(""), "f:2: expected SCOREP_FILE_NAMES_END*"},
    {"\nSCOREP_FILE_NAMES_BEGIN EXCLUDE a", "f:2: SCOREP_FILE_NAMES_BEGIN has no*"},
    {FILES("") "EXCLUDE", "f:2: expected SCOREP_FILE_NAMES_BEGIN or*"},
};

static void expect_verdict(const char *bytes, size_t size, const char *pattern)
{
    g_autoptr(Selection) selection = selection_new();
    g_autoptr(GError) error = NULL;
    selection_add_file(selection, "f", bytes, size, &error);
    g_autofree char *excluded_by = selection_judge(selection, &solve).excluded_by;
    const char *found = error                      ? error->message
                        : selection->warnings->len ? selection->warnings->pdata[0]
                        : excluded_by              ? excluded_by
                                                   : "included";
    ck_assert_msg(g_pattern_match_simple(pattern, found), "'%s', not '%s'", found, pattern);
}

START_TEST(judges_by_the_file)
{
    expect_verdict(files[_i].file, strlen(files[_i].file), files[_i].verdict);
}
END_TEST

START_TEST(reads_utf16_and_refuses_other_binary)
{
    gsize size;
    g_autofree char *wide =
        g_convert(TAU("EXCLUDE_LIST", "solve"), -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    expect_verdict(wide, size, "excluded by f:2");
    expect_verdict("\177ELF\0\0", 6, "f: not a text file*");
}
END_TEST

static const struct {
    const char *line;
    bool is_timed;
    guint warnings;
} loop_lines[] = {
    {"loops routine=\"solve\"", true, 0},
    {"loops  file = \"s*.c\"\troutine= \"int solve(#\" level=1", true, 0},
    {"loops file=\"other.c\" routine=\"#\"", false, 0},
    {"loops routine=\"main\"", false, 0},
    {"loops routine=\"#\" level=2", true, 1},
    {"loops routine=\"solve", false, 1},
    {"loops file=\"solve.c\"", false, 1},
};

START_TEST(says_whose_loops_to_time)
{
    g_autoptr(Selection) selection = selection_new();
    g_autofree char *file = g_strdup_printf(TAU("INSTRUMENT_SECTION", "%s"), loop_lines[_i].line);
    ck_assert(selection_add_file(selection, "f", file, strlen(file), NULL));
    ck_assert_int_eq(selection_times_loops(selection, &solve), loop_lines[_i].is_timed);
    ck_assert_uint_eq(selection->warnings->len, loop_lines[_i].warnings);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, says_whose_loops_to_time, 0, G_N_ELEMENTS(loop_lines));
    tcase_add_loop_test(tests, judges_by_the_file, 0, G_N_ELEMENTS(files));
    tcase_add_test(tests, reads_utf16_and_refuses_other_binary);
}
