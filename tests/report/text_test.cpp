// Figures as people read them, and text that stays text.
#include <doctest/doctest.h>

#include "driver/report/escape.hpp"
#include "driver/report/figures.hpp"

namespace gpukit {
namespace {

TEST_CASE("a figure that rounds up moves to the next decade or unit") {
  CHECK(three_digits(0.51234) == "0.512");
  CHECK(three_digits(9.996) == "10.0");
  CHECK(three_digits(1234.4) == "1234");
  CHECK(three_digits(1.234e27) == "1.23e+27");
  CHECK(percent_text(9e9) == ">99999%");
  CHECK(duration_text(812e-9) == "812 ns");
  CHECK(duration_text(999.7e-6) == "1.00 ms");
  CHECK(duration_text(1500) == "1500 s");
  CHECK(percent_text(0.0996) == "10%");
}

TEST_CASE("sizes are binary and bandwidths decimal") {
  CHECK(size_text(49152) == "48 KiB");
  CHECK(size_text(1310720) == "1.25 MiB");
  CHECK(bandwidth_text(12.34e9) == "12.3 GB/s");
}

TEST_CASE("changes, shapes and counts read as users write them") {
  CHECK(change_text(1.123) == "+12.3%");
  CHECK(change_text(0.5) == "-50.0%");
  CHECK(change_text(4e6) == ">1000x");
  CHECK(short_shape_text({1 << 20}) == "2^20");
  CHECK(short_shape_text({4096, 1001}) == "4096x1001");
  CHECK(counted(1, "case") == "1 case");
  CHECK(counted(1234567, "case") == "1,234,567 cases");
}

TEST_CASE("controls and broken UTF-8 are spelt out, and other text is kept") {
  CHECK(printable("a\x1b[2J\r\n\x7f") == "a\\x1b[2J\\r\\n\\x7f");
  CHECK(printable("\xc2\x9b") == "\\u009b");
  CHECK(printable(std::string{'\xe2', '\x80', '\xae'}) == "\\u202e");
  CHECK(printable("\xc0\xaf\xed\xa0\x80\xe2\x82") == "\\xc0\\xaf\\xed\\xa0\\x80\\xe2\\x82");
  CHECK(printable("größe 節点 🙂") == "größe 節点 🙂");
  CHECK(lines_of("a\r\n\tb\rc\n") == std::vector<std::string>{"a", "  b\\rc"});
  CHECK(clipped("aé", 2) == "a...");
}

TEST_CASE("markup and Markdown lose their meaning") {
  CHECK(escape_markup("<a b='c'>&\"") == "&#60;a b=&#39;c&#39;&#62;&#38;&#34;");
  CHECK(escape_markdown("a|b\n![x](http://www.y)") == R"(a\|b\\n\!\[x\](http\://www\.y))");
}

TEST_CASE("a CSV cell is quoted where it must be, and is never a formula") {
  CHECK(escape_csv("plain") == "plain");
  CHECK(escape_csv("a,\"b\"") == R"("a,""b""")");
  for (const char* formula : {"=1", "+1", "-1", "@A", " =1", "\t=1"}) {
    CHECK(escape_csv(formula)[0] == '\'');
  }
}

}  // namespace
}  // namespace gpukit
