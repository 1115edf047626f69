#include "compiler/data/Numbers.h"
#include "compiler/data/Problems.h"
#include "compiler/data/Readers.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

namespace lacewing {
namespace {

namespace json = simdjson::ondemand;

constexpr std::string_view kJsonSpace = " \t\r\n";
constexpr const char *kShapeAdvice =
    R"(the file must be one object of numbers and arrays, such as {"N": 2, "y": [1.5, null]})";

std::string_view causeOf(simdjson::error_code error) {
  switch (error) {
  case simdjson::TAPE_ERROR:
  case simdjson::INCORRECT_TYPE:
  case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
    return "a comma, colon, bracket or double quote is missing or out of place";
  default:
    return simdjson::error_message(error);
  }
}

class JsonReader {
public:
  JsonReader(const Source &file, Destination &output)
      : source(file), padded(file->text), destination(output) {}

  void read() {
    // This first pass checks the encoding and the quotes, and gives no place for a fault.
    if (const simdjson::error_code error = parser.iterate(padded).get(document))
      Diagnostic(problem::kBadJson, {source, 0, 0}, causeOf(error)).raise();
    try {
      if (document.type() != json::json_type::object)
        Diagnostic(problem::kUnexpectedToken, here(), "`{`", "another kind of JSON value")
            .hint(kShapeAdvice)
            .raise();
      for (json::field field : document.get_object())
        readField(field);
    } catch (const simdjson::simdjson_error &error) {
      Diagnostic(problem::kBadJson, here(), causeOf(error.error())).raise();
    }
    if (!document.current_location().error())
      Diagnostic(problem::kBadJson, here(), "there is more after the closing brace").raise();
  }

private:
  void readField(json::field &field) {
    const char *key = field.key().raw();
    name = std::string_view(field.unescaped_key());
    array = {.range = rangeOf({key, std::strcspn(key, "\"")})};
    rank.reset();
    texts.clear();
    firstNumber = {};
    readValue(field.value(), 0);

    if (!texts.empty()) {
      if (!firstNumber.empty())
        Diagnostic(problem::kNotANumber, rangeOf(firstText), excerpt(firstText), name)
            .note("the array also holds numbers", rangeOf(firstNumber))
            .raise();
      texts.resize(array.values.size());
      encodeTexts(texts, array);
    }
    if (array.extents.empty())
      array.extents = {1};
    reorderFromRowMajor(array);
    destination.store(name, std::move(array));
  }

  void readValue(json::value value, std::size_t depth) {
    const std::string_view raw = value.raw_json_token();
    const std::string_view token = raw.substr(0, raw.find_last_not_of(kJsonSpace) + 1);
    if (token == "{")
      Diagnostic(problem::kUnsupportedValue, rangeOf(token), name, "an object")
          .hint(kShapeAdvice)
          .raise();
    const bool isArray = token == "[";
    if (isArray ? rank && depth >= *rank : depth < array.extents.size())
      Diagnostic(problem::kRaggedArray, rangeOf(token), name, isArray ? "an array" : "one value",
                 isArray ? "one value" : "an array")
          .raise();
    if (isArray) {
      readArray(value, token, depth);
    } else {
      rank = depth;
      readScalar(value, token);
    }
  }

  void readArray(json::value value, std::string_view opening, std::size_t depth) {
    if (depth >= kMaxDataNesting)
      Diagnostic(problem::kNestedTooDeeply, rangeOf(opening), kMaxDataNesting).raise();
    const bool isFirst = depth == array.extents.size();
    if (isFirst)
      array.extents.emplace_back();
    std::int64_t length = 0;
    for (json::value element : value.get_array()) {
      readValue(element, depth + 1);
      ++length;
    }
    if (isFirst)
      array.extents[depth] = length;
    else if (length != array.extents[depth])
      Diagnostic(problem::kRaggedArray, rangeOf(opening), name, fmt::format("{} values", length),
                 array.extents[depth])
          .hint("pad the short rows with `null`")
          .raise();
  }

  /// Scalars go through parseValue, since R writes "NA" and Python NaN, which JSON has no word for.
  void readScalar(json::value value, std::string_view token) {
    const bool isString = token.starts_with('"');
    const std::string_view content = isString ? std::string_view(value.get_string()) : token;
    if (const std::optional<double> number = parseValue(content)) {
      if (firstNumber.empty() && !marksMissing(content))
        firstNumber = token;
      array.values.push_back(*number);
      return;
    }
    if (token.find_first_of(",:]}") == 0)
      Diagnostic(problem::kBadJson, rangeOf(token), "a value is missing here").raise();
    if (!isString)
      Diagnostic(problem::kNotANumber, rangeOf(token), excerpt(token), name).raise();
    if (texts.empty())
      firstText = token;
    texts.resize(array.values.size());
    texts.emplace_back(content);
    array.values.push_back(kMissing);
  }

  SourceRange rangeOf(std::string_view token) const {
    const std::size_t begin = token.data() - padded.data();
    return {source, std::min(begin, padded.size()), std::min(begin + token.size(), padded.size())};
  }

  SourceRange here() {
    const char *location = nullptr;
    if (document.current_location().get(location))
      location = padded.data() + source->text.find_last_not_of(kJsonSpace);
    return rangeOf({location, 1});
  }

  Source source;
  simdjson::padded_string padded;
  Destination &destination;
  json::parser parser;
  json::document document;

  // The field being read.
  std::string name;
  DataArray array;
  std::optional<std::size_t> rank;
  std::vector<std::string> texts;
  std::string_view firstText;
  std::string_view firstNumber;
};

} // namespace

void readJson(const Source &source, Destination &destination) {
  JsonReader(source, destination).read();
}

} // namespace lacewing
