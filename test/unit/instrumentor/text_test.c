#include "rewriter/edits.h"
#include "rewriter/paths.h"
#include "rewriter/shape.h"
#include "suite.h"

#define GCC_C "#define __GNUC__ 12\n"
#define GCC_CXX GCC_C "#define __cplusplus 202002L\n"

static guint find_token(const Text *text, const char *spelling)
{
    guint index = text->tokens->len;
    while (index > 0 && !token_is(text, index, spelling))
        index--;
    ck_assert_uint_gt(index, 0);
    return index;
}

/* What the last opening brace of each is. */
static const struct {
    const char *macros, *source, *name;
} shapes[] = {
    {GCC_C, "static int *f(int a) {", "f"},
    {GCC_C, "int f(a, b) int a; char *b[2]; {", "f"},
    {GCC_C, "if (a) {", NULL},
    {GCC_C, "return (struct s){", NULL},
    {GCC_C, "struct __attribute__((packed)) {", NULL},
    {GCC_C, "const __typeof__(a) b; {", NULL},
    {GCC_C, "int g(size_t) __asm__(\"h\"); {", NULL},
    {GCC_CXX, "auto A::f() const & noexcept(true) -> B<int, 3> * {", "f"},
    {GCC_CXX, "void f(T) requires A<T> && n::B<T> {", "f"},
    {GCC_CXX, "bool operator[](int) [[likely]] {", "operator[]"},
    {GCC_CXX, "void f<int>(int) try {", "f<int>"},
    {GCC_CXX, "A() : b{1} {", "b"},
    {GCC_CXX, "x = [&]<class T>(T) mutable {", "["},
    {GCC_CXX, "return [] {", "["},
    {GCC_CXX, "new int *[3]{", NULL},
    {GCC_CXX, "auto &[a, b]{", NULL},
    {GCC_CXX, "if constexpr (a) {", NULL},
    {GCC_CXX, "} catch (...) {", NULL},
    {GCC_CXX, "concept C = requires(T a) {", NULL},
    {GCC_CXX, "template <class T> requires C<T> struct A final {", NULL},
    {GCC_CXX, "struct A : decltype(b) {", NULL},
};

START_TEST(tells_bodies_from_other_blocks)
{
    g_autoptr(Dialect) dialect = dialect_new(shapes[_i].macros);
    g_autoptr(Text) text = text_new(shapes[_i].source, strlen(shapes[_i].source), dialect, "");
    Shape shape = shape_of_block(text, find_token(text, "{"));
    g_autofree char *name =
        shape.kind == SHAPE_OTHER ? NULL : text_spell(text, shape.name.first, shape.name.last);
    ck_assert_pstr_eq(name, shapes[_i].name);
}
END_TEST

START_TEST(follows_markers_but_not_into_literals)
{
    const char *source = "# 0 \"a.c\"\n"
                         "# 1 \"/usr/s.h\" 1 3 4\n"
                         "theirs\n"
                         "# 7 \"a \\\"b\\\".c\" 2\n"
                         "<% R\"x(}\n# 1 \"no\" 1 3\n)x\" '}' 1'000 /* } */\n"
                         "# 9 \"a \\\"b\\\".c\" 3 4\n"
                         "\n expanded %>\n";
    g_autoptr(Dialect) dialect = dialect_new(GCC_CXX);
    g_autoptr(Text) text = text_new(source, strlen(source), dialect, "");
    guint expanded = find_token(text, "expanded");
    ck_assert(token_at(text, find_token(text, "theirs"))->is_system);
    ck_assert(!token_at(text, expanded)->is_system);
    ck_assert_str_eq(text_place(text, expanded).file, "a \"b\".c");
    ck_assert_uint_eq(text_place(text, expanded).line, 10);
    ck_assert_uint_eq(token_at(text, find_token(text, "<%"))->partner, expanded + 1);
}
END_TEST

START_TEST(applies_edits_by_offset_and_then_by_age)
{
    g_autoptr(GArray) edits = edits_new();
    edits_insert(edits, 4, "]");
    edits_remove(edits, 1, 2);
    edits_insert(edits, 0, "1");
    edits_insert(edits, 0, "2");
    g_autoptr(GString) out = edits_apply(edits, "abcd", 4);
    ck_assert_str_eq(out->str, "12ad]");
}
END_TEST

START_TEST(records_one_path_for_a_file)
{
    g_autoptr(GPtrArray) flags = words_new();
    words_add(flags, "-ffile-prefix-map=/a=/early", "-fPIC", "-fdebug-prefix-map=/a/b=late", NULL);
    g_autoptr(Paths) paths = paths_new(flags);
    ck_assert_str_eq(paths_resolve(paths, "/x/y/..//z.h")->recorded, "/x/z.h");
    ck_assert_str_eq(paths_resolve(paths, "/a/b/z.h")->recorded, "late/z.h");
    ck_assert_str_eq(paths_resolve(paths, "/a/b/../z.h")->recorded, "/early/z.h");
    ck_assert_str_eq(paths_resolve(paths, "<stdin>")->recorded, "<stdin>");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, tells_bodies_from_other_blocks, 0, G_N_ELEMENTS(shapes));
    tcase_add_test(tests, follows_markers_but_not_into_literals);
    tcase_add_test(tests, applies_edits_by_offset_and_then_by_age);
    tcase_add_test(tests, records_one_path_for_a_file);
}
