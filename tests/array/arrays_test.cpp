// Allocation, types, memory kinds, lifetime, views, Kokkos Views and team-local arrays.
#include <list>

#include "support.hpp"

namespace gpukit::test {
namespace {

using Floats = Array<float, Exec>;

template <class T>
constexpr bool is_floats = std::is_same_v<T, Floats>;

static_assert(is_floats<decltype(allocate<float>(Exec(), {2, 3}))>);
static_assert(is_floats<decltype(allocate<float>(Exec(), Axes(), MemoryKind::pinned))>);
static_assert(is_floats<decltype(zeros<float>(Exec(), {}))>);
static_assert(is_floats<decltype(ones<float>(Exec(), {{0, 2}}, MemoryKind::shared))>);
static_assert(is_floats<decltype(full(Exec(), {1, 2, 3}, 1.0F))>);
static_assert(is_floats<decltype(rand<float>(Exec(), {4}))>);
static_assert(is_floats<decltype(randn<float>(Exec(), Axes()))>);
static_assert(is_floats<decltype(similar(Floats()))>);
static_assert(is_floats<decltype(slice(Floats(), {1}))>);
static_assert(std::is_same_v<decltype(backend_of(Floats())), Exec>);
static_assert(is_floats<decltype(ones<float>(backend_of(Floats()), Floats().axes()))>);
static_assert(std::is_trivially_copyable_v<Span<float>>);
static_assert(std::is_trivially_copyable_v<MatrixSpan<const Complex>>);
static_assert(std::is_convertible_v<Floats, VectorSpan<const float>>);
static_assert(!std::is_convertible_v<Span<const float>, Span<float>>);

Array<int, Exec> numbered(const Shape& shape) {
  auto a = allocate<int>(Exec(), shape);
  iota(Exec(), a);
  return a;
}

struct AddColumnToRow {
  MatrixSpan<int> matrix;
  VectorSpan<const int> column;
  GPUKIT_FUNCTION void operator()(int i) const { matrix(1, i) += column(i); }
};

struct ReverseEachRow {
  MatrixSpan<int> rows;
  GPUKIT_FUNCTION void operator()(const Team<Exec>& team) const {
    const int n = static_cast<int>(rows.extent(1));
    const auto tag = team.local<char>(3);
    const auto saved = team.local<double>(n);
    team.for_each(n, [&](int i) { saved(i) = rows(team.index(), i); });
    team.for_each(3, [&](int i) { tag(i) = 1; });
    team.barrier();
    team.for_each(
        n, [&](int i) { rows(team.index(), i) = static_cast<int>(saved(n - 1 - i)) * tag(i % 3); });
  }
};

}  // namespace

TEST_CASE("a shape and its axes allocate the same array") {
  const auto a = allocate<float>(Exec(), {3, 4}, MemoryKind::pinned);
  CHECK(a.axes() == Axes{{0, 3}, {0, 4}});
  CHECK(allocate<float>(Exec(), {{0, 3}, {0, 4}}).shape() == a.shape());
  CHECK(allocate<float>(Exec(), {{0, 3}}).shape() == Shape{3});
  CHECK(to_host(ones<float>(backend_of(a), a.axes())) == Vector<float>(12, 1));
  CHECK(to_host(full(Exec(), a.axes(), 7)) == Vector<int>(12, 7));
  CHECK(to_host(full(Exec(), {}, 7)) == Vector<int>{7});
  CHECK(similar<int>(a).shape() == a.shape());
  CHECK(is_pinned(similar(a)));
  CHECK(similar(a).data() != a.data());
}

TEST_CASE("impossible shapes are refused with the cause") {
  const Index huge = Index{1} << 31;
  CHECK_ERROR(zeros<float>(Exec(), {{0, 3}, {1, 4}}), "axis 1 is 1:4");
  CHECK_ERROR(allocate<float>(Exec(), {2, -3}), "dimension 1 has extent -3");
  CHECK_ERROR(allocate<float>(Exec(), {1, 1, 1, 1, 1, 1, 1}), "at most 6");
  CHECK_ERROR(allocate<float>(Exec(), {huge, huge}), "overflows");
  CHECK_ERROR(allocate<float>(Exec(), {huge, huge, huge}), "overflows");
  CHECK_ERROR(wrap_host<float>(nullptr, {2, 3}, {1}), "needs 2 strides");
}

TEST_CASE("zeros with an extent of 0 are empty arrays") {
  for (const Shape& shape : {Shape{0}, Shape{0, 5}, Shape{5, 0}}) {
    const auto a = zeros<float>(Exec(), shape);
    CHECK(a.shape() == shape);
    CHECK(a.empty());
    CHECK(to_host(a).empty());
  }
}

TEST_CASE("zeros clears memory that was used before") {
  on_every_path([] {
    full(Exec(), {1000}, 5);
    CHECK(to_host(zeros<int>(Exec(), {1000})) == Vector<int>(1000, 0));
  });
}

TEST_CASE("the host reaches shared and pinned memory, and not device memory") {
  for (const MemoryKind kind : all_values<MemoryKind>()) {
    const auto a = ones<int>(Exec(), {2, 3}, kind);
    CHECK(is_device(a) == (kind == MemoryKind::device));
    CHECK(is_shared(a) == (kind == MemoryKind::shared));
    CHECK(is_pinned(a) == (kind == MemoryKind::pinned));
    if (kind == MemoryKind::device) {
      CHECK_ERROR(a(0, 0), "cannot access device memory");
      continue;
    }
    synchronize(Exec());
    a(1, 2) += 4;
    CHECK(to_host(a) == Vector<int>{1, 1, 1, 1, 1, 5});
    CHECK_ERROR(a(2, 0), "index 2 is outside dimension 0");
    CHECK_ERROR(a(0), "needs rank 1");
  }
}

TEST_CASE("host ranges and lists go there and back") {
  CHECK(to_host(from_host(Exec(), {1, 2, 3})) == Vector<int>{1, 2, 3});
  CHECK(to_host(from_host(Exec(), std::list<int>{4, 5})) == Vector<int>{4, 5});
  CHECK(to_host(from_host(Exec(), Vector<bool>{true, false})) == Vector<bool>{true, false});
  CHECK(from_host(Exec(), Vector<int>()).empty());
}

TEST_CASE("memory lasts as long as its last view") {
  auto owner = std::make_shared<int>();
  const std::weak_ptr<int> watch = owner;
  Array<int, Exec> a(Exec(), wrap(Exec(), owner.get(), {1}), owner);
  owner.reset();
  auto view = flatten(slice(a, {{0, 1}}));
  a = {};
  CHECK(!watch.expired());
  view = {};
  CHECK(watch.expired());
}

TEST_CASE("with_array returns the result, and frees the array also on an exception") {
  static int live = 0;
  namespace tools = Kokkos::Tools::Experimental;
  using Handle = Kokkos::Tools::SpaceHandle;
  tools::set_allocate_data_callback([](Handle, const char*, const void*, uint64_t) { ++live; });
  tools::set_deallocate_data_callback([](Handle, const char*, const void*, uint64_t) { --live; });
  CHECK(with_array<int>(Exec(), {2, 3}, [](const auto& a) { return live * a.size(); }) == 6);
  CHECK_ERROR(with_array<int>(Exec(), {2}, [](const auto&) { throw Error("inside"); }), "inside");
  tools::set_allocate_data_callback(nullptr);
  tools::set_deallocate_data_callback(nullptr);
  CHECK(live == 0);
}

TEST_CASE("a large array holds its value, zero or not, and a profiler sees it come and go") {
  static std::int64_t live_bytes = 0;
  namespace tools = Kokkos::Tools::Experimental;
  using Handle = Kokkos::Tools::SpaceHandle;
  const Index n = host::least_mapped_bytes / 4 + 3;
  for (const float value : {1.0F, 0.0F, -0.0F}) {
    const auto values = to_host(full(Exec(), {n}, value));
    CHECK(std::count(values.begin(), values.end(), value) == n);
    CHECK(std::signbit(values[n / 2]) == std::signbit(value));
  }
  tools::set_allocate_data_callback(
      [](Handle, const char*, const void*, uint64_t bytes) { live_bytes += bytes; });
  tools::set_deallocate_data_callback(
      [](Handle, const char*, const void*, uint64_t bytes) { live_bytes -= bytes; });
  CHECK(with_array<float>(Exec(), {n}, [](const auto&) { return live_bytes; }) == 4 * n);
  tools::set_allocate_data_callback(nullptr);
  tools::set_deallocate_data_callback(nullptr);
  CHECK(live_bytes == 0);
}

TEST_CASE("zeroing the first 50 of 100 through a view changes only those") {
  on_every_path([] {
    const auto parent = ones<float>(Exec(), {100});
    fill(Exec(), slice(parent, {{0, 50}}), 0);
    Vector<float> expected(50, 0);
    expected.resize(100, 1);
    CHECK(to_host(parent) == expected);
  });
}

TEST_CASE("slices take indices, ranges and steps in both directions") {
  const auto a = numbered({3, 4});
  CHECK(to_host(slice(a, {2})) == Vector<int>{8, 9, 10, 11});
  CHECK(to_host(slice(a, {{}, 1})) == Vector<int>{1, 5, 9});
  CHECK(to_host(slice(a, {{0, 3, 2}, {3, -1, -3}})) == Vector<int>{3, 0, 11, 8});
  CHECK(slice(a, {1, 2}).rank() == 0);
  CHECK(slice(a, {{3, 3}}).shape() == Shape{0, 4});
  CHECK(to_host(permute(a, {1, 0})) == Vector<int>{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11});
  CHECK_ERROR(slice(a, {{0, 4}}), "slice 0:4 with step 1 does not fit dimension 0");
  CHECK_ERROR(slice(a, {{0, 2, 0}}), "step 0");
  CHECK_ERROR(slice(a, {-1}), "index -1");
  CHECK_ERROR(slice(a, {0, 0, 0}), "got 3 slices");
  CHECK_ERROR(permute(a, {1, 1}), "each of its 2 dimensions once");
}

TEST_CASE("reshape and flatten alias, or say that the strides forbid it") {
  const auto a = numbered({4, 6});
  CHECK(reshape(a, {2, 3, 4}).data() == a.data());
  CHECK(to_host(flatten(slice(a, {{0, 2}, {0, 6, 2}}))) == Vector<int>{0, 2, 4, 6, 8, 10});
  CHECK_ERROR(flatten(slice(a, {{}, {0, 5}})), "strides 6, 1 to 20 without a copy");
  CHECK_ERROR(reshape(a, {5, 5}), "sizes differ");
}

TEST_CASE("a reshape succeeds exactly when some strides give the same elements in order") {
  Rng rng(1);
  const auto extents_of_24 = [&] {
    Indices extents(between(rng, 1, 4), 1);
    for (const Index factor : {2, 2, 2, 3}) extents[rng() % extents.size()] *= factor;
    return extents;
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const Placement from = random_placement(rng, extents_of_24());
    const Indices offsets = from.offsets();
    Placement to{extents_of_24(), {}, from.origin};
    Index inner = 24;
    for (const Index extent : to.extents) {
      inner /= extent;
      to.strides.push_back(offsets[inner % 24] - from.origin);
    }
    INFO(from.describe(), " to ", to.describe());
    const bool possible = to.offsets() == offsets;
    const doctest::String error = error_of([&] {
      const auto view = reshape(wrap_host<int>(nullptr, from.extents, from.strides), to.extents);
      to.strides.assign(view.mapping().strides, view.mapping().strides + view.rank());
      CHECK(to.offsets() == offsets);
    });
    CHECK((error == "no error") == possible);
  }
}

TEST_CASE("element (2, 0) of 3 x 2^30 bytes is at offset 2^31") {
  CHECK(detail::checked_offset(dense_mapping({3, 1 << 30}), {2, 0}) == Index{1} << 31);
}

TEST_CASE("kernels index vector and matrix spans, whose rank is checked") {
  const auto a = numbered({2, 2});
  const auto b = numbered({2, 3});
  Kokkos::parallel_for("test", Kokkos::RangePolicy<Exec>(0, 2),
                       AddColumnToRow{a, slice(b, {{}, 2})});
  CHECK(to_host(a) == Vector<int>{0, 1, 4, 8});
  CHECK_ERROR(VectorSpan<int>(a), "needs rank 1, but the shape is 2x2");
}

TEST_CASE("Kokkos Views convert both ways without a copy") {
  Kokkos::View<int**, Kokkos::LayoutLeft, Exec> view("view", 2, 3);
  const auto a = from_view(view);
  CHECK(a.data() == view.data());
  iota(Exec(), a);
  view = {};
  CHECK(to_host(Exec(), wrap(Exec(), a.data(), {6})) == Vector<int>{0, 3, 1, 4, 2, 5});

  const auto column = to_view<1>(slice(a, {{}, 1}));
  CHECK(column.data() == a.data() + 2);
  CHECK(to_host(from_view(to_view<1>(slice(a, {1})))) == Vector<int>{3, 4, 5});
  CHECK(to_host(from_view(to_view<0>(slice(a, {1, 1})))) == Vector<int>{4});
  CHECK_ERROR(to_view<1>(a), "needs rank 1");
  CHECK_ERROR(to_view<2>(slice(a, {{1, -1, -1}})), "runs backwards");
}

TEST_CASE("a team's local arrays are its own, and do not overlap") {
  const auto a = numbered({50, 300});
  const ReverseEachRow kernel{a};
  for_each_team(Exec(), "test", 50, local_bytes<char>(3) + local_bytes<double>(300), kernel);
  CHECK(to_host(slice(a, {{}, {299, -1, -1}})) == counting(50 * 300, 0));
  CHECK_ERROR(for_each_team(Exec(), "test", 1, 1 << 30, kernel), "bytes of local memory");
}

}  // namespace gpukit::test
