/*
 * Event blocks are compressed as they are, on every core. They keep their node's ids, and a map
 * for each node leads to the one table of names, so no event is decoded, unless the focus
 * leaves some out.
 */
#include "merged.h"

#include "excerpt.h"
#include "reader/parallel.h"
#include "reader/totals.h"

#include <inttypes.h>
#include <zlib.h>

enum {
    WORTH_DEFLATING = 128,
    LIST_BLOCK_SIZE = 1 << 20, /* a long list goes into several blocks of about this size */
    JOBS_PER_WORKER = 4,
};

static struct instr_block *make_block(struct instr_block fields, const void *head,
                                      struct bytes body)
{
    size_t size = (size_t)(body.end - body.next);
    uLongf stored_size = compressBound(size);
    struct instr_block *block =
        g_malloc(sizeof *block + fields.head_size + stored_size + INSTR_ALIGNMENT);
    *block = fields;
    if (head)
        memcpy(block + 1, head, fields.head_size);
    block->plain_size = (uint32_t)size;
    if (size >= WORTH_DEFLATING &&
        compress2(instr_block_body(block), &stored_size, body.next, size, Z_BEST_SPEED) == Z_OK &&
        stored_size < size) {
        block->flags = INSTR_BLOCK_DEFLATED;
        size = stored_size;
    } else if (size) {
        memcpy(instr_block_body(block), body.next, size);
    }
    block->body_size = (uint32_t)size;
    instr_block_finish(block);
    return block;
}

/* Empties `body`, which may be NULL. */
static void write_block(Output *output, struct instr_block fields, const void *head, GString *body)
{
    const uint8_t *start = body ? (const uint8_t *)body->str : NULL;
    g_autofree struct instr_block *block =
        make_block(fields, head, (struct bytes){start, body ? start + body->len : NULL});
    output_bytes(output, block, instr_block_size(block));
    if (body)
        g_string_truncate(body, 0);
}

/* Call after each item of a list. */
static void continue_list(Output *output, struct instr_block fields, GString *list, bool is_last)
{
    if (is_last || list->len >= LIST_BLOCK_SIZE)
        write_block(output, fields, NULL, list);
}

static void append_varint(GString *list, uint64_t value)
{
    uint8_t bytes[INSTR_MAX_VARINT];
    g_string_append_len(list, (char *)bytes, instr_put_varint(bytes, value) - bytes);
}

static void write_names(const Trace *trace, Output *output)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < trace->functions->len; i++) {
        const struct function *function = trace_function(trace, i);
        append_varint(list, INSTR_FIRST_ID + i);
        append_varint(list, function->kind);
        g_string_append_printf(list, "%" PRIu32 "\t%s\t%s", function->line, function->name,
                               function->file);
        g_string_append_len(list, "\0", 2); /* the name is final, so the signature is empty */
        continue_list(output, (struct instr_block){.kind = INSTR_BLOCK_NAMES}, list,
                      i + 1 == trace->functions->len);
    }
}

static void write_totals(const struct focus *focus, const struct node *node, uint32_t section,
                         Output *output)
{
    g_autoptr(GString) body = g_string_new(NULL);
    struct instr_block fields = {.kind = INSTR_BLOCK_GATES,
                                 .head_size = sizeof(struct instr_gates_head),
                                 .section = section};
    for (guint i = 0; !focus->lacks_threads && i < node->counts->len; i++) {
        const struct count *count = &g_array_index(node->counts, struct count, i);
        struct instr_gate gate = {instr_gate_word(count->calls, 0, false), count->id,
                                  (uint32_t)(count->calls >> INSTR_ERA_BITS)};
        g_string_append_len(body, (char *)&gate, sizeof gate);
        if (i + 1 == node->counts->len || body->len >= LIST_BLOCK_SIZE)
            write_block(output, fields, &(struct instr_gates_head){0}, body);
    }
    fields.head_size = sizeof(struct instr_paths_head);
    FOR_EACH (struct fold, fold, node->folds) {
        const guint most = LIST_BLOCK_SIZE / sizeof(struct instr_path);
        struct instr_paths_head head = {fold->owner, 1};
        for (fields.kind = INSTR_BLOCK_PATHS; head.first < fold->paths->len; head.first += most) {
            size_t size = MIN(most, fold->paths->len - head.first) * sizeof(struct instr_path);
            g_string_append_len(body, (const char *)fold_path(fold, head.first), (gssize)size);
            write_block(output, fields, &head, body);
        }
        fields.kind = INSTR_BLOCK_FOLD;
        g_string_append_len(body, (char *)&fold->stored, sizeof fold->stored);
        write_block(output, fields, &(struct instr_paths_head){fold->owner, 0}, body);
    }
}

