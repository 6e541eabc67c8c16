#include "space.h"

#include "clock.h"
#include "file.h"
#include "instr_totals.h"
#include "lock.h"
#include "memory.h"
#include "message.h"
#include "node.h"
#include "settings.h"
#include "sys.h"

enum {
    SMALLEST_CELL = 16 << 10,
    LARGEST_CELL = 256 << 10,
    CELLS_IN_A_LIMIT = 32,
    FEWEST_CELLS = 2,
    LARGEST_OVERFLOW_RING = 16 << 20,
    /* Of the disk, a sixteenth stays free, or this if that is less. */
    LARGEST_RESERVE = 1 << 30,
    /* Nodes that share a disk each write this part of what is free between two looks at it. */
    SHARERS = 1024,
    SHORTEST_STEP = 128 << 10,
    LONGEST_STEP = 16 << 20,
    FEWEST_PATHS = 1 << 10,
    MOST_PATHS = 1 << 19,
    MOST_LARGE_RINGS = 512,
};

static struct space {
    struct lock lock;
    uint64_t next_look; /* the file's size at which to look at the disk again */
    bool disk_is_low;
    uint64_t paths, large_rings;
    uint64_t *cells; /* where their bodies are */
    size_t cell_count, cell_room;
    size_t current;
    uint64_t used; /* of the current one */
    bool has_wrapped;
} space;

static uint64_t clamp(uint64_t value, uint64_t lowest, uint64_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

size_t space_largest_block(void)
{
    return instr_aligned(clamp(settings.max_size / CELLS_IN_A_LIMIT, SMALLEST_CELL, LARGEST_CELL));
}

bool space_take_large_ring(size_t bytes)
{
    uint64_t most = clamp(settings.max_size / 16 / bytes, 0, MOST_LARGE_RINGS);
    return space_largest_block() == LARGEST_CELL &&
           __atomic_fetch_add(&space.large_rings, 1, __ATOMIC_RELAXED) < most;
}

/* Counts are those of the whole run, so the timed calls that go with them must be too. */
bool space_wants_totals(void)
{
    return settings.mode == INSTR_MODE_PROFILE || node_status->overflow ||
           (settings.mode == INSTR_MODE_FLIGHT && settings.budget_ppm);
}

static uint64_t most_paths(void)
{
    uint64_t bytes = settings.max_size / (settings.mode == INSTR_MODE_PROFILE ? 2 : 4);
    return clamp(bytes / sizeof(struct instr_path), FEWEST_PATHS, MOST_PATHS);
}

bool space_take_path(void)
{
    return __atomic_fetch_add(&space.paths, 1, __ATOMIC_RELAXED) < most_paths();
}

static uint64_t file_size(void)
{
    return __atomic_load_n(&node_file()->size, __ATOMIC_RELAXED);
}

/* `part` of the reserve may be used. */
static bool disk_is_low(unsigned part)
{
    uint64_t available, total;
    if (file_size() >= space.next_look + SHORTEST_STEP &&
        file_disk_space(node_file(), &available, &total)) {
        space.disk_is_low = available < clamp(total / 16, 0, LARGEST_RESERVE) / part;
        space.next_look = file_size() + clamp(available / SHARERS, 0, LONGEST_STEP);
    }
    return space.disk_is_low;
}

static uint64_t overflow_ring_size(void)
{
    return clamp(settings.max_size / 4, 0, LARGEST_OVERFLOW_RING);
}

static void overflow(enum instr_overflow cause)
{
    node_status->overflow_ns = clock_ns(CLOCK_MONOTONIC);
    __atomic_store_n(&node_status->overflow, cause, __ATOMIC_RELEASE);
    space.disk_is_low = false;
    space.next_look = 0;
    message(node_file()->path,
            cause == INSTR_OVERFLOW_SIZE ? " has reached INSTR_MAX_SIZE"
                                         : ": the disk is nearly full",
            "; from here on it keeps exact totals and the newest events");
}

bool space_append(const struct instr_block *block)
{
    if (!node_append(block, instr_block_size(block)))
        return false;
    lock_take(&space.lock);
    if (settings.mode == INSTR_MODE_TRACE && !node_status->overflow) {
        /* The next block of this thread is appended too, if it has seen no overflow before. */
        uint64_t later_bytes = instr_block_size(block) + overflow_ring_size() +
                               most_paths() * sizeof(struct instr_path);
        if (file_size() + later_bytes >= settings.max_size)
            overflow(INSTR_OVERFLOW_SIZE);
        else if (disk_is_low(1))
            overflow(INSTR_OVERFLOW_DISK);
    }
    lock_release(&space.lock);
    return true;
}

static size_t cell_size(void)
{
    return sizeof space.used + space_largest_block();
}

static bool may_add_cell(void)
{
    if (space.cell_count < FEWEST_CELLS)
        return true;
    bool is_enough =
        node_status->overflow && space.cell_count * cell_size() >= overflow_ring_size();
    return !space.has_wrapped && !is_enough && file_size() + cell_size() <= settings.max_size &&
           !disk_is_low(2);
}

static bool add_cell(void)
{
    if (space.cell_count == space.cell_room) {
        size_t room = 2 * space.cell_room + 512;
        space.cells = memory_resize(space.cells, space.cell_room * sizeof *space.cells,
                                    room * sizeof *space.cells);
        space.cell_room = room;
    }
    if (!space.cells) {
        node_stop(-ENOMEM);
        return false;
    }
    space.current = space.cell_count++;
    return node_add_cell(cell_size(), &space.cells[space.current]);
}

static bool commit_cell(void)
{
    return node_overwrite(&space.used, sizeof space.used, space.cells[space.current]);
}

static bool next_cell(void)
{
    space.used = 0;
    if (may_add_cell())
        return add_cell();
    if (!space.has_wrapped && space.disk_is_low && settings.mode == INSTR_MODE_FLIGHT)
        message(node_file()->path, ": the disk is nearly full, so it keeps fewer events");
    space.has_wrapped = true;
    space.current = (space.current + 1) % space.cell_count;
    return commit_cell();
}

static bool put_in_cell(const struct instr_block *block)
{
    uint64_t size = instr_block_size(block);
    if (!node_is_recording() ||
        ((!space.cell_count || space.used + size > space_largest_block()) && !next_cell()))
        return false;
    uint64_t offset = space.cells[space.current] + sizeof space.used + space.used;
    space.used += size;
    return node_overwrite(block, size, offset) && commit_cell();
}

bool space_keep_newest(const struct instr_block *block)
{
    lock_take(&space.lock);
    bool kept = put_in_cell(block);
    lock_release(&space.lock);
    return kept;
}

void space_after_fork(void)
{
    space = (struct space){0};
}
