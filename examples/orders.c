/* A tiny order service with a hot spot, one slow request and, with "crash", a bad one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CUSTOMERS = 400,
    REQUESTS = 5000,
    BIG_REQUEST = 3141,
};

struct customer {
    char name[16];
    long spent;
};

static struct customer customers[CUSTOMERS];

static int has_name(const struct customer *customer, const char *name)
{
    return strcmp(customer->name, name) == 0;
}

static struct customer *find_customer(const char *name)
{
    for (int i = 0; i < CUSTOMERS; i++)
        if (has_name(&customers[i], name))
            return &customers[i];
    return NULL;
}

static long price(int items)
{
    long sum = 0;
    for (int item = 1; item <= items; item++)
        sum += 100 + 900 / item;
    return sum;
}

static void charge(struct customer *customer, long amount)
{
    customer->spent += amount;
}

static void handle(int customer, int items)
{
    char name[16];
    snprintf(name, sizeof name, "customer%d", customer);
    charge(find_customer(name), price(items));
}

int main(int argc, char **argv)
{
    for (int i = 0; i < CUSTOMERS; i++)
        snprintf(customers[i].name, sizeof customers[i].name, "customer%d", i);
    for (int request = 0; request < REQUESTS; request++)
        handle(request * 7 % CUSTOMERS, request == BIG_REQUEST ? 20000000 : 3);
    if (argc > 1 && strcmp(argv[1], "crash") == 0)
        handle(CUSTOMERS, 1);
    printf("%ld\n", customers[0].spent);
    return EXIT_SUCCESS;
}
