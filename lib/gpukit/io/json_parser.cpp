// Has RapidJSON decode and parse a document, and notes where each value stands.
#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <charconv>
#include <new>
#include <optional>
#include <utility>

#include "gpukit/io/json.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::size_t max_nesting = 64;
constexpr std::string_view decimal_digits = "0123456789";

/// RapidJSON's own buffers do not notice when memory runs out.
struct Utf8Sink {
  using Ch = char;
  void Put(char c) { bytes += c; }
  std::string bytes;
};

std::string as_utf8(std::string bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(memory);
  if (input.GetType() == rapidjson::kUTF8) return std::move(bytes.erase(0, input.HasBOM() ? 3 : 0));
  if (bytes.size() % 2 != 0) throw InputError("the file is truncated, or is not text");
  using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  Utf8Sink output;
  bool is_text = true;
  while (is_text && input.Peek() != 0) is_text = Transcoder::Transcode(input, output);
  if (!is_text || memory.Tell() < bytes.size()) {
    throw InputError("the file is not text; save it as UTF-8 or UTF-16");
  }
  return std::move(output.bytes);
}

/// The stream that RapidJSON reads "in situ". It drops what is written back, so that parsing copies
/// nothing and the text keeps its lines and columns.
struct Cursor {
  using Ch = char;
  explicit Cursor(const std::string& whole) : text(whole), next(whole[0]) {}

  [[nodiscard]] char Peek() const { return next; }
  char Take() { return std::exchange(next, text.data()[++at]); }
  [[nodiscard]] std::size_t Tell() const { return at; }
  static char* PutBegin() { return nullptr; }
  static void Put(char) {}
  static std::size_t PutEnd(const char*) { return 1; }

  std::string_view text;  ///< A NUL follows it.
  char next;
  std::size_t at = 0;
  std::size_t token = 0;  ///< Where the latest value, key or punctuation starts.
};

bool is_word_byte(char c) {
  return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '.' || c == '-' ||
         c == '+';
}

/// `True`, `nan`, `+1`, `.5`, `5.` or `1e999`: RapidJSON refuses them, but stored files may hold
/// them.
bool is_loose_value(std::string_view word) {
  if (word[0] >= '0' && word[0] <= '9') {
    const std::size_t point = word.find('.');
    const bool has_bare_point = point != std::string_view::npos && (word[0] != '0' || point == 1) &&
                                (point + 1 == word.size() || word[point + 1] > '9');
    const std::size_t exponent = word.find_first_of("eE");
    const bool may_overflow =
        word.size() > 300 || (exponent != std::string_view::npos && word.size() > exponent + 3 &&
                              word[exponent + 1] != '-');
    if (!has_bare_point && !may_overflow) return false;
  }
  if (same_name(word, "true") || same_name(word, "false") || same_name(word, "null")) return true;
  double value = 0;
  const char* end = word.data() + word.size();
  return word != "+" && std::from_chars(word.data() + (word[0] == '+'), end, value).ptr == end;
}

/// Of the string that opens at `at`. Nothing if its line or the text ends first.
std::optional<std::size_t> closing_quote(std::string_view text, std::size_t at) {
  bool is_escaped = false;
  while (++at < text.size() && text[at] != '\n' && text[at] != '\r' && text[at] != '\0') {
    if (text[at] == '"' && !is_escaped) return at;
    is_escaped = text[at] == '\\' && !is_escaped;
  }
  return std::nullopt;
}

/// RapidJSON calls this before each token. It would know no `#` comment or no-break space, and end
/// no `//` comment at a lone CR.
void SkipWhitespace(Cursor& cursor) {
  const char* const text = cursor.text.data();
  std::size_t at = cursor.at;
  while (true) {
    while (text[at] == ' ' || text[at] == '\n') ++at;
    if (text[at] == '#' || (text[at] == '/' && text[at + 1] == '/')) {
      at = std::min(cursor.text.find_first_of("\r\n", at), cursor.text.size());
      continue;
    }
    const bool is_visible = text[at] > ' ' && text[at] <= '~';
    const std::size_t bytes = is_visible ? 0 : leading_space(cursor.text.substr(at));
    if (bytes == 0) break;
    at += bytes;
  }
  cursor.token = cursor.at = at;
  cursor.next = text[at];

  // Values are read from the text, and only if they are wanted: a stored file may have a bad escape
  // in its description. So RapidJSON is shown "" for a string, and 0 for what else it would refuse.
  if (text[at] == '"') {
    if (const auto end = closing_quote(cursor.text, at)) cursor.at = *end - 1;
    return;
  }
  while (is_word_byte(text[at])) ++at;
  if (at > cursor.token && is_loose_value({text + cursor.token, text + at})) {
    cursor.at = at - 1;
    cursor.next = '0';
  }
}

struct NodeRecorder : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, NodeRecorder> {
  explicit NodeRecorder(const std::string& text) : cursor(text) {
    nodes.reserve(std::min<std::size_t>(text.size() / 12, 1 << 20));
  }

