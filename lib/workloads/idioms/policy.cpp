// policy.*: what it costs to construct a policy and launch it, and reducers of several values.
#include <algorithm>

#include "workloads/idioms/idiom.hpp"

namespace gpukit::idioms {

/// A launch has so few items that its overhead is all that is timed.
inline constexpr int items_per_launch = 4;

/// Launch k writes k + 1 to its own items of the output.
template <class Exec>
auto launch_output(Bench<Exec, int>& bench) {
  const int n = count_of(bench.declaration());
  if (n > 1 << 16) throw Unsupported("it makes at most 2^16 launches");
  auto out = bench.output("out", view_of<int*>(n * items_per_launch));
  const auto number = [n](int* to) {
    for (int i = 0; i < n * items_per_launch; ++i) to[i] = i / items_per_launch + 1;
  };
  bench.bytes(0, 0);
  bench.reference([number, out = out.data()](const HostViews& host) { number(&host(out)); });
  return out;
}

template <class Exec>
struct NumberItems {
  typename Bench<Exec, int>::template View<int*, void> out;
  int launch;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    out(launch * items_per_launch + i) = launch + 1;
  }
  KOKKOS_INLINE_FUNCTION void operator()(int i, int j) const { (*this)(2 * i + j); }
  KOKKOS_INLINE_FUNCTION void operator()(
      const typename Kokkos::TeamPolicy<Exec>::member_type& team) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { (*this)(team.league_rank()); });
  }
};

enum class PolicyKind { range, mdrange, team };

template <PolicyKind Kind>
struct LaunchPolicies {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const auto out = launch_output(bench);
    // The bound is not a constant, as a user's is not.
    bench.plain([&label = bench.label(), out, n = count_of(bench.declaration()),
                 items = int{items_per_launch}] {
      for (int launch = 0; launch < n; ++launch) {
        const NumberItems<Exec> body{out, launch};
        if constexpr (Kind == PolicyKind::range) {
          Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(0, items), body);
        } else if constexpr (Kind == PolicyKind::mdrange) {
          using Policy = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>>;
          Kokkos::parallel_for(label, Policy({0, 0}, {items / 2, 2}), body);
        } else {
          Kokkos::parallel_for(label, Kokkos::TeamPolicy<Exec>(items, Kokkos::AUTO), body);
        }
      }
    });
  }
};

struct ConstructPolicies {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const int n = count_of(bench.declaration());
    auto* items = bench.template result<std::int64_t>();
    bench.reference([=](const HostViews& host) { host(items) = Index{n} * (n + 1) / 2; });
    bench.plain([=] {
      *items = 0;
      for (int end = 1; end <= n; ++end) {
        const Kokkos::RangePolicy<Exec> policy(0, end);
        // Otherwise the compiler could drop all of the policy but its bounds.
        asm volatile("" : : "r"(&policy) : "memory");
        *items += policy.end() - policy.begin();
      }
    });
  }
};

struct Summary {
  double sum;
  double least;
  double most;
};

/// A reducer as users write one, for all three at once.
struct Summarise {
  using reducer = Summarise;
  using value_type = Summary;
  using result_view_type = Kokkos::View<Summary, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  Summary* result;

  KOKKOS_INLINE_FUNCTION void init(Summary& value) const { value = {0, 1e300, -1e300}; }

  /// Before 3.7, Kokkos also joins volatile values.
  template <class Into, class Other>
  KOKKOS_INLINE_FUNCTION static void merge(Into& into, const Other& other) {
    into.sum = into.sum + other.sum;
    if (other.least < into.least) into.least = other.least;
    if (other.most > into.most) into.most = other.most;
  }
  KOKKOS_INLINE_FUNCTION void join(Summary& into, const Summary& other) const {
    merge(into, other);
  }
#if KOKKOS_VERSION < 30700
  KOKKOS_INLINE_FUNCTION void join(volatile Summary& into, const volatile Summary& other) const {
    merge(into, other);
  }
#endif
  KOKKOS_INLINE_FUNCTION Summary& reference() const { return *result; }
  KOKKOS_INLINE_FUNCTION result_view_type view() const { return result_view_type(result); }
  KOKKOS_INLINE_FUNCTION bool references_scalar() const { return true; }
};

template <bool IsCustom>
struct ReduceThree {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const int n = count_of(bench.declaration());
    if (n == 0) throw Unsupported("an empty array has no least element");
    const auto x = bench.input("x", view_of<double*>(n), whole_numbers(-1000000, 1000000));
    double* sum = bench.result();
    double* least = bench.result();
    double* most = bench.result();
    bench.reference([=, x = x.data()](const HostViews& host) {
      const double* values = &host(x);
      double total = 0;
      for (int i = 0; i < n; ++i) total += values[i];
      host(sum) = total;
      host(least) = *std::min_element(values, values + n);
      host(most) = *std::max_element(values, values + n);
    });
    const auto hand_over = [=](const Summary& found) {
      *sum = found.sum;
      *least = found.least;
      *most = found.most;
    };
    bench.plain([&label = bench.label(), n, hand_over, body = Fold<Exec>{x}] {
      Summary found{};
      const Kokkos::RangePolicy<Exec> policy(0, n);
      if constexpr (IsCustom) {
        Kokkos::parallel_reduce(label, policy, body, Summarise{&found});
      } else {
        Kokkos::parallel_reduce(label, policy, body, Kokkos::Sum<double>(found.sum),
                                Kokkos::Min<double>(found.least), Kokkos::Max<double>(found.most));
      }
      hand_over(found);
    });
    set_raw_kernel(bench.declaration(), [x = x.data(), n, hand_over] {
      Summary found{0, x[0], x[0]};
      for (int i = 0; i < n; ++i) Summarise::merge(found, Summary{x[i], x[i], x[i]});
      hand_over(found);
    });
  }

  template <class Exec>
  struct Fold {
    typename Bench<Exec, double>::template View<double*, void> x;

    KOKKOS_INLINE_FUNCTION void operator()(int i, double& sum, double& least, double& most) const {
      sum += x(i);
      if (x(i) < least) least = x(i);
      if (x(i) > most) most = x(i);
    }
    KOKKOS_INLINE_FUNCTION void operator()(int i, Summary& all) const {
      (*this)(i, all.sum, all.least, all.most);
    }
  };
};

namespace {

WorkloadInfo policy_info(const char* name, const char* description) {
  return idiom({.name = name, .description = description, .shape = {16}});
}

WorkloadInfo reducer_info(const char* name, const char* description) {
  return idiom(
      {.name = name, .description = description, .shape = {4096}, .variants = plain_and_raw});
}

const Register<ConstructPolicies, int> policy_construct(
    policy_info("policy.construct", "Construct a RangePolicy for each element of the shape"));
const Register<LaunchPolicies<PolicyKind::range>, int> policy_range(
    policy_info("policy.range", "Construct and launch a RangePolicy of 4 items, for each element"));
const Register<LaunchPolicies<PolicyKind::mdrange>, int> policy_mdrange(policy_info(
    "policy.mdrange", "Construct and launch an MDRangePolicy of 2x2, for each element"));
const Register<LaunchPolicies<PolicyKind::team>, int> policy_team(
    policy_info("policy.team", "Construct and launch a TeamPolicy of 4 teams, for each element"));
const Register<ReduceThree<false>, double> policy_combined(
    reducer_info("policy.combined", "Sum, Min and Max in one parallel_reduce"));
const Register<ReduceThree<true>, double> policy_custom(
    reducer_info("policy.custom", "Sum, least and greatest through a reducer of one's own"));

}  // namespace
}  // namespace gpukit::idioms
