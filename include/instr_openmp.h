/*
 * What the probes of OpenMP constructs call in the runtime. It is a macro because the instrumentor
 * puts the same text in front of a unit, as C89 or C++98.
 *
 * A place is a row of the report, and a scope is a variable of the probe. A function that takes
 * only a scope, or only a guard, is that variable's clean-up.
 */
#ifndef INSTR_OPENMP_H
#define INSTR_OPENMP_H

#define INSTR_OPENMP_INTERFACE                                                                     \
    /* From the unit, since the runtime links no OpenMP library. They are weak, and may be 0. */   \
    struct __instr_omp_library {                                                                   \
        int (*__level)(void), (*__member)(void), (*__size)(void);                                  \
    };                                                                                             \
    /* The sites and `where`s of a region and of a label; see instr_probe.h. */                    \
    struct __instr_omp_place {                                                                     \
        unsigned __site, __label_site;                                                             \
        const char *__where, *__label_where;                                                       \
        const struct __instr_omp_library *__library;                                               \
    };                                                                                             \
    struct __instr_omp_scope {                                                                     \
        unsigned long __team; /* 0 after a fork that is not traced */                              \
        unsigned long __rest[15];                                                                  \
    };                                                                                             \
                                                                                                   \
    INSTR_OPENMP_CALL unsigned __instr_omp_enter(struct __instr_omp_place *);                      \
    INSTR_OPENMP_CALL void __instr_omp_exit(unsigned *);                                           \
                                                                                                   \
    /* Around a parallel region, and around its body. The second scope is the fork's. */           \
    INSTR_OPENMP_CALL void __instr_omp_fork(struct __instr_omp_scope *,                            \
                                            struct __instr_omp_place *);                           \
    INSTR_OPENMP_CALL void __instr_omp_join(struct __instr_omp_scope *);                           \
    INSTR_OPENMP_CALL void __instr_omp_begin(struct __instr_omp_scope *,                           \
                                             struct __instr_omp_scope *);                          \
    INSTR_OPENMP_CALL void __instr_omp_end(struct __instr_omp_scope *);                            \
                                                                                                   \
    /* Around a barrier. The number is an instr_barrier_kind. */                                   \
    INSTR_OPENMP_CALL void __instr_omp_arrive(struct __instr_omp_scope *,                          \
                                              struct __instr_omp_place *, unsigned);               \
    INSTR_OPENMP_CALL void __instr_omp_leave(struct __instr_omp_scope *);                          \
                                                                                                   \
    /* Work sharing and the barrier after it, which begins with `finish` and ends with `leave`. */ \
    INSTR_OPENMP_CALL void __instr_omp_share(struct __instr_omp_scope *,                           \
                                             struct __instr_omp_place *,                           \
                                             struct __instr_omp_place *, unsigned);                \
    INSTR_OPENMP_CALL void __instr_omp_finish(struct __instr_omp_scope *);                         \
                                                                                                   \
    /* Before a block that threads take in turn, and around it. The number is its lock, or 0. */   \
    INSTR_OPENMP_CALL void __instr_omp_ask(struct __instr_omp_scope *, struct __instr_omp_place *, \
                                           unsigned);                                              \
    INSTR_OPENMP_CALL void __instr_omp_take(                                                       \
        struct __instr_omp_scope *, struct __instr_omp_scope *, struct __instr_omp_place *);       \
    INSTR_OPENMP_CALL void __instr_omp_release(struct __instr_omp_scope *);

#define INSTR_OPENMP_CALL __attribute__((__nothrow__, __visibility__("default")))

#endif
