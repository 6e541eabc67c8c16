/*
 * Each thread has one group, which one call reads. Its descriptors are kept in a band of high
 * numbers, at most a quarter of the program's limit, and are checked before each use, since the
 * program may close them and use the numbers itself.
 */
#include "counters.h"

#include "memory.h"
#include "message.h"
#include "node.h"
#include "sys.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

enum {
    MOST_COUNTERS = INSTR_METRIC_COUNT - INSTR_FIRST_PERF_METRIC,
    HIGHEST_BAND_START = 8 << 10, /* the kernel's table reaches up to the highest number */
    WIDEST_BAND = 64 << 10,
};

static const struct counter {
    const char *name;
    enum instr_metric metric;
    uint32_t type;
    uint32_t config;
} known[] = {
#define COUNTER(identifier, name, unit, type, config) \
    {name, INSTR_METRIC_##identifier, PERF_TYPE_##type, PERF_COUNT_##config},
    INSTR_PERF_METRICS(COUNTER)};

static const struct counter *chosen[MOST_COUNTERS];
static size_t chosen_count;

static struct {
    long start, width;
    uint64_t *ids; /* of the counter that we last put at each number, or 0 */
} band;

static THREAD_LOCAL struct group {
    size_t count;
    int fds[MOST_COUNTERS];
    uint32_t leader_id; /* its low half: a number that we lost may now be another thread's */
} group;

static int open_counter(const struct counter *counter, int leader)
{
    /* Pinned: it counts all the time or fails, and is never an estimate. */
    struct perf_event_attr attributes = {.type = counter->type,
                                         .size = sizeof attributes,
                                         .config = counter->config,
                                         .read_format = PERF_FORMAT_GROUP,
                                         .pinned = leader < 0,
                                         .exclude_kernel = true,
                                         .exclude_hv = true};
    return (int)sys(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

static const char *explain(int error)
{
    if (error == -EACCES || error == -EPERM || error == -ENOSYS)
        return "perf_event_open is not allowed here (see /proc/sys/kernel/perf_event_paranoid)";
    if (error == -EMFILE || error == -ENFILE)
        return "no descriptor is free";
    if (chosen_count && (error == -EINVAL || error == -ENOSPC))
        return "the processor cannot count it together with the others";
    return "this machine has no such hardware counter (a virtual machine often has none)";
}

unsigned counters_start(unsigned metrics)
{
    if (!(metrics >> INSTR_FIRST_PERF_METRIC))
        return metrics;
    struct rlimit limit = {0, 0};
    sys(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    long quarter = (long)(limit.rlim_cur / 4);
    band.width = quarter < WIDEST_BAND ? quarter : WIDEST_BAND;
    band.start = quarter < HIGHEST_BAND_START / 3 ? 3 * quarter : HIGHEST_BAND_START;
    band.ids = memory_map(WIDEST_BAND * sizeof *band.ids);

    int fds[MOST_COUNTERS];
    size_t count = 0;
    for (const struct counter *counter = known; counter < known + COUNT_OF(known); counter++) {
        if (!(metrics & 1U << counter->metric))
            continue;
        int fd = open_counter(counter, count ? fds[0] : -1);
        if (fd < 0) {
            message("INSTR_METRICS goes on without ", counter->name, ": ", explain(fd));
            metrics &= ~(1U << counter->metric);
            continue;
        }
        chosen[chosen_count++] = counter;
        fds[count++] = fd;
    }
    while (count)
        sys(SYS_close, fds[--count]);
    return metrics;
}

static uint64_t id_at(long fd)
{
    uint64_t id = 0;
    sys(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id);
    return id;
}

static void close_if_ours(long fd)
{
    uint64_t id = __atomic_exchange_n(&band.ids[fd - band.start], 0, __ATOMIC_RELAXED);
    if (id && id == id_at(fd))
        sys(SYS_close, fd);
}

static bool still_has_group(void)
{
    return group.count && (uint32_t)id_at(group.fds[0]) == group.leader_id;
}

void counters_close(void)
{
    if (still_has_group())
        while (group.count)
            close_if_ours(group.fds[--group.count]);
    group.count = 0;
}

static bool add_to_group(const struct counter *counter)
{
    int low = open_counter(counter, group.count ? group.fds[0] : -1);
    if (low < 0)
        return false;
    long fd = sys(SYS_fcntl, low, F_DUPFD_CLOEXEC, band.start);
    sys(SYS_close, low);
    if (fd >= band.start + band.width)
        sys(SYS_close, fd);
    if (fd < 0 || fd >= band.start + band.width)
        return false;
    uint64_t id = id_at(fd);
    __atomic_store_n(&band.ids[fd - band.start], id, __ATOMIC_RELAXED);
    if (!group.count)
        group.leader_id = (uint32_t)id;
    group.fds[group.count++] = (int)fd;
    return true;
}

static void give_up(const char *reason)
{
    static bool said;
    counters_close();
    if (!__atomic_exchange_n(&said, true, __ATOMIC_RELAXED))
        message("INSTR_METRICS: some threads go on without counters: ", reason);
}

void counters_open(void)
{
    group.count = 0;
    for (size_t i = 0; i < chosen_count; i++)
        if (!band.ids || !add_to_group(chosen[i]))
            return give_up("no descriptor to spare (raise ulimit -n), or no longer allowed");
}

void counters_after_fork(void)
{
    for (long i = 0; band.ids && chosen_count && i < band.width; i++)
        if (band.ids[i])
            close_if_ours(band.start + i);
    group.count = 0;
}

unsigned counters_read(uint64_t values[INSTR_METRIC_COUNT])
{
    if (!group.count)
        return 0;
    uint64_t reading[1 + MOST_COUNTERS] = {0};
    long size = still_has_group() ? sys(SYS_read, group.fds[0], reading, sizeof reading) : -EBADF;
    if (reading[0] == chosen_count) {
        unsigned metrics = 0;
        for (size_t i = 0; i < chosen_count; i++) {
            values[chosen[i]->metric] = reading[1 + i];
            metrics |= 1U << chosen[i]->metric;
        }
        return metrics;
    }
    /* A vfork child has descriptors of its own, but its parent's memory. */
    if (!node_is_ours())
        return 0;
    uint64_t mask = signals_block();
    if (size == 0) {
        give_up("something else has taken the processor's counters");
    } else {
        counters_close();
        counters_open();
    }
    signals_restore(mask);
    return group.count ? COUNTERS_RESTARTED : 0;
}
