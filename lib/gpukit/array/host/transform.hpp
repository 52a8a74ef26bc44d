// The host loops of one element-wise functor.
#pragma once

#include "gpukit/array/host/elements.hpp"
#include "gpukit/array/host/vector_kernels.hpp"

// Planning has ruled out every overlap but element for element, so iterations are independent.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define GPUKIT_INDEPENDENT_LOOP _Pragma("GCC ivdep")
#define GPUKIT_UNROLLED_LOOP _Pragma("GCC unroll 2")
#else
#define GPUKIT_INDEPENDENT_LOOP
#define GPUKIT_UNROLLED_LOOP
#endif

namespace gpukit::host {

/// A small functor is copied into the loop's frame, where no store can alias its members.
template <class F>
using LocalCopy =
    std::conditional_t<std::is_trivially_copyable_v<F> && sizeof(F) <= 256, const F, const F&>;

/// The loops over one run of adjacent elements.
template <class Kernel, class Result, class... X>
struct RunLoops {
  using Functor = decltype(Kernel::functor);
  static constexpr bool has_simd = HasVectorMap<Functor, Result, X...>;
  static constexpr int cost = is_math<Functor> ? math_cost : has_simd ? vector_cost : loop_cost;

  static void run(const Kernel& kernel, Row row, Result* out, X*... in) {
    if constexpr (has_simd) {
      vector_map(kernel.functor, row, out, in...);
    } else {
      shared_loop(kernel, row.n, row.first, out, in...);
    }
  }

  static void loop(LocalCopy<Kernel> kernel, Index n, Index first, Result* out, X*... in) {
    GPUKIT_INDEPENDENT_LOOP
    for (Index position = first; position < first + n; ++position) {
      out[position - first] = static_cast<Result>(kernel(position, in[position - first]...));
    }
  }

 private:
  /// Out of line, so that it is compiled once for all its callers.
  [[gnu::noinline]] static void shared_loop(const Kernel& kernel, Index n, Index first, Result* out,
                                            X*... in) {
    loop(kernel, n, first, out, in...);
  }
};

template <class Kernel, class Out, class... In>
class TransformKernel final : public ElementKernel {
  using Result = typename Out::Element;
  using Pointers = detail::Pointers<1 + sizeof...(In)>;
  using Loops = RunLoops<Kernel, Result, typename In::Element...>;
  static constexpr bool inlines_rows = Loops::has_simd && !is_math<typename Loops::Functor>;

 public:
  explicit TransformKernel(const Kernel& kernel) : kernel_(kernel) {
    is_simd = Loops::has_simd;
    has_short_rows = inlines_rows;
    cost = Loops::cost;
  }

  void row(char* const* start, Index n, Index first, simd::Store store) const override {
    const Pointers p = Pointers::from(start);
    Loops::run(kernel_, {n, first, store}, Out::in(p), In::in(p)...);
  }

  void strided(const Block& shared) const override {
    const Block block = shared;
    LocalCopy<Kernel> kernel = kernel_;
    Index strides[1 + sizeof...(In)];
    std::copy_n(block.strides, 1 + sizeof...(In), strides);
    for (Index row = 0; row < block.rows; ++row) {
      const Pointers start = Pointers::from(block.start).moved(block.row_strides, row);
      const Index first = block.first + row * block.columns;
      GPUKIT_UNROLLED_LOOP
      for (Index i = 0; i < block.columns; ++i) {
        const Pointers p = start.moved(strides, i);
        *Out::in(p) = static_cast<Result>(kernel(first + i, *In::in(p)...));
      }
    }
  }

  void short_rows([[maybe_unused]] const Block& shared) const override {
    if constexpr (inlines_rows) {
      const Block block = shared;
      LocalCopy<Kernel> kernel = kernel_;
      Pointers p = Pointers::from(block.start);
      for (Index row = 0; row < block.rows; ++row) {
        if (row > 0) p = p.moved(block.row_strides, 1);
        Loops::loop(kernel, block.columns, block.first + row * block.columns, Out::in(p),
                    In::in(p)...);
      }
    }
  }

 private:
  const Kernel& kernel_;
};

template <class Kernel, class Out, class... In>
void transform(const Pool& pool, const detail::ElementPlan& plan, const Kernel& kernel,
               detail::Slots<Out, In...>) {
  run_elements(pool, plan, TransformKernel<Kernel, Out, In...>(kernel));
}

}  // namespace gpukit::host
