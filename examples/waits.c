/*
 * Two threads fill a file under one lock, and one of them sleeps while it holds it.
 *
 *     cc-instr -O2 -pthread waits.c -o waits
 *     INSTR_EVENTS=+locks,+io,+memory ./waits && instr report
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    PAGES = 20
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *journal;

static void append_page(unsigned pause_us)
{
    char *page = calloc(1, PAGE);
    pthread_mutex_lock(&lock);
    if (page)
        fwrite(page, 1, PAGE, journal);
    if (pause_us)
        usleep(pause_us);
    pthread_mutex_unlock(&lock);
    free(page);
    usleep(1000);
}

static void *slow_writer(void *unused)
{
    for (int i = 0; i < PAGES; i++)
        append_page(5000);
    return unused;
}

int main(void)
{
    pthread_t thread;
    journal = fopen("journal", "w");
    if (!journal || pthread_create(&thread, NULL, slow_writer, NULL))
        return 1;
    for (int i = 0; i < PAGES; i++)
        append_page(0);
    pthread_join(thread, NULL);
    return fclose(journal) != 0;
}
