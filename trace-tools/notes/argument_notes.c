#include "argument_notes.h"

#include "instr_arguments.h"
#include "reader/printable.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    EXTENDED_BIAS = 16383, /* of the exponent, in both formats that are longer than a double */
    EXTENDED_INFINITE = 0x7FFF,
    X87_SIZE = 10,
};

bool argument_read(const struct node *node, const struct event *note, struct argument *argument)
{
    struct bytes bytes = event_note_bytes(note);
    uint64_t head, element = 0, number, enumeration = 0;
    if (!bytes_read_varint(&bytes, &head) || ((head & 1) && !bytes_read_varint(&bytes, &element)))
        return false;
    struct bytes value = bytes;
    if (note->note_type <= INSTR_ARGUMENT_ADDRESS) {
        if (!bytes_read_varint(&bytes, &number))
            return false;
        value.end = bytes.next;
        if (bytes.next < bytes.end && !bytes_read_varint(&bytes, &enumeration))
            return false;
    }
    *argument = (struct argument){node_function(node, head / 2), node_function(node, enumeration),
                                  element + (head & 1), value};
    return value.next < value.end;
}

static bool append_enumerator(GString *text, const char *enumerators, uint64_t value)
{
    char key[FACT_NUMBER_SIZE];
    int length = snprintf(key, sizeof key, " %" PRId64 "=", (int64_t)value);
    const char *name = strstr(enumerators, key);
    if (name)
        g_string_append_len(text, name + length, (gssize)strcspn(name + length, " "));
    return name;
}

/* A value that has no name, and is not made of flags that have, stays a number. */
static void name_value(GString *text, const char *enumerators, uint64_t value)
{
    if (append_enumerator(text, enumerators, value) || *enumerators != '|')
        return;
    for (; value; value &= value - 1) {
        g_string_append(text, text->len ? "|" : "");
        if (!append_enumerator(text, enumerators, value & -value)) {
            g_string_truncate(text, 0);
            return;
        }
    }
}

static void explain_integer(unsigned type, uint64_t value, struct fact_number *number,
                            GString *text)
{
    *number = (struct fact_number){NUMBER_UNSIGNED, .as_unsigned = value};
    if (type == INSTR_ARGUMENT_SIGNED)
        *number = (struct fact_number){NUMBER_SIGNED, .as_signed = instr_unzigzag(value)};
    else if (type == INSTR_ARGUMENT_BOOL)
        g_string_append(text, value ? "true" : "false");
    else if (type == INSTR_ARGUMENT_ADDRESS)
        g_string_printf(text, "0x%" PRIx64, value);
    else if (type == INSTR_ARGUMENT_CHARACTER)
        g_string_printf(text, value >= ' ' && value <= '~' ? "'%c'" : "'\\x%02x'", (uint8_t)value);
}

static bool explain_wide(struct bytes bytes, struct fact_number *number, GString *text)
{
    unsigned __int128 value;
    if ((size_t)(bytes.end - bytes.next) != 1 + sizeof value)
        return false;
    memcpy(&value, bytes.next + 1, sizeof value);
    bool is_negative = *bytes.next && (__int128)value < 0;
    if (is_negative && (__int128)value >= INT64_MIN) {
        *number = (struct fact_number){NUMBER_SIGNED, .as_signed = (int64_t)value};
    } else if (value <= UINT64_MAX) {
        *number = (struct fact_number){NUMBER_UNSIGNED, .as_unsigned = (uint64_t)value};
    } else {
        for (value = is_negative ? -value : value; value; value /= 10)
            g_string_prepend_c(text, (char)('0' + value % 10));
        g_string_prepend(text, is_negative ? "-" : "");
    }
    return true;
}

