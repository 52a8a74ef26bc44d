// Brings an operand to where the host can use it, and back.
#include "gpukit/harness/staging.hpp"

#include "gpukit/harness/footprint.hpp"

namespace gpukit {

reference::Storage Staging::stage(const Operand& operand) {
  reference::Storage storage = operand.storage;
  if (is_in_reach(device_.info(), operand.residence)) return storage;
  if (storage_bytes(storage) > buffer_bytes_) {
    buffer_.reset();
    buffer_bytes_ = storage_bytes(storage);
    buffer_ = device_.allocate(on_host, buffer_bytes_);
  }
  storage.base = buffer_.get();
  return storage;
}

reference::Storage Staging::download(const Operand& operand) {
  reference::Storage storage = stage(operand);
  if (!is_in_reach(device_.info(), operand.residence)) {
    device_.copy(storage.base, operand.storage.base, storage_bytes(storage));
  }
  return storage;
}

void Staging::upload(const Operand& operand) {
  if (is_in_reach(device_.info(), operand.residence)) return;
  device_.copy(operand.storage.base, buffer_.get(), storage_bytes(operand.storage));
}

}  // namespace gpukit
