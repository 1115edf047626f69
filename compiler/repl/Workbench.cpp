#include "compiler/repl/Workbench.h"

#include "compiler/driver/Console.h"
#include "compiler/posterior/Criteria.h"
#include "compiler/posterior/Redraw.h"
#include "compiler/repl/Problems.h"

#include <fmt/format.h>

#include <ranges>

namespace lacewing {

const JointDraws &Trial::joint(Warnings &warnings) {
  if (lazyJoint)
    return *lazyJoint;
  if (fitter->hasChains())
    return lazyJoint.emplace(fitter->jointDraws());
  fmt::print(stderr, "note: INLA has no draws, so they are made by MCMC\n");
  Drawn drawn = redraw(draft.study, options, ConsoleWatch(warnings));
  if (interrupted())
    Diagnostic(problem::kNotYet, {}, "set of draws").hint("the work was interrupted").raise();
  if (!drawn.fit.verdict.trusted)
    fmt::print("{}\n", drawn.fit.verdict.text);
  return lazyJoint.emplace(std::move(drawn.joint));
}

const DrawnCriteria &Trial::criteria(Warnings &warnings) {
  if (!fit.criteria)
    fit.criteria = findCriteria(draft.study, options, fit, joint(warnings), ConsoleWatch(warnings));
  return *fit.criteria;
}

void Trial::update() {
  Fit fresh = fitter->result();
  fresh.recipe = std::move(fit.recipe);
  fresh.codings = std::move(fit.codings);
  fit = std::move(fresh);
  lazyJoint.reset();
}

void Workbench::edit(const std::function<void(Draft &)> &change) {
  constexpr std::size_t kMostUndone = 50, kMostValuesKept = 50'000'000;
  Draft changed = draft;
  change(changed);
  history.push_back(std::exchange(draft, std::move(changed)));
  std::size_t values = 0;
  for (const auto &[name, array] : draft.study.data.arrays)
    values += array.values.size();
  while (history.size() > kMostUndone ||
         (history.size() > 1 && history.size() * values > kMostValuesKept))
    history.erase(history.begin());
  if (jagsIsCurrent)
    fmt::print(stderr, "note: `update` sees a change only after `compile`\n");
}

const Study &Workbench::study() const {
  if (!draft.study.text)
    Diagnostic(problem::kNotYet, {}, "model")
        .hint("type its relations, or `load MODEL DATA`")
        .raise();
  return draft.study;
}

Trial &Workbench::trial() const {
  if (jagsIsCurrent)
    Diagnostic(problem::kNotYet, {}, "fit since `update`")
        .hint("this command needs one from `fit` or `use`")
        .raise();
  if (!current)
    Diagnostic(problem::kNotYet, {}, "fit")
        .hint("make one with `fit`; `help` lists the commands")
        .raise();
  return *current;
}

const std::shared_ptr<Trial> &Workbench::named(const std::string &name) const {
  const auto found = kept.find(name);
  if (found == kept.end())
    Diagnostic(problem::kUnknownName, {}, "fit", name)
        .hint(kept.empty()
                  ? "`keep NAME` names the current fit"
                  : fmt::format("the kept fits are {}", fmt::join(std::views::keys(kept), ", ")))
        .raise();
  return found->second;
}

} // namespace lacewing
