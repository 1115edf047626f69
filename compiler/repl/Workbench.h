#pragma once

#include "compiler/driver/Fitter.h"
#include "compiler/script/JagsSession.h"

namespace lacewing {

/// The model and data at the prompt, and how they came about.
struct Draft {
  Study study;
  std::vector<Dataset> inits;
  /// The data files, in order, and the arguments that name them; for the recipe of a saved fit.
  Recipe recipe;

  /// A change that no file records, such as `unset`, leaves this among the arguments.
  static constexpr const char *kUnrecorded = "<the data at the prompt>";
};

/// A fit that was made at the prompt, with the model and data as they then were.
struct Trial {
  Draft draft;
  FitOptions options;
  Fit fit;
  /// Its chains, so that it can go on.
  std::unique_ptr<Fitter> fitter;

  /// For a fit by INLA, which has none, they are made by MCMC when they are first needed.
  const JointDraws &joint(Warnings &warnings);
  const DrawnCriteria &criteria(Warnings &warnings);
  /// Takes over what the chains now hold.
  void update();

private:
  std::optional<JointDraws> lazyJoint;
};

/// All that the commands work on.
struct Workbench {
  Warnings warnings;
  Draft draft;
  /// Earlier drafts, the latest last.
  std::vector<Draft> history;
  /// By variable, the value for `--sampler`.
  std::map<std::string, std::string> samplers;
  /// Those of the last `fit` command.
  std::vector<std::string> fitOptions;
  std::shared_ptr<Trial> current;
  std::map<std::string, std::shared_ptr<Trial>> kept;
  JagsSession jags{draft.study, warnings};
  /// The latest draws are those of JAGS's commands.
  bool jagsIsCurrent = false;
  /// The texts that `save` has written, and so may write over.
  std::set<std::string> saved;
  bool done = false;

  /// Changes the draft so that `undo` can change it back. If `change` throws, nothing has changed.
  void edit(const std::function<void(Draft &)> &change);

  /// These throw InputError if there is none.
  [[nodiscard]] const Study &study() const;
  [[nodiscard]] Trial &trial() const;
  [[nodiscard]] const std::shared_ptr<Trial> &named(const std::string &name) const;
};

} // namespace lacewing
