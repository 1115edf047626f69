#include "compiler/driver/InlaOutput.h"

#include "runtime/output/Csv.h"

#include <fmt/format.h>

#include <numeric>

namespace lacewing {
namespace {

std::string jsonMember(std::string_view name, double value) {
  return fmt::format(R"("{}": {})", name, std::isfinite(value) ? fmt::to_string(value) : "null");
}

double sumOfLogCpo(const runtime::Criteria &criteria) {
  return std::accumulate(criteria.logCpo.begin(), criteria.logCpo.end(), 0.0);
}

} // namespace

std::string InlaOutput::text() const {
  if (!fit.criteria)
    return "";
  const runtime::Criteria &criteria = *fit.criteria;
  return fmt::format("Log marginal likelihood {:.2f}; sum of log CPO {:.2f}\n"
                     "DIC {:.2f} (pD {:.2f}); WAIC {:.2f} (pWAIC {:.2f})\n",
                     fit.logMarginalLikelihood, sumOfLogCpo(criteria), criteria.dic,
                     criteria.dicParameters, criteria.waic, criteria.waicParameters);
}

std::string InlaOutput::json() const {
  std::vector<std::string> members{jsonMember("error", fit.error)};
  if (fit.points > 0)
    members.insert(members.end(),
                   {fmt::format(R"("design": "{}")", fit.composite ? "composite" : "grid"),
                    fmt::format(R"("points": {})", fit.points),
                    jsonMember("log_marginal_likelihood", fit.logMarginalLikelihood)});
  if (const auto &criteria = fit.criteria)
    members.insert(members.end(),
                   {jsonMember("dic", criteria->dic), jsonMember("p_dic", criteria->dicParameters),
                    jsonMember("waic", criteria->waic),
                    jsonMember("p_waic", criteria->waicParameters),
                    jsonMember("sum_log_cpo", sumOfLogCpo(*criteria))});
  return fmt::to_string(fmt::join(members, ",\n  "));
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
