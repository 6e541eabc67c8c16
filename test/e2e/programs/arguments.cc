// Parameters that only C++ has. test_arguments.py knows the values.
#include <cstdlib>
#include <string>

namespace geo {
enum class Axis : unsigned char { X, Y, Z = 200 };
void operator&(Axis) { std::abort(); }
struct Shape {
    Shape(int sides) try : sides(sides) {} catch (...) {}
    int scale(Axis axis, const double &by, int = 0) const { return sides; }
    int sides;
};
}
namespace {
enum Hidden { SECRET = -7 };
}
struct Trap {
    Trap() {}
    Trap(const Trap &) = delete;
    operator int() const { std::abort(); }
    void operator&() const { std::abort(); }
    template <class T> void operator,(T) const { std::abort(); }
};
struct Incomplete;
template <class T> struct Box {
    enum Side { LEFT = 4, RIGHT };
    static void open(Side side, const T *inside) {}
};

void references(int &counter, long &&moved, volatile int &port, const geo::Axis &axis,
                const char (&word)[3], const Trap &trap, std::string name) {}
template <class T> void any(T &&value) {}
template <class T> void copy(const T value) {}
template <class... T> void pack(const T &...items) {}
template <class T> auto returns(T own) -> void (*)(int foreign) { return nullptr; }
int guarded(int n) try { throw n; } catch (int) { return 0; }
constexpr int square(int n) { return n * n; }
template <class T> constexpr T cube(T n) { return n * n * n; }
static_assert(square(3) == 9 && cube(2) == 8, "still constant");

int main(int argc, char **)
{
    geo::Shape(3).scale(geo::Axis::Z, 0.5);
    int counter = 7;
    volatile int port = 1;
    Trap trap;
    references(counter, 8, port, geo::Axis::Y, "ab", trap, "");
    any(counter), any(2.5f), any(geo::Axis::Y), any(SECRET), any("hi"), any(true);
    any(trap), any(port), any(std::abort), any(nullptr), any(&geo::Shape::sides);
    any(reinterpret_cast<Incomplete &>(counter));
    copy('c'), copy<volatile short>(-3), copy<int *>(nullptr), copy(std::string());
    pack(), pack(1, trap, geo::Axis::X, -2.0);
    Box<char>::open(Box<char>::RIGHT, "box");
    returns(9L);
    guarded(10);
    [](int plain, auto generic) {}(11, 12u);
    return square(argc + 1) + cube(argc + 2) - 31;
}
