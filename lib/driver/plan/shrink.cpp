// Shrinks a case that fails to a small and ordinary one that still does.
#include "driver/plan/shrink.hpp"

#include <algorithm>
#include <cmath>

#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

class Shrinker {
 public:
  Shrinker(Case spec, const WorkloadInfo& workload, const std::function<bool(const Case&)>& fails)
      : spec_(std::move(spec)), workload_(workload), fails_(fails) {}

  Case run() {
    // A smaller shape makes every later try cheaper, and simpler axes may allow a smaller one yet.
    shorten_extents();
    const Case shortened = spec_;
    use_defaults();
    merge_dimensions();
    for (int threads = 1; threads < spec_.threads; threads += std::max(threads / 4, 1)) {
      attempt([&](Case& spec) { spec.threads = threads; });
    }
    if (spec_ != shortened) shorten_extents();
    if (workload_.role == Role::table && spec_.shape[0] == 1) {
      attempt([](Case& spec) { spec.shape[0] = 0; });
    }
    return spec_;
  }

 private:
  bool attempt(const std::function<void(Case&)>& change) {
    Case candidate = spec_;
    change(candidate);
    candidate.id = case_id(candidate, workload_);
    if (candidate.id == spec_.id || !fails_(candidate)) return false;
    spec_ = std::move(candidate);
    return true;
  }

  void use_defaults() {
    attempt([&](Case& spec) { spec.layout = workload_.layouts.front(); });
    attempt([](Case& spec) { spec.memory = MemoryKind::device; });
    for (const ParamInfo& param : workload_.params) {
      if (param.kind == ParamKind::path || param.meaning == ParamMeaning::operation) continue;
      attempt([&](Case& spec) { spec.params[param.name] = normalized(param.default_value); });
      const auto* usual = std::get_if<std::int64_t>(&param.default_value);
      const auto* value = std::get_if<std::int64_t>(&spec_.params[param.name]);
      if (usual != nullptr && value != nullptr && *value > *usual) {
        attempt([&](Case& spec) { spec.params[param.name] = *usual + 1; });
      }
    }
  }

  void merge_dimensions() {
    for (std::size_t dim = spec_.shape.size(); dim-- > 1;) {
      if (std::ssize(spec_.shape) <= workload_.min_rank) return;
      attempt([&](Case& spec) {
        spec.shape[dim - 1] *= spec.shape[dim];
        spec.shape.erase(spec.shape.begin() + dim);
      });
    }
  }

  /// Bisects each extent's magnitude. A large one is not worth knowing to better than an eighth.
  void shorten_extents() {
    for (std::size_t dim = 0; dim < spec_.shape.size(); ++dim) {
      std::int64_t passing = 0;
      while (spec_.shape[dim] - passing > (passing < 1024 ? 1 : passing / 8)) {
        const auto middle = std::llround(std::sqrt(1.0 * passing * spec_.shape[dim]));
        const auto extent = std::clamp<std::int64_t>(middle, passing + 1, spec_.shape[dim] - 1);
        if (!attempt([&](Case& spec) { spec.shape[dim] = extent; })) passing = extent;
      }
    }
  }

  Case spec_;
  const WorkloadInfo& workload_;
  const std::function<bool(const Case&)>& fails_;
};

}  // namespace

Case shrink(Case spec, const WorkloadInfo& workload,
            const std::function<bool(const Case&)>& fails) {
  return Shrinker(std::move(spec), workload, fails).run();
}

}  // namespace gpukit
