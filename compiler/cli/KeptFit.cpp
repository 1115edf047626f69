#include "compiler/cli/KeptFit.h"

#include "compiler/cli/CommandLine.h"
#include "compiler/driver/Console.h"
#include "compiler/driver/FitFolder.h"

namespace lacewing {

KeptFit::KeptFit(std::filesystem::path place) : folder(std::move(place)), fit(readFit(folder)) {}

const KeptFit::Origin &KeptFit::origin() {
  if (lazyOrigin)
    return *lazyOrigin;
  Invocation invocation = parseArguments(fit.recipe.arguments);
  invocation.model.binding.seed = invocation.fit.seed = fit.seed;
  invocation.fit.extensions = fit.recipe.extensions;
  const ReadInput read = [&](const std::filesystem::path &path, InputKind) {
    return fit.recipe.recall(path);
  };
  Warnings seen;
  invocation.fit.inits = readInits(invocation.model, read, seen);
  return lazyOrigin.emplace(readStudy(invocation.model, read, seen), std::move(invocation.fit),
                            invocation.maxSeconds);
}

Drawn KeptFit::drawn(Warnings &warnings) {
  const auto &[study, options, maxSeconds] = origin();
  const auto loadDraws = [&] { readDraws(folder, fit, [](std::size_t) { return true; }); };
  if (std::optional<JointDraws> joint = jointFromMonitors(study, fit, loadDraws))
    return {fit, std::move(*joint)};
  return redraw(study, options, ConsoleWatch(warnings, maxSeconds));
}

} // namespace lacewing
