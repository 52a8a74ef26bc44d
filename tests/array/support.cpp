// Random shapes and layouts, and the naive index arithmetic that checks the library's.
#include "support.hpp"

namespace gpukit::test {
namespace {

class ScopedPath {
 public:
  ScopedPath(bool portable, bool streaming) {
    force_portable_kernels(portable);
    if (streaming) simd::set_streaming_threshold(0);
  }
  ~ScopedPath() {
    force_portable_kernels(false);
    simd::set_streaming_threshold(threshold_);
  }

 private:
  Index threshold_ = simd::streaming_threshold();
};

void on_path(const std::string& path, detail::FunctionRef<void()> body) {
  CAPTURE(path);
  const ScopedPath scope(path == "portable", path == "streaming");
  body();
}

}  // namespace

void on_host_paths(detail::FunctionRef<void()> body) {
  on_path("shortcuts", body);
  on_path("streaming", body);
}

void on_every_path(detail::FunctionRef<void()> body) {
  on_host_paths(body);
  on_path("portable", body);
}

doctest::String error_of(detail::FunctionRef<void()> body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Index between(Rng& rng, Index low, Index high) {
  return low + static_cast<Index>(rng() % static_cast<std::uint64_t>(high - low + 1));
}

Indices random_extents(Rng& rng) {
  const Indices awkward = {1, 1, 2, 2, 3, 5, 7, 8, 15, 16, 17, 33, 63, 64, 65, 257, 1025};
  const Index rank = between(rng, 0, 1) == 0 ? between(rng, 1, 2) : between(rng, 1, max_rank);
  Index room = between(rng, 0, 3) == 0 ? between(rng, 60000, 180000) : between(rng, 1, 3000);
  Indices extents;
  while (std::ssize(extents) + 1 < rank) {
    extents.push_back(std::min(room, awkward[between(rng, 0, std::ssize(awkward) - 1)]));
    room /= extents.back();
  }
  extents.push_back(between(rng, 0, 39) == 0 ? 0 : room);
  std::shuffle(extents.begin(), extents.end(), rng);
  return extents;
}

int random_dim(Rng& rng, const Indices& extents) {
  const auto dim = static_cast<int>(between(rng, -1, std::ssize(extents) - 1));
  return dim < 0 ? all_dims : dim;
}

Indices Placement::offsets() const {
  Indices result = {origin};
  for (std::size_t dim = 0; dim < extents.size(); ++dim) {
    Indices longer;
    for (const Index outer : result) {
      for (Index i = 0; i < extents[dim]; ++i) longer.push_back(outer + i * strides[dim]);
    }
    result = std::move(longer);
  }
  return result;
}

std::string Placement::describe() const {
  std::string text = to_string(Shape(extents)) + " at " + std::to_string(origin) + ", strides";
  for (const Index stride : strides) text.append(" ").append(std::to_string(stride));
  return text;
}

Placement random_placement(Rng& rng, const Indices& extents) {
  const Index style = between(rng, 0, 4);
  const bool pitched = style >= 2;
  const bool wild = style == 4;
  Indices order = counting<Index>(std::ssize(extents), 0);
  std::reverse(order.begin(), order.end());
  if (wild) std::shuffle(order.begin(), order.end(), rng);

  Placement place{extents, Indices(extents.size()), between(rng, 0, 9), 0};
  const Index before = place.origin;
  Index stride = wild ? between(rng, 1, 2) : 1;
  for (const Index dim : order) {
    const Index extent = std::max<Index>(extents[dim], 1);
    const bool backwards = wild && between(rng, 0, 2) == 0;
    place.strides[dim] = backwards ? -stride : stride;
    if (backwards) place.origin += (extent - 1) * stride;
    stride = stride * extent + (pitched ? between(rng, 0, 2) : 0);
  }
  place.buffer_size = before + stride + 9;
  return place;
}

Vector<Indices> lines_of(const Indices& extents, int dim) {
  Index outer = 1;
  Index length = 1;
  Index inner = 1;
  for (int d = 0; d < std::ssize(extents); ++d) {
    (dim == all_dims || d == dim ? length : d < dim ? outer : inner) *= extents[d];
  }
  Vector<Indices> lines;
  for (Index lane = 0; lane < outer * inner; ++lane) {
    const Index first = lane / inner * length * inner + lane % inner;
    lines.push_back(Placement{{length}, {inner}, first}.offsets());
  }
  return lines;
}

}  // namespace gpukit::test
