#include "compiler/driver/Recipe.h"

#include "compiler/driver/Problems.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

namespace lacewing {
namespace {

std::string checksumOf(const SourceFile &file) {
  return fmt::format("{:016x}", llvm::xxh3_64bits(llvm::arrayRefFromStringRef(file.text)));
}

} // namespace

Source Recipe::record(const std::filesystem::path &path, InputKind kind) {
  Source source = readSource(path);
  add(*source, kind);
  return source;
}

void Recipe::add(const SourceFile &file, InputKind kind) {
  inputs.push_back({file.name, checksumOf(file),
                    kind == InputKind::Model ? std::optional(file.text) : std::nullopt});
}

Source Recipe::recall(const std::filesystem::path &path) const {
  const auto input = std::ranges::find(inputs, path.string(), &Input::path);
  if (input == inputs.end())
    Diagnostic(problem::kInputChanged, {}, path.string(), "is not on record").raise();
  return input->text ? makeSource(input->path, *input->text) : reread(*input);
}

Source Recipe::reread(const Input &input) const {
  bool found = false;
  for (const std::filesystem::path &directory : directories) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(directory / input.path, absent))
      continue;
    found = true;
    if (Source source = readSource(directory / input.path); checksumOf(*source) == input.checksum)
      return source;
  }
  Diagnostic(problem::kInputChanged, {}, input.path,
             found ? "has changed" : "is not there any more")
      .hint("put that file back, or fit the model again")
      .raise();
}

} // namespace lacewing
