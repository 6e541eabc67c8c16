#include "fold.h"

#include "memory.h"
#include "node.h"
#include "space.h"
#include "sys.h"

enum {
    FIRST_PATHS = 64,
    MOST_PATHS_IN_A_BLOCK = 2 << 10,
    NO_PATH = 0, /* as a child; it is the empty one */
};

#define NOT_CHANGED UINT32_MAX

struct fold_path {
    uint64_t calls;
    uint64_t self_ns;
    uint32_t last_code, last_child; /* in front of the hash table */
    uint32_t next_changed;
    struct instr_path *stored;
};

struct fold_link {
    uint64_t key;
    uint32_t child;
};

struct fold_frame {
    uint32_t path;
    uint32_t anchor; /* the innermost exact path */
    uint64_t stand_in;
};

static bool out_of_memory(void)
{
    node_stop(-ENOMEM);
    return false;
}

static struct fold_link *find_link(struct fold_link *links, size_t count, uint64_t key)
{
    size_t index = key * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    for (;; index++) {
        struct fold_link *link = &links[index & (count - 1)];
        if (link->key == key || link->child == NO_PATH)
            return link;
    }
}

static bool grow(struct fold *fold)
{
    uint32_t room = fold->path_room ? 2 * fold->path_room : FIRST_PATHS;
    size_t link_count = 2 * (size_t)room;
    struct fold_link *links = memory_map(link_count * sizeof *links);
    struct fold_path *paths =
        links ? memory_resize(fold->paths, fold->path_room * sizeof *paths, room * sizeof *paths)
              : NULL;
    if (!paths)
        return out_of_memory();
    for (size_t i = 0; i < fold->link_count; i++)
        if (fold->links[i].child != NO_PATH)
            *find_link(links, link_count, fold->links[i].key) = fold->links[i];
    if (fold->links)
        sys(SYS_munmap, fold->links, fold->link_count * sizeof *links);
    fold->paths = paths;
    fold->path_room = room;
    fold->links = links;
    fold->link_count = link_count;
    return true;
}

static bool add_stored_paths(struct fold *fold)
{
    size_t count = fold->path_count / 2 + FIRST_PATHS;
    if (count > MOST_PATHS_IN_A_BLOCK)
        count = MOST_PATHS_IN_A_BLOCK;
    struct instr_paths_head head = {fold->owner, fold->path_count};
    fold->next_stored = node_add_mapped(&(struct node_area){
        .kind = INSTR_BLOCK_PATHS, .head = &head, .size = count * sizeof(struct instr_path)});
    fold->stored_end = fold->next_stored ? fold->next_stored + count : NULL;
    return fold->next_stored;
}

static inline void mark_changed(struct fold *fold, uint32_t number)
{
    if (unlikely(fold->paths[number].next_changed == NOT_CHANGED)) {
        fold->paths[number].next_changed = fold->first_changed;
        fold->first_changed = number;
    }
}

/* NO_PATH if the recording has stopped. Without `is_needed`, also if there is no more room. */
static uint32_t find_path(struct fold *fold, uint32_t parent, uint32_t code, bool is_needed)
{
    uint64_t key = parent * (UINT64_C(1) << 32) + code;
    uint32_t child = find_link(fold->links, fold->link_count, key)->child;
    if (child != NO_PATH || (!space_take_path() && !is_needed) ||
        (fold->path_count == fold->path_room && !grow(fold)) ||
        (fold->next_stored == fold->stored_end && !add_stored_paths(fold)))
        return child;
    child = fold->path_count++;
    *find_link(fold->links, fold->link_count, key) = (struct fold_link){key, child};
    fold->paths[child] =
        (struct fold_path){.next_changed = NOT_CHANGED, .stored = fold->next_stored++};
    fold->paths[child].stored->parent = parent;
    fold->paths[child].stored->code = code;
    return child;
}

__attribute__((noinline)) static uint32_t child_slowly(struct fold *fold, uint32_t parent,
                                                       uint32_t code)
{
    uint32_t child = find_path(fold, parent, code, false);
    if (child != NO_PATH) {
        fold->paths[parent].last_code = code;
        fold->paths[parent].last_child = child;
        return child;
    }
    fold->totals.misplaced++;
    uint32_t unknown = find_path(fold, 0, 0, true);
    mark_changed(fold, unknown);
    return find_path(fold, unknown, code, true);
}

/* Returns the new frame. */
static inline struct fold_frame *open_call(struct fold *fold, struct fold_frame *top, uint32_t id,
                                           uint64_t stand_in, uint64_t calls)
{
    uint32_t code = id | instr_stand_in_role(stand_in) << INSTR_PATH_ROLE_SHIFT;
    const struct fold_path *parent = &fold->paths[top->path];
    uint32_t child = parent->last_child;
    if (parent->last_code != code || unlikely(child == NO_PATH))
        child = child_slowly(fold, top->path, code);
    mark_changed(fold, child);
    fold->paths[child].calls += calls;
    top[1] = (struct fold_frame){child, stand_in ? top->anchor : child, stand_in};
    return top + 1;
}

static inline void spend(struct fold *fold, const struct fold_frame *top, uint64_t ns)
{
    fold->paths[top->anchor].self_ns += ns;
    if (unlikely(top->stand_in))
        fold->paths[top->path].self_ns += instr_stand_in_ns(top->stand_in, ns);
}

