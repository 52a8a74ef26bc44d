// Which commit a run measured.
#include "driver/documents/commit.hpp"

#include <array>
#include <cstdlib>

#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

struct CommitVariables {
  const char* commit;
  const char* message = "";
  const char* date = "";
};

constexpr std::array<CommitVariables, 8> ci_services{{
    {"GITHUB_SHA"},
    {"CI_COMMIT_SHA", "CI_COMMIT_TITLE", "CI_COMMIT_TIMESTAMP"},
    {"BUILDKITE_COMMIT", "BUILDKITE_MESSAGE"},
    {"BUILD_SOURCEVERSION", "BUILD_SOURCEVERSIONMESSAGE"},
    {"TRAVIS_COMMIT", "TRAVIS_COMMIT_MESSAGE"},
    {"CIRCLE_SHA1"},
    {"BITBUCKET_COMMIT"},
    {"GIT_COMMIT"},
}};

std::string first_line_of_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : split(value, '\n').front();
}

}  // namespace

void take_commit_from_environment(Context& context) {
  for (const CommitVariables& service : ci_services) {
    context.commit = first_line_of_variable(service.commit);
    if (context.commit.empty()) continue;
    context.commit_subject = first_line_of_variable(service.message);
    context.commit_date = first_line_of_variable(service.date);
    return;
  }
}

void take_commit_from_tags(Context& context) {
  const auto take = [&](const std::string& tag, std::string& field) {
    if (const auto found = context.tags.find(tag); found != context.tags.end()) {
      field = found->second;
    }
  };
  // Buildkite gives this for a build that was started by hand or by a schedule.
  if (context.commit == "HEAD") context.commit = context.commit_date = context.commit_subject = "";
  const std::string earlier = context.commit;
  take("commit", context.commit);
  // A tag may shorten the hash, or name another commit altogether.
  if (!earlier.starts_with(context.commit)) context.commit_date = context.commit_subject = "";
  take("commit_date", context.commit_date);
  take("commit_subject", context.commit_subject);
}

}  // namespace gpukit
