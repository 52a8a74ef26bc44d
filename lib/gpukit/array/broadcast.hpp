// Fused element-wise formulas in which scalars and extents of 1 stretch. Nothing here waits.
#pragma once

#include <tuple>
#include <utility>

#include "gpukit/array/detail/formula.hpp"
#include "gpukit/array/transform.hpp"

namespace gpukit {

/// A formula such as `a + b * c`, not yet computed. It holds a copy of each array or span in it.
template <class Term, class... Arrays>
struct Expression {
  Term term;
  std::tuple<Arrays...> arrays;
};

namespace detail {

template <class T>
inline constexpr bool is_expression = false;
template <class Term, class... Arrays>
inline constexpr bool is_expression<Expression<Term, Arrays...>> = true;

template <class T>
concept HasElements = ArrayLike<T> || is_expression<T>;

template <class X, class Y>
concept FormulaOperands = (HasElements<X> || HasElements<Y>)&&(
    HasElements<X> || std::is_arithmetic_v<X> ||
    is_complex<X>)&&(HasElements<Y> || std::is_arithmetic_v<Y> || is_complex<Y>);

template <class X>
auto as_expression(const X& x) {
  if constexpr (is_expression<X>) {
    return x;
  } else if constexpr (ArrayLike<X>) {
    return Expression<ArrayTerm<ValueOf<X>>, X>{{}, std::tuple<X>(x)};
  } else {
    return Expression<ScalarTerm<X>>{{x}, {}};
  }
}

template <class X>
using TermValue = typename decltype(as_expression(std::declval<X>()).term)::Value;

template <class Term, class... Arrays>
Expression<Term, Arrays...> expression_of(const Term& term, std::tuple<Arrays...> arrays) {
  return {term, std::move(arrays)};
}

template <class F, class... Parts>
auto call_on(const F& functor, const Parts&... parts) {
  return expression_of(call_term(functor, std::index_sequence_for<Parts...>{}, parts.term...),
                       std::tuple_cat(parts.arrays...));
}

template <class... Arrays>
Shape common_shape(const Arrays&... arrays) {
  const std::initializer_list<Operand> inputs{input(arrays)...};
  return broadcast_shape({inputs.begin(), inputs.size()});
}

}  // namespace detail

/// A call of the functor on arrays, scalars and expressions, as a part of a larger formula.
template <class F, class... Args>
auto lazy(const F& functor, const Args&... args) {
  using Result = typename detail::NewElement<F, detail::TermValue<Args>...>::type;
  if constexpr (detail::functor_fits<F, Result, detail::TermValue<Args>...>()) {
    return detail::call_on(functor, detail::as_expression(args)...);
  } else {
    return detail::as_expression(Result{});
  }
}

/// Computes the formula in one kernel. Every array in it stretches to the output's shape, with
/// dimensions matched from the last, or else this throws `Error`.
template <ExecutionSpace Exec, ArrayLike Out, class Term, class... Arrays>
void assign(const Exec& exec, const Out& out, const Expression<Term, Arrays...>& formula) {
  const auto run = [&](const Arrays&... arrays) {
    detail::run_transform(exec, "gpukit::broadcast",
                          {.stretch = true, .ordered = Term::takes_context},
                          detail::Formula<Term>{formula.term, out.size()}, out, arrays...);
  };
  std::apply(run, formula.arrays);
}

/// The same into a new array, of the shape to which all the formula's arrays stretch.
template <ExecutionSpace Exec, class Term, class... Arrays>
auto evaluate(const Exec& exec, const Expression<Term, Arrays...>& formula) {
  const Shape shape = std::apply(detail::common_shape<Arrays...>, formula.arrays);
  auto out = allocate<typename Term::Value>(exec, shape);
  gpukit::assign(exec, out, formula);
  return out;
}

/// As `transform`, but the arguments may also be scalars, and arrays stretch as in `assign`.
template <ExecutionSpace Exec, ArrayLike Out, class F, class... Args>
void broadcast(const Exec& exec, const Out& out, const F& functor, const Args&... args) {
  if constexpr ((ArrayLike<Args> && ...)) {
    detail::apply(exec, "gpukit::broadcast", true, out, functor, args...);
  } else if constexpr (detail::functor_fits<F, ValueOf<Out>, detail::TermValue<Args>...>()) {
    gpukit::assign(exec, out, lazy(functor, args...));
  }
}

template <ExecutionSpace Exec, class F, class... Args>
  requires(!ArrayLike<F>)
auto broadcast(const Exec& exec, const F& functor, const Args&... args) {
  return gpukit::evaluate(exec, lazy(functor, args...));
}

template <class X, class Y>
  requires detail::FormulaOperands<X, Y>
auto operator+(const X& x, const Y& y) {
  return lazy(op::Add{}, x, y);
}

template <class X, class Y>
  requires detail::FormulaOperands<X, Y>
auto operator-(const X& x, const Y& y) {
  return lazy(op::Subtract{}, x, y);
}

template <class X, class Y>
  requires detail::FormulaOperands<X, Y>
auto operator*(const X& x, const Y& y) {
  return lazy(op::Multiply{}, x, y);
}

template <class X, class Y>
  requires detail::FormulaOperands<X, Y>
auto operator/(const X& x, const Y& y) {
  return lazy(op::Divide{}, x, y);
}

template <detail::HasElements X>
auto operator-(const X& x) {
  return lazy(op::Negate{}, x);
}

}  // namespace gpukit
