/* What one thread shows of its dealings with others: a note, with the call in which it stands. */
#ifndef WAITS_SIGHTING_H
#define WAITS_SIGHTING_H

#include "call_paths.h"
#include "notes/message_notes.h"
#include "notes/openmp_notes.h"
#include "notes/watch_notes.h"

enum stay_end {
    STAY_UNSEEN,     /* there is no such stay in the trace */
    STAY_CUT,        /* its end was not recorded, and came after end_ns */
    STAY_UNFINISHED, /* the thread was still there when its node ended */
    STAY_ENDED,
};

/* A thread's time in one call of MPI, at one barrier, or in one wait for a lock. */
struct stay {
    uint64_t begin_ns, end_ns;
    uint64_t path;       /* see call_paths.h */
    uint32_t thread;     /* see trace_thread */
    uint32_t parts : 30; /* how many operations it completes, and so may have waited for */
    uint32_t end : 2;    /* enum stay_end */
};

enum {
    SIGHTED_NAME_SIZE = 48
};

/* It holds no pointers. */
struct sighting {
    /*
     * Its note's type. Of a wait at a barrier or lock there is one sighting,
     * INSTR_NOTE_BARRIER_ARRIVE or INSTR_NOTE_WAITED. INSTR_NOTE_AWAIT stands once for a call that
     * never ended, of any kind but a blocking collective.
     */
    uint32_t type;
    uint32_t size; /* of the communicator or team */
    uint64_t time_ns;
    struct stay stay;
    uint64_t group; /* a communicator, a team, or a lock's address */
    union {
        struct {
            int32_t peer, tag;
            uint64_t request;
            uint64_t sequence; /* also a collective's instance */
            uint64_t bytes, received_bytes;
            uint16_t flags, operation, awaited;
        };
        struct {
            int32_t peer;
            uint64_t before_ns, peer_ns, after_ns;
        } clock;
        struct {
            uint64_t number;
            uint64_t busy_ns;  /* with tasks */
            uint64_t ready_ns; /* when it arrived, or ended the last of them */
        } barrier;
        struct {
            enum instr_wait_kind kind;
            uint32_t waker; /* 1 + the thread's number, or 0 */
            uint32_t holder_tid;
            uint64_t wake_ns;
        } lock;
        char name[SIGHTED_NAME_SIZE];
    };
};

#define LOCK_NOTE_GROUPS INSTR_NOTE_GROUP(INSTR_NOTE_WAIT)

/* Finds the sightings in a part, whatever the focus. */
typedef struct lookout Lookout;

/* For the notes of these INSTR_NOTE_GROUPs. Without `paths`, no stay has one. */
Lookout *lookout_new(Trace *trace, struct part part, uint32_t groups, CallPaths *paths);
void lookout_free(Lookout *lookout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lookout, lookout_free)

/* Appends those whose stays are over by `until_ns`. False once the part is at its end. */
bool lookout_read(Lookout *lookout, uint64_t until_ns, GArray *sightings);

#endif
