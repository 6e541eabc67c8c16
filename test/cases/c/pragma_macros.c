// clang expands macros in some pragmas only when it compiles. Layout and probes stay as they are.
// only: clang
// calls: sum 1
#include <stdio.h>
#define BYTE 1
#define PACKING BYTE
#define UNROLLED 4
#pragma pack(push, PACKING)
struct wire { char tag; long value; };
#pragma pack(pop)
static int sum(void) {
    int s = 0;
#pragma clang loop unroll_count(UNROLLED)
    for (int i = 0; i < 8; i++) s += i;
    return s;
}
int main(void) { printf("%zu %d %d\n", sizeof(struct wire), sum(), __LINE__); }
