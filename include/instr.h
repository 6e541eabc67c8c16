/*
 * Regions, events, counters, marks and timers for a program that Instr traces. For C89 and later,
 * and C++98 and later. docs/api.md is the manual.
 *
 * Under cc-instr this header needs no -I. Under any other compiler it needs no library, and each
 * call evaluates its arguments once and does nothing else, so a project may keep a copy of it.
 * All of it keeps errno, and is safe in any thread and in a signal handler.
 */
#ifndef INSTR_H
#define INSTR_H

#if defined(__GNUC__) && __INCLUDE_LEVEL__
#pragma GCC system_header
#endif

/* Only cc-instr finds that header. */
#if defined(__has_include) && defined(__linux__) && defined(__LP64__) && !defined(__ANDROID__)
#if __has_include(<instr_traced.h>)
#include <instr_traced.h>
#endif
#endif

/* INSTR_ENABLED is 1 if the calls below reach the tracer, else 0. */
#ifdef INSTR_TRACED_H
#define INSTR_ENABLED 1
#define INSTR_CALL_(call, otherwise) __instr_##call
#else
#define INSTR_ENABLED 0
#define INSTR_CALL_(call, otherwise) (otherwise)
#endif

#ifdef __GNUC__
#define INSTR_SIZE_ __SIZE_TYPE__
#define INSTR_UNUSED_ __attribute__((__unused__))
#define INSTR_INLINE_ \
    static __inline__ __attribute__((__always_inline__, __no_instrument_function__, __unused__))
#else
#include <stddef.h>
#define INSTR_SIZE_ size_t
#define INSTR_UNUSED_
#define INSTR_INLINE_ static __inline
#endif

#define INSTR_PASTE_(first, second) first##second

/* A region nests like a call. Begin and end it in one function, with the same name. */
INSTR_INLINE_ void instr_region_begin(const char *instr_name)
{
    INSTR_CALL_(region_begin(0, instr_name, "", 0), (void)instr_name);
}

INSTR_INLINE_ void instr_region_end(const char *instr_name)
{
    INSTR_CALL_(region_end(instr_name), (void)instr_name);
}

