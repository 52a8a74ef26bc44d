// Portable `findall`: mark and count groups of 64 elements, scan the counts, and list the marks.
#pragma once

#include <cstdint>

#include "gpukit/array/detail/fold.hpp"
#include "gpukit/array/portable/scan.hpp"

namespace gpukit::portable {

inline constexpr Index marks_per_word = 64;

template <class T, class Predicate>
struct MarkGroups {
  Predicate predicate;
  Pointers<1> origin;
  Indexer<1> indexer;
  Index size;
  std::uint64_t* marks;
  Index* counts;

  GPUKIT_FUNCTION void operator()(Index group) const {
    std::uint64_t word = 0;
    Index found = 0;
    for (Index bit = 0, i = group * marks_per_word; bit < marks_per_word && i < size; ++bit, ++i) {
      const T& x = *reinterpret_cast<const T*>(indexer.locate(origin, i).at[0]);
      const std::uint64_t selected = predicate(x) ? 1 : 0;
      word |= selected << bit;
      found += static_cast<Index>(selected);
    }
    marks[group] = word;
    counts[group] = found;
  }
};

struct ListMarks {
  const std::uint64_t* marks;
  const Index* ends;
  Index* out;

  GPUKIT_FUNCTION void operator()(Index group) const {
    Index* next = out + (group == 0 ? 0 : ends[group - 1]);
    Index i = group * marks_per_word;
    for (std::uint64_t word = marks[group]; word != 0; word >>= 1, ++i) {
      if ((word & 1) != 0) *next++ = i;
    }
  }
};

struct CopyIndex {
  Index* to;
  const Index* from;
  GPUKIT_FUNCTION void operator()(Index /*thread*/) const { *to = *from; }
};

/// `counts` is followed by room for as many again.
template <class Exec>
void list_marks(const Exec& exec, const char* label, Index groups, const std::uint64_t* marks,
                Index* counts, detail::FunctionRef<Index*(Index)> allocate) {
  scan_in(exec, plan_over_states(label, LaneGrid(1, groups, false), counts, sizeof(Index)),
          detail::Fold<Index, op::Add>{0}, false, counts + groups,
          detail::SlotsFor<Index, Index>{});
  auto* total = detail::workspace<Index>(exec, 1, MemoryKind::pinned);
  launch(exec, label, 1, CopyIndex{total, counts + groups - 1});
  exec.fence();
  Index* out = allocate(*total);
  if (out != nullptr) launch(exec, label, groups, ListMarks{marks, counts, out});
}

template <class T, class Exec, class Predicate>
void find(const Exec& exec, const detail::ElementPlan& plan, const Predicate& predicate,
          detail::FunctionRef<Index*(Index)> allocate) {
  const Index groups = divide_up(plan.walk.size, marks_per_word);
  auto* marks = detail::workspace<std::uint64_t>(exec, 3 * groups);
  auto* counts = reinterpret_cast<Index*>(marks + groups);
  launch(exec, plan.label, groups,
         MarkGroups<T, Predicate>{predicate, Pointers<1>::from(plan.origin), Indexer<1>(plan.walk),
                                  plan.walk.size, marks, counts});
  list_marks(exec, plan.label, groups, marks, counts, allocate);
  note_path(plan.flat);
}

}  // namespace gpukit::portable
