/* Marks, values, spans and arguments, one by one and with their texts. */
#include "facts.h"

enum {
    MOST_FACTS = 200
};

struct place {
    GString *json;
    uint64_t time_ns;
    uint32_t depth; /* of the call that it describes, or 0 */
};

static void write_fact(void *context, const struct fact *fact)
{
    const struct place *place = context;
    GString *json = place->json;
    char number[FACT_NUMBER_SIZE];
    json_open(json, NULL, '{');
    json_number(json, "time", place->time_ns);
    json_text(json, "word", fact->word);
    json_text(json, "name", fact->name);
    json_text(json, "value",
              fact->text          ? fact->text
              : fact->number.type ? fact_number_text(number, fact->number)
                                  : "");
    if (fact->shape == FACT_SPAN)
        json_number(json, "duration", fact->duration_ns);
    if (place->depth)
        json_number(json, "row", place->depth - 1);
    json_close(json, '}');
}

void write_facts(GString *json, Trace *trace, const struct track *track, const struct event *event,
                 uint32_t depth)
{
    explain_event(
        trace, track->thread->node, event, write_fact,
        &(struct place){json, event_end_ns(event), event_describes_call(event) ? depth : 0});
}

bool write_facts_between(GString *json, const Summary *summary, const struct track *track,
                         uint64_t since_ns, uint64_t until_ns, size_t *room)
{
    bool fits = true;
    json_open(json, NULL, '[');
    for (const struct chunk *chunk = track_chunk_at(track, since_ns);
         fits && chunk < track->end && chunk->start_ns <= until_ns; chunk++) {
        if (!part_has_notes(chunk->part, UINT32_MAX))
            continue;
        struct stack stack;
        g_auto(ChunkReader) reader;
        summary_open_chunk(summary, chunk, &reader, &stack);
        const struct event *event;
        for (size_t count; fits && (count = chunk_read(&reader, &event));) {
            for (; fits && count; count--, event++) {
                if (event_is_call(event)) {
                    stack_follow(&stack, event);
                } else if (event->kind == EVENT_NOTE && event->time_ns >= since_ns &&
                           event->time_ns <= until_ns && (fits = *room > 0)) {
                    write_facts(json, summary->trace, track, event, stack.depth);
                    --*room;
                }
            }
        }
    }
    json_close(json, ']');
    return fits;
}

bool answer_facts(Viewer *viewer, const Question *question, GString *json)
{
    if (question->track == ANY)
        return false;
    const Summary *summary = viewer_summary(viewer);
    write_facts_between(json, summary, &summary->tracks[question->track], question->since_ns,
                        question->until_ns, &(size_t){MOST_FACTS});
    return true;
}
