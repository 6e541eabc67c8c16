#include "sample.h"

#include "binary.h"

static bool read_link(struct bytes *chain, uint64_t *module, uint64_t *address)
{
    return bytes_read_varint(chain, module) && bytes_read_varint(chain, address);
}

bool sample_read(struct bytes note, struct sample *sample)
{
    if (!bytes_read_varint(&note, &sample->cpu_ns) || !bytes_read_varint(&note, &sample->flags))
        return false;
    sample->chain = note;
    uint64_t module, address;
    while (read_link(&note, &module, &address))
        if (note.next == note.end)
            return true;
    return false;
}

GPtrArray *sample_frames(const Trace *trace, const struct node *node, struct bytes chain)
{
    g_autoptr(GPtrArray) addresses = g_ptr_array_new();
    Binary *binary = NULL;
    for (uint64_t module, last = 0, address; read_link(&chain, &module, &address); last = module) {
        if (!binary || module != last)
            binary = binary_of_label(trace_function(trace, node_function(node, module)));
        g_ptr_array_add(addresses, (void *)binary_frames(binary, address));
    }
    GPtrArray *frames = g_ptr_array_new();
    for (guint i = addresses->len; i--;) {
        const GArray *at_address = addresses->pdata[i];
        for (guint j = 0; j < at_address->len; j++)
            g_ptr_array_add(frames, &g_array_index(at_address, struct native_frame, j));
    }
    return frames;
}