/* The empty path is always on the list of changes, and ends it. */
static bool commit(struct fold *fold, uint64_t position)
{
    if (!node_is_recording())
        return false;
    uint64_t step = fold->stored->step + 1;
    while (fold->first_changed) {
        struct fold_path *path = &fold->paths[fold->first_changed];
        struct instr_path_version *versions = path->stored->versions;
        volatile struct instr_path_version *older = &versions[versions[1].step < versions[0].step];
        older->step = step;
        older->calls = path->calls;
        older->self_ns = path->self_ns;
        fold->first_changed = path->next_changed;
        path->next_changed = NOT_CHANGED;
    }
    fold->totals.position = position;
    fold->stored->versions[step & 1] = fold->totals;
    __atomic_store_n(&fold->stored->step, step, __ATOMIC_RELEASE);
    return true;
}

static bool reserve_frames(struct fold *fold, size_t count)
{
    if (count < fold->frame_room)
        return true;
    size_t size = sizeof *fold->frames;
    fold->frames = memory_resize(fold->frames, fold->frame_room * size, 2 * (count + 1) * size);
    fold->frame_room = 2 * (count + 1);
    return fold->frames || out_of_memory();
}

bool fold_begin(struct fold *fold, uint32_t owner, const struct instr_events_head *head,
                const uint32_t *stack)
{
    if (!fold->stored) {
        fold->owner = owner;
        fold->path_count = 1;
        fold->stored =
            node_add_mapped(&(struct node_area){.kind = INSTR_BLOCK_FOLD,
                                                .head = &(struct instr_paths_head){owner, 0},
                                                .size = sizeof *fold->stored});
        if (!fold->stored || !grow(fold))
            return false;
    }
    if (!reserve_frames(fold, head->depth))
        return false;
    for (fold->depth = 0; fold->depth < head->depth; fold->depth++)
        open_call(fold, fold->frames + fold->depth, stack[fold->depth], 0, 0);
    fold->totals.thread = head->thread;
    fold->totals.threads++;
    fold->is_active = true;
    return commit(fold, head->first_position);
}

static inline uint64_t read_varint(const uint8_t **next)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*next)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
}

/* The record is stamped when the work ends. Returns what is left of the time before it. */
static uint64_t take_work(struct fold *fold, unsigned record, uint64_t work_ns, uint64_t passed_ns)
{
    if (work_ns > passed_ns)
        work_ns = passed_ns;
    fold->totals.flushes += record == INSTR_RECORD_FLUSH;
    *(record == INSTR_RECORD_FLUSH ? &fold->totals.flush_ns : &fold->totals.setup_ns) += work_ns;
    return passed_ns - work_ns;
}

/* The block is our own, and needs no checks. */
bool fold_block(struct fold *fold, const struct instr_events_head *head, const uint8_t *next,
                const uint8_t *body_end)
{
    if (!reserve_frames(fold, (size_t)fold->depth + head->events))
        return false;
    for (uint32_t i = 0; i < head->frames; i++)
        read_varint(&next);
    struct fold_frame *top = fold->frames + fold->depth, *marked = top;
    uint64_t passed_ns = 0, stand_in = 0;
    mark_changed(fold, top->path);
    mark_changed(fold, top->anchor);
    while (next < body_end) {
        uint64_t packed = *next++;
        if (unlikely(packed & INSTR_PACKED_WIDE))
            packed |= (uint64_t)*next++ << 8;
        passed_ns += packed >> INSTR_PACKED_FLAG_BITS;
        if (!(packed & INSTR_PACKED_CODED)) {
            spend(fold, top--, passed_ns);
        } else {
            uint64_t code = *(const instr_u16 *)next, value = code;
            next += sizeof(uint16_t);
            if (unlikely(code < INSTR_FIRST_ID))
                value = read_varint(&next);
            if (likely(code >= INSTR_FIRST_ID) || code == INSTR_RECORD_ENTER ||
                code == INSTR_RECORD_RESUME) {
                spend(fold, top, passed_ns);
                uint64_t calls = code == INSTR_RECORD_RESUME ? 0 : instr_stand_in_weight(stand_in);
                top = open_call(fold, top, (uint32_t)value, stand_in, calls);
                stand_in = passed_ns = 0;
                continue;
            }
            if (code == INSTR_RECORD_GAP || code == INSTR_RECORD_STAND_IN) {
                *(code == INSTR_RECORD_GAP ? &passed_ns : &stand_in) += value;
                continue;
            }
            if (code == INSTR_RECORD_FLUSH || code == INSTR_RECORD_SETUP)
                passed_ns = take_work(fold, (unsigned)code, value, passed_ns);
            spend(fold, top, passed_ns);
            if (code == INSTR_RECORD_UNWIND || code == INSTR_RECORD_SUSPEND)
                top = fold->frames + value;
            else if (code >= INSTR_FIRST_NOTE)
                next += value;
        }
        passed_ns = 0;
        if (unlikely(top < marked)) {
            marked = top;
            mark_changed(fold, top->path);
            mark_changed(fold, top->anchor);
        }
    }
    fold->depth = (uint32_t)(top - fold->frames);
    return commit(fold, head->end_position);
}
