// The ceilings' kernels on a CPU.
#include <bit>
#include <cstring>
#include <numeric>

#include "gpukit/simd/peak.hpp"
#include "gpukit/simd/simd.hpp"
#include "workloads/ceilings/ceilings.hpp"

namespace gpukit::ceilings {
namespace {

constexpr int fill_byte = 0x3c;
static_assert(std::bit_cast<std::uint64_t>(fill_value) == fill_byte * 0x0101010101010101U);

struct Chunks {
  SharedPool pool;
  Index size;
  int count;

  /// Calls `body(chunk, first, n)`.
  template <class Body>
  void run(const Body& body) const {
    if (count == 1) return body(0, 0, size);
    pool->run("gpukit::ceiling", count, [&](int chunk) {
      const host::Range range = host::chunk_range(size, count, chunk);
      body(chunk, range.begin, range.size());
    });
  }
};

template <class T>
T* data_of(const Declaration& declaration, std::size_t operand) {
  return reinterpret_cast<T*>(declaration.operands[operand].data());
}

template <class T>
SharedKernel arithmetic(const Declaration& declaration, const Rival& rival, Chunks chunks) {
  chunks.count = declaration.backend().concurrency;
  return [chunks, x = data_of<T>(declaration, rival.x), out = data_of<T>(declaration, rival.out)] {
    chunks.run(
        [&](int, Index i, Index n) { simd::multiply_add_chains<T>(out + i, x + i, n, 1, 1); });
  };
}

SharedKernel kernel_of(const Declaration& declaration, const Rival& rival, const SharedPool& pool) {
  const Operation operation = rival.operation;
  const bool is_fold = operation == Operation::sum || operation == Operation::dot;
  const Index size = reference::element_count(declaration.spec().shape);
  const Index streams = (operation == Operation::fill ? 0 : rival.y + 1) + (is_fold ? 0 : 1);
  // As many threads as the array library would wake.
  const Chunks chunks{pool, size, pool->chunks_for(size * streams * Index{sizeof(double)})};
  const double* x = data_of<double>(declaration, rival.x);
  const double* y = data_of<double>(declaration, rival.y);
  auto* out = data_of<double>(declaration, rival.out);

  const auto store =
      rival.name.starts_with("streaming") ? simd::Store::streaming : simd::Store::cached;
  const auto writing = [&](auto body) -> SharedKernel {
    return [=] {
      chunks.run([&](int, Index first, Index n) {
        body(first, n);
        if (store == simd::Store::streaming) simd::finish_streaming();
      });
    };
  };
  if (rival.name == "memset") {
    return writing([=](Index i, Index n) { std::memset(out + i, fill_byte, n * sizeof(double)); });
  }
  // `simd::copy` moves bytes, in the caches through the C library, and is not always ahead.
  if (rival.name.ends_with("vector_copy")) {
    return writing([=](Index i, Index n) { simd::scale(out + i, x + i, n, 1.0, store); });
  }
  switch (operation) {
    case Operation::fill:
      return writing([=](Index i, Index n) { simd::fill(out + i, n, fill_value, store); });
    case Operation::copy:
      return writing([=](Index i, Index n) { simd::copy(out + i, x + i, n, store); });
    case Operation::add:
      return writing([=](Index i, Index n) { simd::add(out + i, x + i, y + i, n, store); });
    case Operation::increment:
      return writing([=](Index i, Index n) { simd::offset(out + i, x + i, n, 1.0, store); });
    case Operation::multiply_add:
      return declaration.spec().dtype == DType::f32
                 ? arithmetic<float>(declaration, rival, chunks)
                 : arithmetic<double>(declaration, rival, chunks);
    case Operation::sum:
    case Operation::dot:
      break;
  }
  return [=, totals = std::vector<double>(chunks.count)]() mutable {
    chunks.run([&](int chunk, Index i, Index n) {
      totals[chunk] =
          operation == Operation::dot ? simd::dot(x + i, y + i, n) : simd::sum(x + i, n);
    });
    *out = std::accumulate(totals.begin(), totals.end(), 0.0);
  };
}

}  // namespace

void declare_host_kernel(Declaration& declaration, const Rival& rival, const SharedPool& pool) {
  declaration.kernel = kernel_of(declaration, rival, pool);
  declaration.describe_kernel = [](Execution& execution) {
    execution.kernel_path = "simd-chunks";
    execution.simd_target = simd::current_target();
  };
}

}  // namespace gpukit::ceilings
