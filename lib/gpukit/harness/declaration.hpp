// What a workload states about one case: its operands, its kernel and what to expect.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpukit/harness/operand.hpp"
#include "gpukit/harness/shared_kernel.hpp"
#include "gpukit/reference/expectation.hpp"

namespace gpukit {

/// An output that the kernel allocates itself.
class Product {
 public:
  enum class Kind {
    array,          ///< Of the declared shape.
    uninitialised,  ///< The harness fills it, and the expectation sees that as an input.
    list,           ///< Of any length; the declared shape is an estimate, for the memory check.
  };

  /// The kernel's last step. `owner` keeps the dense elements alive while they are checked. Each
  /// timed call includes one release.
  template <class Owner>
  void hand_over(const Owner& owner, void* elements, std::int64_t element_count) {
    count = element_count;
    if (!is_wanted) return;
    keeper = std::make_shared<Owner>(owner);
    data = static_cast<std::byte*>(elements);
  }

  Kind kind = Kind::array;
  DType dtype = DType::f32;
  Extents shape;
  MemoryKind memory = MemoryKind::device;
  bool is_wanted = false;
  std::shared_ptr<void> keeper;
  std::byte* data = nullptr;
  std::int64_t count = 0;
};

/// What a workload says of one operand.
struct OperandSpec {
  Access access = Access::in;
  ViewForm form;
  Residence residence;
  std::optional<std::string> name = {};
  Contents contents = {};
  Accuracy accuracy = {};
  /// Points to the elements and keeps them alive, if the harness is not to allocate them.
  std::shared_ptr<void> borrowed = {};
};

/// A workload fills one in first without memory, so that a case that is too big can be refused
/// before anything is allocated, and then once for each set of operands.
class Declaration {
 public:
  /// `offset` is as `place` takes it.
  Declaration(const Request& request, const BackendInfo& backend, std::int64_t offset = 0,
              std::vector<std::byte*> memory = {});

  const Case& spec() const { return request_.spec; }
  std::uint64_t seed() const { return request_.seed; }
  const BackendInfo& backend() const { return backend_; }

  /// For Kokkos Tools: `gpukit::plain::reduce.sum`. It outlives the kernel.
  const std::string& label() const { return label_; }

  /// Each throws `Error` if the case has no such parameter, or one of another kind.
  const ParamValue& param(const std::string& name) const;
  bool flag(const std::string& name) const;
  const std::string& choice(const std::string& name) const;
  double real(const std::string& name) const;

  /// Throws `Unsupported` unless `dtype` holds the parameter's value.
  void require_representable(const std::string& name, DType dtype) const;

  /// An operand without extents is one value that the kernel hands over, and is not traffic.
  /// Throws `Error`, with the name, if anything about it is at fault.
  const Operand& add_operand(OperandSpec operand);

  /// In the case's layout.
  const Operand& add_operand(Access access, DType dtype, const Extents& shape, Residence residence);

  /// In the case's kind of memory.
  const Operand& add_operand(Access access, const std::string& name, const ViewForm& form,
                             Contents contents, Accuracy accuracy);

  Product& add_product(Product::Kind kind, DType dtype, const Extents& shape, MemoryKind memory);

  /// Throws `Error` unless there is a kernel, and one way to check it that suits the operands.
  void require_complete() const;

  /// Whether the host holds a copy of each operand. With `expectation`, inputs are drawn again.
  bool keeps_copies() const { return expectation.empty(); }

  std::vector<Operand> operands;
  std::unique_ptr<Product> product;
  std::function<void(const HostMemory&)> host_fill;

  // The three ways to be checked.
  reference::Expectation expectation;
  std::function<void(const HostMemory&)> host_reference;
  bool is_unchecked = false;

  /// A wrong result is put down to `defect` if `shows_defect` holds of the outputs.
  KnownDefect defect;
  std::function<bool(const HostMemory& got)> shows_defect;

  /// Unless empty, a request to time the case is unsupported once the check has passed.
  std::string why_untimed;

  SharedKernel kernel;            ///< Only enqueues work.
  std::vector<Variant> variants;  ///< Those that were given a kernel.
  bool is_repeatable = false;     ///< Whether a call's speed is the same on any values.

  /// Per call, in place of what the operands add up to. With none at all, there is no bandwidth.
  struct Bytes {
    std::int64_t read = 0;
    std::int64_t written = 0;
  };
  std::optional<Bytes> bytes;
  std::optional<std::int64_t> flops;
  std::optional<DType> flop_dtype;  ///< As in `Execution`.

  /// Fills in the path and the SIMD target, once the kernel has run.
  std::function<void(Execution&)> describe_kernel;

 private:
  reference::Storage storage_for(const OperandSpec& operand) const;

  const Request& request_;
  const BackendInfo& backend_;
  std::int64_t offset_;
  std::vector<std::byte*> memory_;
  std::string label_;
  bool follows_layout_ = false;  ///< Whether any operand is laid out as the case says.
};

}  // namespace gpukit
