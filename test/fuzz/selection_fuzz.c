/* libFuzzer's entry to the readers of TAU and Score-P selection files. */
#include "selection/selection.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Candidate candidate = {
        .names = (const char *const[]){"geo::Bag<T>::put(T *) const", "geo::Bag::put", NULL},
        .signatures = (const char *const[]){"void geo::Bag<T>::put(T *) const", NULL},
        .paths = (const char *const[]){"/src/geo/bag.h", NULL},
    };
    g_autoptr(Selection) selection = selection_new();
    g_autoptr(GError) error = NULL;
    if (selection_add_file(selection, "input", (const char *)bytes, size, &error))
        g_free(selection_judge(selection, &candidate).excluded_by);
    else
        g_assert_true(g_str_has_prefix(error->message, "input:"));

    /* And as the runtime reads it, which derives more rules. */
    g_autoptr(Selection) later = selection_new();
    later->set.is_for_run_time = true;
    candidate.instance = "void geo::Bag<T>::put(T*) const [with T = long int]";
    if (selection_add_file(later, "input", (const char *)bytes, size, NULL))
        g_free(selection_judge(later, &candidate).excluded_by);
    return 0;
}
