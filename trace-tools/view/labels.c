#include "labels.h"

#include "reader/printable.h"

enum {
    MOST_PLAIN_NAMES = MOST_LABELS / 2,
    LONGEST_NAME = 120, /* characters */
};

struct labels {
    GMutex lock;
    GHashTable *numbers;
    guint count;
    struct label *all[MOST_LABELS];
};

static guint label_hash(const void *key)
{
    const struct label *label = key;
    return g_str_hash(label->word) * 31 + g_str_hash(label->name);
}

static gboolean label_equal(const void *first, const void *second)
{
    const struct label *a = first, *b = second;
    return a->shape == b->shape && g_str_equal(a->word, b->word) && g_str_equal(a->name, b->name);
}

static void label_free(void *data)
{
    struct label *label = data;
    g_free((char *)label->word);
    g_free((char *)label->name);
    g_free(label);
}

Labels *labels_new(void)
{
    Labels *labels = g_new0(Labels, 1);
    labels->numbers = g_hash_table_new_full(label_hash, label_equal, label_free, NULL);
    return labels;
}

void labels_free(Labels *labels)
{
    g_hash_table_unref(labels->numbers);
    g_free(labels);
}

uint32_t labels_number(Labels *labels, enum fact_shape shape, const char *word, const char *name)
{
    bool is_counter = shape == FACT_COUNTER;
    g_autofree char *shortened = !is_counter && g_utf8_strlen(name, -1) > LONGEST_NAME
                                     ? g_utf8_substring(name, 0, LONGEST_NAME)
                                     : NULL;
    struct label wanted = {shape, is_counter || g_str_equal(word, "unpause"), word,
                           shortened ? shortened : name};
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&labels->lock);
    void *found;
    if (g_hash_table_lookup_extended(labels->numbers, &wanted, NULL, &found))
        return GPOINTER_TO_UINT(found);
    guint number = labels->count;
    if (number >= (is_counter || !*name ? MOST_LABELS : MOST_PLAIN_NAMES))
        return NO_LABEL;
    wanted.word = g_strdup(word);
    wanted.name = g_strdup(wanted.name);
    labels->all[number] = g_memdup2(&wanted, sizeof wanted);
    g_hash_table_insert(labels->numbers, labels->all[number], GUINT_TO_POINTER(number));
    g_atomic_int_inc(&labels->count);
    return number;
}

const struct label *labels_get(Labels *labels, uint32_t number)
{
    return number < (guint)g_atomic_int_get(&labels->count) ? labels->all[number] : NULL;
}

GBytes *labels_save(Labels *labels)
{
    GString *saved = g_string_new(NULL);
    const struct label *label;
    for (uint32_t number = 0; (label = labels_get(labels, number)); number++)
        g_string_append_printf(saved, "%c%s%c%s%c", label->shape, label->word, 0, label->name, 0);
    return g_string_free_to_bytes(saved);
}

void labels_load(Labels *labels, GBytes *saved)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(saved, &size);
    struct bytes bytes = {data, data + size};
    uint64_t shape;
    const char *word, *name;
    while (bytes_read_varint(&bytes, &shape) && shape < FACT_ARGUMENT &&
           bytes_read_string(&bytes, &word) && bytes_read_string(&bytes, &name)) {
        g_autofree char *safe_word = printable(word), *safe_name = printable(name);
        labels_number(labels, shape, safe_word, safe_name);
    }
}
