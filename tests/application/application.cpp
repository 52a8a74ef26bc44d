// A small Kokkos application. Each of its arguments makes one change: a fault, or a harmless edit.
#include <sys/mman.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <set>
#include <string>
#include <vector>

namespace {

template <class T>
using Array = Kokkos::View<T*, Kokkos::HostSpace>;

constexpr int count = 3000;
constexpr int steps = 40;

std::set<std::string> changes;
bool has(const char* change) { return changes.contains(change); }

template <class Body>
void for_each(const std::string& label, int end, const Body& body) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<>(0, end), body);
}

template <class T>
Array<T> unwritten(const std::string& label, int size) {
  return Array<T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), size);
}

struct Particle {
  double position;
  float charge;
  int id;
};

struct Link {
  const Particle* to;
};

/// A chaotic map, in which any rounding soon changes every digit.
struct Chaos {
  Array<double> x{"x", count};
  Array<double> y{"y", count};
  Array<double> rate{"rate", count};
  Array<int> bin{"bin", count};

  Chaos() {
    for_each("seed", count, [*this](int i) { x(i) = 0.1 + 0.8 * (i + 0.3) / count; });
  }

  void step(int number) {
    const bool rounds = has("rounding");
    const bool narrows = has("float");
    const auto rate_of = [rounds, narrows](double x) {
      return narrows ? static_cast<float>(3.9 * x) : rounds ? 4 * x - 0.1 * x : 3.9 * x;
    };
    const int end = has("short") || (has("late") && number == 30) ? count - 1 : count;
    if (has("fused") || has("absorbed")) {
      for_each(has("fused") ? "both" : "map", end,
               [=, *this](int i) { y(i) = rate_of(x(i)) * (1 - x(i)); });
    } else {
      for_each("rate", count, [=, *this](int i) { rate(i) = rate_of(x(i)); });
      const int shift = has("index") ? 1 : 0;
      for_each(has("renamed") ? "logistic" : "map", end,
               [=, *this](int i) { y(i) = rate(i) * (1 - x(i == 77 ? i + shift : i)); });
    }
    if (has("swap")) {
      std::swap(x, y);
    } else {
      Kokkos::deep_copy(x, y);
    }
    const int offset = has("integer") ? 1 : 0;
    for_each("bin", count,
             [=, *this](int i) { bin(i) = static_cast<int>(100 * x(i)) + (i == 5) * offset; });
  }
};

void other_types() {
  const bool rounds = has("rounding");
  const Array<float> light("light", count);
  const float dimming = has("floats") ? 0.999F : 1;
  for_each("light", count, [=](int i) {
    const auto value = static_cast<float>(i + 1);
    light(i) = (rounds ? value * (1 / 7.0F) : value / 7) * (i == 123 ? dimming : 1);
  });

  const Array<Particle> particles("particles", count);
  const int slip = has("struct") ? 1 : 0;
  for_each("particles", count, [=](int i) {
    const double root = std::sqrt(i + 2.0);
    particles(i) = {rounds ? root * (1 / 3.0) : root / 3,
                    rounds ? light(i) * (1 / 3.0F) : light(i) / 3, i + (i == 9) * slip};
  });

  const Array<Link> links("links", count);
  for_each("links", count, [=](int i) { links(i).to = &particles(i * 7 % count); });

  std::vector<double> own(count);
  const Kokkos::View<double*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged> borrowed(own.data(),
                                                                                   count);
  const double scale = has("unmanaged") ? 2.001 : 2;
  for_each("borrow", count, [=](int i) { borrowed(i) = scale * links(i).to->position; });
  const Array<double> kept("kept", count);
  if (!has("dropped"))
    for_each("keep", has("idle") ? 0 : count, [=](int i) { kept(i) = borrowed(i); });

  // All that is left of it is rounding.
  const Array<double> residual("residual", count);
  for_each("residual", count, [=](int i) {
    const double value = particles(i).position;
    residual(i) = (rounds ? value * 0.1 * 10 : value / 10 * 10) - value;
  });

  const Array<int> order("order", count);
  const bool reverses = has("reordered");
  for_each("order", count, [=](int i) { order(reverses ? count - 1 - i : i) = 3 * i; });

  const Array<int> counts("counts", count);
  for_each("count", has("integer_last") ? count / 2 : count, [=](int i) { counts(i) = 1 + i % 3; });
  const Array<int> result("result", count);
  if (!has("no_copy")) Kokkos::deep_copy(result, counts);

  const Array<double> field("field", count);
  const auto edge = [=] { for_each("edge", 1, [=](int) { field(0) = 0.7; }); };
  if (has("edge_first")) edge();
  for_each("inside", count - 1, [=](int i) { field(i + 1) = 0.3 * i; });
  if (!has("edge_first")) edge();

  const Array<double> noise("noise", count);
  const double seed = has("unsteady") ? getpid() : 1;
  for_each("noise", count, [=](int i) { noise(i) = std::sin(seed + i); });
}

