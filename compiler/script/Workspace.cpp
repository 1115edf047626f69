#include "compiler/script/Workspace.h"

#include "compiler/driver/Console.h"
#include "compiler/driver/FitText.h"
#include "compiler/script/Problems.h"

#include <random>
#include <thread>
#include <utility>

namespace lacewing::script {

Workspace::Workspace(Study &shared, Warnings &raised)
    : study(shared), warnings(raised), seed{std::random_device()()},
      threads(static_cast<int>(std::max(1U, std::thread::hardware_concurrency()))) {}

void Workspace::say(std::string_view line) {
  show(line);
  log.append(line) += '\n';
}

void Workspace::show(std::string_view line) {
  flushWarnings(warnings);
  fmt::print("{}\n", printable(line));
  std::fflush(stdout);
}

void Workspace::pronounce(const Verdict &verdict) {
  trusted &= verdict.trusted;
  if (std::exchange(lastVerdict, verdict.text) != verdict.text)
    say(verdict.text);
}

CompiledModel &Workspace::compiled() {
  if (!model)
    Diagnostic(problem::kTooEarly, {}, "compiled model")
        .hint("read a model and its data, and then compile it")
        .raise();
  return *model;
}

} // namespace lacewing::script
