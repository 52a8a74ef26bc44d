// The standard algorithms, one line each, and the functors that they are given.
#pragma once

#include "workloads/tables/table.hpp"

namespace gpukit::tables {

/// What a row needs of its arguments, or leaves unspecified.
enum class Needs {
  nothing,
  needle,       ///< `y` is short, and often part of `x`.
  rival,        ///< `y` is like `x`, but may have another length.
  partitioned,  ///< `x` is, by `below`.
  kept_before,  ///< `x` is unspecified from the returned place on.
  kept_after,   ///< `x` is unspecified before the returned place.
  any_akin,     ///< Of a run of akin elements, any may be kept. Kokkos's is not the standard's.
};

struct Below {
  int limit;
  KOKKOS_FUNCTION bool operator()(int a) const { return a < limit; }
};
/// Unlike `==` and `<`, so that an algorithm which ignores them shows. Unequal values may tie.
struct Akin {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a / 2 == b / 2; }
};
struct Before {
  bool descends;
  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    return descends ? a / 2 > b / 2 : a / 2 < b / 2;
  }
};
/// Each kind is associative and commutative. 0 is not neutral to the last.
struct Join {
  enum Kind { sum, exclusive_or, sum_and_one };
  int kind;
  KOKKOS_FUNCTION int operator()(int a, int b) const {
    return kind == exclusive_or ? a ^ b : a + b + (kind == sum_and_one ? 1 : 0);
  }
};
struct Mix {
  KOKKOS_FUNCTION int operator()(int a, int b) const { return 3 * a - b; }
};
struct Twist {
  KOKKOS_FUNCTION int operator()(int a) const { return 2 * a + 1; }
};
struct Bump {
  KOKKOS_FUNCTION void operator()(int& a) const { a += 5; }
};
struct Seven {
  KOKKOS_FUNCTION int operator()() const { return 7; }
};

}  // namespace gpukit::tables