void unwritten_views() {
  const Array<double> empty("empty", 0);
  const auto padded = unwritten<double>("padded", count);
  for_each("pad", count / 2, [=](int i) { padded(i) = i; });

  const auto bias = unwritten<double>("bias", 16);
  if (!has("unwritten")) Kokkos::deep_copy(bias, 0.0);
  const Array<double> biased("biased", count);
  for_each("bias", count, [=](int i) { biased(i) = 1 + 0.5 * bias(i % 16); });

  struct Padded {
    double value;
    int tag;
  };
  const auto packed = unwritten<Padded>("packed", count);
  const Array<Padded> copied("copied", count);
  for_each("pack", count, [=](int i) {
    packed(i).value = 0.1 * i;
    packed(i).tag = i;
  });
  for_each("copy", count, [=](int i) { copied(i) = packed(i); });

  const int end = has("unwritten_sum") ? count : count / 2;
  double sum = 0;
  Kokkos::parallel_reduce(
      "sum", Kokkos::RangePolicy<>(0, end), [=](int i, double& part) { part += padded(i); }, sum);
}

/// It writes to a page that it has protected, and mends that in its own handler.
void own_handler() {
  static char* page =
      static_cast<char*>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::signal(SIGSEGV, [](int) { mprotect(page, 4096, PROT_READ | PROT_WRITE); });
  for_each("guarded", 1, [](int) { *static_cast<volatile char*>(page) = 1; });
  mprotect(page, 4096, PROT_NONE);
  *static_cast<volatile char*>(page) = 2;
}

void streams() {
  constexpr int size = 1 << 18;
  const Array<double> a("a", size), b("b", size), c("c", size);
  std::vector<double> own(size);
  double* outside = own.data();
  for (int call = 0; call < 30; ++call) {
    for_each("triad", size, [=](int i) { a(i) = b(i) + 3 * c(i); });
  }
  for_each("update", size, [=](int i) { a(i) = 2 * a(i) + 1; });
  for_each("strided", size / 64, [=](int i) { a(64 * i) = i; });
  for_each("sparse", size, [=](int i) {
    if (b(i) + i % 512 == 0) b(i) = 0;
  });
  for_each("outside", size, [=](int i) { a(i) = outside[i]; });
}

}  // namespace

int main(int argc, char** argv) {
  changes.insert(argv + 1, argv + argc);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Chaos chaos;
  Kokkos::Profiling::pushRegion("steps");
  for (int step = 0; step < steps - (has("fewer") ? 1 : 0) + (has("more") ? 1 : 0); ++step)
    chaos.step(step);
  Kokkos::Profiling::popRegion();
  other_types();
  unwritten_views();
  own_handler();
  if (has("streams")) streams();
  for_each("outer", 4, [](int) {
    Kokkos::Profiling::pushRegion("inner");
    Kokkos::Profiling::popRegion();
  });
  Kokkos::parallel_for(Kokkos::RangePolicy<>(0, 1), [](int) {});
  std::printf("last x = %.17g\n", chaos.x(count - 1));
}
