// JSON as people save it, and as gpukit writes it.
#include "gpukit/io/json.hpp"

#include <cmath>

#include "gpukit/io/json_writer.hpp"
#include "gpukit/io/numbers.hpp"
#include "support.hpp"

namespace gpukit {
namespace {

void write_again(const JsonValue& value, JsonWriter& json) {
  if (value.is_object()) {
    json.begin_object();
    const JsonObject object(value);
    for (const auto& member : object.members()) write_again(member.value, json.key(member.name));
    json.end_object();
  } else if (value.is_array()) {
    json.begin_array();
    for (const JsonValue& item : value.items()) write_again(item, json);
    json.end_array();
  } else if (value.is_string()) {
    json.string(value.text());
  } else if (value.is_missing()) {
    json.null();
  } else if (split_unit(value.text()).number.empty()) {
    json.boolean(value.parse(parse_boolean));
  } else {
    json.real(value.real());
  }
}

std::string strict(const std::string& text) {
  JsonWriter json;
  write_again(JsonDocument(text, "f").root(), json);
  return json.take();
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xFF);
    bytes += static_cast<char>(big_endian ? unit & 0xFF : unit >> 8);
  }
  return bytes;
}

}  // namespace

TEST_CASE("every way to save a file reads like the clean one") {
  const std::string clean = R"({"a":[1,-2.5,true,null],"b":"é€😀 //,]"})";
  CHECK(strict(clean) == clean);
  CHECK(strict("\xEF\xBB\xBF" + clean + "\r\n") == clean);
  CHECK(strict("# one\r{ // two\r\n\"a\" /* three */ :\t[+1, -25E-1, True, NaN,],\xC2\xA0"
               R"("b": "\u00e9\u20ac\ud83d\ude00 \//,]",})") == clean);
  const std::u16string wide = uR"({"a":[1,-2.5,true,null],"b":"é€😀 //,]"})";
  for (const bool big_endian : {false, true}) {
    CHECK(strict(utf16(wide, big_endian)) == clean);
    CHECK(strict(utf16(u"\uFEFF" + wide, big_endian)) == clean);
  }
}

TEST_CASE("a syntax error names its line, its column and the cause") {
  CHECK_REFUSED(strict("{\r\n \"é\": 1 \"b\": 2}"),
                "f:2:9: expected ',' or '}', but found '\"b\":'");
  CHECK_REFUSED(strict("{'a': 1}"), "straight double quotes");
  CHECK_REFUSED(strict("{“a”: 1}"), "straight double quotes");
  CHECK_REFUSED(strict(R"({"a": f32})"), "text in double quotes");
  CHECK_REFUSED(strict(R"({"a": 2,5})"), "ambiguous");
  CHECK_REFUSED(strict("[1,048,576]"), "ambiguous");
  CHECK_REFUSED(strict("[1,000.]"), "ambiguous");
  CHECK_REFUSED(strict("[1,,2]"), "f:1:4: [1]: expected a value");
  CHECK_REFUSED(strict(R"({"a": [{"b": 1e999}]})"), "f:1:14: a[0].b: '1e999");
  CHECK_REFUSED(strict(R"({"a": "x\qy"})"), "f:1:7: a: this text has an invalid escape");
  CHECK_REFUSED(strict("[\"a\tb\"]"), "control character");
  CHECK_REFUSED(strict(R"(["\udc00"])"), "not UTF-8");
  CHECK_REFUSED(strict("[1 True]"), "f:1:4: [1]: expected ',' or ']', but found 'True]'");
  CHECK_REFUSED(strict("{} {}"), "after the end");
  CHECK_REFUSED(strict("{} /*"), "never closed");
  CHECK_REFUSED(strict(R"(["C:\data"])"), "invalid escape");
  CHECK_REFUSED(strict("[\"caf\xE9\"]"), "not UTF-8");
  CHECK_REFUSED(strict(" \n"), "empty");
  CHECK_REFUSED(strict("```json\n{}\n```"), "not JSON: it starts with '```json'");
  CHECK_REFUSED(strict("<html>"), "not JSON");
  CHECK_REFUSED(strict("\x1F\x8B\x08"), "not JSON: it starts with '\\x1f\\x8b");
  CHECK_REFUSED(strict(utf16(u"[\"\xD800\"]", false)), "not text");
  CHECK_REFUSED(strict(utf16(u"[1]", true) + "]"), "truncated");
}

TEST_CASE("a NUL does not end the file") {
  using namespace std::string_literals;
  CHECK_REFUSED(strict("{}\0{}"s), "f:1:3: this holds a NUL");
  CHECK_REFUSED(strict("{\"key\": \"a\0b\"}"s), "f:1:9: key: this holds a NUL");
  CHECK_REFUSED(strict("[1, /* \0 */ 2]"s), "NUL");
  CHECK_REFUSED(strict(utf16(u"[1]\0[2]"s, false)), "not text");
}

TEST_CASE("a comment ends with any line end, and does not start inside a string") {
  CHECK(strict("[1, // \"one\r2, # /* two\r3 /* # **/, \"#\"] #") == R"([1,2,3,"#"])");
}

TEST_CASE("values may be spelt as version 1 took them") {
  CHECK(strict("[TRUE, False, Null, nan, -nan, +1, .5, -.5, 5., 0., 1.e3]") ==
        "[true,false,null,null,null,1,0.5,-0.5,5,0,1000]");
  CHECK(JsonDocument("-Infinity", "f").root().is_infinite());
  for (const std::string word : {"+", "-", ".", "1..", "1e", "01", "0x10", "None", "truer"}) {
    CHECK_REFUSED(strict("[" + word + "]"), "expected");
  }
}

TEST_CASE("a value that nobody reads may be faulty, as in version 1") {
  const JsonDocument document("{\"description\": \"C:\\data\tset\", \"huge\": [1e999, -1e999, 1" +
                                  std::string(400, '0') + "], \"a\": 7}",
                              "f");
  CHECK(JsonObject(document.root()).at("a").integer(0, 9) == 7);
}

TEST_CASE("numbers keep every digit") {
  const JsonDocument document(
      "[9007199254740993, 18446744073709551615, 1e6, 0.9868011474609375, 5e-324,"
      " 1.7976931348623157e308]",
      "f");
  const std::vector<JsonValue> numbers = document.root().items();
  CHECK(numbers.at(0).integer(0, INT64_MAX) == 9007199254740993);
  CHECK(numbers.at(1).parse(parse_unsigned) == UINT64_MAX);
  CHECK(numbers.at(2).integer(0, INT64_MAX) == 1'000'000);
  CHECK(numbers.at(3).real() == 0.9868011474609375);
  CHECK(numbers.at(4).real() == 5e-324);
  CHECK(numbers.at(5).real() == 1.7976931348623157e308);
}

TEST_CASE("a file cut at any byte is called truncated") {
  const std::string whole = R"({"key": [1.5e-3, true, "a\"b", {"c": null}]})";
  for (std::size_t size = 1; size < whole.size(); ++size) {
    CHECK_REFUSED(strict(whole.substr(0, size)), "truncated");
  }
}

