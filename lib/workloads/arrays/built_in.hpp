// What the built-in workloads share: their element types and their common parameters.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpukit/backend/workload.hpp"

namespace gpukit::workloads {

using Complex = Kokkos::complex<double>;
using Reals = Types<float, double>;
using Numbers = Types<float, double, std::int32_t, std::int64_t>;
using NumbersAndBytes = Types<float, double, std::int32_t, std::int64_t, std::uint8_t>;
using AllTypes = Types<float, double, std::int32_t, std::int64_t, std::int8_t, std::uint8_t,
                       std::int16_t, std::uint64_t, Complex>;

/// What sums and products of `T` are held in: integers widen to 64 bits.
template <class T>
using Total =
    std::conditional_t<std::is_integral_v<T>,
                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>, T>;

using reference::Values;

/// Offers both variants, and only the contiguous layout.
WorkloadInfo in_both_variants(std::string name, std::string description);

/// Offers both variants, every layout, and the parameter `offset`.
WorkloadInfo built_in(std::string name, std::string description,
                      std::vector<ParamInfo> params = {});

/// The parameter `values`: `ordinary`, or one of these.
ParamInfo values_param(const std::vector<Values>& unusual);
ParamInfo dim_param();

/// The inputs that `values` asks for, if the workload has that parameter. See `ordinary_values`.
reference::Pattern inputs_of(const Declaration& declaration, int degree);

/// Expects the formula on those inputs.
void expect_formula(Declaration& declaration, int degree, const reference::Formula& formula);

/// From the case's dtype, shape, variant, `dim` and `values`.
reference::Fold fold_of(const Declaration& declaration);

reference::Promise promise_of(const Declaration& declaration);

}  // namespace gpukit::workloads
