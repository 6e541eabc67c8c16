/* What the runtime does for libinstr-mpi, which stands in front of MPI and is loaded only with it.
 */
#ifndef RUNTIME_MESSAGES_SERVICES_H
#define RUNTIME_MESSAGES_SERVICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct message_services {
    /* As __instr_enter, but no filter or budget leaves the call out. */
    unsigned (*enter)(unsigned *site, const char *where);
    void (*note_record)(unsigned type, const void *bytes, size_t size);
    void (*note_attach)(unsigned type, const void *bytes, size_t size);
    uint64_t (*now_ns)(void);
    void (*message)(const char *const *parts);

    /* See roll_call.h. */
    void (*roll_answer)(void);
    bool (*roll_is_full)(uint32_t ranks);
    void (*roll_remove)(void);
};

/* NULL if messages are not to be recorded. */
const struct message_services *__instr_message_services(void);

#endif
