#include "compiler/cli/CommandLine.h"
#include "compiler/driver/FitText.h"
#include "compiler/repl/Commands.h"
#include "compiler/repl/Entry.h"
#include "compiler/repl/ModelEdits.h"
#include "compiler/repl/Problems.h"
#include "compiler/repl/Workbench.h"
#include "compiler/syntax/Parse.h"
#include "runtime/output/FieldWriter.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace lacewing {
namespace {

namespace fs = std::filesystem;

/// A recipe may be used from another folder, and `cd` may change this one.
Source recordFile(Draft &draft, const fs::path &path, InputKind kind) {
  Source source = readSource(path);
  draft.recipe.add({fs::absolute(path), source->text}, kind);
  return source;
}

/// A recipe reads its data in order, so typed ones count as files.
void recordTyped(Draft &draft, std::string text) {
  draft.recipe.arguments.push_back(fmt::format("<data {}>.R", draft.recipe.inputs.size() + 1));
  draft.recipe.add({draft.recipe.arguments.back(), std::move(text)}, InputKind::Model);
}

void printLines(std::string_view prefix, std::string_view text) {
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);)
    fmt::print("{}{}\n", prefix, printable(line));
}

void load(Workbench &bench, const Entry &entry) {
  std::vector<std::string> words = entry.words();
  if (words.empty())
    refuseUsage(entry);
  words.insert(words.begin(), "check");
  const ModelRequest request = parseArguments(words).model;
  bench.edit([&](Draft &draft) {
    draft = {};
    const ReadInput read = [&](const fs::path &path, InputKind kind) {
      return recordFile(draft, path, kind);
    };
    draft.study = readStudy(request, read, bench.warnings);
    draft.inits = readInits(request, read, bench.warnings);
    std::vector<std::string> &arguments = draft.recipe.arguments;
    for (const auto &[option, paths] : {std::pair("", &request.data),
                                        {"--include=", &request.includes},
                                        {"--inits=", &request.inits}})
      for (const fs::path &path : *paths)
        arguments.push_back(option + fs::absolute(path).string());
    for (const std::string &setting : request.settings)
      recordTyped(draft, setting);
    for (std::size_t k = 0; k < words.size(); ++k)
      if (words[k].starts_with("--dialect") || words[k].starts_with("--order"))
        arguments.push_back(words[k].find('=') == std::string::npos ? words[k] + "=" + words[k + 1]
                                                                    : words[k]);
  });
  bench.samplers.clear();
  bench.fitOptions.clear();
}

void showModel(Workbench &bench, const Entry &) { printLines("", bench.study().text->text); }

void readModel(Workbench &bench, const Entry &entry) {

  bench.edit([&](Draft &draft) { setModelText(draft.study, readSource(onlyWord(entry))); });
}

void listData(const Dataset &data) {
  constexpr std::size_t kValuesShown = 6;
  if (data.arrays.empty())
    Diagnostic(problem::kNotYet, {}, "data")
        .hint("read them with `data FILE`, or type `set y <- c(1, 2)`")
        .raise();
  for (const auto &[name, array] : data.arrays) {
    std::vector<std::string> values;
    for (const double value :
         std::span(array.values).first(std::min(kValuesShown, array.values.size())))
      values.push_back(std::isnan(value) ? "NA" : fmt::format("{:g}", value));
    fmt::print("{}{}: {}{}\n", printable(name),
               array.values.size() == 1 ? "" : fmt::format("[{}]", fmt::join(array.extents, ", ")),
               fmt::join(values, " "), array.values.size() > kValuesShown ? " ..." : "");
  }
}

/// Replacing a value is what the user means here, so that gets no warning.
void addData(Draft &draft, const Source &source, Warnings &warnings) {
  Dataset added;
  readData(source, added, warnings);
  Dataset &data = draft.study.data;
  for (auto &[name, array] : added.arrays)
    data.arrays.insert_or_assign(name, std::move(array));
  data.bugsForm = data.bugsForm ? data.bugsForm : added.bugsForm;
  data.dumpForm = data.dumpForm ? data.dumpForm : added.dumpForm;
}

