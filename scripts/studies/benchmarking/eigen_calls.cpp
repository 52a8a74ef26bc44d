// Eigen's side of `scripts/benchmark peers`: aligned maps, whose sizes are known at run time.
#include "eigen_calls.hpp"

// The linter reads this file on machines without Eigen too.
#if __has_include(<Eigen/Core>)
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>
#include <complex>

namespace gpukit::study {
namespace {

template <class T>
using Grid = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using Line = Eigen::Array<T, Eigen::Dynamic, 1>;
template <class Array>
using Over = Eigen::Map<Array, Eigen::Aligned64>;

template <class T>
struct Calls {
  Task task;
  Operands operands;

  Over<const Line<T>> line(const void* data) const {
    return {static_cast<const T*>(data), task.rows * task.columns};
  }

  /// `statement(out, x, y)`, with all elements in one line.
  template <class Out = T, class Statement>
  Batch flat(Statement statement) const {
    return batch_of([statement, out = static_cast<Out*>(operands.out), x = line(operands.x),
                     y = line(operands.y)] {
      Over<Line<Out>> results(out, x.size());
      statement(results, x, y);
    });
  }

  /// `statement(out, x)`, with one element of `out` for each line along `dim`.
  template <class Out = T, class Statement>
  Batch along(Statement statement) const {
    const Over<const Grid<T>> x(static_cast<const T*>(operands.x), task.rows, task.columns);
    return batch_of([statement, x, out = static_cast<Out*>(operands.out),
                     lines = task.dim == 0 ? task.columns : task.rows] {
      Over<Line<Out>> results(out, lines);
      statement(results, x);
    });
  }

  Batch add() const {
    return flat([](auto& out, const auto& x, const auto& y) { out = x + y; });
  }

  template <class Total = T>
  Batch sum() const {
    return flat<Total>(
        [](auto& out, const auto& x, const auto&) { out(0) = x.template cast<Total>().sum(); });
  }

  Batch math() const {
    const std::string& name = task.workload;
    if (name == "transform.sin") return flat([](auto& out, auto& x, auto&) { out = x.sin(); });
    if (name == "transform.exp") return flat([](auto& out, auto& x, auto&) { out = x.exp(); });
    if (name == "transform.log") return flat([](auto& out, auto& x, auto&) { out = x.log(); });
    if (name == "transform.sqrt") return flat([](auto& out, auto& x, auto&) { out = x.sqrt(); });
    return {};
  }
};

Batch sums(const Calls<float>& calls) {
  if (calls.task.dim < 0) return calls.sum();
  if (calls.task.dim == 0) return calls.along([](auto& out, auto& x) { out = x.colwise().sum(); });
  return calls.along([](auto& out, auto& x) { out = x.rowwise().sum(); });
}

Batch maxima(const Calls<float>& calls) {
  using Max = Eigen::internal::scalar_max_op<float, float, Eigen::PropagateNaN>;
  if (calls.task.dim < 0) {
    return calls.flat([](auto& out, auto& x, auto&) { out(0) = x.redux(Max()); });
  }
  if (calls.task.dim == 0) {
    return calls.along([](auto& out, auto& x) { out = x.colwise().redux(Max()); });
  }
  return calls.along([](auto& out, auto& x) { out = x.rowwise().redux(Max()); });
}

Batch positions(const Calls<float>& calls) {
  using Position = Eigen::Index;
  if (calls.task.dim < 0) {
    return calls.flat<Position>([](auto& out, auto& x, auto&) { x.maxCoeff(&out(0)); });
  }
  if (calls.task.dim == 0) {
    return calls.along<Position>([](auto& out, auto& x) {
      for (Position j = 0; j < x.cols(); ++j) x.col(j).maxCoeff(&out(j));
    });
  }
  return calls.along<Position>([](auto& out, auto& x) {
    for (Position i = 0; i < x.rows(); ++i) x.row(i).maxCoeff(&out(i));
  });
}

Batch of_floats(const Calls<float>& calls) {
  const std::string& name = calls.task.workload;
  if (name == "reduce.sum") return sums(calls);
  if (name == "reduce.max") return maxima(calls);
  if (name == "reduce.argmax") return positions(calls);
  if (name == "transform.add") return calls.add();
  if (name == "fill.value") {
    return calls.flat([](auto& out, auto&, auto&) { out.setConstant(fill_value); });
  }
  if (name == "transform.triad") {
    return calls.flat([](auto& out, auto& x, auto& y) { out = x + triad_alpha * y; });
  }
  if (name == "reduce.dot") {
    return calls.flat([](auto& out, auto& x, auto& y) { out(0) = x.matrix().dot(y.matrix()); });
  }
  if (name == "random.uniform") return calls.flat([](auto& out, auto&, auto&) { out.setRandom(); });
  if (name == "local.transpose") {
    return calls.along([](auto& out, auto& x) {
      Over<Grid<float>>(out.data(), x.cols(), x.rows()) = x.transpose();
    });
  }
  return calls.math();
}

}  // namespace

Batch eigen_batch(const Task& task, const Operands& operands) {
  using Complex = std::complex<double>;
  if (task.dtype == "f32") return of_floats({task, operands});
  if (task.dtype == "f64") return Calls<double>{task, operands}.math();
  if (task.workload == "transform.add") {
    if (task.dtype == "u8") return Calls<std::uint8_t>{task, operands}.add();
    if (task.dtype == "c128") return Calls<Complex>{task, operands}.add();
  }
  if (task.workload == "reduce.sum") {
    if (task.dtype == "i32") return Calls<std::int32_t>{task, operands}.sum<std::int64_t>();
    if (task.dtype == "c128") return Calls<Complex>{task, operands}.sum();
  }
  return {};
}

std::string eigen_version() {
  return std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
         std::to_string(EIGEN_MINOR_VERSION);
}

}  // namespace gpukit::study
#endif
