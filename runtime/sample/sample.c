#include "sample.h"

#include "instr_sample_notes.h"
#include "memory.h"
#include "message.h"
#include "metronome.h"
#include "note.h"
#include "private_signal.h"
#include "quantity.h"
#include "recorders.h"
#include "settings.h"
#include "signals.h"
#include "sys.h"
#include "text.h"
#include "unwind.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HIGHEST_RATE = 10000
};

struct sampler {
    _Alignas(64) char stack[SIGNAL_STACK_SIZE];
    struct thread_start start;
    int tid; /* while its metronome runs, and otherwise 0 */
    struct metronome metronome;
    struct unwind_cache cache;
};

static uint64_t period_ns; /* 0 without sampling */
static bool has_started;
static pthread_key_t exit_key;
static THREAD_LOCAL struct sampler *volatile this_sampler;
static THREAD_LOCAL bool has_exited;

const char *read_INSTR_SAMPLE(const char *value)
{
    uint64_t rate;
    value = instr_skip_blanks(value);
    if (!text_read_number(&value, &rate) || *instr_skip_blanks(value) || rate > HIGHEST_RATE)
        return "a number of samples a second, up to 10000";
    period_ns = rate ? 1000000000 / rate : 0;
    return NULL;
}

struct interruption {
    const siginfo_t *info;
    const ucontext_t *context;
};

static void record_sample(void *argument)
{
    const struct interruption *interruption = argument;
    struct sampler *sampler = this_sampler;
    struct tick tick = metronome_read(&sampler->metronome, interruption->info);
    if (!tick.cpu_ns)
        return;
    uint8_t note[INSTR_MAX_NOTE], *flags = instr_put_varint(note, tick.cpu_ns), *end = flags + 1;
    *flags = (uint8_t)tick.flags;
    struct unwinder frame;
    unwind_begin(&frame, interruption->context, &sampler->cache);
    const struct module *named = NULL;
    uint32_t id = 0;
    do {
        if (end > note + sizeof note - 2 * INSTR_MAX_VARINT) {
            *flags |= INSTR_SAMPLE_CUT;
            break;
        }
        if (frame.module != named)
            id = frame.module ? module_id(frame.module) : 0;
        named = frame.module;
        end = instr_put_varint(end, id);
        end = instr_put_varint(end, frame.address - (id ? frame.module->bias : 0));
    } while (unwind_step(&frame));
    note_record(INSTR_NOTE_SAMPLE, note, (size_t)(end - note));
}

static void on_tick(const siginfo_t *info, const ucontext_t *context)
{
    struct sampler *sampler = this_sampler;
    struct interruption interruption = {info, context};
    if (!sampler || !sampler->tid)
        return;
    /* A signal stack of the program's own may be small. */
    if ((uintptr_t)&interruption - (uintptr_t)sampler->stack < sizeof sampler->stack)
        record_sample(&interruption);
    else
        machine_call_on_stack(&interruption, record_sample, sampler->stack + sizeof sampler->stack);
}

/* Signals must be blocked. */
static void start_ticking(struct sampler *sampler)
{
    static bool failure_reported;
    int error = metronome_start(&sampler->metronome, PRIVATE_SIGNAL, period_ns);
    sampler->tid = error ? 0 : (int)sys(SYS_gettid);
    if (error && !__atomic_exchange_n(&failure_reported, true, __ATOMIC_RELAXED))
        message("a thread goes unsampled: cannot create a CPU timer: ", strerrordesc_np(-error));
}

/* A child that vfork or clone has made sees its parent's sampler. */
static bool stop_ticking(struct sampler *sampler)
{
    if (!sampler || sampler->tid != sys(SYS_gettid))
        return false;
    metronome_stop(&sampler->metronome);
    sampler->tid = 0;
    return true;
}

struct sampler *sampler_new(struct thread_start start)
{
    struct sampler *sampler = has_started ? memory_map(sizeof *sampler) : NULL;
    if (sampler)
        sampler->start = start;
    return sampler;
}

void sampler_free(struct sampler *sampler)
{
    sys(SYS_munmap, sampler, sizeof *sampler);
}

struct thread_start sampler_adopt(struct sampler *sampler)
{
    uint64_t mask = signals_block();
    this_sampler = sampler;
    pthread_setspecific(exit_key, sampler);
    signals_offer_stack(sampler->stack);
    start_ticking(sampler);
    signals_restore(mask);
    return sampler->start;
}

static void in_exiting_thread(void *sampler)
{
    uint64_t mask = signals_block();
    stop_ticking(sampler);
    this_sampler = NULL;
    has_exited = true;
    signals_withdraw_stack(((struct sampler *)sampler)->stack);
    sampler_free(sampler);
    signals_restore(mask);
}

/* For a thread whose start we have not seen. */
static void sample_this_thread(void)
{
    struct sampler *sampler =
        this_sampler || has_exited ? NULL : sampler_new((struct thread_start){0});
    if (sampler)
        sampler_adopt(sampler);
}

static void start(void)
{
    if (!period_ns || settings.mode == INSTR_MODE_OFF)
        return;
    if (settings.mode == INSTR_MODE_PROFILE) {
        message("ignoring INSTR_SAMPLE: INSTR_MODE=profile keeps no samples; flight does");
        return;
    }
    if (pthread_key_create(&exit_key, in_exiting_thread)) {
        message("ignoring INSTR_SAMPLE: out of thread keys");
        return;
    }
    has_started = true;
    uint64_t mask = signals_block();
    modules_scan();
    private_signal_take(on_tick);
    sample_this_thread();
    signals_restore(mask & ~signal_bit(PRIVATE_SIGNAL));
}

/* Neither timers nor perf mappings are inherited. */
static void after_fork(void)
{
    modules_after_fork();
    if (this_sampler)
        start_ticking(this_sampler);
    else
        sample_this_thread();
}

static void thread_begins(struct buffer *buffer)
{
    (void)buffer;
    sample_this_thread();
}

const struct recorder sample_recorder = {
    .start = start, .after_fork = after_fork, .thread_begins = thread_begins};

bool sample_stop_for_exec(void)
{
    return stop_ticking(this_sampler);
}

void sample_resume(void)
{
    uint64_t mask = signals_block();
    start_ticking(this_sampler);
    signals_restore(mask);
}

void sample_after_cancel(void)
{
    if (has_started)
        private_signal_take(on_tick);
}

bool sample_has_overflowed(const siginfo_t *info)
{
    return has_started && info->si_signo == SIGIO && info->si_code == SI_KERNEL && this_sampler &&
           this_sampler->metronome.perf_page;
}
