// flags: -fopenmp -Wall -std=c++17
// calls: omp for templates.cpp:28 6
// rows: omp for templates.cpp:28 1
// calls: omp barrier templates.cpp:62 6
// calls: omp for templates.cpp:38 3
// calls: omp parallel templates.cpp:89 3
// calls: omp for templates.cpp:96 3
#include <atomic>
#include <cstdio>
#include <omp.h>
#include <stdexcept>
#include <vector>

static std::atomic<int> made, copied, destroyed, ranges;

struct Counted {
    int value = 0;
    Counted() { made++; }
    Counted(const Counted &other) : value(other.value) { copied++; }
    Counted &operator=(const Counted &) = default;
    ~Counted() { destroyed++; }
};
#pragma omp declare reduction(join:Counted : omp_out.value += omp_in.value)

template <class T, int Chunk> T sum_of(const std::vector<T> &values)
{
    T sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, Chunk)
    for (auto at = values.begin(); at < values.end(); ++at)
        sum += *at;
    return sum;
}

struct Grid {
    int cells = 9, sum = 0, last = 0;
    void add(int &twice)
    {
#pragma omp parallel for reduction(+ : sum, twice) lastprivate(last)
        for (int i = 0; i < cells; i++) {
            sum += i;
            twice += 2 * i;
            last = i;
        }
    }
};

static std::vector<int> &numbers()
{
    static std::vector<int> all{1, 2, 3, 4, 5};
    ranges++;
    return all;
}

int main()
{
    omp_set_num_threads(3);
    std::printf("%d %g\n", sum_of<int, 1>({1, 2, 3}), sum_of<double, 2>({0.5, 1, 2}));
    Grid grid;
    int twice = 0, caught = 0;
    grid.add(twice);
    auto count = [&caught](auto limit) {
#pragma omp parallel for reduction(+ : caught)
        for (decltype(limit) i = 0; i < limit; i++)
            try {
                throw std::runtime_error("inside");
            } catch (const std::exception &) {
                caught++;
            }
    };
    count(4);
    count(5L);
#pragma omp parallel default(none) shared(twice)
    [&] {
#pragma omp single
        twice++;
    }();
    std::printf("%d %d %d %d\n", grid.sum, grid.last, twice, caught);
    {
        Counted first, scratch, total;
        first.value = 2;
#pragma omp parallel for firstprivate(first) private(scratch) reduction(join : total)
        for (int i = 0; i < 6; i++)
            total.value += scratch.value = first.value;
#if __GNUC__ >= 12
#define COPY_ALL default(firstprivate)
#else
#define COPY_ALL default(none) firstprivate(first)
#endif
#pragma omp parallel COPY_ALL
        {
#pragma omp critical
            first.value++;
        }
        std::printf("%d %d\n", total.value, first.value);
    }
#pragma omp parallel for
    for (int &number : numbers())
        number *= 2;
    std::printf("%d %d %d\n", made.load(), copied.load(), destroyed.load());
    std::printf("%d\n", ranges.load());
    std::printf("%d\n", numbers()[4]);
}
