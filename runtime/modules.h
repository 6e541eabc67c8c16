/*
 * The programs and libraries that are loaded. They are learned from the kernel, since a sample may
 * land inside the loader. None is ever forgotten: one that is gone no longer has its fingerprint.
 * Signals must be blocked.
 */
#ifndef RUNTIME_MODULES_H
#define RUNTIME_MODULES_H

#include "peek.h"

struct span {
    uint64_t start, end;
};

static inline bool span_holds(struct span span, uint64_t address)
{
    return address >= span.start && address < span.end;
}

struct module {
    struct module *older;
    struct span addresses;
    uint64_t bias;
    uint64_t frame_index;   /* the address of .eh_frame_hdr, or 0 */
    struct span frame_data; /* the segment that holds it */
    struct span fingerprinted;
    uint32_t fingerprint;
    bool is_permanent; /* the program itself, or libc */
    unsigned site;
    char label[];
};

/* Learns what is loaded now. */
void modules_scan(void);
void modules_after_fork(void);

bool module_is_loaded(const struct module *module, struct peeker *peeker);
/* NULL if no module holds the address. */
struct module *module_at(uint64_t address, struct peeker *peeker);
/* Its id in this node, or 0. Not inside a section. */
uint32_t module_id(struct module *module);

#endif
