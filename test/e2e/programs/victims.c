/* A child faults, and its parent is then ended as a launcher would end it. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

void Ärger(void) { raise(SIGSEGV); }

int main(void)
{
    fork() ? (void)wait(0) : Ärger();
    raise(SIGTERM);
}
