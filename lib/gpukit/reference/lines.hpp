// Folds and scans the lines of an array in parallel, for any associative operation.
//
// An operation has a `Term` type, a `State` whose default is the identity, `load(first, n, terms)`
// for a block of consecutive terms, `add(state, term, position)` and `join(state, later)`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "gpukit/reference/parallel.hpp"
#include "gpukit/reference/placement.hpp"
#include "gpukit/reference/tally.hpp"

namespace gpukit::reference {

/// An array seen as `outer` slabs, each of `length` rows and `inner` columns. A line is one column
/// of one slab.
struct Lines {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;

  /// Along `dim`, or else one line through the whole array. Each lane has its own lines.
  static Lines of(const Extents& shape, std::optional<int> dim, std::int64_t lanes) {
    if (!dim) return {1, element_count(shape), lanes};
    const auto at = shape.begin() + *dim;
    return {element_count({shape.begin(), at}), *at, element_count({at + 1, shape.end()}) * lanes};
  }
};

/// Work is shared out as bundles of up to a block of neighbouring lines. When there are only a few
/// bundles, each is also cut into segments of rows.
template <class Operation>
class LineWalker {
 public:
  using State = typename Operation::State;
  using Term = typename Operation::Term;

  LineWalker(const Operation& operation, const Lines& lines)
      : operation_(operation),
        lines_(lines),
        width_(std::min(lines.inner, block_size)),
        tiles_((lines.inner + block_size - 1) / block_size),
        bundles_(lines.outer * tiles_) {
    const std::int64_t size = std::max<std::int64_t>(lines.length * width_, 1);
    segments_ = std::max<std::int64_t>(
        std::min(size / task_size, most_segments / std::max<std::int64_t>(bundles_, 1)), 1);
    grain_ = std::max<std::int64_t>(task_size / size, 1);
  }

  /// Calls `judge(first line, n, states, tally)` with the folds of each bundle's lines.
  template <class Judge>
  Validation fold(const Tally& empty, const Judge& judge) const {
    const std::vector<State> parts = fold_segments(segments_ > 1 ? segments_ : 0);
    return check_ranges(bundles_, grain_, empty, [&](auto begin, auto end, Tally& tally) {
      std::vector<State> states(width_);
      for (std::int64_t bundle = begin; bundle < end; ++bundle) {
        std::fill(states.begin(), states.end(), State{});
        const Piece piece = piece_of(bundle * segments_);
        if (segments_ == 1) {
          fold_piece(piece, states.data());
        } else {
          join_segments(parts, bundle, segments_, states);
        }
        judge(piece.slab * lines_.inner + piece.column, piece.width, states.data(), tally);
      }
    });
  }

  /// Calls `judge(first, n, states, tally)` with the prefixes at each block of consecutive
  /// positions. `start(column)` gives the state before a line's first term.
  template <class Start, class Judge>
  Validation scan(const Start& start, bool exclusive, const Tally& empty,
                  const Judge& judge) const {
    const std::vector<State> parts = fold_segments(segments_ - 1);
    const auto scan_pieces = [&](std::int64_t begin, std::int64_t end, Tally& tally) {
      std::vector<State> states(width_);
      std::vector<State> prefixes(block_size);
      for (std::int64_t number = begin; number < end; ++number) {
        const Piece piece = piece_of(number);
        for (std::int64_t c = 0; c < piece.width; ++c) states[c] = start(piece.column + c);
        join_segments(parts, number / segments_, number % segments_, states);
        walk(piece, [&](std::int64_t first, std::int64_t row, std::int64_t n, const Term* terms) {
          for (std::int64_t c = 0; c < piece.width; ++c) {
            State state = states[c];
            for (std::int64_t i = c, r = row; i < n; i += piece.width, ++r) {
              if (exclusive) prefixes[i] = state;
              operation_.add(state, terms[i], r);
              if (!exclusive) prefixes[i] = state;
            }
            states[c] = state;
          }
          judge(first, n, prefixes.data(), tally);
        });
      }
    };
    return check_ranges(bundles_ * segments_, grain_, empty, scan_pieces);
  }

 private:
  static constexpr std::int64_t most_segments = 256;

  /// One segment of one bundle.
  struct Piece {
    std::int64_t slab, first_row, end_row, column, width;
  };

  Piece piece_of(std::int64_t number) const {
    const std::int64_t bundle = number / segments_;
    const std::int64_t segment = number % segments_;
    const std::int64_t column = bundle % tiles_ * block_size;
    return {bundle / tiles_, lines_.length * segment / segments_,
            lines_.length * (segment + 1) / segments_, column,
            std::min(width_, lines_.inner - column)};
  }

  /// Calls `visit(first, row, n, terms)` on blocks of whole rows of the piece.
  template <class Visit>
  void walk(const Piece& piece, const Visit& visit) const {
    Term terms[block_size];
    const std::int64_t rows = tiles_ == 1 ? block_size / piece.width : 1;
    for (std::int64_t row = piece.first_row; row < piece.end_row; row += rows) {
      const std::int64_t first = (piece.slab * lines_.length + row) * lines_.inner + piece.column;
      const std::int64_t n = std::min(rows, piece.end_row - row) * piece.width;
      operation_.load(first, n, terms);
      visit(first, row, n, terms);
    }
  }

  void fold_piece(const Piece& piece, State* states) const {
    walk(piece, [&](std::int64_t, std::int64_t row, std::int64_t n, const Term* terms) {
      for (std::int64_t c = 0; c < piece.width; ++c) {
        State state = states[c];
        for (std::int64_t i = c, r = row; i < n; i += piece.width, ++r) {
          operation_.add(state, terms[i], r);
        }
        states[c] = state;
      }
    });
  }

  /// The folds of each bundle's first `count` segments.
  std::vector<State> fold_segments(std::int64_t count) const {
    if (count == 0) return {};
    std::vector<State> parts(bundles_ * segments_ * width_);
    parallel_ranges(bundles_ * segments_, 1, [&](std::int64_t number, std::int64_t) {
      if (number % segments_ < count) fold_piece(piece_of(number), &parts[number * width_]);
    });
    return parts;
  }

  void join_segments(const std::vector<State>& parts, std::int64_t bundle, std::int64_t count,
                     std::vector<State>& states) const {
    for (std::int64_t segment = 0; segment < count; ++segment) {
      const State* part = &parts[(bundle * segments_ + segment) * width_];
      for (std::int64_t c = 0; c < width_; ++c) operation_.join(states[c], part[c]);
    }
  }

  const Operation& operation_;
  Lines lines_;
  std::int64_t width_;
  std::int64_t tiles_;
  std::int64_t bundles_;
  std::int64_t segments_;
  std::int64_t grain_;
};

}  // namespace gpukit::reference
