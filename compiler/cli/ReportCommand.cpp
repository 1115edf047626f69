#include "compiler/cli/ReportCommand.h"

#include "compiler/cli/CommandLine.h"
#include "compiler/cli/KeptFit.h"
#include "compiler/cli/Problems.h"
#include "compiler/driver/FitFolder.h"
#include "compiler/driver/FitText.h"
#include "compiler/ir/Model.h"
#include "compiler/report/Report.h"
#include "runtime/output/FieldWriter.h"

#include <algorithm>

namespace lacewing {
namespace {

/// What settles the model and the data of a fit, whatever their files are called.
struct Fingerprint {
  std::multiset<std::string> model;
  std::multiset<std::string> data;

  explicit Fingerprint(const Recipe &recipe) {
    const ModelRequest request = parseArguments(recipe.arguments).model;
    for (const Recipe::Input &input : recipe.inputs)
      if (input.text)
        model.insert(input.checksum);
      else if (std::ranges::count(request.data, std::filesystem::path(input.path)) > 0)
        data.insert(input.checksum);
    if (request.binding.dialect)
      model.insert(fmt::format("dialect {}", static_cast<int>(*request.binding.dialect)));
    data.insert(request.settings.begin(), request.settings.end());
    data.insert(fmt::format("order {}, ignored {}", static_cast<int>(request.order),
                            request.binding.ignoreObservations));
  }
};

/// Why two fits do not belong in one report, if they do not.
std::string_view findMismatch(const Fit &first, const Fit &second, const Study *study) {
  if (first.method == second.method)
    return "one must be by INLA and the other by MCMC";
  const Fingerprint one(first.recipe), other(second.recipe);
  if (one.model != other.model)
    return "their models differ";
  if (one.data != other.data)
    return "their data differ";
  if (study && first.seed != second.seed &&
      std::ranges::any_of(ir::flatten(study->file.data), &ast::Relation::stochastic))
    return "their data were simulated from different seeds";
  return "";
}

} // namespace

ExitStatus reportCommand(Invocation &invocation, Warnings &warnings) {
  std::vector<KeptFit> kept(invocation.folders.begin(), invocation.folders.end());
  const std::filesystem::path file = invocation.out.value_or(kept[0].folder / "report.html");
  if (!invocation.overwrite && !isFreeForReport(file))
    Diagnostic(problem::kNotAReport, {}, file.string())
        .hint("choose another file with `--out`, or add `--overwrite`")
        .raise();

  KeptFit &main = kept.back().fit.method == Method::Mcmc ? kept.back() : kept[0];
  const KeptFit::Origin *origin = nullptr;
  std::string fault;
  try {
    origin = &main.origin();
  } catch (const InputError &error) {
    fault = error.what();
  }
  const Study *study = origin ? &origin->study : nullptr;
  if (kept.size() == 2)
    if (const std::string_view why = findMismatch(kept[0].fit, kept[1].fit, study); !why.empty())
      Diagnostic(problem::kUnrelatedFits, {}, kept[0].folder.string(), kept[1].folder.string(), why)
          .hint("report on each alone, or rank them with `lacewing compare`")
          .raise();
  if (!origin)
    fmt::print(stderr, "note: the report has no graph, priors or checks, as {}\n",
               printable(fault));

  std::vector<Fit> fits;
  for (KeptFit &one : kept)
    fits.push_back(std::move(one.fit));
  if (const std::vector<bool> wanted = drawsForReport(fits); !wanted.empty())
    readDraws(main.folder, fits[&main - kept.data()], [&](std::size_t k) { return wanted[k]; });
  const std::string page = makeReport(fits, study, origin ? origin->options : FitOptions(),
                                      ConsoleWatch(warnings), fault);
  runtime::writeText(file, page);
  fmt::print("{}\n", file.string());

  ExitStatus status = ExitStatus::Fitted;
  for (const Fit &fit : fits)
    if (!fit.verdict.trusted) {
      fmt::print(stderr, "{}\n", printable(fit.verdict.text));
      status = ExitStatus::Untrusted;
    }
  return status;
}

} // namespace lacewing
