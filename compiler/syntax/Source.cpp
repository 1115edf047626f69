#include "compiler/syntax/Source.h"

#include "compiler/syntax/Problems.h"

#include <boost/nowide/utf/convert.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace lacewing {
namespace {

constexpr std::size_t kMegabyte = 1'000'000;
constexpr std::size_t kMaxFileBytes = 4000 * kMegabyte;
/// Lower, because a stream is known to be too long only once that much of it is in memory.
constexpr std::size_t kMaxStreamBytes = 500 * kMegabyte;

void requireText(std::string_view name, std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos)
    Diagnostic(problem::kNotText, {}, name)
        .hint("save it as plain text in UTF-8, not as UTF-16, a workbook or an .odc document")
        .raise();
}

} // namespace

std::string_view SourceRange::text() const {
  return file ? std::string_view(file->text).substr(begin, end - begin) : std::string_view();
}

int SourceRange::line() const {
  if (!file)
    return 0;
  const std::string &all = file->text;
  int number = 1;
  for (std::size_t at = 0; at < begin; ++at)
    number += all[at] == '\n' || (all[at] == '\r' && all[at + 1] != '\n');
  return number;
}

int SourceRange::column() const {
  if (!file)
    return 0;
  const SourceRange before{file, enclosingLine().begin, begin};
  return static_cast<int>(characterCount(before.text())) + 1;
}

std::string SourceRange::place() const {
  return file ? fmt::format("{}:{}:{}", file->name, line(), column()) : std::string();
}

SourceRange SourceRange::enclosingLine() const {
  if (!file)
    return {};
  const std::string_view all = file->text;
  const std::size_t previousEnding = all.substr(0, begin).find_last_of("\r\n");
  return {file, previousEnding == std::string_view::npos ? 0 : previousEnding + 1,
          std::min(all.find_first_of("\r\n", begin), all.size())};
}

Source readSource(const std::filesystem::path &path) {
  const auto refuse = [&] {
    const std::string cause = std::generic_category().message(errno);
    Diagnostic(problem::kUnreadableFile, {}, path.string(), cause).raise();
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE *)> file(std::fopen(path.c_str(), "rb"),
                                                              std::fclose);
  if (!file)
    refuse();
  std::error_code sizeless;
  const std::uintmax_t size = std::filesystem::file_size(path, sizeless);
  const std::size_t mostBytes = sizeless ? kMaxStreamBytes : kMaxFileBytes;
  const auto checkSize = [&](std::uintmax_t bytes) {
    if (bytes > mostBytes)
      Diagnostic(problem::kFileTooLarge, {}, path.string(), mostBytes / kMegabyte)
          .hint(sizeless ? "a file on disk may be larger than a pipe" : "split it into several")
          .raise();
  };
  checkSize(sizeless ? 0 : size);

  // In blocks, because a pipe has no size and may have no end.
  std::string text;
  std::array<char, 1 << 16> block;
  while (!std::feof(file.get())) {
    const std::size_t length = std::fread(block.data(), 1, block.size(), file.get());
    if (std::ferror(file.get()))
      refuse();
    requireText(path.native(), {block.data(), length});
    checkSize(text.size() + length);
    if (text.empty() && !sizeless)
      text.reserve(size);
    text.append(block.data(), length);
  }
  return makeSource(path.string(), std::move(text));
}

Source makeSource(std::string name, std::string text) {
  requireText(name, text);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark))
    text.erase(0, kByteOrderMark.size());
  return std::make_shared<const SourceFile>(SourceFile{std::move(name), std::move(text)});
}

std::string validUtf8(std::string_view bytes) {
  return boost::nowide::utf::convert_string<char>(bytes.data(), bytes.data() + bytes.size());
}

std::size_t characterCount(std::string_view text) {
  return text.size() - std::ranges::count_if(text, isUtf8Continuation);
}

} // namespace lacewing
