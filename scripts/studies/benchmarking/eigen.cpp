// Times one operation in the array library and in Eigen, in turns and on the same memory.
//
// Usage: gpukit-eigen-* WORKLOAD DTYPE DIM ROWS COLUMNS    where a DIM of -1 means all elements
// It prints the two times of a call as JSON, and fails if the two results differ.
#include <chrono>
#include <cstring>
#include <iostream>
#include <random>

#include "eigen_calls.hpp"
#include "gpukit/array/array.hpp"
#include "gpukit/core/median.hpp"

namespace gpukit::study {
namespace {

using Exec = Kokkos::DefaultHostExecutionSpace;
using Complex = Kokkos::complex<double>;

constexpr double sample_s = 200e-6;
constexpr double budget_s = 0.02;
constexpr std::size_t least_samples = 3;

template <class T>
struct Arrays {
  Task task;
  Array<T, Exec> x = drawn(1);
  Array<T, Exec> y = drawn(2);
  /// Has room for any result.
  Array<T, Exec> out =
      zeros<T>(Exec(), {task.rows * task.columns + 2 * (task.rows + task.columns)});

  /// As in lib/workloads: a function's speed can depend on its arguments.
  Array<T, Exec> drawn(unsigned seed) const {
    const bool is_positive = std::is_integral_v<T> || task.workload == "transform.log" ||
                             task.workload == "transform.sqrt";
    const double largest = task.workload == "transform.exp" ? 20 : 10;
    std::uniform_real_distribution<double> value(is_positive ? 0.001 : -largest, largest);
    std::minstd_rand random(seed);
    auto array = allocate<T>(Exec(), {task.rows, task.columns});
    std::generate_n(array.data(), array.size(), [&] { return static_cast<T>(value(random)); });
    return array;
  }

