// Portable reductions: threads fold interleaved parts of each line, and later passes merge them.
#pragma once

#include "gpukit/array/detail/storage.hpp"
#include "gpukit/array/portable/indexer.hpp"
#include "gpukit/array/portable/launch.hpp"

namespace gpukit::portable {

/// Where a pass leaves its states: with the next pass, or, once a lane has one part, in the output.
template <class Fold, class Result>
struct PassOutput {
  using State = typename Fold::State;

  Fold fold;
  LaneGrid grid;
  State* states;
  Pointers<1> origin;
  Indexer<1> lanes;
  Index length;

  GPUKIT_FUNCTION void write(Index thread, const State& state) const {
    if (grid.parts() > 1) {
      states[thread] = state;
      return;
    }
    *reinterpret_cast<Result*>(lanes.locate(origin, thread).at[0]) =
        static_cast<Result>(fold.finish(state, length));
  }
};

template <class Fold, class Result, class... In>
struct FoldParts {
  using State = typename Fold::State;
  using Start = Pointers<1 + sizeof...(In)>;

  PassOutput<Fold, Result> out;
  Lines<1 + sizeof...(In)> lines;

  GPUKIT_FUNCTION void operator()(Index thread) const {
    const Fold& fold = out.fold;
    const LaneGrid::Place place = out.grid.place(thread);
    const Index step = out.grid.parts();
    const Start start = lines.start_of(place.lane);
    Index j = place.part;
    State state = fold.start;
    if (j != 0) {
      state = lift(j, lines.line.locate(start, j));
      j += step;
    }
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    // Four loads in flight hide the latency of a GPU's memory.
    for (; j + 3 * step < lines.length; j += 4 * step) {
      Start p[4];
      for (int k = 0; k < 4; ++k) p[k] = lines.line.locate(start, j + k * step);
      for (int k = 0; k < 4; ++k) state = fold.combine(state, lift(j + k * step, p[k]));
    }
#endif
    for (; j < lines.length; j += step) {
      state = fold.combine(state, lift(j, lines.line.locate(start, j)));
    }
    out.write(thread, state);
  }

  GPUKIT_FUNCTION State lift(Index position, const Start& p) const {
    return out.fold.lift(position, *In::in(p)...);
  }
};

template <class Fold, class Result>
struct MergeParts {
  PassOutput<Fold, Result> out;
  LaneGrid earlier;
  const typename Fold::State* states;

  GPUKIT_FUNCTION void operator()(Index thread) const {
    const LaneGrid::Place place = out.grid.place(thread);
    auto state = states[earlier.thread(place.lane, place.part)];
    for (Index j = place.part + out.grid.parts(); j < earlier.parts(); j += out.grid.parts()) {
      state = out.fold.combine(state, states[earlier.thread(place.lane, j)]);
    }
    out.write(thread, state);
  }
};

/// Enough parts to fill the device, and for neighbouring threads to share memory transactions.
inline LaneGrid reduction_grid(const detail::LinePlan& plan) {
  const bool lanes_first = plan.lanes_interleave();
  Index parts = std::min(divide_up(threads_to_fill_device, plan.lanes.size), plan.line.size / 16);
  if (!lanes_first) parts = std::max(parts, std::min<Index>(plan.line.size / 32, 16));
  return {plan.lanes.size, std::max<Index>(parts, 1), lanes_first};
}

template <class Exec, class Fold, class Out, class... In>
void reduce(const Exec& exec, const detail::LinePlan& plan, const Fold& fold,
            detail::Slots<Out, In...>) {
  using Result = typename Out::Element;
  constexpr Index parts_per_merge = 64;
  const LaneGrid grid = reduction_grid(plan);
  // Each pass has at most half the states of the one before.
  const Index room = grid.parts() > 1 ? 2 * grid.threads() : 0;
  PassOutput<Fold, Result> out{fold,
                               grid,
                               detail::workspace<typename Fold::State>(exec, room),
                               Pointers<1>::from(plan.origin),
                               Indexer<1>(plan.lanes),
                               plan.line.size};
  launch(exec, plan.label, grid.threads(),
         FoldParts<Fold, Result, In...>{out, Lines<1 + sizeof...(In)>(plan)});
  while (out.grid.parts() > 1) {
    const LaneGrid earlier = out.grid;
    const auto* states = std::exchange(out.states, out.states + earlier.threads());
    out.grid = earlier.with_parts(divide_up(earlier.parts(), parts_per_merge));
    launch(exec, plan.label, out.grid.threads(), MergeParts<Fold, Result>{out, earlier, states});
  }
  note_path(plan.flat);
}

}  // namespace gpukit::portable