TEST_CASE("nesting stops after 64 levels") {
  const std::string deepest = std::string(64, '[') + std::string(64, ']');
  CHECK(strict(deepest) == deepest);
  CHECK_REFUSED(strict("[" + deepest + "]"), "limit is 64");
  CHECK_REFUSED(strict(std::string(1'000'000, '[')), "limit is 64");
}

TEST_CASE("a value's error names its path") {
  const JsonDocument document("{\"cases\": [{}, {\n\" Rounds \": \"x\"}]}", "f");
  const JsonObject entry(JsonObject(document.root()).at("cases").items()[1]);
  CHECK_REFUSED(entry.at("rounds").real(), "f:2:13: cases[1]. Rounds : 'x' is not");
  CHECK_REFUSED(entry.at("shape"), "f:1:16: cases[1]: the key 'shape' is missing");
  CHECK_REFUSED(entry.check_keys({"round"}), "f:2:1: cases[1]: unknown key");
}

TEST_CASE("keys that differ only in spelling are duplicates") {
  const JsonDocument document(R"({"min-samples": 1, "Min_Samples": 2})", "f");
  const JsonObject object(document.root());
  CHECK_REFUSED(object.find("min_samples"), "f:1:20: duplicate key 'Min_Samples'");
  CHECK_REFUSED(object.check_keys({"min_samples"}), "duplicate key");
}

TEST_CASE("the writer gives strict JSON for any value") {
  JsonWriter json(1);
  json.begin_object();
  json.key("text").string("\"\\\n\xFF");
  json.key("list").begin_array();
  json.real(NAN);
  json.real(1e-7);
  json.real(120);
  json.integer(INT64_MIN);
  json.natural(UINT64_MAX);
  json.end_array();
  json.end_object();
  CHECK(json.take() ==
        "{\n  \"text\": \"\\\"\\\\\\n\xEF\xBF\xBD\",\n  \"list\": [null,1e-07,120,"
        "-9223372036854775808,18446744073709551615]\n}\n");
}

TEST_CASE("a string ends at its own quote, wherever its escapes and wide characters fall") {
  for (std::size_t length = 0; length < 20; ++length) {
    const std::string lead(length, '#');
    const JsonDocument document("[\"" + lead + "\\\"\xC2\xA2\\\\\", \"and some more text\"]", "f");
    CHECK(document.root().items().at(0).text() == lead + "\"\xC2\xA2\\");
    CHECK_REFUSED(JsonDocument("[\"" + lead + "\n and some more text\"]", "f"), "not closed");
  }
}

}  // namespace gpukit
