// Input within its limit, and output that never leaves half a file.
#include <unistd.h>

#include <array>

#include "gpukit/io/input.hpp"
#include "gpukit/io/open_file.hpp"
#include "gpukit/io/output.hpp"
#include "support.hpp"

namespace gpukit {

namespace fs = std::filesystem;

TEST_CASE("a file may reach its limit, but not pass it") {
  const Scratch scratch;
  const std::string full(config_limit.bytes, ' ');
  CHECK(read_input(scratch.save("a", full), config_limit).size() == full.size());
  CHECK_REFUSED(read_input(scratch.save("a", full + " "), config_limit), "limit is 1 MiB");
  CHECK_REFUSED(read_input("/dev/zero", config_limit), "limit is 1 MiB");
  CHECK_REFUSED(read_input(scratch.path("none"), config_limit), "No such file");
  CHECK_REFUSED(read_input(scratch.path(""), config_limit), "directory");
}

TEST_CASE("an output path is checked without a trace") {
  const Scratch scratch;
  CHECK(Output(scratch.path("new.json")).is_file());
  CHECK(scratch.file_count() == 0);
  CHECK_REFUSED(Output(scratch.path("none/a.json")), "directory does not exist");
  CHECK_REFUSED(Output(scratch.path(".")), "it is a directory");
  CHECK_REFUSED(Output(""), "empty");
  CHECK(Output("-").is_stdout());
  CHECK(Output("/dev/stdout").is_stdout());
}

TEST_CASE("writing keeps links, permissions and devices") {
  const Scratch scratch;
  const std::string real = scratch.save("real", "old");
  fs::permissions(real, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", scratch.path("link"));
  Output(scratch.path("link")).write("new");
  CHECK(fs::is_symlink(scratch.path("link")));
  CHECK(contents_of(real) == "new");
  CHECK(fs::status(real).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(is_same_file(real, scratch.path("link")));

  fs::create_symlink("later", scratch.path("dangling"));
  Output(scratch.path("dangling")).write("made");
  CHECK(contents_of(scratch.path("later")) == "made");

  const Output null("/dev/null");
  REQUIRE_FALSE(null.is_file());
  CHECK_NOTHROW(null.write("gone"));
}

TEST_CASE("a write that fails leaves the earlier file, and no other") {
  const Scratch scratch;
  const Output output(scratch.save("report", "earlier"));
  {
    const FileSizeLimit full_disk(100);
    CHECK_THROWS_AS(output.write(std::string(1000, 'x')), Error);
  }
  CHECK(contents_of(output.path()) == "earlier");
  CHECK(scratch.file_count() == 1);
}

TEST_CASE("a closed pipe is an error") {
  std::signal(SIGPIPE, SIG_IGN);  // As the driver does.
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  ::close(ends[0]);
  const bool written = write_all(ends[1], "text");
  const std::string cause = errno_text();
  ::close(ends[1]);
  CHECK_FALSE(written);
  CHECK(cause == "Broken pipe");
}

}  // namespace gpukit
