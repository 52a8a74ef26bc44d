// The typed form in which a workload declares one case.
#pragma once

#include <functional>
#include <string>

#include "gpukit/backend/buffer.hpp"
#include "gpukit/backend/spaces.hpp"
#include "gpukit/reference/elementwise.hpp"
#include "gpukit/reference/values.hpp"

namespace gpukit {

using Kernel = std::function<void()>;

// These serve `Bench`. Whatever is not a template is compiled once, not for every workload and
// type.
void set_plain_kernel(Declaration& declaration, const Kernel& kernel, const char* path);
void set_tuned_kernel(Declaration& declaration, const Kernel& kernel, const char* path);
void set_expectation(Declaration& declaration, const reference::Expectation& expectation);
void set_expectation(Declaration& declaration, const reference::Formula& formula);

/// `Exec` is the case's execution space, and `T` its element type.
template <class Exec, class T>
class Bench {
 public:
  static constexpr DType dtype = reference::dtype_of<T>();

  explicit Bench(Declaration& declaration) : declaration_(declaration) {}

  Declaration& declaration() const { return declaration_; }
  const Case& spec() const { return declaration_.spec(); }
  const std::string& label() const { return declaration_.label(); }
  const Extents& shape() const { return spec().shape; }
  Index size() const { return reference::element_count(shape()); }

  /// A numeric parameter. The case is unsupported if `U` cannot hold it.
  template <class U = T>
  U param(const std::string& name) const {
    declaration_.require_representable(name, reference::dtype_of<U>());
    if constexpr (std::is_integral_v<U>) {
      return static_cast<U>(std::get<std::int64_t>(declaration_.param(name)));
    } else {
      return static_cast<U>(declaration_.real(name));
    }
  }

  // Operands have the case's layout and memory kind, and unless given one, its shape. There must be
  // exactly one output: an `out`, an `in_out`, a `result` or a `product`.

  Buffer<Exec, T> in() { return in(shape()); }
  Buffer<Exec, T> in(const Extents& shape) { return operand(Access::in, shape, spec().memory); }

  template <class U = T>
  Buffer<Exec, U> out() {
    return out<U>(shape());
  }
  template <class U = T>
  Buffer<Exec, U> out(const Extents& shape) {
    return operand<U>(Access::out, shape, spec().memory);
  }

  /// Restored before each sample, outside the timer.
  Buffer<Exec, T> in_out() { return operand(Access::in_out, shape(), spec().memory); }

  /// One value in host memory, such as a sum.
  template <class U = T>
  U* result() {
    return operand<U>(Access::out, {}, on_host).data();
  }

  /// An array that the kernel allocates, and passes to `Product::hand_over`.
  template <class U = T>
  Product* product(Product::Kind kind, const Extents& shape, MemoryKind memory) {
    return &declaration_.add_product(kind, reference::dtype_of<U>(), shape, memory);
  }

  template <class U = T>
  Buffer<Exec, U> operand(Access access, const Extents& shape, Residence residence) {
    declaration_.add_operand(access, Bench<Exec, U>::dtype, shape, residence);
    return Buffer<Exec, U>(declaration_, declaration_.operands.size() - 1);
  }

  void expect(const reference::Expectation& passes) { set_expectation(declaration_, passes); }

  /// On ordinary inputs, small enough to be multiplied in pairs.
  void expect(const reference::Formula& formula) { set_expectation(declaration_, formula); }

  // A kernel only enqueues work: the harness fences. `path` tells the report which code ran; for a
  // tuned kernel it is by default what the array library says.

  void plain(const Kernel& kernel, const char* path = "kokkos") {
    set_plain_kernel(declaration_, kernel, path);
  }
  void tuned(const Kernel& kernel, const char* path = "") {
    set_tuned_kernel(declaration_, kernel, path);
  }

 private:
  Declaration& declaration_;
};

}  // namespace gpukit
