#include "selective.h"

#include "control.h"
#include "filter.h"
#include "flusher.h"
#include "names.h"
#include "probe.h"
#include "section.h"
#include "settings.h"

enum {
    MOST_CALLS_IN_A_STAND_IN = 48
};

int32_t lowest_plain_key = INSTR_FIRST_ID;

static struct lock lock;
static uint32_t filter_version = 1;
static uint32_t gates_given;

/* By the number of its gate. */
static struct gated_function {
    unsigned site; /* in place of its own, which leads to the gate */
    uint32_t
        verdict; /* the version of the filter that has judged it, and then whether it is kept */
} functions[MOST_GATES];

void selective_follow_settings(void)
{
    if (settings.budget_ppm || filter_is_set())
        __atomic_store_n(&lowest_plain_key, INT32_MAX, __ATOMIC_RELAXED);
}

const char *selective_set_filter(const char *value)
{
    lock_take(&lock);
    const char *failure = filter_set(value);
    __atomic_store_n(&filter_version, filter_version + 1, __ATOMIC_RELAXED);
    selective_follow_settings();
    lock_release(&lock);
    return failure;
}

void selective_after_fork(void)
{
    lock = (struct lock){0};
    gates_use(NULL);
}

static bool has_gate(uint32_t site)
{
    return (int32_t)site < 0;
}

static bool is_judged(uint32_t site)
{
    return has_gate(site) && functions[gate_number(site)].verdict >> 1 ==
                                 __atomic_load_n(&filter_version, __ATOMIC_RELAXED);
}

/* A function for which no gate is left is judged once, and is never counted. */
static void judge(unsigned *site, const char *where, const char *signature)
{
    lock_take(&lock);
    uint32_t value = *site;
    if (value != __instr_site_off && !is_judged(value)) {
        bool is_kept = names_kind(where) == INSTR_NAME_LABEL || filter_keeps(where, signature);
        if (!has_gate(value) && gates_given < MOST_GATES) {
            functions[gates_given].site = value;
            value = gate_site(gates_given++);
        }
        if (has_gate(value))
            functions[gate_number(value)].verdict = filter_version << 1 | is_kept;
        __atomic_store_n(site, has_gate(value) || is_kept ? value : __instr_site_off,
                         __ATOMIC_RELEASE);
    }
    lock_release(&lock);
}

static bool prepare(unsigned *site, const char *where, const char *signature)
{
    struct section section;
    if (!section_open(&section))
        return false;
    struct selective *own = &section.thread->selective;
    if (!own->accounts && gates_reserve(&own->gates) &&
        !(own->accounts = memory_map(MOST_GATES * sizeof *own->accounts)))
        node_stop(-ENOMEM);
    judge(site, where, signature);
    section_close(&section);
    return own->accounts;
}

static bool put_in_file(struct selective *own, uint32_t number)
{
    struct section section;
    if (!gates_is_in_file(&own->gates, number) && section_open(&section)) {
        gates_put_in_file(&own->gates, number, section.thread->buffer.owner);
        flusher_watch_gates();
        section_close(&section);
    }
    return gates_is_in_file(&own->gates, number);
}

static uint64_t now_ns(const struct thread *thread)
{
    const struct epoch *epoch = &thread->buffer.epoch;
    int64_t ticks = (int64_t)(clock_ticks() - epoch->ticks);
    return epoch->ns + epoch_duration_ns(epoch, ticks > 0 ? (uint64_t)ticks : 0);
}

static bool has_room_in_stand_in(const struct selective *own)
{
    return own->stand_in_depth && own->stand_in_calls < MOST_CALLS_IN_A_STAND_IN;
}

/* During a pause nothing is counted, and the stack needs every call. */
static void choose_gates(struct selective *own)
{
    gates_use(has_room_in_stand_in(own) || this_cursor->paused_room ? own->gates.open
                                                                    : own->gates.own);
}

static void filter_out(struct selective *own, uint32_t number)
{
    struct instr_gate *gate = &own->gates.own[number];
    if ((gate->word & INSTR_GATE_FILTERED && instr_gate_left(gate->word)) ||
        !put_in_file(own, number))
        return;
    own->accounts[number] = (struct budget_account){0};
    gate_filter_out(gate);
    /* `instr ctl` may have opened the gates for a new filter just before. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (node_requests() != control_followed || !is_judged(gate_site(number)))
        instr_gate_open(gate);
}

static void look_at_timed(struct thread *thread, uint32_t number)
{
    struct selective *own = &thread->selective;
    struct budget_account *account = &own->accounts[number];
    struct instr_gate *gate = &own->gates.own[number];
    uint32_t id = names_known_id(functions[number].site);
    if (!budget_wants_counting(&own->budget, account, now_ns(thread)) || !id ||
        !put_in_file(own, number))
        return;
    /* In this order, since a signal handler may call the function at any point. */
    gate->id = id;
    account->calls = gate_refill(gate, 0, 0);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    budget_begin_counting(account);
    gate_refill(gate, 0, budget_next_wait(&own->budget, account));
}