/* A declaration: the region lasts to the end of the block. A literal name is looked up once. */
#define INSTR_REGION(name) INSTR_REGION_AS_(name, __COUNTER__)
#define INSTR_REGION_AS_(name, number) INSTR_SCOPE_(name, number)
#if INSTR_ENABLED
#define instr_region_begin(...) __instr_region_begin(INSTR_NAMED_(__COUNTER__, __VA_ARGS__))
#define INSTR_NAMED_(number, ...)                                                             \
    (#__VA_ARGS__)[0] == '"' && __builtin_constant_p(__VA_ARGS__) ? INSTR_CACHE_(number) : 0, \
        __VA_ARGS__, __FILE__, __LINE__
#ifdef __cplusplus
/* Not a static variable of the caller: one in an inline function would keep dlclose from working.
 */
extern "C++" {
template <int instr_number> INSTR_INLINE_ void **instr_cache_()
{
    static void *instr_cache;
    return &instr_cache;
}
}
#define INSTR_CACHE_(number) instr_cache_<number>()
#else
#define INSTR_CACHE_(number)       \
    __extension__({                \
        static void *instr_cache_; \
        &instr_cache_;             \
    })
#endif
#define INSTR_SCOPE_(name, number)                                      \
    unsigned long INSTR_PASTE_(instr_region_, number)                   \
        __attribute__((__cleanup__(__instr_scope_leave), __unused__)) = \
            __instr_scope_enter(INSTR_NAMED_(number, name))
#else
#define INSTR_SCOPE_(name, number) \
    int INSTR_PASTE_(instr_region_, number) INSTR_UNUSED_ = (instr_region_begin(name), 0)
#endif

/* instr_event(name, param) and instr_counter(name, value) take a number of any type. */
#define INSTR_NUMBER_(function, type, call)                                                \
    INSTR_INLINE_ void function(const char *instr_name, type instr_value)                  \
    {                                                                                      \
        INSTR_CALL_(call(instr_name, instr_value), ((void)instr_name, (void)instr_value)); \
    }
#if defined(__cplusplus)
#define INSTR_NUMBERS_(what)                                         \
    INSTR_NUMBER_(instr_##what, int, what##_signed)                  \
    INSTR_NUMBER_(instr_##what, long, what##_signed)                 \
    INSTR_NUMBER_(instr_##what, long long, what##_signed)            \
    INSTR_NUMBER_(instr_##what, unsigned, what##_unsigned)           \
    INSTR_NUMBER_(instr_##what, unsigned long, what##_unsigned)      \
    INSTR_NUMBER_(instr_##what, unsigned long long, what##_unsigned) \
    INSTR_NUMBER_(instr_##what, double, what##_real)                 \
    INSTR_NUMBER_(instr_##what, long double, what##_real)
extern "C++" {
INSTR_NUMBERS_(event)
INSTR_NUMBERS_(counter)
}
#elif defined(__GNUC__)
#define INSTR_NUMBERS_(what)                                                     \
    INSTR_NUMBER_(instr_##what##_signed_, long long, what##_signed)              \
    INSTR_NUMBER_(instr_##what##_unsigned_, unsigned long long, what##_unsigned) \
    INSTR_NUMBER_(instr_##what##_real_, long double, what##_real)
INSTR_NUMBERS_(event)
INSTR_NUMBERS_(counter)
typedef long long instr_wide_;
typedef unsigned long long instr_unsigned_wide_;
#define INSTR_REAL_CLASS_ 8
#define INSTR_IS_UNSIGNED_(value) \
    __builtin_types_compatible_p(__typeof__((value) + (instr_wide_)0), instr_unsigned_wide_)
#define INSTR_BY_TYPE_(what, value)                                        \
    __builtin_choose_expr(                                                 \
        __builtin_classify_type(value) == INSTR_REAL_CLASS_, what##_real_, \
        __builtin_choose_expr(INSTR_IS_UNSIGNED_(value), what##_unsigned_, what##_signed_))
#define instr_event(name, param) INSTR_BY_TYPE_(instr_event, param)(name, param)
#define instr_counter(name, value) INSTR_BY_TYPE_(instr_counter, value)(name, value)
#else
INSTR_NUMBER_(instr_event, double, event_real)
INSTR_NUMBER_(instr_counter, double, counter_real)
#endif

/* An event with any bytes, up to 1 MiB. */
INSTR_INLINE_ void instr_event_bytes(const char *instr_name, const void *instr_bytes,
                                     INSTR_SIZE_ instr_size)
{
    INSTR_CALL_(event_bytes(instr_name, instr_bytes, instr_size),
                ((void)instr_name, (void)instr_bytes, (void)instr_size));
}

/* A moment with a text of up to 2 KiB. */
INSTR_INLINE_ void instr_mark(const char *instr_text)
{
    INSTR_CALL_(mark(instr_text), (void)instr_text);
}

/* Wall-clock and CPU time of this thread. Timers may nest, overlap, and stop in any function. */
INSTR_INLINE_ void instr_timer_start(const char *instr_name)
{
    INSTR_CALL_(timer_start(instr_name), (void)instr_name);
}

INSTR_INLINE_ void instr_timer_stop(const char *instr_name)
{
    INSTR_CALL_(timer_stop(instr_name), (void)instr_name);
}

/* These three act on every thread of the process. */
INSTR_INLINE_ void instr_pause(void)
{
    INSTR_CALL_(pause(), (void)0);
}

INSTR_INLINE_ void instr_resume(void)
{
    INSTR_CALL_(resume(), (void)0);
}

INSTR_INLINE_ void instr_flush(void)
{
    INSTR_CALL_(flush(), (void)0);
}

/* This process's number in the run, or -1 if it is not traced. */
INSTR_INLINE_ int instr_node(void)
{
    return INSTR_CALL_(node(), -1);
}

/* Names the calling thread in the trace, and nowhere else. */
INSTR_INLINE_ void instr_thread_name(const char *instr_name)
{
    INSTR_CALL_(thread_name(instr_name), (void)instr_name);
}

#endif