void readDataFiles(Workbench &bench, const Entry &entry) {
  if (entry.words().empty())
    return listData(bench.draft.study.data);
  bench.edit([&](Draft &draft) {
    for (const std::string &path : entry.words()) {
      addData(draft, recordFile(draft, path, InputKind::Data), bench.warnings);
      draft.recipe.arguments.push_back(fs::absolute(path));
    }
  });
}

void setData(Workbench &bench, const Entry &entry) {
  if (entry.words().empty())
    refuseUsage(entry);
  bench.edit([&](Draft &draft) {
    addData(draft, makeSource("input.R", std::string(entry.rest.text())), bench.warnings);
    recordTyped(draft, std::string(entry.rest.text()));
  });
}

void unsetData(Workbench &bench, const Entry &entry) {
  const std::string name = onlyWord(entry);
  if (!bench.draft.study.data.arrays.contains(name))
    Diagnostic(problem::kUnknownName, entry.rest, "array of data", name).raise();
  bench.edit([&](Draft &draft) {
    draft.study.data.arrays.erase(name);
    draft.recipe.arguments.emplace_back(Draft::kUnrecorded);
  });
}

void removeFromModel(Workbench &bench, const Entry &entry) {
  static_cast<void>(bench.study());
  std::vector<std::string> removed;
  bench.edit([&](Draft &draft) {
    for (const ast::Expr &target : parseExpressions(entry.rest))
      std::ranges::move(removeRelations(draft.study, target), std::back_inserter(removed));
  });
  for (const std::string &relation : removed)
    printLines("removed: ", relation);
}

void undo(Workbench &bench, const Entry &) {
  if (bench.history.empty())
    Diagnostic(problem::kNotYet, {}, "change to undo").raise();
  bench.draft = std::move(bench.history.back());
  bench.history.pop_back();
}

void saveModel(Workbench &bench, const Entry &entry) {
  const auto [file, overwrite] = destinationOf(entry);
  std::string text = bench.study().text->text;
  if (!text.ends_with('\n'))
    text += '\n';
  // What was saved there may since have been edited.
  if (fs::exists(file) && !overwrite && !bench.saved.contains(readSource(file)->text))
    refuseToReplace(file);
  runtime::writeText(file, text);
  bench.saved.insert(std::move(text));
}

} // namespace

void editModel(Workbench &bench, const Entry &entry) {
  std::vector<std::string> changes;
  bench.edit([&](Draft &draft) {
    if (entry.kind == Entry::Kind::Model)
      setModelText(draft.study, makeSource("model", entry.source->text));
    else if (entry.kind == Entry::Kind::Definitions)
      addDefinitions(draft.study, entry.source);
    else
      changes = addStatements(draft.study, entry.source);
  });
  for (const std::string &change : changes)
    printLines("", change);
}

std::span<const Command> modelCommands() {
  using enum Command::Takes;
  static constexpr std::array<Command, 9> kCommands{
      {{"load MODEL [DATA...]", "start afresh from files; takes the options of `lacewing check`",
        Files, load},
       {"model FILE", "read another model, and keep the data", Files, readModel},
       {"show", "print the model", Nothing, showModel},
       {"remove x, b[k]", "remove the relations of these", Expressions, removeFromModel},
       {"data [FILE...]", "read more data, or list the data", Files, readDataFiles},
       {"set y <- c(1, NA, 3)", "give data as in R", Expressions, setData},
       {"unset NAME", "drop an array of the data", Expressions, unsetData},
       {"undo", "take back the last change to the model or the data", Nothing, undo},
       {"save FILE [--overwrite]", "write the model", Files, saveModel}}};
  return kCommands;
}

} // namespace lacewing