static void write_node(const struct node *node, uint32_t section, Output *output)
{
    g_autoptr(GString) body = g_string_new(NULL);
    const char *texts[] = {node->host, node->program, node->command, "", node->filter};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_len(body, texts[i], (gssize)strlen(texts[i]) + 1);
    struct instr_block fields = {
        .kind = INSTR_BLOCK_NODE, .head_size = sizeof node->head, .section = section};
    write_block(output, fields, &node->head, body);

    struct instr_status status = node->status;
    status.tail_lost = node->tail_lost;
    status.was_running = node->running;
    fields.kind = INSTR_BLOCK_STATUS;
    fields.head_size = sizeof status;
    write_block(output, fields, &status, NULL);

    fields.kind = INSTR_BLOCK_ID_MAP;
    fields.head_size = 0;
    for (guint i = 0; i < node->functions->len; i++) {
        append_varint(body, INSTR_FIRST_ID + g_array_index(node->functions, uint32_t, i));
        continue_list(output, fields, body, i + 1 == node->functions->len);
    }
}

static void write_clock(const struct node *node, uint32_t section, bool with_steps, Output *output)
{
    const struct clock_map *map = node->clock_map;
    struct instr_clock_head head = {node->alignment,          node->shift_ns,
                                    map ? map->anchor_ns : 0, map ? map->drift : 0,
                                    node->uncertainty_ns,     node->clock};
    struct instr_block fields = {
        .kind = INSTR_BLOCK_CLOCK, .head_size = sizeof head, .section = section};
    g_autoptr(GString) body = g_string_new(NULL);
    for (guint i = 0; map && with_steps && i < map->steps->len; i++) {
        if (body->len >= LIST_BLOCK_SIZE)
            write_block(output, fields, &head, body);
        g_string_append_len(body, (char *)&g_array_index(map->steps, struct clock_step, i),
                            sizeof(struct clock_step));
    }
    write_block(output, fields, &head, body);
}

static void write_clocks(const Trace *trace, Output *output)
{
    g_autofree bool *is_written = g_new0(bool, trace->clock_count);
    for (guint section = 0; section < trace->nodes->len; section++) {
        const struct node *node = trace->nodes->pdata[section];
        write_clock(node, section, !is_written[node->clock], output);
        is_written[node->clock] = true;
    }
}

struct job {
    const struct thread *thread;
    const struct block_ref *source;
    uint32_t section;
    BlockReader reader;
    struct instr_block *result; /* NULL if the source is damaged */
    GAsyncQueue *done;
};

static void compress_events(void *data, void *trace)
{
    struct job *job = data;
    struct instr_block fields = {
        .kind = INSTR_BLOCK_EVENTS, .head_size = sizeof job->source->head, .section = job->section};
    struct bytes body;
    if (block_read_events(&job->reader, trace, job->thread, job->source, &body))
        job->result = make_block(fields, &job->source->head, body);
    g_async_queue_push(job->done, job);
}

static void write_indexed(Output *output, const struct instr_block *block, GString *index)
{
    uint64_t offset = output_offset(output);
    g_string_append_len(index, (char *)&offset, sizeof offset);
    g_string_append_len(index, (char *)block, (gssize)(sizeof *block + block->head_size));
    output_bytes(output, block, instr_block_size(block));
}

/* Waits for the job, if one is under way, and writes its block. */
static void finish_job(struct job *job, Output *output, GString *index)
{
    if (!job->source)
        return;
    g_async_queue_pop(job->done);
    job->source = NULL;
    g_autofree struct instr_block *block = g_steal_pointer(&job->result);
    if (block)
        write_indexed(output, block, index);
}

