/*
 * The notes that <instr.h> records. A region is no note: it is a call of a name of that kind.
 * All numbers are varints. A `name` is the id of a label.
 */
#ifndef INSTR_USER_NOTES_H
#define INSTR_USER_NOTES_H

#include "instr_format.h"

enum instr_user_note {
    INSTR_NOTE_EVENT = INSTR_USER_NOTES, /* name, instr_user_number, value */
    INSTR_NOTE_COUNTER,                  /* the same */
    /* name, the whole payload's size, this piece's offset in it; the rest is the piece */
    INSTR_NOTE_PAYLOAD,
    INSTR_NOTE_MARK,        /* all of it is the text, with no terminator */
    INSTR_NOTE_TIMER_START, /* name */
    /* name, wall time, CPU time, and 1 if an outer timer of that name is still running */
    INSTR_NOTE_TIMER_STOP,
    INSTR_NOTE_THREAD_NAME, /* all of it is the name, with no terminator */
    INSTR_NOTE_MISUSE,      /* name or 0, instr_misuse */
};

enum instr_user_number {
    INSTR_USER_SIGNED, /* through instr_zigzag */
    INSTR_USER_UNSIGNED,
    INSTR_USER_REAL, /* a double's bytes in reverse order, which keeps round numbers short */
};

enum {
    INSTR_MAX_PAYLOAD = 1 << 20,
    INSTR_MAX_USER_NAME = 1024,
    INSTR_MAX_USER_NAMES = 1 << 16,
};

/* Each with a word for programs and a phrase for people. New ones go last. */
#define INSTR_MISUSES(X)                                                                         \
    X(END_WITHOUT_BEGIN, "end_without_begin", "the end of a region that is not open is ignored") \
    X(LEFT_OPEN, "left_open", "a region that was left open ends with what encloses it")          \
    X(ENDED_DEEPER, "ended_deeper",                                                              \
      "a region cannot end inside a call or scope that it encloses, and ends later")             \
    X(STOP_WITHOUT_START, "stop_without_start",                                                  \
      "the stop of a timer that is not running in this thread is ignored")                       \
    X(NULL, "null", "a name, text or payload is NULL")                                           \
    X(TOO_LONG, "too_long", "a name, text or payload is too long, and is cut")                   \
    X(TOO_MANY_NAMES, "too_many_names", "there are too many names, so new ones share one row")   \
    X(TOO_DEEP, "too_deep", "too many regions or timers are open, so further ones are ignored")

enum instr_misuse {
#define INSTR_MISUSE_CONSTANT(constant, word, phrase) INSTR_MISUSE_##constant,
    INSTR_MISUSES(INSTR_MISUSE_CONSTANT) INSTR_MISUSE_KINDS
};

struct instr_misuse_text {
    const char *word, *phrase;
};

static inline const struct instr_misuse_text *instr_misuse_text(enum instr_misuse misuse)
{
#define INSTR_MISUSE_TEXT(constant, word, phrase) {word, phrase},
    static const struct instr_misuse_text texts[] = {INSTR_MISUSES(INSTR_MISUSE_TEXT)};
    return &texts[misuse];
}

#endif
