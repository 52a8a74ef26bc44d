// The typed form in which a workload declares one case.
#pragma once

#include <functional>
#include <string>

#include "gpukit/backend/buffer.hpp"
#include "gpukit/backend/spaces.hpp"
#include "gpukit/backend/view_of.hpp"
#include "gpukit/reference/elementwise.hpp"
#include "gpukit/reference/values.hpp"

namespace gpukit {

using Kernel = std::function<void()>;
using HostCode = std::function<void(const HostViews& host)>;
using Acceptance = std::function<bool(const HostViews& got, const HostViews& expected)>;

// These serve `Bench`. Whatever is not a template is compiled once, not for every workload and
// type.
void set_plain_kernel(Declaration& declaration, const SharedKernel& kernel, const char* path);
void set_tuned_kernel(Declaration& declaration, const SharedKernel& kernel, const char* path);
void set_named_kernel(Declaration& declaration, std::string_view variant,
                      const SharedKernel& kernel);
void set_work(Declaration& declaration, std::int64_t flops, DType dtype);
void set_work(Declaration& declaration, Declaration::Bytes bytes);
void set_reference(Declaration& declaration, const HostCode& code);
void set_fill(Declaration& declaration, const HostCode& code);
void set_acceptance(Declaration& declaration, const void* output, const Acceptance& accepts);
void set_expectation(Declaration& declaration, const reference::Expectation& expectation);
void set_expectation(Declaration& declaration, const reference::Formula& formula);

/// `Exec` is the case's execution space, and `T` its element type.
template <class Exec, class T>
class Bench {
 public:
  template <class Data, class Layout>
  using View = typename ViewOf<Data, Layout>::template On<Exec>;

  static constexpr DType dtype = reference::dtype_of<T>();

  explicit Bench(Declaration& declaration) : declaration_(declaration) {}

  Declaration& declaration() const { return declaration_; }
  const Case& spec() const { return declaration_.spec(); }
  const std::string& label() const { return declaration_.label(); }
  const Extents& shape() const { return spec().shape; }
  Index size() const { return reference::element_count(shape()); }

  Index extent(std::size_t dim) const { return shape().at(dim); }
  std::uint64_t seed() const { return declaration_.seed(); }
  bool is_variant(std::string_view name) const { return name_of(spec().variant) == name; }

  std::int64_t integer(const std::string& name) const { return param<std::int64_t>(name); }
  const std::string& choice(const std::string& name) const { return declaration_.choice(name); }
  const std::string& path(const std::string& name) const { return declaration_.choice(name); }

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

  // Operands with a name. `contents` are as `ViewOf::contents_from` takes them.

  /// Must come back unchanged.
  template <class Data, class Layout, class Source = Contents>
  View<Data, Layout> input(const std::string& name, const ViewOf<Data, Layout>& view,
                           const Source& contents = {}) {
    return named(Access::in, name, view, view.contents_from(contents), {});
  }

  /// Starts poisoned. Elements that the reference leaves alone must stay so.
  template <class Data, class Layout>
  View<Data, Layout> output(const std::string& name, const ViewOf<Data, Layout>& view,
                            const Accuracy& accuracy = {}) {
    return named(Access::out, name, view, {}, accuracy);
  }

  /// Starts from `contents` in every call, as a histogram does from 0.
  template <class Data, class Layout, class Source>
  View<Data, Layout> output(const std::string& name, const ViewOf<Data, Layout>& view,
                            const Source& contents, const Accuracy& accuracy = {}) {
    return named(Access::out, name, view, view.contents_from(contents), accuracy);
  }

  /// Updated in place, and restored before every call, outside the timer.
  template <class Data, class Layout>
  View<Data, Layout> state(const std::string& name, const ViewOf<Data, Layout>& view,
                           const Accuracy& accuracy = {}) {
    return named(Access::in_out, name, view, {}, accuracy);
  }
  template <class Data, class Layout, class Source>
  View<Data, Layout> state(const std::string& name, const ViewOf<Data, Layout>& view,
                           const Source& contents, const Accuracy& accuracy = {}) {
    return named(Access::in_out, name, view, view.contents_from(contents), accuracy);
  }

  /// Poisoned before each check, and never compared.
  template <class Data, class Layout>
  View<Data, Layout> scratch(const std::string& name, const ViewOf<Data, Layout>& view) {
    return named(Access::scratch, name, view, {}, {});
  }

  /// Host code that runs once, after the contents are written, and may overwrite any of them.
  void fill(const HostCode& code) { set_fill(declaration_, code); }

  /// Serial code that computes the outputs, on host copies of all the operands.
  void reference(const HostCode& code) { set_reference(declaration_, code); }

  /// Where several answers are right: judges this output, in place of its tolerance.
  template <class Data, class... Properties>
  void accept(const Kokkos::View<Data, Properties...>& output, const Acceptance& accepts) {
    set_acceptance(declaration_, output.data(), accepts);
  }

  /// In place of a reference. The case is timed, and never counts as passed.
  void unchecked() { declaration_.is_unchecked = true; }

  /// Says that a call's speed does not depend on what earlier calls left. State is then restored
  /// only before each sample, and calls run back to back.
  void repeatable() { declaration_.is_repeatable = true; }

  /// The work of one call. Bytes are by default those of the operands, each element once.
  void flops(std::int64_t count, DType real = dtype) { set_work(declaration_, count, real); }
  void bytes(std::int64_t read, std::int64_t written) { set_work(declaration_, {read, written}); }

  /// In place of `flops`, for work on tensor cores or other matrix units. No ceiling measures
  /// those.
  void matrix_flops(std::int64_t count) {
    flops(count, DType::f64);
    declaration_.flop_dtype.reset();
  }

  // Operands without a name, of which `expect` needs no copy. They have the case's layout, and
  // unless given one, its shape.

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

  /// Restored before each sample, outside the timer. A sample may be many calls.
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

  void variant(std::string_view name, const SharedKernel& kernel) {
    set_named_kernel(declaration_, name, kernel);
  }
  void plain(const SharedKernel& kernel, const char* path = "kokkos") {
    set_plain_kernel(declaration_, kernel, path);
  }
  void tuned(const SharedKernel& kernel, const char* path = "") {
    set_tuned_kernel(declaration_, kernel, path);
  }

 private:
  template <class Data, class Layout>
  View<Data, Layout> named(Access access, const std::string& name, const ViewOf<Data, Layout>& view,
                           const Contents& contents, const Accuracy& accuracy) {
    using Declared = View<Data, Layout>;
    const ViewForm form{element_type_of<typename ViewOf<Data, Layout>::Element>(), view.shape,
                        view_detail::order_of<typename Declared::array_layout>(), view.strides};
    const Operand& operand = declaration_.add_operand(
        access, name, form, contents.write ? contents : view.contents, accuracy);
    const Extents strides = operand.elements_at(nullptr).placement.strides;
    return view_detail::view_at<Declared>(operand.data(), view.shape.data(), strides.data(),
                                          view.rank);
  }

  Declaration& declaration_;
};

}  // namespace gpukit