/* The jobs form a ring, so blocks are written in order and few are in memory. */
static void write_events(Trace *trace, Output *output, GString *index)
{
    guint workers = worker_count();
    size_t job_count = workers * JOBS_PER_WORKER, started = 0;
    g_autofree struct job *jobs = g_new0(struct job, job_count);
    for (size_t i = 0; i < job_count; i++)
        jobs[i].done = g_async_queue_new();
    GThreadPool *pool = g_thread_pool_new(compress_events, trace, (int)workers, false, NULL);

    for (guint section = 0; section < trace->nodes->len; section++) {
        const struct node *node = trace->nodes->pdata[section];
        FOR_EACH (struct thread, thread, node->threads) {
            for (guint i = 0; i < thread->blocks->len && !output->failure; i++) {
                struct job *job = &jobs[started++ % job_count];
                finish_job(job, output, index);
                job->thread = thread;
                job->source = thread_block(thread, i);
                job->section = section;
                /* Handing over a tiny block costs more than doing it. */
                if (job->source->size < 8 * WORTH_DEFLATING)
                    compress_events(job, trace);
                else
                    g_thread_pool_push(pool, job, NULL);
            }
        }
    }
    for (size_t i = 0; i < job_count; i++) {
        struct job *job = &jobs[started++ % job_count];
        finish_job(job, output, index);
        block_reader_clear(&job->reader);
        g_async_queue_unref(job->done);
    }
    g_thread_pool_free(pool, false, true);
}

struct excerpts {
    Output *output;
    GString *index;
    uint32_t section;
};

static void write_excerpt(void *context, const struct instr_events_head *head, struct bytes body)
{
    struct excerpts *excerpts = context;
    struct instr_block fields = {
        .kind = INSTR_BLOCK_EVENTS, .head_size = sizeof *head, .section = excerpts->section};
    g_autofree struct instr_block *block = make_block(fields, head, body);
    write_indexed(excerpts->output, block, excerpts->index);
}

static void write_excerpts(Trace *trace, Output *output, GString *index)
{
    g_autofree uint32_t *ids = g_new0(uint32_t, trace->functions->len);
    struct excerpts excerpts = {output, index, 0};
    for (; excerpts.section < trace->nodes->len; excerpts.section++) {
        const struct node *node = trace->nodes->pdata[excerpts.section];
        excerpt_fill_ids(node, ids);
        FOR_EACH (struct thread, thread, node->threads)
            excerpt_thread(trace, thread, ids, write_excerpt, &excerpts);
    }
}

static void write_index(Output *output, const GString *index)
{
    const size_t entry_size =
        sizeof(uint64_t) + sizeof(struct instr_block) + sizeof(struct instr_events_head);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t at = 0; at < index->len; at += entry_size) {
        g_string_append_len(list, index->str + at, (gssize)entry_size);
        continue_list(output, (struct instr_block){.kind = INSTR_BLOCK_INDEX}, list,
                      at + entry_size == index->len);
    }
}

void export_merged(Trace *trace, Output *output)
{
    struct instr_file_header header = {
        .magic = INSTR_MAGIC, .version = INSTR_FORMAT_VERSION, .kind = INSTR_FILE_MERGED};
    bool is_whole = !focus_needs_events(&trace->focus) && !focus_picks_events(&trace->focus);
    output_bytes(output, &header, sizeof header);
    write_names(trace, output);
    for (guint i = 0; i < trace->nodes->len; i++) {
        write_node(trace->nodes->pdata[i], i, output);
        if (is_whole)
            write_totals(&trace->focus, trace->nodes->pdata[i], i, output);
    }
    if (trace->clock_count > 1 || trace->clocks_are_stored)
        write_clocks(trace, output);

    g_autoptr(GString) index = g_string_new(NULL);
    (is_whole ? write_events : write_excerpts)(trace, output, index);

    uint64_t index_offset = output_offset(output);
    write_index(output, index);
    FOR_EACH (char, problem, trace->problems) {
        g_autoptr(GString) text = g_string_new(problem);
        write_block(output, (struct instr_block){.kind = INSTR_BLOCK_PROBLEM}, NULL, text);
    }
    struct instr_block trailer = {.kind = INSTR_BLOCK_TRAILER, .head_size = sizeof index_offset};
    write_block(output, trailer, &index_offset, NULL);
}