  template <class Out = T>
  Span<Out> output(const Shape& shape) const {
    return wrap(Exec(), reinterpret_cast<Out*>(out.data()), shape);
  }
};

double time_of_call(const Batch& batch, std::int64_t calls) {
  const auto start = std::chrono::steady_clock::now();
  batch(calls);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return time.count() / static_cast<double>(calls);
}

std::int64_t calls_in_a_sample(const Batch& batch) {
  std::int64_t calls = 1;
  while (time_of_call(batch, calls) * static_cast<double>(calls) < sample_s) calls *= 2;
  return calls;
}

/// Only shows that both sides do the same work: `gpukit-bench validate` judges the rounding.
template <class T>
bool are_close(const std::vector<T>& ours, const std::vector<T>& theirs) {
  if constexpr (std::is_integral_v<T>) {
    return ours == theirs;
  } else {
    return std::ranges::equal(ours, theirs, [](const T& a, const T& b) {
      return detail::magnitude(a - b) <= 1e-3 * std::max<double>(detail::magnitude(a), 1);
    });
  }
}

/// `call` is ours, and writes `out`.
template <class T, class Out, class Call>
void race(const Arrays<T>& arrays, const Span<Out>& out, const Call& call) {
  const Batch sides[] = {batch_of(call),
                         eigen_batch(arrays.task, {out.data(), arrays.x.data(), arrays.y.data()})};
  if (!sides[1]) throw Error("Eigen has no such operation");
  const auto result_of = [&](const Batch& side) {
    std::fill_n(out.data(), out.size(), Out{});
    side(1);
    return std::vector<Out>(out.data(), out.data() + out.size());
  };
  if (arrays.task.workload != "random.uniform" &&
      !are_close(result_of(sides[0]), result_of(sides[1]))) {
    throw Error("the two results differ");
  }

  const std::int64_t calls[] = {calls_in_a_sample(sides[0]), calls_in_a_sample(sides[1])};
  std::vector<double> times[2];
  for (double spent_s = 0; spent_s < budget_s || times[0].size() < least_samples;) {
    for (const int side : {0, 1}) {
      times[side].push_back(time_of_call(sides[side], calls[side]));
      spent_s += times[side].back() * static_cast<double>(calls[side]);
    }
  }
  std::cout << R"({"version": ")" << eigen_version() << R"(", "ours_s": )" << median(times[0])
            << R"(, "eigen_s": )" << median(times[1]) << "}\n";
}

template <class T, class Functor, class... In>
void race_transform(const Arrays<T>& a, Functor functor, const In&... in) {
  const auto out = a.output(a.x.shape());
  return race(a, out, [=, exec = Exec()] { transform(exec, out, functor, in...); });
}

template <class T, class Reduce>
void race_whole(const Arrays<T>& a, Reduce reduce) {
  const auto out = a.template output<decltype(reduce(Exec(), a.x))>({1});
  return race(a, out, [=, exec = Exec(), x = a.x] { *out.data() = reduce(exec, x); });
}

template <class Reduce>
void race_reduction(const Arrays<float>& a, Reduce reduce) {
  const int dim = a.task.dim;
  if (dim < 0) return race_whole(a, reduce);
  const auto out = a.output<decltype(reduce(Exec(), a.x))>({a.x.extent(1 - dim)});
  return race(a, out, [=, exec = Exec(), x = a.x] { reduce(exec, out, x, dim); });
}

constexpr auto sums = [](const auto&... args) { return gpukit::sum(args...); };

template <class T>
void race_math(const Arrays<T>& a) {
  if (a.task.workload == "transform.sin") return race_transform(a, op::Sin{}, a.x);
  if (a.task.workload == "transform.exp") return race_transform(a, op::Exp{}, a.x);
  if (a.task.workload == "transform.log") return race_transform(a, op::Log{}, a.x);
  return race_transform(a, op::Sqrt{}, a.x);
}

template <class T>
void race_add(const Arrays<T>& a) {
  return race_transform(a, op::Add{}, a.x, a.y);
}

void race_floats(const Arrays<float>& a) {
  const std::string& name = a.task.workload;
  const Exec exec;
  const auto out = a.output(a.x.shape());
  if (name == "reduce.sum") return race_reduction(a, sums);
  if (name == "reduce.max") {
    return race_reduction(a, [](const auto&... args) { return gpukit::maximum(args...); });
  }
  if (name == "reduce.argmax") {
    return race_reduction(a, [](const auto&... args) { return gpukit::argmax(args...); });
  }
  if (name == "reduce.dot") {
    return race_whole(a, [y = a.y](const Exec& on, const auto& x) { return dot(on, x, y); });
  }
  if (name == "transform.add") return race_add(a);
  if (name == "transform.triad") return race_transform(a, op::Triad<float>{triad_alpha}, a.x, a.y);
  if (name == "fill.value") return race(a, out, [=] { fill(exec, out, fill_value); });
  if (name == "random.uniform") {
    return race(a, out, [=] { fill_uniform(exec, out, default_generator()); });
  }
  if (name == "local.transpose") return race(a, out, [=, x = a.x] { transpose(exec, out, x); });
  return race_math(a);
}

void race_task(const Task& task) {
  if (task.dtype == "f32") return race_floats({task});
  if (task.dtype == "f64") return race_math<double>({task});
  if (task.dtype == "u8") return race_add<std::uint8_t>({task});
  if (task.dtype == "i32") return race_whole<std::int32_t>({task}, sums);
  return task.workload == "reduce.sum" ? race_whole<Complex>({task}, sums)
                                       : race_add<Complex>({task});
}

}  // namespace
}  // namespace gpukit::study

int main(int argc, char** argv) {
  if (argc != 6) {
    std::cerr << "usage: " << argv[0] << " WORKLOAD DTYPE DIM ROWS COLUMNS\n";
    return 2;
  }
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    gpukit::study::race_task(
        {argv[1], argv[2], std::stoi(argv[3]), std::stoll(argv[4]), std::stoll(argv[5])});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 1;
  }
}
