#include "format.h"

static const char digit_pairs[] = "00010203040506070809101112131415161718192021222324"
                                  "25262728293031323334353637383940414243444546474849"
                                  "50515253545556575859606162636465666768697071727374"
                                  "75767778798081828384858687888990919293949596979899";

char *format_padded(char *to, uint64_t number, unsigned digits)
{
    char *next = to + digits;
    for (; next - to >= 2; number /= 100) {
        next -= 2;
        memcpy(next, digit_pairs + number % 100 * 2, 2);
    }
    if (next > to)
        *to = (char)('0' + number % 10);
    return to + digits;
}

static inline char *format_nine(char *to, uint32_t number)
{
    uint32_t thousands = number / 1000;
    to = format_thousand(format_thousand(to, thousands / 1000), thousands % 1000);
    return format_thousand(to, number % 1000);
}

char *format_decimal(char *to, uint64_t number)
{
    if (number < 10) {
        *to = (char)('0' + number);
        return to + 1;
    }
    if (number < 1000)
        return format_padded(to, number, 2 + (number >= 100));
    if (number >= 1000000000)
        return format_nine(format_decimal(to, number / 1000000000),
                           (uint32_t)(number % 1000000000));
    uint32_t thousands = (uint32_t)number / 1000;
    to = thousands < 1000 ? format_decimal(to, thousands)
                          : format_thousand(format_decimal(to, thousands / 1000), thousands % 1000);
    return format_thousand(to, (uint32_t)number % 1000);
}

char *format_count(char *to, uint64_t count)
{
    uint64_t group = 1;
    while (count / group >= 1000)
        group *= 1000;
    to = format_decimal(to, count / group);
    while (group /= 1000) {
        *to++ = ',';
        to = format_padded(to, count / group % 1000, 3);
    }
    return to;
}

/* Three significant digits in the largest of `units` (each 1000 times the last) that has them. */
static char *format_scaled(char *to, uint64_t number, const char *const *units, size_t unit_count)
{
    size_t unit = 0;
    double scaled = (double)number;
    for (; scaled >= 999.5 && unit + 1 < unit_count; unit++)
        scaled /= 1000;
    unsigned decimals = unit == 0 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
    uint64_t one = decimals == 2 ? 100 : decimals == 1 ? 10 : 1;
    uint64_t rounded = (uint64_t)(scaled * (double)one * 2 + 1) / 2;
    to = format_decimal(to, rounded / one);
    if (decimals) {
        *to++ = '.';
        to = format_padded(to, rounded % one, decimals);
    }
    *to++ = ' ';
    return mempcpy(to, units[unit], strlen(units[unit]));
}

char *format_duration(char *to, uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return format_scaled(to, ns, units, G_N_ELEMENTS(units));
}

char *format_seconds(char *to, uint64_t ns)
{
    to = format_decimal(to, ns / 1000000000);
    *to++ = '.';
    return format_nine(to, (uint32_t)(ns % 1000000000));
}

char *format_size(char *to, uint64_t bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB"};
    return format_scaled(to, bytes, units, G_N_ELEMENTS(units));
}

char *format_percent(char *to, uint64_t permille)
{
    to = format_decimal(to, permille / 10);
    *to++ = '.';
    to = format_padded(to, permille % 10, 1);
    *to++ = '%';
    return to;
}

char *format_indent(char *to, size_t depth)
{
    enum {
        DEEPEST = 40
    };
    memset(to, ' ', 2 * DEEPEST);
    to += 2 * MIN(depth, DEEPEST);
    if (depth <= DEEPEST)
        return to;
    *to++ = '[';
    return mempcpy(format_decimal(to, depth + 1), "] ", 2);
}

const char *format_terminated(char *to, char *(*format)(char *, uint64_t), uint64_t number)
{
    *format(to, number) = '\0';
    return to;
}

uint64_t permille(uint64_t part, uint64_t whole)
{
    return whole ? (uint64_t)(((unsigned __int128)part * 1000 + whole / 2) / whole) : 0;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

const char *bar_text(uint64_t part, uint64_t whole)
{
    static const char full[] = "##############################";
    size_t most = strlen(full), length = (permille(MIN(part, whole), whole) * most + 500) / 1000;
    return full + most - MAX(length, part > 0);
}

/* Between double quotes, with `escape` before each character that is in `special`. */
static void append_quoted(GString *to, const char *opening, const char *text, const char *special,
                          char escape)
{
    g_string_append(to, opening);
    for (;;) {
        size_t plain = strcspn(text, special);
        g_string_append_len(to, text, (gssize)plain);
        if (!text[plain])
            break;
        g_string_append_c(to, escape);
        g_string_append_c(to, text[plain]);
        text += plain + 1;
    }
    g_string_append_c(to, '"');
}

GString *append_json_string(GString *to, const char *text)
{
    append_quoted(to, "\"", text, "\"\\", '\\');
    return to;
}

GString *append_csv_cell(GString *to, const char *text)
{
    char first = text[strspn(text, " ")];
    bool formula = first && strchr("=+-@", first);
    /* Some spreadsheets split at semicolons, and could find a formula after one. */
    if (formula || strpbrk(text, ",;\""))
        append_quoted(to, formula ? "\"'" : "\"", text, "\"", '"');
    else
        g_string_append(to, text);
    return to;
}
