// All that a workload's file needs: how to describe it, declare its cases and register it.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpukit/backend/bench.hpp"
#include "gpukit/harness/registry.hpp"
#include "gpukit/reference/folds.hpp"

namespace gpukit {

/// Offers the `plain` variant and the contiguous layout, at any rank. Change the result for more.
WorkloadInfo describe(std::string name, std::string description,
                      std::vector<ParamInfo> params = {});

struct WorkloadDescription {
  std::string name;
  std::string description;
  Extents shape = {};  ///< What runs if the user gives none. It also fixes the rank.
  std::vector<std::string> variants = {"plain"};
  std::vector<ParamInfo> params = {};
  std::vector<Layout> layouts = {Layout::contiguous};
  int revision = 1;
};

WorkloadInfo describe(const WorkloadDescription& workload);

ParamInfo real_param(std::string name, double default_value, std::string description);
ParamInfo integer_param(std::string name, std::int64_t default_value, std::string description,
                        std::optional<std::int64_t> min = {}, std::optional<std::int64_t> max = {});

/// The first choice is the default.
ParamInfo choice_param(std::string name, std::vector<std::string> choices, std::string description);

/// The default, an empty path, names no file.
ParamInfo path_param(std::string name, std::string description, std::string default_path = "");

/// Says that a parameter changes how these variants work, and not what they compute. Its values
/// then compete for the fastest. `sweep` is what runs if the user gives none.
ParamInfo tuning(ParamInfo param, const std::vector<std::string>& variants,
                 std::vector<ParamValue> sweep = {});

template <class... T>
struct Types {};

/// Adds a workload to the worker, for every execution space and each of the element types, of which
/// the first is the default. `Declarer` has a member
///
///     template <class Exec, class T> void declare(Bench<Exec, T>& bench) const;
template <class Declarer, class... T>
class Register {
 public:
  Register(WorkloadInfo info, Declarer declarer = {}) {
    info.dtypes = {reference::dtype_of<T>()...};
    register_workload({std::move(info), [declarer](Declaration& declaration) {
                         for_each_space(Dispatch{declarer, declaration});
                       }});
  }

 private:
  struct Dispatch {
    const Declarer& declarer;
    Declaration& declaration;

    template <class Exec>
    void operator()(std::type_identity<Exec>) const {
      if (declaration.spec().backend == backend_name<Exec>()) (declare_if_chosen<Exec, T>(), ...);
    }

    /// Cold, because optimising every declaration for speed would double the time to build. The
    /// kernels are called from elsewhere, and are optimised in full.
    template <class Exec, class Element>
    __attribute__((cold, noinline)) void declare_if_chosen() const {
      Bench<Exec, Element> bench(declaration);
      if (declaration.spec().dtype == bench.dtype) declarer.declare(bench);
    }
  };
};

template <class Declarer, class... T>
class Register<Declarer, Types<T...>> : public Register<Declarer, T...> {
 public:
  Register(WorkloadInfo info, Declarer declarer = {})
      : Register<Declarer, T...>(std::move(info), declarer) {}
};

}  // namespace gpukit
