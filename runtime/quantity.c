#include "quantity.h"

#include "text.h"

bool list_next(const char **list, char *item, size_t size)
{
    while (**list == ',' || instr_skip_blanks(*list) != *list)
        ++*list;
    struct text text = text_in(item, size);
    while (**list && **list != ',' && instr_skip_blanks(*list) == *list)
        text_add_char(&text, *(*list)++);
    return text.length > 0;
}
