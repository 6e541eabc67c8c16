#include "instr_checksum.h"
#include "output/format.h"
#include "reader/printable.h"
#include "suite.h"

static const struct {
    char *(*format)(char *, uint64_t);
    uint64_t number;
    const char *text;
} numbers[] = {
    {format_decimal, 0, "0"},
    {format_decimal, 100, "100"},
    {format_decimal, UINT64_MAX, "18446744073709551615"},
    {format_count, 999, "999"},
    {format_count, 1002003, "1,002,003"},
    {format_count, UINT64_MAX, "18,446,744,073,709,551,615"},
    {format_duration, 999, "999 ns"},
    {format_duration, 1000, "1.00 us"},
    {format_duration, 9996, "10.0 us"},
    {format_duration, 999600, "1.00 ms"},
    {format_duration, 12345678, "12.3 ms"},
    {format_duration, UINT64_C(86400000000000), "86400 s"},
    {format_size, 4560000, "4.56 MB"},
    {format_percent, 1000, "100.0%"},
    {format_percent, 5, "0.5%"},
};

START_TEST(numbers_are_spelled)
{
    ck_assert_str_eq(FORMATTED(numbers[_i].format, numbers[_i].number), numbers[_i].text);
}
END_TEST

static const char *const texts[][2] = {
    {"plain", "plain"},
    {"größe", "größe"},
    {"a\tb\x1b[0m", "a\\x09b\\x1b[0m"},
    {"\xc2\x9b", "\\xc2\\x9b"},
    {"cut \xe2\x82", "cut \\xe2\\x82"},
    {"\xed\xa0\x80", "\\xed\\xa0\\x80"},
};

START_TEST(text_is_made_printable)
{
    g_autofree char *once = printable(texts[_i][0]);
    g_autofree char *twice = printable(once);
    ck_assert_str_eq(once, texts[_i][1]);
    ck_assert_str_eq(twice, once);
}
END_TEST

/* The low halves of what `xxhsum -H1` prints. */
static const struct {
    const char *text;
    uint32_t checksum;
} vectors[] = {
    {"", 0x51d8e999},
    {"abc", 0xad770999},
    {"The quick brown fox jumps over the lazy dog, twice over.......", 0x9e156bbc},
};

START_TEST(the_checksum_is_xxh64)
{
    ck_assert_uint_eq(instr_checksum(vectors[_i].text, strlen(vectors[_i].text)),
                      vectors[_i].checksum);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, numbers_are_spelled, 0, G_N_ELEMENTS(numbers));
    tcase_add_loop_test(tests, text_is_made_printable, 0, G_N_ELEMENTS(texts));
    tcase_add_loop_test(tests, the_checksum_is_xxh64, 0, G_N_ELEMENTS(vectors));
}
