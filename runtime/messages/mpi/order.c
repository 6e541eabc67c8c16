#include "order.h"

#include "call.h"
#include "stock.h"

/* These bound the memory of a program that never repeats a tag, or never completes a receive. */
enum {
    MOST_CHANNELS = 1 << 21,
    MOST_TURNS = 1 << 20,
};

enum direction {
    SENDING = 1,
    RECEIVING,
};

struct turn {
    TAILQ_ENTRY(turn) link;
    struct turns *list;
    struct order *order;
    struct envelope from;
    uint64_t place, request, sequence;
    bool is_loose;
    bool is_over; /* it stays only to be numbered */
};

static struct stock stock = EMPTY_STOCK;

void order_start(struct order *order)
{
    TAILQ_INIT(&order->numbered);
    TAILQ_INIT(&order->held);
    TAILQ_INIT(&order->open);
}

static void discard(struct turn *turn)
{
    TAILQ_REMOVE(turn->list, turn, link);
    turn->order->turns--;
    turn->order->loose -= turn->is_loose;
    stock_return(&stock, turn);
}

void order_clear(struct order *order)
{
    struct turns *lists[] = {&order->numbered, &order->held, &order->open};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        while (!TAILQ_EMPTY(lists[i]))
            discard(TAILQ_FIRST(lists[i]));
    map_clear(&order->counts);
}

static uint64_t *count_of_channel(struct order *order, struct envelope envelope,
                                  enum direction direction)
{
    uint64_t key =
        (uint64_t)direction << 62 | (uint64_t)envelope.rank << 31 | (uint64_t)envelope.tag;
    uint64_t *count = order->is_full ? NULL : map_add(&order->counts, key);
    if (unlikely(!count || order->counts.count >= MOST_CHANNELS))
        order->is_full = true;
    return count ? count : map_find(&order->counts, key);
}

static uint64_t count_one(struct order *order, struct envelope envelope, enum direction direction)
{
    uint64_t *count = count_of_channel(order, envelope, direction);
    return count && !(direction == RECEIVING && order->has_given_up) ? ++*count : 0;
}

uint64_t order_send(struct order *order, struct envelope to)
{
    return count_one(order, to, SENDING);
}

void order_unsend(struct order *order, struct envelope to)
{
    uint64_t *count = count_of_channel(order, to, SENDING);
    if (count)
        --*count;
}

static bool covers(struct envelope wide, struct envelope narrow)
{
    return (wide.rank == INSTR_ANY || wide.rank == narrow.rank) &&
           (wide.tag == INSTR_ANY || wide.tag == narrow.tag);
}

/* The place of the first open receive before `place` that covers the envelope, or else `place`. */
static uint64_t first_cover(const struct order *order, struct envelope envelope, uint64_t place)
{
    for (struct turn *open = TAILQ_FIRST(&order->open); open && open->place < place;
         open = TAILQ_NEXT(open, link))
        if (covers(open->from, envelope))
            return open->place;
    return place;
}

static bool must_be_held(const struct turn *turn)
{
    return first_cover(turn->order, turn->from, turn->place) < turn->place;
}

static void insert(struct turn *turn, struct turns *list)
{
    struct turn *before = TAILQ_LAST(list, turns);
    while (before && before->place > turn->place && list != &turn->order->numbered)
        before = TAILQ_PREV(before, turns, link);
    if (before)
        TAILQ_INSERT_AFTER(list, before, turn, link);
    else
        TAILQ_INSERT_HEAD(list, turn, link);
    turn->list = list;
}

static void move(struct turn *turn, struct turns *list)
{
    TAILQ_REMOVE(turn->list, turn, link);
    insert(turn, list);
}

void order_loosen(struct turn *turn)
{
    if (turn) {
        turn->is_loose = true;
        turn->order->loose++;
    }
}

static bool may_equal(int one, int other)
{
    return one == other || one == INSTR_ANY || other == INSTR_ANY;
}

static bool races_with_loose(const struct order *order, struct envelope from)
{
    const struct turns *lists[] = {&order->numbered, &order->held, &order->open};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct turn *turn = TAILQ_FIRST(lists[i]); turn; turn = TAILQ_NEXT(turn, link))
            if (turn->is_loose && !turn->is_over && may_equal(turn->from.rank, from.rank) &&
                may_equal(turn->from.tag, from.tag))
                return true;
    return false;
}

