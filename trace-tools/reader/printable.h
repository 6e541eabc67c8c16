#ifndef READER_PRINTABLE_H
#define READER_PRINTABLE_H

/*
 * A copy of `bytes` that is safe on a terminal and in every format: each byte that is not part of
 * valid UTF-8, or that is part of a control character, is spelled \xNN. Free it with g_free.
 */
char *printable(const char *bytes);

#endif
