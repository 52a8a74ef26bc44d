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

  // `view` is from `view_of`, `npy` or `borrowed`. `contents` are as `ViewOf::contents_from` takes
  // them. Each call returns the operand's `Kokkos::View`.

  /// Must come back unchanged.
  template <class Form, class Source = Contents>
  auto input(const std::string& name, const Form& view, const Source& contents = {}) {
    return declare(Access::in, name, view, view.contents_from(contents), {});
  }

  /// Starts poisoned. Elements that the reference leaves alone must stay so.
  template <class Form>
  auto output(const std::string& name, const Form& view, const Accuracy& accuracy = {}) {
    return declare(Access::out, name, view, {}, accuracy);
  }

  /// Starts from `contents` in every call, as a histogram does from 0.
  template <class Form, class Source>
  auto output(const std::string& name, const Form& view, const Source& contents,
              const Accuracy& accuracy = {}) {
    return declare(Access::out, name, view, view.contents_from(contents), accuracy);
  }

  /// Updated in place, and restored before every call, outside the timer.
  template <class Form>
  auto state(const std::string& name, const Form& view, const Accuracy& accuracy = {}) {
    return declare(Access::in_out, name, view, {}, accuracy);
  }
  template <class Form, class Source>
  auto state(const std::string& name, const Form& view, const Source& contents,
             const Accuracy& accuracy = {}) {
    return declare(Access::in_out, name, view, view.contents_from(contents), accuracy);
  }

  /// Starts poisoned, and is never compared.
  template <class Form>
  auto scratch(const std::string& name, const Form& view) {
    return declare(Access::scratch, name, view, {}, {});
  }

  /// An output of one value in host memory, such as a sum. The reference sets `host(result)`.
  template <class U = T>
  U* result(const std::string& name, const Accuracy& accuracy = {}) {
    const OperandSpec value{Access::out, {element_type_of<U>(), {}}, on_host, name, {}, accuracy};
    return reinterpret_cast<U*>(declaration_.add_operand(value).data());
  }

  /// Host code that runs each time that the contents are written, and may overwrite any of them.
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

  /// Says that a call's speed does not depend on the values that it finds. Calls then run back to
  /// back on one set of inputs, and state is restored only before each sample.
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

  // Short for `input`, `output`, `state` and `result`, with a number for a name. They have the
  // case's layout, and unless given one, its shape.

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

  Buffer<Exec, T> in_out() { return operand(Access::in_out, shape(), spec().memory); }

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
  View<Data, Layout> declare(Access access, const std::string& name,
                             const ViewOf<Data, Layout>& view, const Contents& contents,
                             const Accuracy& accuracy) {
    using Declared = View<Data, Layout>;
    const ViewForm form{element_type_of<typename ViewOf<Data, Layout>::Element>(), view.shape,
                        view_detail::order_of<typename Declared::array_layout>(), view.strides};
    const Operand& operand = declaration_.add_operand(
        access, name, form, contents.write ? contents : view.contents, accuracy);
    const Extents strides = operand.elements_at(nullptr).placement.strides;
    return view_detail::view_at<Declared>(operand.data(), view.shape.data(), strides.data(),
                                          view.rank);
  }

  template <class Owned>
  Owned declare(Access access, const std::string& name, const Borrowed<Owned>& lent,
                const Contents& contents, const Accuracy& accuracy) {
    using Element = typename Borrowed<Owned>::Element;
    using Space = typename Owned::memory_space;
    OperandSpec operand{
        access,  {element_type_of<Element>(), lent.shape}, MemoryKind::shared, name, contents,
        accuracy};
    if (std::is_same_v<Space, Kokkos::HostSpace>) operand.residence = on_host;
    if (std::is_same_v<Space, typename Exec::memory_space>) operand.residence = MemoryKind::device;
    // An empty View has no memory to lend.
    if (lent.view.size() > 0) {
      operand.form.strides = lent.strides;
      operand.borrowed = {std::make_shared<Owned>(lent.view),
                          const_cast<Element*>(lent.view.data())};
    }
    declaration_.add_operand(operand);
    return lent.view;
  }

  Declaration& declaration_;
};

}  // namespace gpukit
