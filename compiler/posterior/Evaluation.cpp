#include "compiler/posterior/Evaluation.h"

#include "compiler/posterior/Problems.h"

#include <algorithm>

namespace lacewing {

using ir::Cell;

ir::Program compileAgain(const Study &study, const Needs &needs) {
  Warnings seen;
  return compileProgram(study.file, study.data, study.binding, seen, needs);
}

std::vector<Cell> cellsOf(const ir::Program &program, const JointDraws &draws) {
  std::vector<Cell> cells;
  for (const auto &[name, offsets] : draws.variables) {
    const ir::Array *array = program.findArray(name);
    for (const std::int64_t offset : offsets)
      cells.push_back(array && array->base >= 0 && offset < array->size()
                          ? array->base + static_cast<Cell>(offset)
                          : -1);
  }
  return cells;
}

Evaluation::Evaluation(const ir::Program &program, std::vector<Cell> wanted,
                       const JointDraws &layout, std::uint64_t seed)
    // No chain has this number, so the streams are not those of the fit.
    : results(std::move(wanted)), read(program.cellCount()),
      state(program.values, program.values.size(), {seed, UINT32_MAX}), values(results.size()) {
  const std::vector<Cell> cells = cellsOf(program, layout);
  std::vector<bool> given(program.cellCount());
  for (const Cell cell : cells)
    if (cell >= 0)
      given[cell] = true;
  std::vector<ir::Computation> plates =
      ir::restrictToCells(program.draws, [&](Cell cell) { return !given[cell]; });
  std::ranges::copy(program.computations, std::back_inserter(plates));
  for (const Cell cell : results)
    read[cell] = true;
  routine = compilePlates(jit, neededFor(plates, read));

  for (Cell cell = 0; cell < program.cellCount(); ++cell)
    if (read[cell] && !given[cell] && program.roles[cell] == ir::Role::Parameter)
      Diagnostic(problem::kNotDrawn, {}, program.cellName(cell))
          .hint(fmt::format("it was integrated out; monitor `{}` and fit again",
                            program.arrayOf(cell).name))
          .raise();
  for (std::int32_t place = 0; place < std::ssize(cells); ++place)
    if (cells[place] >= 0 && read[cells[place]])
      inputs.emplace_back(place, cells[place]);
  jit.finish();
}

std::span<const double> Evaluation::at(std::span<const double> draw, std::uint64_t stream) {
  for (const auto &[place, cell] : inputs)
    state[cell] = draw[place];
  state.random.seek(stream, 0);
  routine.run(state);
  std::ranges::transform(results, values.begin(), [&](Cell cell) { return state[cell]; });
  return values;
}

std::vector<runtime::Series> evaluateCells(const ir::Program &program, std::span<const Cell> cells,
                                           const JointDraws &draws, std::uint64_t seed) {
  Evaluation evaluation(program, {cells.begin(), cells.end()}, draws, seed);
  std::vector<runtime::Series> series;
  for (const Cell cell : cells)
    series.push_back({program.cellName(cell),
                      std::vector(draws.chains.size(), std::vector<double>(draws.length()))});
  for (std::size_t k = 0; k < draws.count(); ++k) {
    const std::span<const double> values = evaluation.at(draws[k], k);
    for (std::size_t j = 0; j < values.size(); ++j)
      series[j].chains[k / draws.length()][k % draws.length()] = values[j];
  }
  return series;
}

} // namespace lacewing
