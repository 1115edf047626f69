#include "compiler/driver/Study.h"

#include "compiler/syntax/Parse.h"

#include <algorithm>

namespace lacewing {

void Study::parse() {
  try {
    file = parseModel(text, binding.dialect == Dialect::Bugs);
  } catch (const InputError &) {
    // WinBUGS skips any text around the model.
    if (binding.dialect || !data.bugsForm)
      throw;
    file = parseModel(text, true);
  }
  for (const Source &source : includes)
    std::ranges::move(parseDefinitions({source, 0, source->text.size()}),
                      std::back_inserter(file.definitions));
}

Study readStudy(const ModelRequest &request, const ReadInput &read, Warnings &warnings) {
  Study study{.binding = request.binding};
  for (const std::filesystem::path &path : request.data)
    readData(read(path, InputKind::Data), study.data, warnings, request.order);
  for (const std::string &setting : request.settings)
    setScalar(setting, study.data);
  study.text = read(request.model, InputKind::Model);
  for (const std::filesystem::path &path : request.includes)
    study.includes.push_back(read(path, InputKind::Model));
  study.parse();
  return study;
}

std::vector<Dataset> readInits(const ModelRequest &request, const ReadInput &read,
                               Warnings &warnings) {
  std::vector<Dataset> inits;
  for (const std::filesystem::path &path : request.inits)
    readData(read(path, InputKind::Data), inits.emplace_back(), warnings, request.order);
  return inits;
}

} // namespace lacewing
