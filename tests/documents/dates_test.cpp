// Dates, and the commit that a run names.
#include "driver/documents/dates.hpp"

#include "../io/support.hpp"
#include "driver/documents/commit.hpp"

namespace gpukit {

TEST_CASE("dates are read in each spelling, with their zones") {
  for (const std::string date :
       {"2024-03-01T12:00:00Z", "2024-03-01T06:00:00-06:00", "2024-03-01 12:00",
        "2024-03-01 13:30:00 +0130", "2024/03/01-12:00:00.000", "Fri Mar 1 13:00:00 2024 +0100",
        "Fri Mar 1 12:00:00 2024", "Fri, 1 Mar 2024 07:00:00 -0500", "1709294400",
        "1709294400 +0900", "@1709294400"}) {
    CAPTURE(date);
    CHECK(seconds_of_date(date) == 1709294400);
  }
  CHECK(seconds_of_date("2024-03-01T12:00:00.5Z") == 1709294400.5);
  CHECK(seconds_of_date("2024-03-01") == 1709251200);
}

TEST_CASE("a date is never read in part, and a commit's is refused by name") {
  for (const std::string date : {"2 days ago", "03/01/24 12:00:00", "Fri Mar 1 12:00", "20240301",
                                 "2024-03-01 01:00 PM", "1709294400000"}) {
    CHECK_FALSE(seconds_of_date(date));
    CHECK_REFUSED(check_commit_date(date), date);
  }
  CHECK_FALSE(seconds_of_date(""));
  CHECK_NOTHROW(check_commit_date(""));
}

TEST_CASE("the word HEAD names no commit") {
  Context context;
  context.commit = "HEAD";
  context.commit_subject = "Scheduled build";
  take_commit_from_tags(context);
  CHECK(context.commit.empty());
  CHECK(context.commit_subject.empty());
}

}  // namespace gpukit
