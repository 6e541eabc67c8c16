/* A fact as text for people. */
#ifndef NOTES_FACT_TEXT_H
#define NOTES_FACT_TEXT_H

#include "fact.h"

/* A fact_consumer. Adds "name=value" to a GString, after a comma unless that is empty. */
static inline void list_fact(void *list, const struct fact *fact)
{
    char number[FACT_NUMBER_SIZE];
    g_string_append(list, ((GString *)list)->len ? ", " : "");
    g_string_append(list, fact->name);
    if (fact->text || fact->number.type) {
        g_string_append_c(list, '=');
        g_string_append(list, fact->text ? fact->text : fact_number_text(number, fact->number));
    }
}

#endif
