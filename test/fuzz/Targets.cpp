#include "test/fuzz/Targets.h"

#include "compiler/driver/Checkpoint.h"
#include "compiler/driver/FitFolder.h"
#include "compiler/driver/FitText.h"
#include "compiler/driver/FolderWriter.h"
#include "compiler/driver/Pipeline.h"
#include "compiler/driver/Study.h"
#include "compiler/script/ParseScript.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>

namespace lacewing::fuzz {
namespace {

namespace fs = std::filesystem;

std::vector<File> splitFiles(std::string_view input) {
  constexpr std::string_view kMarker = "#--- ";
  std::vector<File> files;
  for (std::size_t end = 0; !input.empty(); input.remove_prefix(end)) {
    end = std::min(input.find('\n'), input.size() - 1) + 1;
    const std::string_view line = input.substr(0, end);
    if (line.starts_with(kMarker) && line.ends_with('\n'))
      files.push_back({std::string(line.substr(kMarker.size(), end - kMarker.size() - 1))});
    else
      (files.empty() ? files.emplace_back() : files.back()).text += line;
  }
  return files;
}

void renderAll(const Warnings &warnings) {
  for (const Diagnostic &warning : warnings)
    static_cast<void>(render(warning, "warning"));
}

void readDataFiles(std::span<const File> files) {
  Dataset data;
  Warnings warnings;
  for (const auto &[name, text] : files)
    if (name == "--set")
      setScalar(text, data);
    else
      readData(makeSource(name, text), data, warnings);
  renderAll(warnings);
  for (const auto &[name, array] : data.arrays)
    if (std::accumulate(array.extents.begin(), array.extents.end(), std::int64_t{1},
                        std::multiplies()) != std::ssize(array.values))
      throw std::logic_error(name + " does not have as many values as its extents say");
}

/// The first file is the model. The others are definitions, data, or an option by its name alone.
void compileModel(std::span<const File> files) {
  Study study;
  Needs needs;
  Warnings warnings;
  for (const auto &[name, text] : files)
    if (!study.text)
      study.text = makeSource(name, text);
    else if (name == "bugs" || name == "jags" || name == "nimble")
      study.binding.dialect =
          name == "bugs" ? Dialect::Bugs : (name == "jags" ? Dialect::Jags : Dialect::Nimble);
    else if (name == "simulate")
      study.binding.ignoreObservations = true;
    else if (name == "criteria")
      needs.observations = needs.distributionFunctions = true;
    else if (name.ends_with(".bug"))
      study.includes.push_back(makeSource(name, text));
    else
      readData(makeSource(name, text), study.data, warnings);
  if (!study.text)
    return;
  study.parse();
  static_cast<void>(ast::print(study.file));
  static_cast<void>(compileProgram(study.file, study.data, study.binding, warnings, needs));
  renderAll(warnings);
}

/// Nothing is run.
void parseScripts(std::span<const File> files) {
  for (const auto &[name, text] : files) {
    static_cast<void>(script::startsJagsCommand(text.substr(0, text.find('\n'))));
    for (const script::Command &command : script::parseScript(makeSource(name, text)))
      if (command.range.text().empty())
        throw std::logic_error("a command has no place");
  }
}

/// A new folder with those of the files whose names cannot lead out of it.
class ScratchFolder {
public:
  explicit ScratchFolder(std::span<const File> files) {
    std::string pattern = fs::temp_directory_path() / "lacewing-fuzz-XXXXXX";
    if (!mkdtemp(pattern.data()))
      throw std::runtime_error("cannot make " + pattern);
    path = pattern;
    for (const auto &[name, text] : files)
      if (name.find('/') == std::string::npos)
        std::ofstream(path / name, std::ios::binary) << text;
  }
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

Fitter unrelatedFitter() {
  Study study{.text = makeSource("model", "model { x ~ dflat() }")};
  study.parse();
  Warnings warnings;
  return {compileFor(study, {}, warnings), {}, warnings};
}

void readKeptFit(std::span<const File> files) {
  const ScratchFolder folder(files);
  static Fitter fitter = unrelatedFitter();
  if (loadCheckpoint(folder.path / kept::kCheckpoint, fitter, {{"unrelated"}}) ==
      Checkpoint::Loaded)
    throw std::logic_error("the checkpoint of another run was loaded");
  Fit fit = readFit(folder.path);
  static_cast<void>(describeSummaries(fit) + describeOutcome(fit) + describeCodings(fit.codings));
  readDraws(folder.path, fit, [](std::size_t column) { return column != 1; });
  static_cast<void>(readLatestRun(folder.path));
}

constexpr std::array kTargets{Target{"model", compileModel}, Target{"data", readDataFiles},
                              Target{"script", parseScripts}, Target{"fit", readKeptFit}};

} // namespace

void Target::run(std::string_view input) const {
  try {
    read(splitFiles(input));
  } catch (const InputError &error) {
    static_cast<void>(render(error.diagnostic, "error"));
  }
}

const Target &findTarget(std::string_view name) {
  const auto found = std::ranges::find(kTargets, name, &Target::name);
  if (found == kTargets.end())
    throw std::invalid_argument(fmt::format("there is no fuzz target `{}`", name));
  return *found;
}

} // namespace lacewing::fuzz
