// Portable scans: total each segment of a line, scan the totals, and scan each segment from its
// own.
#pragma once

#include "gpukit/array/detail/storage.hpp"
#include "gpukit/array/portable/indexer.hpp"
#include "gpukit/array/portable/launch.hpp"

namespace gpukit::portable {

/// One thread for each segment of consecutive elements, so the operation need not commute.
template <class Fold, class Out, class In>
struct ScanSegments {
  using State = typename Fold::State;

  Fold fold;
  Lines<2> lines;
  LaneGrid grid;
  Index segment;
  State* carries;  ///< One for each thread; unused if a line is one segment.
  bool exclusive;
  bool only_totals;

  GPUKIT_FUNCTION void operator()(Index thread) const {
    const LaneGrid::Place place = grid.place(thread);
    const Pointers<2> start = lines.start_of(place.lane);
    const Index begin = place.part * segment;
    const Index end = begin + segment < lines.length ? begin + segment : lines.length;
    State state = grid.parts() > 1 && !only_totals ? carries[thread] : fold.start;
    for (Index j = begin; j < end; ++j) {
      const Pointers<2> p = lines.line.locate(start, j);
      if (only_totals) {
        const State next = fold.lift(j, *In::in(p));
        state = j == begin ? next : fold.combine(state, next);
      } else {
        fold.advance(state, *Out::in(p), *In::in(p), exclusive);
      }
    }
    if (only_totals) carries[thread] = state;
  }
};

/// Long segments only where neighbouring threads still read neighbouring memory.
inline Index segment_length(const detail::LinePlan& plan) {
  constexpr Index shortest = 32;
  if (!plan.lanes_interleave()) return shortest;
  const Index parts = divide_up(threads_to_fill_device, plan.lanes.size);
  return std::max(shortest, divide_up(plan.line.size, parts));
}

/// How many states `scan_in` needs. Each level has at most half those of the one before.
inline Index scan_room(const detail::LinePlan& plan) {
  const Index parts = divide_up(plan.line.size, segment_length(plan));
  return parts > 1 ? 2 * plan.lanes.size * parts : 0;
}

/// A scan in place of one state for each thread of the grid.
inline detail::LinePlan plan_over_states(const char* label, const LaneGrid& grid, void* states,
                                         int state_bytes) {
  const Mapping mapping =
      strided_mapping({grid.lanes(), grid.parts()}, {grid.thread(1, 0), grid.thread(0, 1)});
  const detail::Operand both{static_cast<char*>(states), &mapping, state_bytes, Memory{}};
  detail::Operand operands[] = {both, both};
  return detail::plan_scan({label, operands, false, [](detail::Operand&) {}}, 1);
}

template <class Exec, class Fold, class Out, class In>
void scan_in(const Exec& exec, const detail::LinePlan& plan, const Fold& fold, bool exclusive,
             typename Fold::State* room, detail::Slots<Out, In>) {
  using State = typename Fold::State;
  const Index segment = segment_length(plan);
  const LaneGrid grid(plan.lanes.size, divide_up(plan.line.size, segment), plan.lanes_interleave());
  ScanSegments<Fold, Out, In> kernel{fold, Lines<2>(plan), grid, segment, room, exclusive, true};
  if (grid.parts() > 1) {
    launch(exec, plan.label, grid.threads(), kernel);
    scan_in(exec, plan_over_states(plan.label, grid, room, sizeof(State)), fold, true,
            room + grid.threads(), detail::SlotsFor<State, State>{});
  }
  kernel.only_totals = false;
  launch(exec, plan.label, grid.threads(), kernel);
}

template <class Exec, class Fold, class Out, class In>
void scan(const Exec& exec, const detail::LinePlan& plan, const Fold& fold, bool exclusive,
          detail::Slots<Out, In> slots) {
  auto* room = detail::workspace<typename Fold::State>(exec, scan_room(plan));
  scan_in(exec, plan, fold, exclusive, room, slots);
  note_path(plan.flat);
}

}  // namespace gpukit::portable