/* Counts this call, and returns what it stands for. */
static uint64_t begin_stand_in(struct thread *thread, uint32_t number)
{
    struct selective *own = &thread->selective;
    struct budget_account *account = &own->accounts[number];
    uint32_t count =
        gate_refill(&own->gates.own[number], 1, budget_next_wait(&own->budget, account));
    uint32_t weight = count - account->calls ? count - account->calls : 1;
    uint64_t began_ns = now_ns(thread);
    uint64_t interval_ns = began_ns > account->seen_ns ? (began_ns - account->seen_ns) / weight : 0;
    account->calls = count;
    account->seen_ns = began_ns;
    account->interval_ns = interval_ns < UINT32_MAX ? (uint32_t)interval_ns : UINT32_MAX;
    own->stand_in_gate = number;
    own->stand_in_calls = 0;
    own->stand_in_began_ns = began_ns;
    own->stand_in = instr_stand_in(INSTR_ROLE_EXACT, weight, interval_ns);
    return own->stand_in | INSTR_ROLE_STAND_IN;
}

/* The bit for a call at this depth, or 0 if that is not inside the stand-in. */
static uint64_t depth_bit(const struct selective *own, uint32_t depth)
{
    uint32_t below = depth - own->stand_in_depth;
    return own->stand_in_depth && below < 64 ? UINT64_C(1) << below : 0;
}

static unsigned enter_kept(struct thread *thread, uint32_t number, const char *where,
                           const char *signature)
{
    struct selective *own = &thread->selective;
    struct budget_account *account = &own->accounts[number];
    struct instr_gate *gate = &own->gates.own[number];
    const struct cursor *cursor = thread->cursor;
    uint32_t depth = state_depth(cursor->state);
    if (depth < own->stand_in_depth || cursor->paused_room)
        own->stand_in_depth = 0; /* a jump has left it */

    uint64_t stand_in = 0;
    if (!account->ramp || cursor->paused_room) {
        gate_refill(gate, 0, 0); /* or it would come round to being positive */
    } else if (has_room_in_stand_in(own) && (own->weighted_depths & depth_bit(own, depth))) {
        gate_count(gate);
        stand_in = own->stand_in | INSTR_ROLE_NESTED;
    } else if (gate_pass(gate)) {
        return 0;
    } else {
        stand_in = begin_stand_in(thread, number);
        own->stand_in_depth = depth + 1;
    }
    uint64_t bit = depth_bit(own, depth + 1);
    own->weighted_depths = stand_in ? own->weighted_depths | bit : own->weighted_depths & ~bit;
    own->stand_in_calls++;
    if (!stand_in && settings.budget_ppm && !cursor->paused_room &&
        budget_spend(&own->budget, account))
        look_at_timed(thread, number);

    unsigned guard = probe_enter(&functions[number].site, where, signature, stand_in);
    return guard && instr_stand_in_role(stand_in) == INSTR_ROLE_STAND_IN ? guard | GUARD_OF_STAND_IN
                                                                         : guard;
}

unsigned selective_enter(unsigned *site, const char *where, const char *signature)
{
    struct thread *thread = this_cursor->thread;
    uint32_t value = __atomic_load_n(site, __ATOMIC_ACQUIRE);
    bool is_ready = is_judged(value) || (gates_given == MOST_GATES && !has_gate(value) && value);
    if (!thread || !thread->selective.accounts || !is_ready ||
        thread->cursor->requests != node_requests()) {
        if (!prepare(site, where, signature))
            return 0;
        thread = this_cursor->thread;
        value = __atomic_load_n(site, __ATOMIC_ACQUIRE);
    }
    if (!has_gate(value))
        return value == __instr_site_off ? 0 : probe_enter(site, where, signature, 0);

    struct selective *own = &thread->selective;
    uint32_t number = gate_number(value);
    unsigned guard = 0;
    if (own->gates.open[number].word)
        own->gates.open[number].word = 0;
    if (functions[number].verdict & 1) {
        if (own->gates.own[number].word & INSTR_GATE_FILTERED)
            gate_refill(&own->gates.own[number], 0, 0);
        guard = enter_kept(thread, number, where, signature);
    } else {
        own->stand_in_calls++;
        filter_out(own, number);
    }
    /* Unless a handler has forked, and these gates are the parent's. */
    if (this_cursor->thread == thread)
        choose_gates(own);
    return guard;
}

void selective_end_stand_in(uint32_t depth)
{
    struct thread *thread = this_cursor->thread;
    if (!thread || thread->selective.stand_in_depth != depth)
        return;
    struct selective *own = &thread->selective;
    own->stand_in_depth = 0;
    choose_gates(own);
    struct budget_account *account = &own->accounts[own->stand_in_gate];
    struct instr_gate *gate = &own->gates.own[own->stand_in_gate];
    uint64_t ended_ns = now_ns(thread), began_ns = own->stand_in_began_ns;
    if (account->ramp &&
        budget_judge(&own->budget, account, ended_ns, ended_ns > began_ns ? ended_ns - began_ns : 0,
                     own->stand_in_calls) != KEEP_COUNTING)
        gate_refill(gate, 0, 0);
}
