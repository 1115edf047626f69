#include "runtime/output/StanCsv.h"

#include "runtime/output/FieldWriter.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace lacewing::runtime {

std::vector<std::string> stanNames(std::span<const std::string> names) {
  const auto variableOf = [](const std::string &name) { return name.substr(0, name.find('[')); };
  std::set<std::string> taken;
  std::ranges::transform(names, std::inserter(taken, taken.end()), variableOf);
  std::map<std::string, std::string> renamed;
  std::vector<std::string> result;
  for (const std::string &name : names) {
    const auto [entry, isNew] = renamed.try_emplace(variableOf(name), variableOf(name));
    auto &[variable, plain] = *entry;
    if (isNew && variable.find('.') != std::string::npos) {
      std::ranges::replace(plain, '.', '_');
      const std::string stem = plain;
      for (int number = 2; !taken.insert(plain).second; ++number)
        plain = fmt::format("{}_{}", stem, number);
    }
    std::string indices = name.substr(variable.size());
    std::erase(indices, ']');
    std::ranges::replace_if(indices, [](char c) { return c == '[' || c == ','; }, '.');
    result.push_back(plain + indices);
  }
  return result;
}

void writeStanCsv(const std::filesystem::path &path, std::size_t chain,
                  std::span<const std::string> names,
                  std::span<const std::span<const double>> columns) {
  FieldWriter csv(path);
  // CmdStanPy insists on these, and on some warm-up. By "fixed_param" it knows to look for no
  // statistics of NUTS.
  for (const std::string &setting : std::vector<std::string>{
           "model = lacewing", "method = sample", "algorithm = fixed_param", "metric = unit_e",
           fmt::format("num_samples = {}", columns.empty() ? 0 : columns[0].size()),
           "num_warmup = 1", "save_warmup = 0", "thin = 1", fmt::format("id = {}", chain + 1)}) {
    csv.text("# " + setting);
    csv.endRow();
  }
  csv.table(names, columns);
  csv.close();
}

} // namespace lacewing::runtime
