// Workloads that use each kind of named operand. With `slip`, each gets one element wrong.
#include <gpukit/backend/kernel.hpp>

namespace operand_tests {

using namespace gpukit;

/// Copies a matrix from left to strided layout: from a file if one is named.
struct Copy {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const std::string& file = bench.path("file");
    const auto x = file.empty() ? bench.input("x", view_of<T**, Kokkos::LayoutLeft>(bench.shape()),
                                              uniform(1, 99))
                                : bench.input("x", npy<T**, Kokkos::LayoutLeft>(file));
    const auto out =
        bench.output("out", view_of<T**, Kokkos::LayoutStride>(x.extent(0), x.extent(1)));
    bench.reference([=](const HostViews& host) {
      for (std::size_t i = 0; i < x.extent(0); ++i) {
        for (std::size_t j = 0; j < x.extent(1); ++j) host(out)(i, j) = host(x)(i, j);
      }
    });
    const bool slips = bench.integer("slip") != 0;
    const auto row = KOKKOS_LAMBDA(Index i) {
      for (std::size_t j = 0; j < x.extent(1); ++j) {
        if (!slips || i != 2 || j != 1) out(i, j) = x(i, j);
      }
    };
    bench.plain([=] { Kokkos::parallel_for(Range<Exec>(0, x.extent(0)), row); });
  }
};

struct Particle {
  double x[3];
  char kind;  ///< Padding follows.
  float charge;
};

/// Structs, rank 8, strides of its own, a single value, and an output in any order.
struct Forms {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    const auto from_index = [](Index i) { return Particle{{1. * i, 2. * i, 3. * i}, 'e', -1}; };
    const auto particles = bench.state("particles", view_of<Particle*>(n), from_index,
                                       ulp(2).of(&Particle::x, &Particle::kind, &Particle::charge));
    const auto deep = bench.input("deep", view_of<const T******* [2]>(1, 2, 1, 2, 1, 2, 3), 7);
    const auto gaps = bench.input("gaps", view_of<T**>({n, 2}, {3, 4 * n}),
                                  [](Index i, Index j) { return 10 * i + j; });
    const auto total = bench.output("total", view_of<T>());
    const auto order = bench.output("order", view_of<Index*>(n));
    bench.reference([=](const HostViews& host) {
      const auto column = host(Kokkos::subview(gaps, Kokkos::ALL(), 1));
      for (Index i = 0; i < n; ++i) host(particles)(i).x[1] += column(i);
      host(total)() = n * host(deep)(0, 1, 0, 1, 0, 1, 2, 1);
    });
    bench.accept(order, [=](const HostViews& got, const HostViews&) {
      std::vector<Index> seen(got(order).data(), got(order).data() + n);
      std::sort(seen.begin(), seen.end());
      return std::unique(seen.begin(), seen.end()) == seen.end() && seen.back() == n - 1;
    });
    const Index slip = bench.integer("slip");
    const auto step = KOKKOS_LAMBDA(Index i, T & sum) {
      particles(i).x[1] += slip == 1 && i == 3 ? 0 : gaps(i, 1);
      order(i) = slip == 2 ? n - 1 : n - 1 - i;
      sum += deep(0, 1, 0, 1, 0, 1, 2, 1);
    };
    bench.plain([=] { Kokkos::parallel_reduce(Range<Exec>(0, n), step, total); });
  }
};

/// Every 16-bit pattern through `float` and back, and floats near every tie between two of them.
struct Conversions {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    constexpr DType dtype = Bench<Exec, T>::dtype;
    constexpr Index n = 4 << 16;
    const auto x = bench.input("x", view_of<float*>(n), [](Index i) {
      const auto bits = static_cast<std::uint16_t>(i / 4);
      const double value = reference::load_lane(&bits, dtype);
      const auto tie =
          static_cast<float>(value + std::copysign(reference::ulp_of(value, dtype) / 2, value));
      const float near[] = {static_cast<float>(value), tie, std::nextafter(tie, 0.F),
                            std::nextafter(tie, 2 * tie)};
      return near[i % 4];
    });
    const auto narrow = bench.output("narrow", view_of<T*>(n), 0.F);
    const auto wide = bench.output("wide", view_of<float*>(n));
    bench.reference([=](const HostViews& host) {
      const auto from = host(x), back = host(wide);
      const auto to = host(narrow);
      for (Index i = 0; i < n; ++i) {
        reference::store_lane(&to(i), dtype, from(i));
        back(i) = reference::load_lane(&to(i), dtype);
      }
    });
    const auto convert = KOKKOS_LAMBDA(Index i) { wide(i) = narrow(i) = x(i); };
    bench.plain([=] { Kokkos::parallel_for(Range<Exec>(0, n), convert); });
  }
};

/// On its way in: it has Views of its own, and no reference.
struct Unchecked {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Kokkos::View<T*, Exec> own("own", bench.size());
    bench.unchecked();
    bench.bytes(0, sizeof(T) * own.size());
    bench.plain([=] { Kokkos::deep_copy(own, 1); });
  }
};

/// The streaming check, on an element that is as wide as an `f64`.
struct Conjugate {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const auto x = bench.in().view();
    const auto out = bench.out().view();
    bench.expect(reference::exactly<T, 1>([](auto z) { return std::conj(z); }));
    const auto body = KOKKOS_LAMBDA(Index i) { out(i) = Kokkos::conj(x(i)); };
    bench.plain([=] { Kokkos::parallel_for(Range<Exec>(0, x.size()), body); });
  }
};

const ParamInfo slip = integer_param("slip", 0, "Which mistake to make");

const Register<Copy, float, Half, BFloat16, std::uint8_t, std::uint16_t, std::uint32_t,
               Kokkos::complex<float>>
    copy(describe({.name = "test.copy",
                   .description = "Between layouts",
                   .shape = {5, 3},
                   .params = {slip, path_param("file", "The input")},
                   .layouts = {Layout::contiguous, Layout::pitched, Layout::strided,
                               Layout::window}}));
const Register<Forms, double> forms(
    describe({"test.forms", "Unusual Views", {9}, {"plain"}, {slip}}));
const Register<Conversions, Half, BFloat16> conversions(
    describe({"test.half", "16-bit reals", {1}}));
const Register<Unchecked, float> unchecked(describe({"test.unchecked", "No reference", {1000}}));
const Register<Conjugate, Kokkos::complex<float>> conjugate(
    describe({"test.conjugate", "c64", {99}}));

}  // namespace operand_tests
