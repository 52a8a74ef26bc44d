// The part of an operand's handle that does not depend on its types.
#include "gpukit/backend/buffer.hpp"

namespace gpukit {

const reference::Placement& UntypedBuffer::placement() const {
  return declaration_->operands[number_].storage.placement;
}

Index UntypedBuffer::size() const { return reference::element_count(placement().shape); }

std::byte* UntypedBuffer::address() const { return declaration_->operands[number_].data(); }

Index UntypedBuffer::reach() const {
  return size() == 0 ? 0 : offset_of(placement(), size() - 1) - placement().origin + 1;
}

Mapping UntypedBuffer::mapping() const {
  return strided_mapping(Shape(placement().shape), placement().strides);
}

Memory UntypedBuffer::memory() const {
  const Residence residence = declaration_->operands[number_].residence;
  return residence == on_host ? Memory{} : Memory{*residence, declaration_->backend().is_device()};
}

void UntypedBuffer::require_matrix() const {
  if (placement().shape.size() != 2) throw Error("only an operand of rank 2 is a matrix");
}

}  // namespace gpukit
