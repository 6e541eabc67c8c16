/*
 * Catches the signals that would kill the program, notes them, and lets them kill it all the same.
 * Our handler stands in for SIG_DFL, and the program is shown SIG_DFL whenever it asks.
 */
#ifndef RUNTIME_SIGNALS_H
#define RUNTIME_SIGNALS_H

/* The program's own SA_ONSTACK handlers land on it too, so it is generous. It is rarely touched. */
enum {
    SIGNAL_STACK_SIZE = 256 << 10
};

/* Again in a forked child, which may have become process 1 or ceased to be. */
void signals_start(void);

/* Lets the calling thread note its own stack overflow, unless it has a signal stack already. */
void signals_offer_stack(char *stack);
/* Before that stack's memory goes. */
void signals_withdraw_stack(const char *stack);

#endif
