/* Parallel regions and barriers. Each member counts its team's barriers, recorded or not. */
#include "instr_openmp_notes.h"
#include "instr_probe.h"
#include "note.h"
#include "openmp.h"
#include "process.h"
#include "sys.h"

struct membership {
    uint64_t team, barriers;
    uint32_t level, member, size;
};

/* Work sharing that a timed barrier follows. */
struct work {
    struct stay *stay;
    const Place *barrier;
    uint32_t level;
};

/* What a Scope holds here. */
struct stay {
    struct membership own, outer;
    Place *place; /* NULL if the process is not traced */
    unsigned guard;
    enum instr_barrier_kind kind;
    bool is_working;
    struct work outer_work;
};
_Static_assert(sizeof(struct stay) <= sizeof(Scope), "it fits");

static uint64_t teams_forked;
/* A copy, so that a jump out of a region leaves no pointer to a dead frame. */
static THREAD_LOCAL struct membership innermost;
static THREAD_LOCAL struct work work_under_way;

unsigned __instr_omp_enter(Place *place)
{
    bool is_off = __atomic_load_n(&place->__site, __ATOMIC_RELAXED) == __instr_site_off;
    return is_off ? 0 : __instr_enter(&place->__site, place->__where);
}

void __instr_omp_exit(unsigned *guard)
{
    if (*guard)
        __instr_exit(*guard);
}

static void record(enum instr_openmp_note type, const struct stay *stay)
{
    const struct membership *own = &stay->own;
    uint64_t name = note_name(&stay->place->__label_site, stay->place->__label_where);
    uint64_t numbers[] = {name, own->team, own->member, own->size, own->barriers, stay->kind};
    size_t count = type <= INSTR_NOTE_TEAM_JOIN ? 2 : type <= INSTR_NOTE_TEAM_END ? 4 : 6;
    uint8_t bytes[COUNT_OF(numbers) * INSTR_MAX_VARINT], *end = bytes;
    for (size_t i = 0; i < count; i++)
        end = instr_put_varint(end, numbers[i]);
    note_record(type, bytes, (size_t)(end - bytes));
}

/* NULL if nothing is to be done. */
static struct stay *open_stay(Scope *scope, Place *place)
{
    struct stay *stay = (struct stay *)scope;
    stay->own.team = 0;
    stay->guard = stay->kind = 0;
    stay->is_working = false;
    stay->place = process_is_traced() ? place : NULL;
    return stay->place ? stay : NULL;
}

static void close_stay(Scope *scope, enum instr_openmp_note type)
{
    struct stay *stay = (struct stay *)scope;
    if (!stay->place)
        return;
    record(type, stay);
    __instr_omp_exit(&stay->guard);
}

/* All but the team. A static program that never forks one may lack these functions. */
static struct membership ask_library(const Place *place)
{
    const struct __instr_omp_library *library = place->__library;
    if (!library->__level || !library->__member || !library->__size)
        return (struct membership){.size = 1};
    return (struct membership){.level = (uint32_t)library->__level(),
                               .member = (uint32_t)library->__member(),
                               .size = (uint32_t)library->__size()};
}

void __instr_omp_fork(Scope *scope, Place *place)
{
    struct stay *stay = open_stay(scope, place);
    if (!stay)
        return;
    stay->own = (struct membership){.team = __atomic_add_fetch(&teams_forked, 1, __ATOMIC_RELAXED)};
    if (stay->own.team == 1)
        reductions_watch();
    stay->guard = __instr_omp_enter(place);
    record(INSTR_NOTE_TEAM_FORK, stay);
}

void __instr_omp_join(Scope *scope)
{
    close_stay(scope, INSTR_NOTE_TEAM_JOIN);
}

void __instr_omp_begin(Scope *scope, Scope *of_fork)
{
    const struct stay *fork = (const struct stay *)of_fork;
    struct stay *stay = open_stay(scope, fork->place);
    if (!stay)
        return;
    stay->own = ask_library(stay->place);
    stay->own.team = fork->own.team;
    stay->outer = innermost;
    innermost = stay->own;
    stay->outer_work = work_under_way;
    work_under_way.stay = NULL;
    if (stay->own.member) /* the first is in the call since the fork */
        stay->guard = __instr_omp_enter(stay->place);
    record(INSTR_NOTE_TEAM_BEGIN, stay);
}

void __instr_omp_end(Scope *scope)
{
    const struct stay *stay = (const struct stay *)scope;
    if (stay->place) {
        innermost = stay->outer;
        work_under_way = stay->outer_work;
    }
    close_stay(scope, INSTR_NOTE_TEAM_END);
}

static void arrive(struct stay *stay)
{
    stay->own = ask_library(stay->place);
    /* Otherwise the barrier is of a team that code without probes has forked. */
    if (stay->own.level == innermost.level && stay->own.size == innermost.size &&
        stay->own.member == innermost.member) {
        innermost.barriers++;
        stay->own = innermost;
    }
    stay->guard = __instr_omp_enter(stay->place);
    record(INSTR_NOTE_BARRIER_ARRIVE, stay);
}

void __instr_omp_arrive(Scope *scope, Place *place, unsigned kind)
{
    struct stay *stay = open_stay(scope, place);
    if (!stay)
        return;
    stay->kind = kind;
    arrive(stay);
}

void __instr_omp_share(Scope *scope, Place *work, Place *barrier, unsigned kind)
{
    struct stay *stay = open_stay(scope, barrier);
    if (!stay)
        return;
    stay->kind = kind;
    stay->is_working = true;
    stay->guard = __instr_omp_enter(work);
    stay->outer_work = work_under_way;
    work_under_way = (struct work){stay, barrier, ask_library(barrier).level};
}

static void stop_working(struct stay *stay)
{
    stay->is_working = false;
    work_under_way = stay->outer_work;
    __instr_omp_exit(&stay->guard);
}

void __instr_omp_finish(Scope *scope)
{
    struct stay *stay = (struct stay *)scope;
    if (!stay->is_working)
        return;
    stop_working(stay);
    arrive(stay);
}

void teams_reduction_begins(void)
{
    struct work work = work_under_way;
    if (work.stay && work.level == ask_library(work.barrier).level)
        __instr_omp_finish((Scope *)work.stay);
}

void __instr_omp_leave(Scope *scope)
{
    struct stay *stay = (struct stay *)scope;
    if (stay->is_working) /* an exception or pthread_exit has cut it short */
        stop_working(stay);
    else
        close_stay(scope, INSTR_NOTE_BARRIER_LEAVE);
}
