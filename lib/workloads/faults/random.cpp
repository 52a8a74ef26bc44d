// fault.*: random number generators that are broken on purpose.
#include <Kokkos_Random.hpp>
#include <memory>

#include "gpukit/reference/random.hpp"
#include "workloads/faults/fault.hpp"

namespace gpukit::workloads {
namespace {

enum class Flaw { same_in_each_thread, same_in_each_call, biased, misshapen };

/// Each of two work items fills half of the output from its own generator.
template <class Exec, class T>
struct FlawedDraws {
  Flaw flaw;
  T* out;
  Index n;
  std::uint64_t seed;

  KOKKOS_INLINE_FUNCTION void operator()(Index half) const {
    const std::uint64_t own = flaw == Flaw::same_in_each_thread ? 0 : half * 0x9e3779b97f4a7c15U;
    Kokkos::Random_XorShift64<Exec> generator(seed ^ own);
    for (Index i = half * n / 2; i < (half + 1) * n / 2; ++i) {
      double value = generator.drand();
      if (flaw == Flaw::biased) value *= 0.95;
      // Two points, one standard deviation from the middle, have the right mean and variance.
      if (flaw == Flaw::misshapen && i % 4 == 0) value = value < 0.5 ? 0.2113249 : 0.7886751;
      out[i] = static_cast<T>(value);
    }
  }
};

struct FlawedGenerator {
  Flaw flaw;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    require_elements(bench.size(), 1 << 16);
    const std::uint64_t seed = bench.declaration().seed();
    bench.expect(random_values(bench.dtype, reference::Distribution::uniform,
                               reference::Promise::kokkos, seed));
    const FlawedDraws<Exec, T> first{flaw, bench.out().data(), bench.size(), seed};
    const auto calls = std::make_shared<std::uint64_t>();
    bench.plain([first, calls, label = bench.label()] {
      auto kernel = first;
      kernel.seed =
          reference::hash(first.seed, first.flaw == Flaw::same_in_each_call ? 0 : ++*calls);
      Kokkos::parallel_for(label, Range<Exec>(0, 2), kernel);
    });
  }
};

const Register<FlawedGenerator, Reals> flawed_generators[] = {
    {fault("repeating_threads", "Gives every thread the same random numbers"),
     {Flaw::same_in_each_thread}},
    {fault("repeating_calls", "Gives every call the same random numbers"),
     {Flaw::same_in_each_call}},
    {fault("biased_random", "Draws uniform numbers 5% too small"), {Flaw::biased}},
    {fault("misshapen_random", "Draws numbers with the right moments and wrong shape"),
     {Flaw::misshapen}},
};

}  // namespace
}  // namespace gpukit::workloads