struct turn *order_post(struct order *order, struct envelope from, uint64_t request)
{
    if (unlikely(order->loose) && races_with_loose(order, from))
        order->has_given_up = true;
    struct turn *turn =
        order->has_given_up || order->turns >= MOST_TURNS ? NULL : stock_take(&stock, sizeof *turn);
    if (unlikely(!turn)) {
        order->has_given_up = true;
        return NULL;
    }
    order->turns++;
    *turn =
        (struct turn){.order = order, .from = from, .place = ++order->posted, .request = request};
    if (from.rank == INSTR_ANY || from.tag == INSTR_ANY) {
        insert(turn, &order->open);
    } else if (must_be_held(turn)) {
        insert(turn, &order->held);
    } else {
        turn->sequence = count_one(order, from, RECEIVING);
        insert(turn, &order->numbered);
    }
    return turn;
}

uint64_t order_peek(struct order *order, struct envelope from)
{
    if (order->has_given_up || first_cover(order, from, UINT64_MAX) != UINT64_MAX)
        return 0;
    const uint64_t *count = count_of_channel(order, from, RECEIVING);
    return count ? *count + 1 : 0;
}

/* Numbers what was held from `next` on, now that an open receive for `settled` is known. */
static void release(struct order *order, struct turn *next, struct envelope settled)
{
    uint64_t end = next ? first_cover(order, settled, UINT64_MAX) : 0;
    for (struct turn *turn; (turn = next) && turn->place < end;) {
        next = TAILQ_NEXT(turn, link);
        if (!covers(settled, turn->from) || must_be_held(turn))
            continue;
        turn->sequence = count_one(order, turn->from, RECEIVING);
        move(turn, &order->numbered);
        if (!turn->is_over)
            continue;
        if (turn->sequence && turn->request)
            note(INSTR_NOTE_SEQUENCE,
                 &(struct instr_message){.request = turn->request, .sequence = turn->sequence});
        discard(turn);
    }
}

uint64_t order_complete(struct turn *turn, struct envelope from)
{
    if (!turn)
        return 0;
    struct order *order = turn->order;
    if (turn->list == &order->open) {
        struct envelope settled = turn->from;
        turn->from = from;
        move(turn, &order->held);
        release(order, turn, settled);
    }
    uint64_t sequence = order->has_given_up ? 0 : turn->sequence;
    turn->is_over = true;
    if (turn->list == &order->numbered)
        discard(turn);
    return sequence;
}

static bool follows(const struct turn *turn, const struct turn *first)
{
    return turn->sequence > first->sequence && covers(first->from, turn->from);
}

/* False if a later receive of its channel is complete: then this one has its message too. */
static bool take_numbers_back(struct turn *first)
{
    struct order *order = first->order;
    uint64_t *count = count_of_channel(order, first->from, RECEIVING), pending = 0;
    for (struct turn *turn = TAILQ_NEXT(first, link); turn; turn = TAILQ_NEXT(turn, link))
        pending += follows(turn, first);
    if (!first->sequence || !count || *count != first->sequence + pending)
        return false;
    for (struct turn *turn, *next = TAILQ_NEXT(first, link); (turn = next);) {
        next = TAILQ_NEXT(turn, link);
        if (follows(turn, first)) {
            turn->sequence = 0;
            move(turn, &order->held);
        }
    }
    *count = first->sequence - 1;
    first->sequence = 0;
    return true;
}

void order_doubt(struct turn *turn)
{
    if (turn && turn->list != &turn->order->open &&
        (turn->list == &turn->order->held || take_numbers_back(turn)))
        move(turn, &turn->order->open);
}

void order_withdraw(struct turn *turn)
{
    if (!turn)
        return;
    struct order *order = turn->order;
    struct envelope settled = turn->from;
    order_doubt(turn);
    if (turn->list == &order->numbered) {
        order->has_given_up |= turn->sequence != 0;
        discard(turn);
        return;
    }
    move(turn, &order->held);
    struct turn *next = TAILQ_NEXT(turn, link);
    discard(turn);
    release(order, next, settled);
}

void order_abandon(struct turn *turn)
{
    if (turn && turn->list != &turn->order->open) {
        turn->request = 0;
        order_complete(turn, turn->from);
    }
}
