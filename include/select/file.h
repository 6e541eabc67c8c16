/* A selection file of either kind, however an editor has saved it. */
#ifndef SELECT_FILE_H
#define SELECT_FILE_H

#include "scorep.h"
#include "tau.h"

static inline char *select_put_utf8(char *out, uint32_t code)
{
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)((uint8_t) "\0\xc0\xe0\xf0"[more] | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

/* Returns the end of the result, which is at most half as long again; or NULL. */
static inline char *select_from_utf16(char *out, const uint8_t *bytes, size_t size)
{
    size_t high = bytes[0] == 0xFF;
    uint32_t first_half = 0;
    for (size_t at = 0; at + 1 < size; at += 2) {
        uint32_t unit = (uint32_t)bytes[at + high] << 8 | bytes[at + !high];
        if (((unit & 0xFC00) == 0xDC00) != (first_half != 0))
            return NULL;
        if ((unit & 0xFC00) != 0xD800)
            out = select_put_utf8(
                out, first_half ? 0x10000 + ((first_half & 0x3FF) << 10 | (unit & 0x3FF)) : unit);
        first_half = (unit & 0xFC00) == 0xD800 ? unit : 0;
    }
    return size % 2 || first_half ? NULL : out;
}

/* UTF-8 in which each line ends with "\n", or NULL if the bytes are not text. */
static inline char *select_decode(struct select_set *set, const char *bytes, size_t size)
{
    char *text = select_alloc(set, size + size / 2 + sizeof "\n");
    if (!text)
        return NULL;
    bool is_utf16 =
        size >= 2 && (select_after(bytes, "\xff\xfe") || select_after(bytes, "\xfe\xff"));
    const char *end = is_utf16 ? select_from_utf16(text, (const uint8_t *)bytes, size)
                               : (size ? select_copy(text, bytes, bytes + size) : text) + size;
    if (end != text + strlen(text))
        return NULL;
    char *out = text;
    for (const char *at = text, *next; *at; at = next) {
        if ((next = select_after(at, "\xef\xbb\xbf")))
            continue; /* a byte order mark */
        if ((next = select_after(at, "\xc2\xa0")))
            *out++ = ' '; /* the no-break space of text from a web page */
        else if ((next = select_after(at, "\r\n")) || (next = select_after(at, "\r")))
            *out++ = '\n';
        else
            *out++ = *at, next = at + 1;
    }
    memcpy(out, "\n", sizeof "\n");
    return text;
}

static inline bool select_is_scorep(const char *text)
{
    for (; *(text = select_skip(text, " \t\n")); text = select_find(text, "\n"))
        if (select_after(text, "SCOREP_") || select_after(text, "BEGIN_"))
            return *text == 'S';
    return false;
}

/* `path` is for messages. Neither it nor the bytes are needed afterwards. */
static inline void select_read_file(struct select_set *set, const char *path, const char *bytes,
                                    size_t size)
{
    struct select_place place = {SELECT_JOIN(set, path), 0};
    char *text = select_decode(set, bytes, size);
    if (!text)
        select_fail(set, place, "not a text file, so not a TAU or Score-P selection file");
    else if (!*select_skip(text, " \t\n"))
        select_warn(set, place, "the selection file is empty");
    else
        (select_is_scorep(text) ? select_read_scorep : select_read_tau)(set, place.origin, text);
}

#endif
