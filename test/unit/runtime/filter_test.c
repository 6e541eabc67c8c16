#include "filter.h"
#include "select/glob.h"
#include "suite.h"

#include <fnmatch.h>
#include <glib.h>
#include <unistd.h>

#define TAU(section, lines) "BEGIN_" section "\n" lines "\nEND_" section "\n"
#define REGIONS(words) "SCOREP_REGION_NAMES_BEGIN " words " SCOREP_REGION_NAMES_END\n"
#define FILES(words) "SCOREP_FILE_NAMES_BEGIN " words " SCOREP_FILE_NAMES_END\n"

static const struct {
    char letter;
    const char *where, *signature;
} probes[] = {
    {'m', "9\tmain\t/src/app.c", ""},
    {'s', "3f\tsolve\tlib/solve.c", NULL},
    {'a', "4\tgeo::area(int, char *)\t/src/geo.cc", ""},
    {'k', "5\tgeo::Key::~Key()\t/src/geo.cc", ""},
    {'o', "6\toperator/(V, V)\t/src/v.h", ""},
    {'i', "7\tBag<T>::at(int)\t/src/bag.h", "T Bag<T>::at(int) [with T = int]"},
    {'l', "7\tBag<T>::at(int)\t/src/bag.h", "T Bag<T>::at(int) [with T = long int]"},
    {'p', "7\tBag<T>::at(int)\t/src/bag.h", "T Bag<int *>::at(int) [T = int *]"},
    {'r', "8r\tread input\t/src/app.c", ""},
};

/* Each filter, and the probes that it drops or the error that it gives. */
static const struct {
    const char *text, *outcome;
} settings[] =
    {
        {"", ""},
        {"main", "sakoilpr"},
        {" s*, main ,-solve,", "sakoilpr"},
        {"-main,!s?l[t-w]e", "ms"},
        {"-geo::area(int,char*),-main", "ma"},
        {"-geo::area", "a"},
        {"-operator/,-operator<,-main", "mo"},
        {"-operator/(V, V)", "o"},
        {"-read input", "r"},
        {"-Bag::at", "ilp"},
        {"-Bag<T>::at(int)", "ilp"},
        {"-Bag<int>::at(int)", "i"},
        {"-Bag<long>::*", "l"},
        {"-Bag<int>::at(int, int),-Bag<char>::at", ""},
        {"Bag<int>::at(int)", "msakor"},
        {"file:*.h", "msakr"},
        {"-file:lib/*,-file:../src/geo.cc", "sak"},
        {"-file:*/lib/solve.c", "s"},
        {"file:/src/*,-main,-file::open", "ms"},
        {"main,-", "main,-: expected a glob after '-'"},
        {"absent.tau", "absent.tau: no such selection file*"},
        {"no/where", "no/where: no such selection file*"},
        {"@absent", "absent: no such selection file"},
        {"/tmp", "/tmp: not a regular file"},
},
  files[] = {
      {TAU("EXCLUDE_LIST", "int main(int, char **) C\nchar *solve(void) C"), "ms"},
      {TAU("EXCLUDE_LIST", "\"#solve(int)#\"\nint geo::area(int, char*)#"), "sa"},
      {TAU("EXCLUDE_LIST", "int geo::area(int)\nint #\n\"#(long)#\"\nthe main"), ""},
      {TAU("EXCLUDE_LIST", "V operator/(V, V)\nvoid sol#"), "so"},
      {TAU("EXCLUDE_LIST", "Bag<int *>::at(int)\nlong Bag<long>::at(int)"), "lp"},
      {TAU("INCLUDE_LIST", "void (*)(int) solve(int) C\nread input"), "makoilp"},
      {TAU("FILE_EXCLUDE_LIST", "src/app.c\n*.h"), "moilpr"},
      {TAU("INSTRUMENT_SECTION", "loops routine=\"main\""), ""},
      {REGIONS("EXCLUDE * INCLUDE geo::* main EXCLUDE *~*"), "skoilpr"},
      {REGIONS("EXCLUDE main INCLUDE main EXCLUDE main int\\ geo::area(int,\\ char\\ *)"), "ma"},
      {REGIONS("EXCLUDE MANGLED solve _ZN3geo4areaEiPc _ZN3geo3KeyD2Ev _Z999x"), "sak"},
      {FILES("EXCLUDE */lib/*"), "s"},
      {"\nBEGIN_EXCLUDE_LIST\n", "f:2: BEGIN_EXCLUDE_LIST has no END_EXCLUDE_LIST"},
};

static void expect_outcome(const char *error, const char *expected)
{
    g_autoptr(GString) dropped = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++)
        if (!filter_keeps(probes[i].where, probes[i].signature))
            g_string_append_c(dropped, probes[i].letter);
    const char *found = error ? error : dropped->str;
    ck_assert_msg(g_pattern_match_simple(expected, found), "'%s', not '%s'", found, expected);
}

