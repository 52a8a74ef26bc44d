// One draw of one operation of a table: its arguments, its memory and its comparisons.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "gpukit/harness/device.hpp"
#include "gpukit/protocol/message.hpp"

namespace gpukit::tables {

/// Holds every element type exactly, so that drawing and comparing need no templates.
using Number = long double;
using Numbers = std::vector<Number>;

template <class T>
constexpr DType dtype_for() {
  constexpr DType signed_types[] = {DType::i8, DType::i16, DType::i32, DType::i64};
  constexpr DType unsigned_types[] = {DType::u8, DType::u16, DType::u32, DType::u64};
  constexpr int width = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::f32 : DType::f64;
  return std::is_signed_v<T> ? signed_types[width] : unsigned_types[width];
}

/// The finite ends of a type.
Number lowest_of(DType dtype);
Number highest_of(DType dtype);

/// What an output holds before the operation.
inline constexpr int unwritten = 111;

Numbers filled(std::size_t count, Number value = unwritten);
Numbers sorted(Numbers values);
Numbers slice(const Numbers& values, std::size_t begin, std::size_t end);
Number sum_of(const Numbers& values);

/// A value may be off by `absolute`, and by `relative` times the right one.
struct Slack {
  Number relative = 0;
  Number absolute = 0;
};

struct TeamShape {
  int members = 1;
  int lanes = 1;
};

class Probe {
 public:
  Probe(Device& device, std::uint64_t seed, int size);

  /// How many elements this draw is to have.
  const int n;

  [[nodiscard]] const BackendInfo& backend() const { return device_.info(); }

  // What is drawn under a name is listed in the message of a failure.

  int between(int least, int most);
  Number real_between(Number least, Number most);
  /// Favours both ends.
  int pick(const char* name, int least, int most);
  bool flag(const char* name);
  int one_of(const char* name, std::initializer_list<const char*> choices);
  /// Whole numbers: at random, all equal, few, in order or nearly so, or equal but for one.
  Numbers whole(const char* name, int count, int least, int most);
  /// In the same arrangements, from all of a type's finite values, and often its extremes.
  Numbers any(const char* name, int count, DType dtype);
  /// Unequal where they can be, with a product of about `n`.
  std::vector<int> extents(int rank);
  /// One that every kernel can have. On a device both are powers of two.
  TeamShape team(int most_lanes);
  void note(const char* name, const Numbers& values);
  void note_word(const char* name, const char* word);

  /// A copy in the backend's memory, between guards. Unless `get` reads it, it must not change.
  template <class T>
  T* put(const Numbers& values) {
    return static_cast<T*>(put(dtype_for<T>(), values));
  }
  void* put(DType dtype, const Numbers& values);
  /// What is now at an address from `put`, once all kernels have ended.
  Numbers get(const void* address);

  /// NaN matches only NaN.
  void expect(const char* what, const Numbers& got, const Numbers& expected, Slack slack = {});
  void expect(const char* what, Number got, Number expected);

  /// Puts a failure of this draw down to a defect. Call it only where the draw shows that defect.
  void blame(KnownDefect defect);

  /// Checks the guards and the inputs.
  void finish();

  [[nodiscard]] const Validation& found() const { return found_; }
  [[nodiscard]] const std::optional<KnownDefect>& defect() const { return defect_; }
  [[nodiscard]] std::string arguments() const;

 private:
  struct Buffer {
    DType dtype;
    std::vector<std::byte> start;  ///< With the guards.
    std::shared_ptr<std::byte> memory;
    bool is_output = false;
  };
  struct Note {
    const char* name;
    Numbers values;
    const char* word = nullptr;
  };

  std::uint64_t next();
  Number any_value(DType dtype);
  Numbers arranged(const char* name, Numbers values);
  std::vector<std::byte> download(const Buffer& buffer);
  void reject(Mismatch mismatch);

  Device& device_;
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
  std::vector<Note> notes_;
  std::vector<Buffer> buffers_;
  Validation found_;
  std::optional<KnownDefect> defect_;
};

}  // namespace gpukit::tables
