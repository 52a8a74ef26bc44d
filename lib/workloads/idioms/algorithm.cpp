// algorithm.*: Kokkos's standard algorithms. The raw variant is the standard library's.
#include <algorithm>
#include <numeric>

#include "workloads/idioms/idiom.hpp"

#if KOKKOS_VERSION >= 30600
#include <Kokkos_StdAlgorithms.hpp>
#endif

namespace gpukit::idioms {

struct IsOdd {
  KOKKOS_INLINE_FUNCTION bool operator()(int x) const { return x % 2 != 0; }
};

namespace {

#if KOKKOS_VERSION >= 30600
namespace algorithms = Kokkos::Experimental;

/// A scan that adds what it has just stored doubles at each step, but where a thread begins.
bool doubles_from_zero(const unsigned* sums, int count, int threads) {
  int beginnings = 1;
  for (int i = 1; i < count; ++i) beginnings += sums[i] != 2 * sums[i - 1];
  return sums[0] == 0 && sums[1] == 0 && beginnings <= threads;
}

struct StandardScan {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    Declaration& declaration = bench.declaration();
    const int n = count_of(declaration);
    const bool is_exclusive = declaration.flag("exclusive");
    const bool in_place = declaration.flag("in_place");
    const auto x = in_place ? bench.state("x", view_of<int*>(n), whole_numbers(1, 8))
                            : bench.input("x", view_of<int*>(n), whole_numbers(1, 8));
    const auto out = in_place ? x : bench.output("out", view_of<int*>(n));

    bench.reference([x = x.data(), out = out.data(), n, is_exclusive](const HostViews& host) {
      const int* from = &host(x);
      int* to = &host(out);
      for (int i = 0, sum = 0; i < n; ++i) {
        const int before = std::exchange(sum, sum + from[i]);
        to[i] = is_exclusive ? before : sum;
      }
    });
    if (in_place && is_exclusive && n > 1) {
      expect_defect(
          declaration, 40300, "exclusive_scan in place overwrites each input before it reads it",
          [out = out.data(), n,
           threads = declaration.backend().concurrency](const HostMemory& got) {
            return doubles_from_zero(static_cast<const unsigned*>(got.find(out)), n, threads);
          });
    }
    bench.plain([=] {
      is_exclusive ? algorithms::exclusive_scan(Exec(), x, out, 0)
                   : algorithms::inclusive_scan(Exec(), x, out);
    });
    set_raw_kernel(declaration, [x = x.data(), out = out.data(), n, is_exclusive] {
      is_exclusive ? std::exclusive_scan(x, x + n, out, 0) : std::inclusive_scan(x, x + n, out);
    });
  }
};

/// Outputs that are written only in part start from a value, so that all of them is compared.
Contents unwritten() { return whole_numbers(-1, 0); }

/// The elements of one parity, in order. Returns how many.
int select_by_hand(const int* x, int count, int parity, int* out) {
  int kept = 0;
  for (int i = 0; i < count; ++i) {
    if ((x[i] & 1) == parity) out[kept++] = x[i];
  }
  return kept;
}

struct StandardCopyIf {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const int n = count_of(bench.declaration());
    const auto x = bench.input("x", view_of<int*>(n), uniform(0, 1e9));
    const auto odd = bench.output("odd", view_of<int*>(n), unwritten());
    int* kept = bench.result();
    bench.bytes(0, 0);
    bench.reference([x = x.data(), odd = odd.data(), n, kept](const HostViews& host) {
      host(kept) = select_by_hand(&host(x), n, 1, &host(odd));
    });
    bench.plain([=] {
      auto to = odd;  // Kokkos 4.2 refuses a const one.
      *kept = algorithms::copy_if(Exec(), x, to, IsOdd()) - algorithms::begin(to);
    });
    set_raw_kernel(bench.declaration(), [x = x.data(), odd = odd.data(), n, kept] {
      *kept = std::copy_if(x, x + n, odd, IsOdd()) - odd;
    });
  }
};

struct StandardPartition {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const int n = count_of(bench.declaration());
    const auto x = bench.input("x", view_of<int*>(n), uniform(0, 1e9));
    const auto odd = bench.output("odd", view_of<int*>(n), unwritten());
    const auto even = bench.output("even", view_of<int*>(n), unwritten());
    int* kept = bench.result();
    bench.bytes(0, 0);
    bench.reference(
        [x = x.data(), odd = odd.data(), even = even.data(), n, kept](const HostViews& host) {
          host(kept) = select_by_hand(&host(x), n, 1, &host(odd));
          select_by_hand(&host(x), n, 0, &host(even));
        });
    bench.plain([=] {
      *kept =
          algorithms::partition_copy(Exec(), x, odd, even, IsOdd()).first - algorithms::begin(odd);
    });
    set_raw_kernel(bench.declaration(),
                   [x = x.data(), odd = odd.data(), even = even.data(), n, kept] {
                     *kept = std::partition_copy(x, x + n, odd, even, IsOdd()).first - odd;
                   });
  }
};

