/* One call of an MPI function, on its way through a handler to the library. */
#ifndef RUNTIME_MESSAGES_MPI_CALL_H
#define RUNTIME_MESSAGES_MPI_CALL_H

#include "library.h"
#include "messages/services.h"
#include "sys.h"

enum {
    MOST_ARGUMENTS = 12
};

struct call {
    word arguments[MOST_ARGUMENTS];
    enum function_number function;
    unsigned arity;
    unsigned traits;
    bool has_noted_end;
};

/* Handlers run between MPI_Init and MPI_Finalize, with the lock held. */
typedef int call_handler(struct call *call);
call_handler handle_init, handle_finalize, handle_send, handle_receive, handle_exchange,
    handle_probe, handle_matched_probe, handle_matched_receive, handle_start, handle_completion,
    handle_cancel, handle_request_free, handle_collective, handle_derive, handle_create_group,
    handle_create_bridge, handle_set_name, handle_free;

/* All that it calls is inlined at link time, which takes a tenth off its cost. */
#define HOT_HANDLER __attribute__((flatten))

/* Both pass the call on. The first keeps the lock, so that MPI sees operations in our order. */
call_handler forward_in_order, forward;

#pragma GCC visibility push(hidden)
extern const struct message_services *services;
extern bool follows_messages;
extern bool is_threaded; /* several threads may be in MPI at once; else there is no locking */
extern THREAD_LOCAL bool ignores_calls;
#pragma GCC visibility pop

/* Around what may block, or may run a function of the program's that calls MPI. */
void calls_unlock(void);
void calls_lock(void);

static inline word *last_argument(struct call *call)
{
    return &call->arguments[call->arity - 1];
}

static inline int64_t count_of(const struct call *call, word count)
{
    return call->traits & LARGE ? (int64_t)count : (int)count;
}

/* Makes the last argument a status that can be read afterwards. */
static inline word ensure_status(struct call *call, void *spare)
{
    word *status = last_argument(call);
    return *status = *status == abi.no_status ? (word)spare : *status;
}

/* At the time of the thread's last event, which is the call's entry. */
__attribute__((always_inline)) static inline void note(enum instr_message_note type,
                                                       const struct instr_message *message)
{
    uint8_t bytes[INSTR_MAX_MESSAGE_FIELDS];
    services->note_attach(type, bytes, (size_t)(instr_put_message(bytes, type, message) - bytes));
}

/* Once the library has returned. */
__attribute__((always_inline)) static inline void
note_at_end(struct call *call, enum instr_message_note type, const struct instr_message *message)
{
    uint8_t bytes[INSTR_MAX_MESSAGE_FIELDS];
    size_t size = (size_t)(instr_put_message(bytes, type, message) - bytes);
    (call->has_noted_end ? services->note_attach : services->note_record)(type, bytes, size);
    call->has_noted_end = true;
}

#endif
