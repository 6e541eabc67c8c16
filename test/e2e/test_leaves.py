"""Which functions the probe declares to call nothing."""
import re

from wrapped import C_COMPILERS, CXX_COMPILERS, WrapperCase


class Leaves(WrapperCase):
    def check(self, name, source, compilers):
        self.write(name, source)
        for compiler in compilers:
            self.cc(compiler, "-c", name, "--instr-all", "-o", "out.o")
            found = re.findall(rb"\d+(f?)\t((?:leaf|calls)_\w+)", (self.dir / "out.o").read_bytes())
            self.assertEqual({function.decode(): bool(letter) for letter, function in found},
                             {function: function.startswith("leaf")
                              for function in re.findall(r"(?:leaf|calls)_\w+", source)})

    def test_c(self):
        self.check("a.c", """\
            int other(int); void end(int *); int (*table[2])(int);
            int leaf_sums(int n) { int s = 0; for (; n; n--) if (n & 1) (s) += (int)(n); return (s); }
            int leaf_builtin(int n) { __asm__ volatile("" : "+r"(n)); return __builtin_ctz(n); }
            int calls_plainly(int n) { return other(n); }
            int calls_pointer(int (*f)(int)) { return (*f)(1); }
            int calls_element(void) { return table[1](1); }
            void calls_cleanup(void) { int x __attribute__((cleanup(end))) = 0; }
            """, C_COMPILERS)

    def test_cxx(self):
        self.check("a.cc", """\
            struct Big { Big(int); ~Big(); operator int(); int operator+(int); };
            extern Big big;
            int operator""_km(unsigned long long);
            long leaf_sums(const int *p, int n) {
                long s = 0; for (int i = 0; i < n; i++) s += p[i]; return s; }
            int calls_operator(Big &b) { return b + 1; }
            int calls_conversion() { { int big = 0; big++; } return big; }
            Big calls_constructor(int n) { return n; }
            void calls_destructor() { Big b = 1; }
            int calls_literal() { return 1_km; }
            """, CXX_COMPILERS)
