/* Known bytes, blocks, faults and CPU time. */
#include "scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <netinet/in.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <wchar.h>

static char data[100000];
static volatile size_t hundred = 100;
#define MUST(condition) ((condition) ? (void)0 : abort())

static void plain_calls(void)
{
    struct iovec pieces[] = {{data, 10}, {data, 20}};
    int fd = open("plain", O_RDWR | O_CREAT | O_TRUNC, 0640), copy = dup(fd);
    MUST(write(fd, data, 1000) + pwrite(copy, data, 200, 0) + writev(fd, pieces, 2) == 1230);
    fsync(fd);
    lseek(fd, 0, SEEK_SET);
    MUST(read(fd, data, hundred) + pread(fd, data, hundred, 0) + preadv(fd, pieces, 2, 0) == 230);
    int target = creat("copied", 0600);
    MUST(sendfile(target, fd, &(off_t){0}, 500) == 500);
    close(target), close(copy), close(fd);
    MUST(open("missing", O_RDONLY) < 0 && errno == ENOENT);
}

static void streams(void)
{
    FILE *file = fopen("stream", "w+");
    fwrite(data, 1, 50000, file);
    fprintf(file, "%d\n", 1234);
    rewind(file);
    while (getc(file) != EOF) {}
    fclose(file);
    file = fopen("wide", "w");
    fputws(L"abc", file);
    fclose(file);
    fputs("left for exit", fopen("late", "w"));
}

static void reused_numbers(void)
{
    for (int i = 1; i <= 2; i++) {
        const char *name = i == 1 ? "one" : "two";
        int fd = syscall(SYS_openat, AT_FDCWD, name, O_WRONLY | O_CREAT, 0600);
        MUST(write(fd, data, i) == i);
        close(fd);
        unlink(name);
    }
    int fd = creat("three", 0600), other = creat("four", 0600);
    MUST(write(fd, data, 3) == 3);
    syscall(SYS_dup3, other, fd, 0);
    MUST(write(fd, data, 4) == 4);
    if (!fork())
        _exit(write(fd, data, 40) != 40);
    wait(NULL);
}

static void channels(void)
{
    int ends[2];
    MUST(!pipe(ends) && write(ends[1], data, 7) == 7 && read(ends[0], data, 7) == 7);
    struct sockaddr_un address = {AF_UNIX, "plug"};
    int server = socket(AF_UNIX, SOCK_DGRAM, 0), client = socket(AF_UNIX, SOCK_DGRAM, 0);
    MUST(!bind(server, (void *)&address, sizeof address));
    MUST(!connect(client, (void *)&address, sizeof address));
    MUST(send(client, data, 9, 0) + recv(server, data, hundred, MSG_PEEK) +
         recv(server, data, hundred, 0) == 27);
    unlink("plug");

    struct sockaddr_in loopback = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    MUST(!bind(server, (void *)&loopback, sizeof loopback) && !listen(server, 1));
    getsockname(server, (void *)&loopback, &(socklen_t){sizeof loopback});
    MUST(!connect(client, (void *)&loopback, sizeof loopback) && send(client, data, 5, 0) == 5);
}

SCENARIO(files) { plain_calls(); reused_numbers(); channels(); streams(); }

static void *volatile kept[8];
static void (*volatile release)(void *) = free;

static void churn(void) { for (int i = 0; i < 1000; i++) release(kept[0] = malloc(100)); }

static void every_form(void)
{
    kept[0] = calloc(10, 100);
    kept[0] = realloc(kept[0], 2000);
    kept[1] = aligned_alloc(64, 640);
    kept[2] = memalign(64, 300);
    MUST(!posix_memalign((void **)&kept[3], 64, 60));
    for (int i = 0; i < 4; i++)
        free(kept[i]);
}

static void climb(void) { kept[0] = malloc(3000000); kept[1] = malloc(2000000); free(kept[0]); }

SCENARIO(blocks)
{
    churn();
    every_form();
    climb();
    if (arguments[2])
        raise(SIGKILL);
}

SCENARIO(loads)
{
    for (int i = 0; i < 2; i++) {
        void *library = dlopen("libloaded.so", RTLD_LAZY);
        MUST(library);
        ((void (*)(void))dlsym(library, "use"))();
        dlclose(library);
    }
}

UNTRACED static long cpu_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

UNTRACED static void burn(void) { for (long end = cpu_ms() + 101; cpu_ms() < end;) {} }

static jmp_buf back;
static void spin(void) { burn(); }
static void nap(void) { for (int i = 0; i < 10; i++) usleep(10000); }
static void spin_and_jump(void) { burn(); longjmp(back, 1); }
static void *spin_and_leave(void *unused) { burn(); pthread_exit(unused); }
static void spin_and_crash(void) { burn(); raise(SIGSEGV); }

static void touch(void)
{
    char *pages = mmap(NULL, 300L * getpagesize(), PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, 300L * getpagesize(), MADV_NOHUGEPAGE);
    for (long i = 0; i < 300; i++)
        pages[i * getpagesize()] = 1;
}

static void spin_in_child(void) { if (!fork()) { work(); burn(); exit(0); } wait(NULL); }

SCENARIO(costs)
{
    pthread_t thread;
    spin();
    nap();
    touch();
    if (!setjmp(back))
        spin_and_jump();
    pthread_create(&thread, NULL, spin_and_leave, NULL);
    pthread_join(thread, NULL);
    spin_in_child();
    spin_and_crash();
}

static void *brief(void *unused) { touch(); return unused; }

SCENARIO(counted_threads)
{
    pthread_t thread;
    for (int i = 0; i < 100; i++) {
        pthread_create(&thread, NULL, brief, NULL);
        pthread_join(thread, NULL);
    }
    closefrom(3);
    work();
    touch();
    printf("%d\n", dup(0));
}