/* The trace may come from a machine with the other format. */
static long double read_extended(const uint8_t *bytes, size_t size)
{
    unsigned __int128 bits = 0;
    memcpy(&bits, bytes, size);
    unsigned fraction_bits = size == X87_SIZE ? 63 : 112;
    unsigned top = (unsigned)(bits >> (8 * size - 16)), exponent = top & EXTENDED_INFINITE;
    unsigned __int128 one = (unsigned __int128)1 << fraction_bits, fraction = bits & (one - 1);
    long double magnitude = ldexpl((long double)(exponent ? fraction | one : fraction),
                                   (int)MAX(exponent, 1) - EXTENDED_BIAS - (int)fraction_bits);
    if (exponent == EXTENDED_INFINITE)
        magnitude = fraction ? NAN : INFINITY;
    return top > EXTENDED_INFINITE ? -magnitude : magnitude;
}

/* In the fewest digits that give it back in its own type, so that 0.1f is 0.1. */
static bool explain_real(struct bytes bytes, struct fact_number *number, GString *text)
{
    size_t size = (size_t)(bytes.end - bytes.next);
    number->type = NUMBER_REAL;
    if (size == sizeof(double)) {
        memcpy(&number->as_real, bytes.next, size);
        return true;
    }
    float single = 0;
    if (size == sizeof single)
        memcpy(&single, bytes.next, size);
    else if (size != X87_SIZE && size != sizeof(__int128))
        return false;
    long double value = size == sizeof single ? single : read_extended(bytes.next, size);
    for (int digits = size == sizeof single ? FLT_DIG : DBL_DIG; digits <= LDBL_DECIMAL_DIG;
         digits++) {
        g_string_printf(text, "%.*Lg", digits, value);
        if ((size == sizeof single ? strtof(text->str, NULL) : strtold(text->str, NULL)) == value)
            break;
    }
    char as_double[FACT_NUMBER_SIZE];
    number->as_real = strtod(text->str, NULL);
    if (size == sizeof single || g_str_equal(fact_number_text(as_double, *number), text->str))
        g_string_truncate(text, 0);
    return true;
}

static bool explain_string(struct bytes bytes, GString *text)
{
    unsigned ending = *bytes.next++;
    uint64_t address;
    if (ending == INSTR_STRING_UNREADABLE) {
        if (!bytes_read_varint(&bytes, &address))
            return false;
        g_string_printf(text, address ? "(unreadable 0x%" PRIx64 ")" : "(null)", address);
        return true;
    }
    g_autofree char *raw = g_strndup((const char *)bytes.next, (size_t)(bytes.end - bytes.next));
    g_autofree char *safe = printable(raw);
    g_string_printf(text, "%s%s", *safe ? safe : "\"\"", ending == INSTR_STRING_CUT ? "..." : "");
    return ending <= INSTR_STRING_CUT;
}

/* Leaves the text empty if the number says it all. */
static bool explain_value(unsigned type, struct bytes bytes, struct fact_number *number,
                          GString *text)
{
    uint64_t value;
    switch (type) {
    case INSTR_ARGUMENT_WIDE:
        return explain_wide(bytes, number, text);
    case INSTR_ARGUMENT_REAL:
        return explain_real(bytes, number, text);
    case INSTR_ARGUMENT_STRING:
        return explain_string(bytes, text);
    default:
        if (!bytes_read_varint(&bytes, &value))
            return false;
        explain_integer(type, value, number, text);
        return true;
    }
}

bool explain_argument_note(const Trace *trace, const struct node *node, const struct event *note,
                           fact_consumer *consume, void *context)
{
    struct argument argument;
    struct fact fact = {.shape = FACT_ARGUMENT, .word = "argument"};
    g_autoptr(GString) text = g_string_new(NULL);
    if (!argument_read(node, note, &argument) ||
        !explain_value(note->note_type, argument.value, &fact.number, text))
        return false;
    if (argument.enumeration != FUNCTION_UNKNOWN && !text->len)
        name_value(text, trace_function(trace, argument.enumeration)->file,
                   fact.number.as_unsigned);

    const char *name = trace_function(trace, argument.parameter)->name;
    g_autofree char *element =
        argument.element ? g_strdup_printf("%s[%" PRIu64 "]", name, argument.element - 1) : NULL;
    fact.name = element ? element : name;
    fact.text = text->len ? text->str : NULL;
    consume(context, &fact);
    return true;
}
