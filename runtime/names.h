/*
 * Gives each function an id on its first call in a node, and writes its name before any event uses
 * that id. A site holds a *key*. Keys go on growing through forks while ids start again, so a child
 * tells its parent's keys by their size, and writes only the names that it uses.
 */
#ifndef RUNTIME_NAMES_H
#define RUNTIME_NAMES_H

#include "instr_format.h"

/* This node's lowest key. */
extern uint32_t names_first_key __attribute__((visibility("hidden")));

/* The id for a key of this node, or 0 for any other value of a site. */
static inline uint32_t names_known_id(uint32_t key)
{
    uint32_t first = __atomic_load_n(&names_first_key, __ATOMIC_RELAXED);
    return key >= first ? key - first + INSTR_FIRST_ID : 0;
}

/* Unlike an id, a key keeps its meaning after a fork. The unknown function is 0 in both. */
static inline uint32_t names_key(uint32_t id, uint32_t first_key)
{
    return id ? id - INSTR_FIRST_ID + first_key : 0;
}

enum instr_name_kind names_kind(const char *where);

/* These need signals to be blocked, and return 0 if the recording has stopped. */
uint32_t names_id_of_site(unsigned *site, const char *where, const char *signature);
uint32_t names_id_of_key(uint32_t key);
enum instr_name_kind names_kind_of_id(uint32_t id);

void names_after_fork(void);

#endif
