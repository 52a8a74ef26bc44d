// Names, globs and numbers as people type them.
#include "gpukit/io/text.hpp"

#include <random>

#include "gpukit/io/glob.hpp"
#include "gpukit/io/numbers.hpp"
#include "support.hpp"

namespace gpukit {

TEST_CASE("a glob matches the whole text, in any case, across slashes") {
  CHECK(glob_matches("reduce.*", "Reduce.Sum/serial/f32"));
  CHECK(glob_matches("*/f?2/*", "a/f32/b"));
  CHECK(glob_matches("**", ""));
  CHECK(glob_matches("*ab", "aab"));
  CHECK_FALSE(glob_matches("reduce", "reduce.sum"));
  CHECK(glob_matches("f<int[2]>\\*", "f<int[2]>\\8"));
  CHECK_FALSE(glob_matches("[ab]", "a"));
  CHECK_FALSE(glob_matches("?", ""));
  CHECK_FALSE(glob_matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(2000, 'a')));
}

TEST_CASE("a set of globs matches what each glob does") {
  std::mt19937 random(1);
  const auto word = [&](std::string_view letters) {
    std::string text(random() % 7, ' ');
    for (char& c : text) c = letters[random() % letters.size()];
    return text;
  };
  std::vector<std::string> globs(300);
  for (std::string& glob : globs) glob = word("aAb/ **?");
  const GlobSet set(globs);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string text = word("aBb/ ");
    std::vector<std::size_t> expected;
    for (std::size_t i = 0; i < globs.size(); ++i) {
      if (glob_matches(globs[i], text)) expected.push_back(i);
    }
    CHECK(set.matching(text) == expected);
  }
}

TEST_CASE("an id is held against a few of 2,000 globs, however much they share") {
  std::vector<std::string> globs;
  for (int i = 1000; i < 1500; ++i) {
    const std::string n = std::to_string(i);
    globs.insert(globs.end(), {"*/" + n + "/*", "transform.scale/serial/f32/*/alpha=" + n,
                               "transform.scale/serial/f32/" + n + "/tuned", "*/f?2/" + n + "*"});
  }
  const GlobSet set(globs);
  CHECK(set.candidates("transform.scale/serial/f32/1234/tuned/alpha=1499").size() == 4);
  CHECK(set.candidates("transform.scale/serial/f32/77/tuned").empty());
}

TEST_CASE("lines break at spaces, and a long word stays whole") {
  CHECK(wrapped("one two three", 7) == std::vector<std::string_view>{"one two", "three"});
  CHECK(wrapped("unbreakable a b", 4) == std::vector<std::string_view>{"unbreakable", "a b"});
  CHECK(wrapped("", 4).size() == 1);
  CHECK(text_width("größe") == 5);
}

TEST_CASE("names lose their stray spaces, pasted ones too") {
  CHECK(folded("\xC2\xA0 F32\t\xE2\x80\x8B") == "f32");
  CHECK(trimmed("voil\xC3\xA0") == "voil\xC3\xA0");
  CHECK(index_of_name("status", " Timed-Out ", {"passed", "timed_out"}) == 1);
}

TEST_CASE("an unknown name gets its near miss, and only a near one") {
  CHECK(unknown_name("dtype", "f23", {"f32", "f64"}) ==
        "unknown dtype 'f23'; did you mean 'f32'? Accepted: f32, f64");
  CHECK(unknown_name("dtype", "f16", {"i16"}) == "unknown dtype 'f16'. Accepted: i16");
  CHECK(unknown_name("key", "zebra", {"shape", "dtype"}) ==
        "unknown key 'zebra'. Accepted: shape, dtype");
  CHECK_REFUSED(index_of_name("workload", "triad", {"fill.iota", "transform.triad"}),
                "did you mean 'transform.triad'");
}

TEST_CASE("quoted text cannot drive a terminal or flood it") {
  CHECK(in_quotes("\x1b[2J\n\xC2\x9B") == "'\\x1b[2J\\n\\u009b'");
  CHECK(in_quotes(std::string(5000, 'a')).size() < 100);
}

TEST_CASE("every usual spelling of a number gives its value") {
  for (const char* text : {"1048576", " 1048576 ", "+1048576", "1_048_576", "2^20", "1.048576e6",
                           "1048576.0", "1.048576E+06"}) {
    CHECK(parse_integer(text) == 1048576);
  }
  CHECK(parse_integer("9223372036854775807") == INT64_MAX);
  CHECK(parse_unsigned("18446744073709551615") == UINT64_MAX);
  CHECK(parse_real("\xE2\x88\x92.5") == -0.5);
  CHECK(parse_real("-2^2") == -4);
  CHECK(parse_fraction("2.5 %") == 0.025);
  CHECK(parse_fraction("0.05") == 0.05);
  CHECK(parse_seconds("20ms") == 0.02);
  CHECK(parse_seconds("2 MIN") == 120);
  CHECK(parse_bytes_per_second("12 GB/s") == 12e9);
  CHECK(parse_bytes_per_second("1.5gib/s") == 1.5 * (1 << 30));
}

TEST_CASE("an ambiguous number is refused with the cause") {
  CHECK_REFUSED(parse_integer("1M"), "1e6 or 2^20");
  CHECK_REFUSED(parse_integer("1,048,576"), "thousands separator");
  CHECK_REFUSED(parse_integer("1.000"), "thousands separator");
  CHECK_REFUSED(parse_fraction("2,5%"), "decimal mark");
  CHECK_REFUSED(parse_fraction("5"), "write 5%");
  CHECK_REFUSED(parse_bytes_per_second("100 Gb/s"), "bits");
}

TEST_CASE("what is no number, or out of range, is refused") {
  for (const char* text : {"", "nan", "inf", "1e999", "0x10", "1 2", "--1", "+-1", "2^", "1_"}) {
    CHECK_REFUSED(parse_real(text), "not a finite number");
  }
  CHECK_REFUSED(parse_integer("2.5"), "not a whole number");
  CHECK_REFUSED(parse_integer("0", 1, 9), "Accepted: 1 to 9");
  CHECK_REFUSED(parse_integer("9223372036854775808"), "out of range");
  CHECK_REFUSED(parse_unsigned("-1"), "out of range");
  CHECK_REFUSED(parse_seconds("0"), "above 0");
  CHECK_REFUSED(parse_seconds("5m"), "not a time");
  CHECK_REFUSED(parse_fraction("-1%"), "negative");
}

}  // namespace gpukit
