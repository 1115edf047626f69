#pragma once
#include "compiler/syntax/Source.h"

#include <CharStream.h>
#include <Token.h>

#include <algorithm>

namespace lacewing {

/// Feeds the lexer the bytes of a range in place. Positions are offsets in the whole file.
class ByteStream final : public antlr4::CharStream {
public:
  explicit ByteStream(SourceRange bytes) : range(std::move(bytes)), position(range.begin) {}

  [[nodiscard]] SourceRange rangeOf(const antlr4::Token *first, const antlr4::Token *last) const {
    return {range.file, first->getStartIndex(), last->getStopIndex() + 1};
  }
  [[nodiscard]] SourceRange rangeOf(const antlr4::Token *token) const {
    return rangeOf(token, token);
  }

  void consume() override { ++position; }
  std::size_t LA(ssize_t offset) override {
    const std::size_t at = position + (offset > 0 ? offset - 1 : offset);
    return at < range.end ? static_cast<unsigned char>(range.file->text[at]) : IntStream::EOF;
  }
  ssize_t mark() override { return -1; }
  void release(ssize_t) override {}
  std::size_t index() override { return position; }
  void seek(std::size_t index) override { position = std::min(index, range.end); }
  std::size_t size() override { return range.end; }
  std::string getText(const antlr4::misc::Interval &interval) override {
    return range.file->text.substr(interval.a, interval.length());
  }
  [[nodiscard]] std::string getSourceName() const override { return range.file->name; }
  [[nodiscard]] std::string toString() const override { return std::string(range.text()); }

private:
  SourceRange range;
  std::size_t position;
};

} // namespace lacewing
