// alloc.*: allocating an array, touching it first, and releasing it.
#include "gpukit/array/fill.hpp"
#include "workloads/arrays/built_in.hpp"

namespace gpukit::workloads {
namespace {

enum class Contents { undefined, zeros, ones };

template <class Exec, class T>
struct NewView {
  Contents contents;
  std::string label;
  Index size;
  Product* product;

  template <class Space>
  void operator()(Space) const {
    using View = Kokkos::View<T*, Kokkos::Device<Exec, Space>>;
    const View view = contents == Contents::zeros
                          ? View(label, size)
                          : View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), size);
    if (contents == Contents::ones) Kokkos::deep_copy(view, T(1));
    product->hand_over(view, view.data(), view.size());
  }
};

struct Allocate {
  Contents contents;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const bool is_undefined = contents == Contents::undefined;
    const MemoryKind memory = bench.spec().memory;
    Product* product = bench.product(
        is_undefined ? Product::Kind::uninitialised : Product::Kind::array, bench.shape(), memory);

    const int expected = contents == Contents::ones ? 1 : 0;
    bench.expect(is_undefined ? reference::exactly<T, 1>([](auto stored) { return stored; })
                              : reference::exactly<T, 0>([expected] { return expected; }));

    const NewView<Exec, T> new_view{contents, bench.label(), bench.size(), product};
    bench.plain([=] { visit_memory_space<Exec>(memory, new_view); }, "view");

    const auto factory = is_undefined                  ? &allocate<T, Exec>
                         : contents == Contents::zeros ? &zeros<T, Exec>
                                                       : &ones<T, Exec>;
    bench.tuned([=, exec = Exec(), shape = Shape(bench.shape())] {
      const Array<T, Exec> array = factory(exec, shape, memory);
      product->hand_over(array, array.data(), array.size());
    });
  }
};

WorkloadInfo allocation(const char* name, const char* description) {
  WorkloadInfo info = in_both_variants(name, description);
  info.fresh_process = true;
  return info;
}

const Register<Allocate, Numbers> alloc_undef(allocation("alloc.undef",
                                                         "Allocate and release, without touching"),
                                              {Contents::undefined});
const Register<Allocate, Numbers> alloc_zeros(allocation("alloc.zeros",
                                                         "Allocate, fill with 0 and release"),
                                              {Contents::zeros});
const Register<Allocate, Numbers> alloc_ones(allocation("alloc.ones",
                                                        "Allocate, fill with 1 and release"),
                                             {Contents::ones});

}  // namespace
}  // namespace gpukit::workloads
