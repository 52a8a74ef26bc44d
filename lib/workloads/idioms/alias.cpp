// alias.*: the array library, where the output is the input or overlaps it.
#include "gpukit/array/copy.hpp"
#include "gpukit/array/scan.hpp"
#include "gpukit/array/views.hpp"
#include "workloads/idioms/idiom.hpp"

namespace gpukit::idioms {
namespace {

/// Two parts of one operand, each of the case's length. The output lies `shift` after the input.
struct Overlap {
  Index count;
  Index input;
  Index output;
  double* elements;
  Span<double> whole;

  Span<double> part(Index first) const { return slice(whole, {{first, first + count}}); }
};

template <class Exec>
Overlap overlap_of(Bench<Exec, double>& bench) {
  const Index count = count_of(bench.declaration());
  const Index shift = bench.integer("shift");
  const Index length = count + std::abs(shift);
  double* x = bench.state("x", view_of<double*>(length), whole_numbers(-1000, 1000)).data();
  const Buffer<Exec, double> buffer(bench.declaration(), 0);
  return {count, std::max<Index>(-shift, 0), std::max<Index>(shift, 0), x, buffer.span()};
}

void expect_as_if_copied(Declaration& declaration, const Overlap& overlap, bool accumulates) {
  set_reference(declaration, [=](const HostViews& host) {
    double* x = &host(overlap.elements);
    const std::vector<double> input(x + overlap.input, x + overlap.input + overlap.count);
    double sum = 0;
    for (Index i = 0; i < overlap.count; ++i) {
      sum += input[i];
      x[overlap.output + i] = accumulates ? sum : input[i];
    }
  });
}

struct Aliased {
  bool is_scan;

  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const Overlap overlap = overlap_of(bench);
    expect_as_if_copied(bench.declaration(), overlap, is_scan);
    bench.bytes(0, 0);
    bench.tuned([overlap, scans = is_scan, exec = Exec()] {
      const Span<double> out = overlap.part(overlap.output);
      const Span<double> x = overlap.part(overlap.input);
      scans ? gpukit::cumsum(exec, out, x, ScanOptions{}, 0.0) : gpukit::copy(exec, out, x);
    });
  }
};

WorkloadInfo alias_info(const char* name, const char* description) {
  const ParamInfo shift = integer_param(
      "shift", 0, "Elements by which the output lies after the input; 0 is in place", -4096, 4096);
  // With no shape of its own, so that `soak` also draws arrays beyond the cache.
  WorkloadInfo info = idiom({.name = name,
                             .description = description,
                             .variants = {"tuned"},
                             .params = {swept(shift, {0, 1, -1, 67})}});
  info.max_rank = 1;
  return info;
}

const Register<Aliased, double> alias_scan(alias_info("alias.scan", "cumsum onto its own input"),
                                           {true});
const Register<Aliased, double> alias_copy(alias_info("alias.copy", "copy onto its own input"),
                                           {false});

}  // namespace
}  // namespace gpukit::idioms