  bool Default() {
    nodes.push_back({static_cast<std::uint32_t>(cursor.token),
                     static_cast<std::uint32_t>(cursor.at),
                     static_cast<std::uint32_t>(nodes.size() + 1)});
    return true;
  }
  bool StartArray() {
    if (open.size() == max_nesting) return false;
    open.push_back(nodes.size());
    return Default();
  }
  bool EndArray(rapidjson::SizeType) {
    nodes[open.back()].next = static_cast<std::uint32_t>(nodes.size());
    open.pop_back();
    return true;
  }
  bool StartObject() { return StartArray(); }
  bool EndObject(rapidjson::SizeType size) { return EndArray(size); }

  Cursor cursor;
  std::vector<JsonNode> nodes;
  std::vector<std::size_t> open;
};

/// Whether the digit at `at` belongs to a group that follows a digit and a comma.
bool follows_comma_in_number(std::string_view text, std::size_t at) {
  const std::size_t comma = text.find_last_not_of(decimal_digits, at);
  return comma < at && comma > 0 && text[comma] == ',' &&
         decimal_digits.find(text[comma - 1]) != std::string_view::npos;
}

std::string syntax_problem(rapidjson::ParseErrorCode code, const NodeRecorder& recorder) {
  const Cursor& cursor = recorder.cursor;
  const std::string_view rest = cursor.text.substr(cursor.token);
  const std::string found = in_quotes(rest.substr(0, rest.find_first_of(" \r\n", 1)));
  const auto expected = [&](std::string_view wanted) {
    return fmt::format("expected {}, but found {}{}", wanted, found,
                       follows_comma_in_number(cursor.text, cursor.token)
                           ? "; if that comma is inside a number, it is ambiguous: write a decimal "
                             "point and no thousands separators"
                           : "");
  };
  if (code == rapidjson::kParseErrorTermination) {
    return fmt::format("the nesting is too deep: the limit is {} levels", max_nesting);
  }
  if (code == rapidjson::kParseErrorNumberTooBig) return found + " is not a finite number";
  if (rest.starts_with("/*") && cursor.at == cursor.text.size()) {
    return "this comment is never closed";
  }
  if (recorder.nodes.empty() && !rest.starts_with('"')) {
    return "this is not JSON: it starts with " + found;
  }
  if (cursor.at == cursor.text.size()) return "the file ends too soon; is it truncated?";
  if (cursor.next == '\0') return "this holds a NUL byte, so the file is damaged or is not text";
  switch (code) {
    case rapidjson::kParseErrorDocumentRootNotSingular:
      return "unexpected " + found + " after the end of the JSON value";
    case rapidjson::kParseErrorObjectMissName:
      return expected("a key in straight double quotes");
    case rapidjson::kParseErrorObjectMissColon:
      return expected("':' after the key");
    case rapidjson::kParseErrorObjectMissCommaOrCurlyBracket:
      return expected("',' or '}'");
    case rapidjson::kParseErrorArrayMissCommaOrSquareBracket:
      return expected("',' or ']'");
    default:
      break;
  }
  if (!rest.starts_with('"')) return expected("a value, such as a number or text in double quotes");
  return "this string is not closed on its line";
}

}  // namespace

std::string JsonValue::unescaped() const {
  std::string literal(source());
  rapidjson::InsituStringStream stream(literal.data());
  rapidjson::BaseReaderHandler<> ignored;
  if (!rapidjson::Reader().Parse<rapidjson::kParseInsituFlag>(stream, ignored)) {
    const bool has_control = std::ranges::any_of(source(), [](unsigned char c) { return c < ' '; });
    fail(has_control ? "this text holds a tab or other control character; remove or escape it"
                     : "this text has an invalid escape; write a backslash as \\\\");
  }
  // The content now follows the opening quote, and ends with a NUL.
  return {literal.data() + 1, stream.dst_ - 1};
}

JsonDocument::JsonDocument(std::string bytes, std::string name) : name_(std::move(name)) {
  // Numbers stay text, since RapidJSON rounds some wrongly. The limit on nesting bounds its
  // recursion. `JsonValue::text` checks for UTF-8.
  constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag |
                             rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
  try {
    text_ = at_place(name_, [&] { return as_utf8(std::move(bytes)); });
    NodeRecorder recorder(text_);
    const auto code = rapidjson::Reader().Parse<flags>(recorder.cursor, recorder).Code();
    // RapidJSON takes any NUL for the end.
    const bool at_end = recorder.cursor.at == text_.size();
    if (code == rapidjson::kParseErrorNone && at_end) {
      nodes_ = std::move(recorder.nodes);
      return;
    }
    if (code == rapidjson::kParseErrorDocumentEmpty && at_end) {
      throw InputError(name_ + ": the file is empty; expected JSON");
    }

    // The fault becomes the last value, so that it has a place and a key like any other.
    const std::string problem = syntax_problem(code, recorder);
    if (recorder.open.empty()) recorder.nodes.clear();
    recorder.Default();
    while (!recorder.open.empty()) recorder.EndArray(0);
    nodes_ = std::move(recorder.nodes);
    JsonValue(this, static_cast<std::uint32_t>(nodes_.size() - 1)).fail(problem);
  } catch (const std::bad_alloc&) {
    throw InputError(name_ + ": the file is too large for this memory");
  }
}

}  // namespace gpukit
