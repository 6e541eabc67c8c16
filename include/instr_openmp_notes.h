/*
 * The notes of OpenMP constructs. The constructs themselves are calls, of names of the kind region.
 * A budget, a filter or a minimum duration may drop such a call, but not its notes, so threads are
 * paired by the notes alone. A pause or a full flight recorder may drop notes too.
 *
 * Each note is a row of varints and can be understood alone. A reader ignores any that follow those
 * it knows.
 *
 *   name     the id of a label, such as "omp barrier solver.c:44"
 *   team     stands for one run of one parallel region, and is never used again in its node; a
 *            nested region has its own. 0: the region is not timed, and nothing can be paired
 *   member   the thread's number in the team. Member 0 is the thread that has forked it
 *   size     how many members the team has
 *   barrier  counts the team's timed barriers, from 1
 *
 * Waits are at the same barrier if their node, team and barrier are equal. All are known if there
 * are `size` of them. A thread may run tasks at a barrier: calls between its two notes are work,
 * and not waiting. The cause of the waits is the member that arrived, or ended such a call, last.
 *
 * Between its teams a worker is idle, and records nothing.
 * A wait for a `critical` construct has the notes of a wait for a mutex; see instr_watch.h.
 */
#ifndef INSTR_OPENMP_NOTES_H
#define INSTR_OPENMP_NOTES_H

#include "instr_format.h"

enum instr_openmp_note {
    /* The thread is about to start a team: name, team. */
    INSTR_NOTE_TEAM_FORK = INSTR_OPENMP_NOTES,
    /* The same thread goes on alone: name, team. */
    INSTR_NOTE_TEAM_JOIN,
    /* A member, also the first, begins the region's body: name, team, member, size. */
    INSTR_NOTE_TEAM_BEGIN,
    /* It has left the body and the region's last barrier. The same numbers. */
    INSTR_NOTE_TEAM_END,
    /* name, team, member, size, barrier, instr_barrier_kind. If nothing follows, it waits still. */
    INSTR_NOTE_BARRIER_ARRIVE,
    /* The same numbers. A task in between may have forked a team, with barriers of its own. */
    INSTR_NOTE_BARRIER_LEAVE,
};

enum instr_barrier_kind {
    INSTR_BARRIER_EXPLICIT,
    INSTR_BARRIER_AFTER_WORK,   /* at the end of `for`, `sections` or `single` */
    INSTR_BARRIER_AFTER_REGION, /* at the end of `parallel`, also of a combined one */
    INSTR_BARRIER_KINDS
};

#endif