struct StandardUnique {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const int n = count_of(bench.declaration());
    const auto x = bench.state("x", view_of<int*>(n), uniform(0, 3));
    int* kept = bench.result();
    bench.bytes(0, 0);
    bench.reference([x = x.data(), n, kept](const HostViews& host) {
      int* values = &host(x);
      int count = 0;
      for (int i = 0; i < n; ++i) {
        if (count == 0 || values[count - 1] != values[i]) values[count++] = values[i];
      }
      host(kept) = count;
    });
    // What lies after the kept elements is unspecified.
    bench.accept(x, [x = x.data(), kept](const HostViews& got, const HostViews& expected) {
      return std::equal(&expected(x), &expected(x) + expected(kept), &got(x));
    });
    bench.plain([=] { *kept = algorithms::unique(Exec(), x) - algorithms::begin(x); });
    set_raw_kernel(bench.declaration(),
                   [x = x.data(), n, kept] { *kept = std::unique(x, x + n) - x; });
  }
};

struct StandardSearch {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const int n = count_of(bench.declaration());
    const bool is_find = bench.choice("search") == "find";
    const auto x = bench.input("x", view_of<int*>(n), uniform(1, 1e9));
    int* found = bench.result();
    bench.bytes(0, 0);
    // Two matches, of which the first is right. It lies late, so a loop that stops there gains
    // little.
    bench.fill([x = x.data(), n](const HostViews& host) {
      if (n > 2) (&host(x))[n - n / 16 - 2] = (&host(x))[n - 1] = 0;
    });
    bench.reference([x = x.data(), n, found, is_find](const HostViews& host) {
      const int* values = &host(x);
      int least = 0;
      for (int i = 0; i < n; ++i) least = values[i] < values[least] ? i : least;
      host(found) = is_find && n > 0 && values[least] != 0 ? n : least;
    });
    bench.plain([=] {
      *found = (is_find ? algorithms::find(Exec(), x, 0) : algorithms::min_element(Exec(), x)) -
               algorithms::begin(x);
    });
    set_raw_kernel(bench.declaration(), [x = x.data(), n, found, is_find] {
      *found = (is_find ? std::find(x, x + n, 0) : std::min_element(x, x + n)) - x;
    });
  }
};
#else
struct WithoutAlgorithms {
  template <class Exec>
  void declare(Bench<Exec, int>&) const {
    require_kokkos(30600, "Kokkos_StdAlgorithms.hpp");
  }
};
using StandardScan = WithoutAlgorithms;
using StandardCopyIf = WithoutAlgorithms;
using StandardPartition = WithoutAlgorithms;
using StandardUnique = WithoutAlgorithms;
using StandardSearch = WithoutAlgorithms;
#endif

WorkloadInfo algorithm_info(const char* name, const char* description,
                            std::vector<ParamInfo> params = {}) {
  return idiom({.name = name,
                .description = description,
                .shape = {16384},
                .variants = plain_and_raw,
                .params = std::move(params)});
}

const Register<StandardScan, int> algorithm_scan(algorithm_info(
    "algorithm.scan", "inclusive_scan and exclusive_scan",
    {swept(flag_param("exclusive", "Whether a prefix stops before its own element"), {false, true}),
     swept(flag_param("in_place", "Whether the output is the input"), {false, true})}));
const Register<StandardCopyIf, int> algorithm_copy_if(algorithm_info("algorithm.copy_if",
                                                                     "copy_if of the odd values"));
const Register<StandardPartition, int> algorithm_partition(
    algorithm_info("algorithm.partition", "partition_copy into odd and even values"));
const Register<StandardUnique, int> algorithm_unique(algorithm_info("algorithm.unique",
                                                                    "unique, in place"));
const Register<StandardSearch, int> algorithm_search(algorithm_info(
    "algorithm.search", "The first of two matches",
    {swept(choice_param("search", {"find", "min_element"}, "Which algorithm searches"),
           {"find", "min_element"})}));

}  // namespace
}  // namespace gpukit::idioms
