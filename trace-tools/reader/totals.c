#include "totals.h"

#include <string.h>

static bool load_gates(struct node *node, const struct instr_block *block, struct bytes body)
{
    struct instr_gates_head head;
    if (!block_read_head(block, &head, sizeof head) || head.padding > body.end - body.next)
        return false;
    struct instr_gate gate;
    for (body.next += head.padding; body.next + sizeof gate <= body.end; body.next += sizeof gate) {
        memcpy(&gate, body.next, sizeof gate);
        struct count count = {gate.id, instr_gate_calls(gate.word, gate.era)};
        if (count.id && count.calls)
            g_array_append_val(node->counts, count);
    }
    return true;
}

/* Blocks of one owner stand near one another. */
static struct fold *fold_of(struct node *node, uint32_t owner)
{
    for (guint i = node->folds->len; i--;)
        if (((struct fold *)node->folds->pdata[i])->owner == owner)
            return node->folds->pdata[i];
    struct fold *fold = g_new0(struct fold, 1);
    fold->owner = owner;
    fold->paths = g_array_set_size(g_array_new(false, true, sizeof(struct instr_path)), 1);
    g_ptr_array_add(node->folds, fold);
    return fold;
}

static bool load_paths(struct fold *fold, uint32_t first, struct bytes body)
{
    if (first != fold->paths->len)
        return false;
    struct instr_path path;
    for (; body.next + sizeof path <= body.end; body.next += sizeof path) {
        memcpy(&path, body.next, sizeof path);
        if (path.parent >= fold->paths->len ||
            path.code >> INSTR_PATH_ROLE_SHIFT > INSTR_ROLE_NESTED)
            return false;
        g_array_append_val(fold->paths, path);
    }
    return true;
}

bool totals_load(struct node *node, const struct instr_block *block, struct bytes body)
{
    if (block->kind == INSTR_BLOCK_GATES)
        return load_gates(node, block, body);
    struct instr_paths_head head;
    if (!block_read_head(block, &head, sizeof head))
        return false;
    struct fold *fold = fold_of(node, head.owner);
    if (block->kind == INSTR_BLOCK_PATHS)
        return load_paths(fold, head.first, body);
    if (body.next + sizeof fold->stored > body.end)
        return false;
    memcpy(&fold->stored, body.next, sizeof fold->stored);
    return true;
}

const struct instr_path_version *fold_path_version(const struct fold *fold, uint32_t number)
{
    const struct instr_path_version *versions = fold_path(fold, number)->versions, *best = NULL;
    for (int i = 0; i < 2; i++)
        if (versions[i].step > (best ? best->step : 0) && versions[i].step <= fold->stored.step)
            best = &versions[i];
    return best;
}
