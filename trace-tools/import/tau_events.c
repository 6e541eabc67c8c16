#include "tau_events.h"

#include "tau_format.h"

#include <errno.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static void event_free(void *event)
{
    g_free(((struct tau_event *)event)->name);
    g_free(event);
}

/* A place is `[{FILE} {LINE,COLUMN}]`, perhaps with `-{LINE,COLUMN}` before the last bracket. */
static void split_off_place(struct tau_event *event)
{
    char *place = g_strrstr(event->name, " [{");
    char *numbers = place ? g_strrstr(place, "} {") : NULL;
    if (!numbers || !g_str_has_suffix(numbers, "}]") || strstr(event->name, " => "))
        return;
    event->file = place + strlen(" [{");
    event->line = (uint32_t)strtoul(numbers + strlen("} {"), NULL, 10);
    *place = *numbers = '\0';
    g_strchomp(event->name);
}

static void classify(struct tau_event *event, const char *group, long tag, const char *kind)
{
    event->kind = INSTR_NAME_LABEL;
    if (g_str_equal(group, TAU_TRACER_GROUP)) {
        event->meaning = g_str_equal(event->name, "FLUSH")         ? TAU_FLUSH
                         : g_str_equal(event->name, "FLUSH_CLOSE") ? TAU_CLOSE
                                                                   : TAU_IGNORED;
    } else if (g_str_equal(kind, "EntryExit")) {
        event->meaning = TAU_FUNCTION;
        event->kind = g_str_equal(group, TAU_REGION_GROUP) ? INSTR_NAME_REGION
                      : g_str_equal(group, TAU_LOOP_GROUP) ? INSTR_NAME_LOOP
                                                           : INSTR_NAME_FUNCTION;
        split_off_place(event);
    } else if (tag == TAU_SEND_TAG || tag == TAU_RECEIVE_TAG) {
        event->meaning = tag == TAU_SEND_TAG ? TAU_SEND : TAU_RECEIVE;
    } else if (g_str_equal(kind, "TriggerValue")) {
        event->meaning = TAU_USER_EVENT;
    }
}

/* `ID GROUP TAG "NAME" KIND`. Nothing is escaped, so the name ends at the last quote. */
static struct tau_event *parse_event(char *line)
{
    char *name = strchr(line, '"'), *kind = strrchr(line, '"'), *group, *end;
    if (name == kind)
        return NULL;
    *name++ = *kind++ = '\0';
    int64_t number = g_ascii_strtoll(line, &group, 10);
    char *tag_text = g_strstrip(group) + strlen(group);
    while (tag_text > group && !g_ascii_isspace(tag_text[-1]))
        tag_text--;
    long tag = strtol(tag_text, &end, 10);
    if (group == line || tag_text == group || *end)
        return NULL;
    *tag_text = '\0';
    struct tau_event *event = g_new(struct tau_event, 1);
    *event = (struct tau_event){.number = number, .name = g_strdup(g_strchomp(name)), .file = ""};
    classify(event, g_strchomp(group), tag, g_strstrip(kind));
    return event;
}

/* The count on the first line is often wrong, and is not used. */
static bool read_lines(Trace *trace, const char *path, FILE *file, GHashTable *events)
{
    char *buffer = NULL;
    size_t capacity = 0, number = 0;
    bool has_heading = false;
    while (getline(&buffer, &capacity, file) > 0) {
        number++;
        char *line = buffer;
        line += g_str_has_prefix(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        if (!*g_strstrip(line) || *line == '#')
            continue;
        if (!has_heading) {
            if (!(has_heading = g_ascii_isdigit(*line) && strstr(line, "events")))
                break;
            continue;
        }
        struct tau_event *event = parse_event(line);
        if (event)
            g_hash_table_replace(events, &event->number, event);
        else
            trace_add_problem(trace, "%s: line %zu defines no event", path, number);
    }
    free(buffer);
    return has_heading;
}

GHashTable *tau_events_read(Trace *trace, const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        g_set_error(error, TRACE_ERROR, 0, "%s: %s; a TAU trace needs its event definitions", path,
                    g_strerror(errno));
        return NULL;
    }
    g_autoptr(GHashTable) events =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, event_free);
    bool is_sound = read_lines(trace, path, file, events);
    fclose(file);
    if (is_sound)
        return g_steal_pointer(&events);
    g_set_error(error, TRACE_ERROR, 0, "%s: not a file of TAU's event definitions", path);
    return NULL;
}