// CALL runs the algorithm. ALL is a whole range, AT its start, END its end, and CUT a range with a
// place `count` in it. `place` and `places` turn iterators into numbers.
// READ and FROM are ALL and AT with constant iterators. They stand where the overload for Views has
// those, so that both overloads share one kernel.
// clang-format off
#define GPUKIT_ALGORITHMS(ROW, CALL, ALL, READ, AT, FROM, END, CUT) \
  ROW("adjacent_difference", nothing, place(CALL(adjacent_difference, READ(x), AT(out)), out)) \
  ROW("adjacent_difference.op", nothing, place(CALL(adjacent_difference, READ(x), AT(out), Mix()), out)) \
  ROW("adjacent_find", nothing, place(CALL(adjacent_find, ALL(x)), x)) \
  ROW("adjacent_find.op", nothing, place(CALL(adjacent_find, ALL(x), before), x)) \
  ROW("all_of", nothing, CALL(all_of, READ(x), below)) \
  ROW("any_of", nothing, CALL(any_of, READ(x), below)) \
  ROW("none_of", nothing, CALL(none_of, READ(x), below)) \
  ROW("copy", nothing, place(CALL(copy, READ(x), AT(out)), out)) \
  ROW("copy_backward", nothing, place(CALL(copy_backward, READ(x), END(out)), out)) \
  ROW("copy_if", nothing, place(CALL(copy_if, READ(x), AT(out), below), out)) \
  ROW("copy_n", nothing, place(CALL(copy_n, FROM(x), count, AT(out)), out)) \
  ROW("count", nothing, CALL(count, READ(x), value)) \
  ROW("count_if", nothing, CALL(count_if, READ(x), below)) \
  ROW("equal", nothing, CALL(equal, READ(x), FROM(y))) \
  ROW("equal.op", nothing, CALL(equal, READ(x), FROM(y), Akin())) \
  ROW("equal.two_ranges", rival, CALL(equal, cbegin(x), cend(x), cbegin(y), cend(y))) \
  ROW("exclusive_scan", nothing, place(CALL(exclusive_scan, READ(x), AT(out), value), out)) \
  ROW("exclusive_scan.op", nothing, place(CALL(exclusive_scan, READ(x), AT(out), value, join), out)) \
  ROW("exclusive_scan.in_place", nothing, place(CALL(exclusive_scan, READ(x), AT(x), value), x)) \
  ROW("fill", nothing, (CALL(fill, ALL(x), value), 0)) \
  ROW("fill_n", nothing, place(CALL(fill_n, AT(x), count, value), x)) \
  ROW("find", nothing, place(CALL(find, ALL(x), value), x)) \
  ROW("find_end", needle, place(CALL(find_end, ALL(x), ALL(y)), x)) \
  ROW("find_end.op", needle, place(CALL(find_end, ALL(x), ALL(y), Akin()), x)) \
  ROW("find_first_of", needle, place(CALL(find_first_of, ALL(x), ALL(y)), x)) \
  ROW("find_first_of.op", needle, place(CALL(find_first_of, ALL(x), ALL(y), before), x)) \
  ROW("find_if", nothing, place(CALL(find_if, ALL(x), below), x)) \
  ROW("find_if_not", nothing, place(CALL(find_if_not, ALL(x), below), x)) \
  ROW("for_each", nothing, (CALL(for_each, ALL(x), Bump()), 0)) \
  ROW("for_each_n", nothing, place(CALL(for_each_n, AT(x), count, Bump()), x)) \
  ROW("generate", nothing, (CALL(generate, ALL(x), Seven()), 0)) \
  ROW("generate_n", nothing, place(CALL(generate_n, AT(x), count, Seven()), x)) \
  ROW("inclusive_scan", nothing, place(CALL(inclusive_scan, READ(x), AT(out)), out)) \
  ROW("inclusive_scan.op", nothing, place(CALL(inclusive_scan, READ(x), AT(out), join), out)) \
  ROW("inclusive_scan.init", nothing, place(CALL(inclusive_scan, READ(x), AT(out), join, value), out)) \
  ROW("inclusive_scan.in_place", nothing, place(CALL(inclusive_scan, READ(x), AT(x)), x)) \
  ROW("is_partitioned", nothing, CALL(is_partitioned, READ(x), below)) \
  ROW("is_sorted", nothing, CALL(is_sorted, READ(x))) \
  ROW("is_sorted.op", nothing, CALL(is_sorted, READ(x), before)) \
  ROW("is_sorted_until", nothing, place(CALL(is_sorted_until, ALL(x)), x)) \
  ROW("is_sorted_until.op", nothing, place(CALL(is_sorted_until, ALL(x), before), x)) \
  ROW("lexicographical_compare", rival, CALL(lexicographical_compare, READ(x), READ(y))) \
  ROW("lexicographical_compare.op", rival, CALL(lexicographical_compare, READ(x), READ(y), before)) \
  ROW("max_element", nothing, place(CALL(max_element, ALL(x)), x)) \
  ROW("max_element.op", nothing, place(CALL(max_element, ALL(x), before), x)) \
  ROW("min_element", nothing, place(CALL(min_element, ALL(x)), x)) \
  ROW("min_element.op", nothing, place(CALL(min_element, ALL(x), before), x)) \
  ROW("minmax_element", nothing, places(CALL(minmax_element, ALL(x)), x, x)) \
  ROW("minmax_element.op", nothing, places(CALL(minmax_element, ALL(x), before), x, x)) \
  ROW("mismatch", rival, places(CALL(mismatch, ALL(x), ALL(y)), x, y)) \
  ROW("mismatch.op", rival, places(CALL(mismatch, ALL(x), ALL(y), Akin()), x, y)) \
  ROW("move", nothing, place(CALL(move, ALL(x), AT(out)), out)) \
  ROW("move_backward", nothing, place(CALL(move_backward, ALL(x), END(out)), out)) \
  ROW("partition_copy", nothing, places(CALL(partition_copy, READ(x), AT(out), AT(y), below), out, y)) \
  ROW("partition_point", partitioned, place(CALL(partition_point, ALL(x), below), x)) \
  ROW("reduce", nothing, CALL(reduce, READ(x))) \
  ROW("reduce.init", nothing, CALL(reduce, READ(x), value)) \
  ROW("reduce.op", nothing, CALL(reduce, READ(x), value, join)) \
  ROW("remove", kept_before, place(CALL(remove, ALL(x), value), x)) \
  ROW("remove_copy", nothing, place(CALL(remove_copy, READ(x), AT(out), value), out)) \
  ROW("remove_copy_if", nothing, place(CALL(remove_copy_if, READ(x), AT(out), below), out)) \
  ROW("remove_if", kept_before, place(CALL(remove_if, ALL(x), below), x)) \
  ROW("replace", nothing, (CALL(replace, ALL(x), value, count), 0)) \
  ROW("replace_copy", nothing, place(CALL(replace_copy, READ(x), AT(out), value, count), out)) \
  ROW("replace_copy_if", nothing, place(CALL(replace_copy_if, READ(x), AT(out), below, count), out)) \
  ROW("replace_if", nothing, (CALL(replace_if, ALL(x), below, count), 0)) \
  ROW("reverse", nothing, (CALL(reverse, ALL(x)), 0)) \
  ROW("reverse_copy", nothing, place(CALL(reverse_copy, READ(x), AT(out)), out)) \
  ROW("rotate", nothing, place(CALL(rotate, CUT(x)), x)) \
  ROW("rotate_copy", nothing, place(CALL(rotate_copy, CUT(x), AT(out)), out)) \
  ROW("search", needle, place(CALL(search, ALL(x), ALL(y)), x)) \
  ROW("search.op", needle, place(CALL(search, ALL(x), ALL(y), Akin()), x)) \
  ROW("search_n", nothing, place(CALL(search_n, ALL(x), run, value), x)) \
  ROW("search_n.op", nothing, place(CALL(search_n, ALL(x), run, value, Akin()), x)) \
  ROW("shift_left", kept_before, place(CALL(shift_left, ALL(x), count), x)) \
  ROW("shift_right", kept_after, place(CALL(shift_right, ALL(x), count), x)) \
  ROW("swap_ranges", nothing, place(CALL(swap_ranges, ALL(x), AT(y)), y)) \
  ROW("transform", nothing, place(CALL(transform, ALL(x), AT(out), Twist()), out)) \
  ROW("transform.two_ranges", nothing, place(CALL(transform, ALL(x), AT(y), AT(out), Mix()), out)) \
  ROW("transform_exclusive_scan", nothing, place(CALL(transform_exclusive_scan, READ(x), AT(out), value, join, Twist()), out)) \
  ROW("transform_inclusive_scan", nothing, place(CALL(transform_inclusive_scan, READ(x), AT(out), join, Twist()), out)) \
  ROW("transform_inclusive_scan.init", nothing, place(CALL(transform_inclusive_scan, READ(x), AT(out), join, Twist(), value), out)) \
  ROW("transform_reduce", nothing, CALL(transform_reduce, READ(x), FROM(y), value)) \
  ROW("transform_reduce.op", nothing, CALL(transform_reduce, READ(x), value, join, Twist())) \
  ROW("transform_reduce.two_ranges", nothing, CALL(transform_reduce, READ(x), FROM(y), value, join, Mix())) \
  ROW("unique", kept_before, place(CALL(unique, ALL(x)), x)) \
  ROW("unique.op", any_akin, place(CALL(unique, ALL(x), Akin()), x)) \
  ROW("unique_copy", nothing, place(CALL(unique_copy, READ(x), AT(out)), out)) \
  ROW("unique_copy.op", any_akin, place(CALL(unique_copy, READ(x), AT(out), Akin()), out))
// clang-format on

// The two ways to spell a range, as the last six arguments of GPUKIT_ALGORITHMS.
#define GPUKIT_VIEW(x) x
#define GPUKIT_VIEW_CUT(x) x, count
#define GPUKIT_ALL(x) begin(x), end(x)
#define GPUKIT_READ(x) cbegin(x), cend(x)
#define GPUKIT_CUT(x) begin(x), begin(x) + count, end(x)
#define GPUKIT_ON_VIEWS(ROW, CALL)                                                              \
  GPUKIT_ALGORITHMS(ROW, CALL, GPUKIT_VIEW, GPUKIT_VIEW, GPUKIT_VIEW, GPUKIT_VIEW, GPUKIT_VIEW, \
                    GPUKIT_VIEW_CUT)
#define GPUKIT_ON_ITERATORS(ROW, CALL) \
  GPUKIT_ALGORITHMS(ROW, CALL, GPUKIT_ALL, GPUKIT_READ, begin, cbegin, end, GPUKIT_CUT)
