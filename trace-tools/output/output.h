/*
 * Buffered output. A regular file is written under another name and takes its own only when it is
 * complete, so a failure or Ctrl-C leaves no half file and destroys no older one.
 */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    OUTPUT_BUFFER_SIZE = 256 << 10,
    /* The most that may be written through one output_reserve. */
    OUTPUT_MOST_RESERVED = 4 << 10,
};

typedef struct output {
    char *next;
    char *buffer;
    uint64_t flushed;
    int fd;
    int failure; /* an errno; once it is set, output is dropped */
    char *path;
    char *final_path; /* with temporary_path, for a regular file */
    char *temporary_path;
} Output;

/* "-" is the standard output. */
Output *output_open(const char *path, GError **error);
Output *output_standard(void);
/* Takes over `fd`; `path` is only for messages. */
Output *output_new(const char *path, int fd);
bool output_finish(Output *output, GError **error);
/* Discards a file that was not finished. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

/* Sets the error for a write that has failed with this errno, and returns false. */
bool output_error(const char *path, int cause, GError **error);

void output_flush(Output *output);
void output_bytes(Output *output, const void *data, size_t size);
void output_printf(Output *output, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Where the next bytes go. Set output->next to their end. */
static inline char *output_reserve(Output *output)
{
    if (G_UNLIKELY(output->next > output->buffer + OUTPUT_BUFFER_SIZE - OUTPUT_MOST_RESERVED))
        output_flush(output);
    return output->next;
}

static inline void output_char(Output *output, char character)
{
    *output_reserve(output) = character;
    output->next++;
}

/* Text that is written again and again. It is copied in whole steps, which needs no call. */
enum {
    PIECE_STEP = 16
};

struct piece {
    size_t length, width;
    char text[];
};

/* Free it with g_free. */
struct piece *piece_new(const char *text);
/* How many columns of a terminal it takes. */
size_t text_width(const char *text);

static inline void output_piece(Output *output, const struct piece *piece)
{
    size_t length = piece->length;
    if (G_UNLIKELY(length > OUTPUT_MOST_RESERVED))
        return output_bytes(output, piece->text, length);
    char *to = output_reserve(output);
    for (size_t done = 0; done < length; done += PIECE_STEP)
        memcpy(to + done, piece->text + done, PIECE_STEP);
    output->next = to + length;
}

static inline void output_text(Output *output, const char *text)
{
    output_bytes(output, text, strlen(text));
}

static inline uint64_t output_offset(const Output *output)
{
    return output->flushed + (uint64_t)(output->next - output->buffer);
}

#endif