static const char *set_file(const char *text)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    ck_assert(!chdir(folder) && g_file_set_contents("f", text, -1, NULL));
    const char *error = filter_set("f");
    ck_assert(!unlink("f") && !rmdir(folder));
    return error;
}

START_TEST(reads_a_setting)
{
    expect_outcome(filter_set(settings[_i].text), settings[_i].outcome);
}
END_TEST

START_TEST(reads_a_file)
{
    expect_outcome(set_file(files[_i].text), files[_i].outcome);
}
END_TEST

START_TEST(a_loop_goes_with_its_function)
{
    const char *loop = "5l\tgeo::area(int): loop at line 5\t/src/geo.cc";
    ck_assert(!filter_set("geo::area(int)") && filter_keeps(loop, ""));
    ck_assert(!filter_set("-geo::area(int)") && !filter_keeps(loop, ""));
    ck_assert(!filter_set("-*: loop *") && !filter_keeps(loop, ""));
}
END_TEST

START_TEST(is_replaced_only_by_a_good_one)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    ck_assert_int_eq(chdir(folder), 0);
    g_file_set_contents("chosen", TAU("EXCLUDE_LIST", "solve"), -1, NULL);
    g_file_set_contents("main", "\177ELF\0", 5, NULL);
    expect_outcome(filter_set("chosen"), "s");
    expect_outcome(filter_set("@main"), "main: not a text file*");
    expect_outcome(NULL, "s");
    expect_outcome(filter_set("main"), "sakoilpr");
    ck_assert(filter_is_set());
    expect_outcome(filter_set(""), "");
    ck_assert(!filter_is_set());
    ck_assert(!unlink("chosen") && !unlink("main") && !rmdir(folder));
}
END_TEST

/* With a search through all the lines for each function, this would not end in time. */
START_TEST(judges_many_functions_by_many_lines)
{
    static const struct {
        const char *line, *name, *signature;
    } kinds[] = {
        {"f%u", "f%u", ""},
        {"int f%u(char *)#", "f%u", ""},
        {"Bag<char *>::f%u(int)", "Bag<char *>::f%u(int)", ""},
        {"f<%u>(int)", "f<N>(int)", "void f(int) [with int N = %u]"},
    };
    const guint count = 100000;
    g_autoptr(GString) text = g_string_new("BEGIN_EXCLUDE_LIST\n");
    for (guint i = 0; i < count; i++) {
        g_string_append_printf(text, kinds[_i].line, 2 * i);
        g_string_append_c(text, '\n');
    }
    g_string_append(text, "END_EXCLUDE_LIST\n");
    ck_assert_ptr_null(set_file(text->str));
    guint wrong = 0;
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf(kinds[_i].name, i);
        g_autofree char *where = g_strconcat("1\t", name, "\t/src/a.cc", NULL);
        g_autofree char *signature = g_strdup_printf(kinds[_i].signature, i);
        wrong += filter_keeps(where, signature) != i % 2;
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

static char *random_text(GRand *random, const char *const *pieces, int count)
{
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, 6); left > 0; left--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, count)]);
    return g_string_free(text, false);
}

START_TEST(globs_match_as_in_libc)
{
    static const char *const pieces[] = {"a",    "b",     "1",    "/",           "]",
                                         "*",    "?",     "\\",   "[ab]",        "[!a]",
                                         "[]a]", "[0-b]", "[a-]", "[[:digit:]]", "["};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint matches = 0;
    for (int round = 0; round < 200000; round++) {
        g_autofree char *glob = random_text(random, pieces, G_N_ELEMENTS(pieces));
        g_autofree char *text = random_text(random, pieces, 8);
        bool expected = fnmatch(glob, text, 0) == 0;
        if (select_glob_matches(glob, text) != expected)
            ck_abort_msg("'%s' and '%s'", glob, text);
        matches += expected;
    }
    ck_assert_uint_gt(matches, 5000);
}
END_TEST

START_TEST(many_stars_take_little_time)
{
    g_autoptr(GString) glob = g_string_new(NULL);
    for (int i = 0; i < 500; i++)
        g_string_append(glob, "*a");
    g_autofree char *text = g_strnfill(5000, 'a');
    ck_assert(select_glob_matches(glob->str, text));
    ck_assert(!select_glob_matches(g_string_append(glob, "*b")->str, text));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 30);
    tcase_add_loop_test(tests, reads_a_setting, 0, G_N_ELEMENTS(settings));
    tcase_add_loop_test(tests, reads_a_file, 0, G_N_ELEMENTS(files));
    tcase_add_test(tests, a_loop_goes_with_its_function);
    tcase_add_test(tests, is_replaced_only_by_a_good_one);
    tcase_add_loop_test(tests, judges_many_functions_by_many_lines, 0, 4);
    tcase_add_test(tests, globs_match_as_in_libc);
    tcase_add_test(tests, many_stars_take_little_time);
}
