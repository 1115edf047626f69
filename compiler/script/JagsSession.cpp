#include "compiler/script/JagsSession.h"

#include "compiler/script/Execute.h"
#include "compiler/script/Forms.h"
#include "compiler/script/ParseScript.h"

namespace lacewing {

JagsSession::JagsSession(Study &study, Warnings &warnings)
    : workspace(std::make_unique<script::Workspace>(study, warnings)) {}

JagsSession::~JagsSession() = default;

bool JagsSession::isCommand(std::string_view line) { return script::startsJagsCommand(line); }

std::span<const std::string_view> JagsSession::keywords() {
  static const std::vector<std::string_view> words = [] {
    std::set<std::string_view> first;
    for (const script::Form &form : formsOf(script::Language::Jags))
      first.insert(form.words.substr(0, form.words.find(' ')));
    return std::vector(first.begin(), first.end());
  }();
  return words;
}

void JagsSession::execute(const Source &line) { executeScript(*workspace, line); }

bool JagsSession::hasExited() const { return workspace->exited; }

std::vector<runtime::Series> JagsSession::traces() const {
  std::vector<runtime::Series> all;
  std::set<std::string_view> seen;
  if (workspace->model)
    for (const script::Monitor &monitor : workspace->model->monitors())
      for (const runtime::Series &series : monitor.traces)
        if (monitor.kind == script::Monitor::Kind::Trace && seen.insert(series.name).second)
          all.push_back(series);
  return all;
}

} // namespace lacewing
