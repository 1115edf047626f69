#include "compiler/data/Arrays.h"

#include "compiler/data/Numbers.h"
#include "compiler/data/Problems.h"

#include <algorithm>
#include <cctype>

namespace lacewing {
namespace {

/// `North`, `NORTH` and `North.` are more likely one group typed in three ways than three groups.
void warnOfSimilarLabels(const DataArray &array, Warnings &warnings) {
  std::map<std::string, std::string_view> byPlainForm;
  for (const std::string &label : array.labels) {
    const auto [earlier, isNew] = byPlainForm.try_emplace(
        lowerCase(label.substr(0, label.find_last_not_of(". ") + 1)), label);
    if (!isNew) {
      warnings.emplace_back(problem::kSimilarLabels, array.range, excerpt(earlier->second),
                            excerpt(label));
      return;
    }
  }
}

} // namespace

std::string lowerCase(std::string text) {
  for (char &character : text)
    character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return text;
}

std::int64_t elementCount(std::span<const std::int64_t> extents, const SourceRange &where) {
  // Strides are products too, so an extent of 0 does not excuse the others.
  std::int64_t bound = 1;
  for (const std::int64_t extent : extents) {
    if (extent > kMaxElements || bound * extent > kMaxElements)
      Diagnostic(problem::kArrayTooLarge, where, kMaxElements).raise();
    bound *= std::max<std::int64_t>(extent, 1);
  }
  return std::ranges::count(extents, 0) > 0 ? 0 : bound;
}

void reorderFromRowMajor(DataArray &array) {
  const std::vector<std::int64_t> &extents = array.extents;
  if (extents.size() < 2 || array.values.empty())
    return;
  std::vector<std::int64_t> strides(extents.size(), 1);
  for (std::size_t axis = 1; axis < extents.size(); ++axis)
    strides[axis] = strides[axis - 1] * extents[axis - 1];

  std::vector<double> reordered(array.values.size());
  std::vector<std::int64_t> index(extents.size());
  std::int64_t offset = 0;
  for (const double value : array.values) {
    reordered[offset] = value;
    for (std::size_t axis = extents.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < extents[axis])
        break;
      offset -= strides[axis] * extents[axis];
      index[axis] = 0;
    }
  }
  array.values = std::move(reordered);
}

void encodeTexts(std::span<const std::string> texts, DataArray &array) {
  std::map<std::string_view, double> codes;
  for (const std::string &text : texts)
    if (!marksMissing(text))
      codes.try_emplace(text);
  array.labels.clear();
  for (auto &[text, code] : codes) {
    array.labels.push_back(validUtf8(text));
    code = static_cast<double>(array.labels.size());
  }
  array.values.clear();
  for (const std::string &text : texts)
    array.values.push_back(marksMissing(text) ? kMissing : codes[text]);
}

void Destination::allowImplied(double count, const SourceRange &where) {
  impliedCount += count;
  if (impliedCount > kMaxImpliedValues)
    Diagnostic(problem::kArrayTooLarge, where, kMaxImpliedValues).raise();
}

void Destination::store(const std::string &name, DataArray array) {
  ++storedCount;
  if (isGeneratorSetting(name)) {
    generatorSettings[name] = std::move(array);
    return;
  }
  elementCount(array.extents, array.range);
  warnOfSimilarLabels(array, warnings);
  const auto [entry, isNew] = dataset.arrays.try_emplace(name);
  if (!isNew)
    warnings.emplace_back(problem::kRepeatedData, array.range, name)
        .note("the earlier value", entry->second.range);
  entry->second = std::move(array);
}

} // namespace lacewing
