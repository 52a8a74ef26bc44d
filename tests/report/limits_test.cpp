// Renderings stay within what their readers take.
#include <doctest/doctest.h>

#include "../judge/made_up.hpp"
#include "driver/report/render.hpp"

namespace gpukit {
namespace {

TEST_CASE("Markdown fits a step summary and JUnit fits GitLab, however much there is to say") {
  const std::string loud(3000, '\x01');
  Report report = made_up::report({}, loud);
  for (int i = 0; i < 2000; ++i) {
    const std::string id = "reduce.sum/serial/f32/" + std::to_string(i);
    report.results.push_back(made_up::untimed(id + "/plain", Status::crashed, loud + loud));
    report.results.push_back(made_up::timed(id + "/tuned/p=" + std::string(900, '|'), {1e-3}));
  }
  report.context.warnings.assign(100, {loud, loud});
  const std::string markdown = render(report, Format::markdown).text;
  CHECK(markdown.size() < (1 << 20));
  CHECK(markdown.starts_with("## INCOMPLETE"));
  CHECK(render(report, Format::junit).text.size() < 30'000'000);
}

}  // namespace
}  // namespace gpukit
