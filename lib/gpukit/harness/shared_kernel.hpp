// A case's kernel, with its type erased.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace gpukit {

/// Like a `std::function<void()>`, but copies share the callable. A worker holds nearly a thousand
/// types of them, and this needs far less code compiled for each.
class SharedKernel {
 public:
  SharedKernel() = default;
  SharedKernel(std::nullptr_t) {}

  template <class Callable, class Held = std::decay_t<Callable>>
    requires(!std::same_as<Held, SharedKernel> && requires(Held& held) { held(); })
  SharedKernel(const Callable& callable)
      : SharedKernel(new Held(callable), &call<Held>, &destroy<Held>) {}

  void operator()() const { call_(callable_.get()); }
  explicit operator bool() const { return call_ != nullptr; }
  bool operator==(std::nullptr_t) const { return call_ == nullptr; }

  /// Brings the start of its captures into the cache, as a call just before would have.
  void warm() const;

  // Out of line, so that they are not compiled again wherever a kernel is declared.
  SharedKernel(const SharedKernel& other);
  SharedKernel& operator=(const SharedKernel& other);
  ~SharedKernel();

 private:
  using Operation = void (*)(void* callable);

  SharedKernel(void* callable, Operation caller, Operation destroyer);

  template <class Held>
  static void call(void* callable) {
    (*static_cast<Held*>(callable))();
  }
  template <class Held>
  __attribute__((cold)) static void destroy(void* callable) {
    delete static_cast<Held*>(callable);
  }

  std::shared_ptr<void> callable_;
  Operation call_ = nullptr;
};

}  // namespace gpukit
