// All that a workload's file needs: how to describe it, declare its cases and register it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "gpukit/backend/bench.hpp"
#include "gpukit/harness/describe.hpp"
#include "gpukit/harness/registry.hpp"
#include "gpukit/reference/folds.hpp"

namespace gpukit {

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
