#include "tick_clock.h"

#include "buffer.h"
#include "message.h"
#include "settings.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* With more time than this for each event, the real clock costs too little to matter. */
    DENSE_NS = 400,
    LONGEST_UNCHECKED_NS = DENSE_NS * EVENTS_PER_TICK_CHECK,
};

static const uint64_t never = UINT64_MAX;
const volatile uint64_t *tick_now = &never;
static const volatile struct instr_ticker *ticker;

static const struct instr_ticker *map_ticker(const char *path)
{
    int fd = path ? sys_open(path, O_RDONLY | O_NONBLOCK) : -1;
    struct stat status = {0};
    if (fd < 0)
        return NULL;
    sys(SYS_fstat, fd, &status);
    long address = status.st_size == sizeof *ticker
                       ? sys(SYS_mmap, NULL, sizeof *ticker, PROT_READ, MAP_SHARED, fd, 0)
                       : -1;
    sys(SYS_close, fd);
    const struct instr_ticker *found = address < 0 ? NULL : (const void *)address;
    return found && strncmp(found->magic, INSTR_MAGIC, sizeof found->magic) == 0 ? found : NULL;
}

void tick_clock_start(void)
{
    ticker = map_ticker(environment_value(environ, INSTR_TICKER_VARIABLE));
    if (ticker)
        tick_now = &ticker->now[clock_is_system];
    else
        message("ignoring INSTR_CLOCK=tick: no ticker runs; use `instr run --clock tick`");
}

bool tick_clock_is_on(void)
{
    return ticker;
}

static uint64_t ns_between(uint64_t scale, uint64_t earlier, uint64_t later)
{
    return later > earlier ? (uint64_t)((unsigned __int128)(later - earlier) * scale >> 32) : 0;
}

/* A stall that has come and gone shows as a long time since the last check. */
static bool is_on_time(struct cursor *cursor, uint64_t tick)
{
    uint64_t now = clock_ticks();
    if (ns_between(cursor->scale, tick, now) > INSTR_STALL_NS ||
        ns_between(cursor->scale, cursor->tick_checked, now) > LONGEST_UNCHECKED_NS)
        return false;
    cursor->tick_checked = now;
    return true;
}

bool tick_follow(struct cursor *cursor, uint64_t state, uint64_t *time)
{
    uint64_t tick = *tick_now, requests = cursor->requests, origin = cursor->origin;
    /* The ticker reaches a new epoch a little late. */
    uint64_t elapsed = tick + requests > origin ? tick + requests - origin : 0;
    if (requests != node_requests() || elapsed >= cursor->tick_span ||
        (tick_is_due_for_check(state) && !is_on_time(cursor, tick)))
        return false;
    cursor->tick_seen = 0;
    cursor->tick_time = *time = cursor_time(cursor, elapsed);
    cursor->tick_seen = tick + requests;
    /* A handler may have begun another epoch, or forked, in the meantime. */
    if (cursor->state != state || cursor->origin != origin || !cursor->tick_span)
        cursor->tick_seen = 0;
    return true;
}

static void note_stall(struct buffer *buffer, uint64_t began, uint64_t now)
{
    if (began == buffer->tick.stall_noted)
        return;
    buffer->tick.stall_noted = began;
    __atomic_fetch_add(&node_status->stalls, 1, __ATOMIC_RELAXED);
    uint8_t bytes[INSTR_MAX_VARINT];
    uint8_t *end = instr_put_varint(bytes, ns_between(buffer->epoch.scale, began, now));
    buffer_note(buffer, INSTR_NOTE_STALL, bytes, (size_t)(end - bytes));
}

void tick_review(struct buffer *buffer, struct cursor *cursor)
{
    if (!ticker)
        return;
    uint64_t tick = *tick_now, now = clock_ticks(), checked = cursor->tick_checked;
    uint64_t scale = buffer->epoch.scale;
    cursor->tick_checked = now;
    bool is_stalled = ns_between(scale, tick, now) > INSTR_STALL_NS;
    if (is_stalled && buffer->tick.is_dense)
        note_stall(buffer, tick, now);
    else if (buffer->tick.in_use && ticker->stall_ended[clock_is_system] > checked)
        note_stall(buffer, ticker->stall_began[clock_is_system], now);
    if (is_stalled || ns_between(scale, checked, now) > LONGEST_UNCHECKED_NS)
        buffer->tick.in_use = false;
}

void tick_end_lap(struct buffer *buffer, size_t slots)
{
    if (!ticker)
        return;
    uint64_t tick = *tick_now, now = clock_ticks(), scale = buffer->epoch.scale;
    buffer->tick.is_dense = ns_between(scale, buffer->tick.lap_began, now) < DENSE_NS * slots;
    buffer->tick.in_use = buffer->tick.is_dense && ns_between(scale, tick, now) <= INSTR_STALL_NS;
    buffer->tick.lap_began = now;
}
