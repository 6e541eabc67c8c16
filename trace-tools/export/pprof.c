/* pprof's gzipped protobuf: a sample for each call path, with its calls and self time. */
#include "protobuf.h"
#include "stacks.h"

#include <zlib.h>

/* Field numbers from profile.proto. */
/* clang-format off */
enum {
    PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE = 2, PROFILE_MAPPING = 3, PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5, PROFILE_STRING = 6, PROFILE_TIME = 9, PROFILE_DURATION = 10,
    PROFILE_COMMENT = 13,
    TYPE_NAME = 1, TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2,
    MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_LINES = 9,
    LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4, LINE_FUNCTION = 1, LINE_NUMBER = 2,
    FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_LINE = 5,
};
/* clang-format on */

enum {
    ONLY_MAPPING = 1,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
    WORTH_COMPRESSING = 64 << 10,
};

struct writer {
    Output *output;
    z_stream gzip;
    GString *profile; /* its next fields */
    uint64_t strings;
};

static void compress_fields(struct writer *writer, bool are_last)
{
    if (!are_last && writer->profile->len < WORTH_COMPRESSING)
        return;
    writer->gzip.next_in = (Bytef *)writer->profile->str;
    writer->gzip.avail_in = (uInt)writer->profile->len;
    do {
        writer->gzip.next_out = (Bytef *)output_reserve(writer->output);
        writer->gzip.avail_out = OUTPUT_MOST_RESERVED;
        deflate(&writer->gzip, are_last ? Z_FINISH : Z_NO_FLUSH);
        writer->output->next = (char *)writer->gzip.next_out;
    } while (!writer->gzip.avail_out);
    g_string_truncate(writer->profile, 0);
}

/* Not inside another field. Returns its index. */
static uint64_t add_string(struct writer *writer, const char *text)
{
    proto_text(writer->profile, PROFILE_STRING, text);
    return writer->strings++;
}

static void add_sample_type(struct writer *writer, const char *name, const char *unit)
{
    uint64_t name_index = add_string(writer, name), unit_index = add_string(writer, unit);
    PROTO_INNER (writer->profile, PROFILE_SAMPLE_TYPE) {
        proto_number(writer->profile, TYPE_NAME, name_index);
        proto_number(writer->profile, TYPE_UNIT, unit_index);
    }
}

/* The mapping says that it has its names and lines, so that pprof looks for no binary. */
static void add_run(struct writer *writer, const Trace *trace)
{
    GString *profile = writer->profile;
    const struct node *first = trace->nodes->pdata[0];
    uint64_t program = add_string(writer, first->program);
    PROTO_INNER (profile, PROFILE_MAPPING) {
        proto_number(profile, MAPPING_ID, ONLY_MAPPING);
        proto_number(profile, MAPPING_FILE, program);
        for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
            proto_number(profile, field, true);
    }
    proto_number(profile, PROFILE_TIME, trace_wall_origin_ns(trace));
    proto_number(profile, PROFILE_DURATION, trace_duration_ns(trace));
}

/* A function and its one location have the same id. */
static void add_function(struct writer *writer, uint64_t id, const struct function *function)
{
    GString *profile = writer->profile;
    uint64_t name = add_string(writer, function->name), file = add_string(writer, function->file);
    PROTO_INNER (profile, PROFILE_FUNCTION) {
        proto_number(profile, FUNCTION_ID, id);
        proto_number(profile, FUNCTION_NAME, name);
        proto_number(profile, FUNCTION_FILE, file);
        proto_number(profile, FUNCTION_LINE, function->line);
    }
    PROTO_INNER (profile, PROFILE_LOCATION) {
        proto_number(profile, LOCATION_ID, id);
        proto_number(profile, LOCATION_MAPPING, ONLY_MAPPING);
        PROTO_INNER (profile, LOCATION_LINE) {
            proto_number(profile, LINE_FUNCTION, id);
            proto_number(profile, LINE_NUMBER, function->line);
        }
    }
}

static void add_sample(GString *profile, const CallTree *stacks, uint32_t path)
{
    const struct cost *cost = &call_tree_path(stacks, path)->cost;
    if (!cost->calls && !cost->self_ns)
        return;
    uint32_t functions[DEEPEST_STACK];
    size_t depth = stack_of(stacks, path, functions);
    PROTO_INNER (profile, PROFILE_SAMPLE) {
        PROTO_INNER (profile, SAMPLE_LOCATIONS)
            for (size_t i = 0; i < depth; i++)
                proto_varint(profile, (uint64_t)functions[i] + 1);
        PROTO_INNER (profile, SAMPLE_VALUES) {
            proto_varint(profile, cost->calls);
            proto_varint(profile, cost->self_ns);
        }
    }
}

void export_pprof(struct conversion *conversion)
{
    const Trace *trace = conversion->trace;
    g_autoptr(CallTree) stacks = stacks_new(conversion);
    g_autoptr(GString) profile = g_string_new(NULL);
    struct writer writer = {.output = conversion->output, .profile = profile};
    if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");

    add_string(&writer, "");
    add_sample_type(&writer, "calls", "count");
    add_sample_type(&writer, "time", "nanoseconds");
    add_run(&writer, trace);
    FOR_EACH (char, remark, conversion->remarks)
        proto_number(profile, PROFILE_COMMENT, add_string(&writer, remark));
    for (uint32_t number = 0; number < trace->functions->len; number++) {
        add_function(&writer, (uint64_t)number + 1, trace_function(trace, number));
        compress_fields(&writer, false);
    }
    for (uint32_t path = 1; path < stacks->paths->len && !writer.output->failure; path++) {
        add_sample(profile, stacks, path);
        compress_fields(&writer, false);
    }
    compress_fields(&writer, true);
    deflateEnd(&writer.gzip);
}
