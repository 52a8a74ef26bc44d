// Keeps the CPU's floating-point mode for kernels apart from that for the reference.
#pragma once

#include <cfenv>

namespace gpukit {

/// A program that is linked with fast maths flushes subnormals from its start. Its kernels should,
/// since that is what is being checked; if the reference did too, the two would agree.
class MathsMode {
 public:
  /// IEEE 754, for this thread and those that it starts, until the object ends.
  [[nodiscard]] static MathsMode strict() { return MathsMode(true); }

  /// The mode that the latest `strict` replaced.
  [[nodiscard]] static MathsMode of_kernels() { return MathsMode(false); }

  MathsMode(const MathsMode&) = delete;
  MathsMode& operator=(const MathsMode&) = delete;
  ~MathsMode() { std::fesetenv(&before_); }

 private:
  explicit MathsMode(bool is_strict) {
    std::fegetenv(&before_);
    static std::fenv_t of_program = before_;
    if (is_strict) of_program = before_;
    std::fesetenv(is_strict ? FE_DFL_ENV : &of_program);
  }

  std::fenv_t before_{};
};

}  // namespace gpukit
