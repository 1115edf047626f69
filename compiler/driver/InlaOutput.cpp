#include "compiler/driver/InlaOutput.h"

#include "runtime/output/Csv.h"

#include <fmt/format.h>

#include <numeric>

namespace lacewing {

double InlaOutput::sumOfLogCpo() const {
  return std::accumulate(fit.criteria->logCpo.begin(), fit.criteria->logCpo.end(), 0.0);
}

std::string InlaOutput::text() const {
  if (!fit.criteria)
    return "";
  const runtime::Criteria &criteria = *fit.criteria;
  return fmt::format("Log marginal likelihood {:.2f}; sum of log CPO {:.2f}\n"
                     "DIC {:.2f} (pD {:.2f}); WAIC {:.2f} (pWAIC {:.2f})\n",
                     fit.logMarginalLikelihood, sumOfLogCpo(), criteria.dic, criteria.dicParameters,
                     criteria.waic, criteria.waicParameters);
}

void InlaOutput::writeTables(
    std::span<const std::string> monitors,
    const std::function<std::filesystem::path(const std::string &)> &pathFor) const {
  std::vector<std::string> names;
  std::vector<double> values, densities;
  for (std::size_t k = 0; k < fit.marginals.size(); ++k)
    for (const auto &[value, density] : fit.marginals[k].density) {
      names.push_back(monitors[k]);
      values.push_back(value);
      densities.push_back(density);
    }
  if (!names.empty())
    runtime::writeColumnsCsv(pathFor("marginals.csv"), names,
                             {{"value", values}, {"density", densities}});
  if (!fit.criteria)
    return;
  std::vector<double> pit = fit.criteria->pit;
  pit.resize(observations.size(), NAN);
  runtime::writeColumnsCsv(pathFor("observations.csv"), observations,
                           {{"log_cpo", fit.criteria->logCpo}, {"pit", pit}});
}

} // namespace lacewing
