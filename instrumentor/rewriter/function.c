#include "rewriter/function.h"

#include "rewriter/outline.h"

static void function_free(void *data)
{
    Function *function = data;
    g_free(function->name);
    g_free(function->qualified_name);
    g_free(function->signature);
    g_free(function->mangled_name);
    g_array_unref(function->callees);
    g_array_unref(function->rejoins);
    g_array_unref(function->handlers);
    g_clear_pointer(&function->outline, outline_free);
    g_clear_pointer(&function->parameters, g_array_unref);
    g_clear_pointer(&function->constructs, g_ptr_array_unref);
    g_free(function->reason);
    g_free(function);
}

Functions *functions_new(const Text *text)
{
    static const char *const returns_twice[] = {
        "setjmp",           "_setjmp", "sigsetjmp", "__sigsetjmp", "__sigsetjmp_cancel",
        "__builtin_setjmp", "vfork",   "__vfork",   "getcontext",
    };
    Functions *functions = g_new(Functions, 1);
    *functions = (Functions){text, g_ptr_array_new_with_free_func(function_free),
                             g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(returns_twice); i++)
        g_hash_table_insert(functions->returns_twice, g_strdup(returns_twice[i]),
                            GINT_TO_POINTER(true));
    return functions;
}

void functions_free(Functions *functions)
{
    g_ptr_array_unref(functions->all);
    g_hash_table_unref(functions->by_body);
    g_hash_table_unref(functions->declared_traits);
    g_hash_table_unref(functions->returns_twice);
    g_free(functions);
}

Function *functions_add(Functions *functions, guint name_token, TokenRange body)
{
    Function *function = g_new(Function, 1);
    *function = (Function){
        .cursor = clang_getNullCursor(),
        .name_token = name_token,
        .identity = name_token,
        .body = body,
        .callees = g_array_new(false, false, sizeof(guint)),
        .rejoins = g_array_new(false, false, sizeof(TokenRange)),
        .handlers = g_array_new(false, false, sizeof(guint)),
    };
    g_ptr_array_add(functions->all, function);
    g_hash_table_insert(functions->by_body, GUINT_TO_POINTER(body.first ? body.first : name_token),
                        function);
    return function;
}

Function *functions_find_body(const Functions *functions, guint opening_brace)
{
    return g_hash_table_lookup(functions->by_body, GUINT_TO_POINTER(opening_brace));
}

static int compare_places(const void *left, const void *right)
{
    guint a = (*(Function *const *)left)->name_token, b = (*(Function *const *)right)->name_token;
    return (a > b) - (a < b);
}

void functions_sort(Functions *functions)
{
    g_ptr_array_sort(functions->all, compare_places);
}

/* Counts the lambdas so far that are on the same line as this one. A macro can make several. */
static guint count_on_line(const Functions *functions, Place place)
{
    guint count = 0;
    for (guint i = functions->all->len; i-- > 0;) {
        const Function *other = functions->all->pdata[i];
        Place other_place = text_place(functions->text, other->name_token);
        if (other_place.line != place.line || other_place.file != place.file)
            break;
        count += (other->traits & TRAIT_LAMBDA) != 0;
    }
    return count;
}

void functions_name_lambda(const Functions *functions, Function *lambda, const char *outer,
                           const char *parameters)
{
    lambda->traits |= TRAIT_LAMBDA | TRAIT_INLINE;
    Place place = text_place(functions->text, lambda->name_token);
    guint ordinal = count_on_line(functions, place);
    g_autofree char *file = g_path_get_basename(place.file);
    g_autofree char *label =
        ordinal > 1 ? g_strdup_printf("lambda %u", ordinal) : g_strdup("lambda");
    lambda->qualified_name = g_strdup_printf("%s%s(%s at %s:%u)", outer ? outer : "",
                                             outer ? "::" : "", label, file, place.line);
    lambda->name = g_strconcat(lambda->qualified_name, parameters, NULL);
}
