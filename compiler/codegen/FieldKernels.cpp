#include "compiler/codegen/FieldKernels.h"

#include "compiler/analysis/Derivative.h"
#include "compiler/ir/Interpreter.h"

#include <algorithm>

namespace lacewing {

using namespace ir;
using runtime::FieldModel;
using runtime::Projection;
using runtime::RowValues;

FieldBuilder::FieldBuilder(Workshop &shared, const UnknownSet &field, std::vector<Cell> cells)
    : model{std::move(cells)}, workshop(shared), unknowns(field) {
  indexOf.assign(workshop.program.cellCount(), static_cast<std::int32_t>(model.cells.size()));
  for (std::int32_t index = 0; index < std::ssize(model.cells); ++index)
    indexOf[model.cells[index]] = index;
  model.expand.result = workshop.scratch(1);
}

void FieldBuilder::add(const FieldTerm &term, FieldKind kind) {
  Density plate = workshop.program.densities[term.density];
  count = plate.count;
  expand.push_back({count, {}});
  ExprMap<Expr> values;
  for (std::size_t k = 0; k < term.predictors.size(); ++k)
    values.emplace(FieldTerm::placeholder(k), term.predictors[k].value);
  Rewriter inCells = substitution(std::move(values));

  const auto first = static_cast<int>(model.predictors.size());
  for (int a = 0; a < std::ssize(term.predictors); ++a) {
    const Expr slope = derivative(term.form, FieldTerm::placeholder(a));
    const bool curved = term.curved == a;
    model.predictors.push_back({static_cast<std::int32_t>(count), entriesOf(term.predictors[a]),
                                curved ? everyRow(inCells(slope)) : series(inCells(slope))});
    for (int b = 0; b <= a; ++b) {
      const Expr second = derivative(slope, FieldTerm::placeholder(b));
      if (curved && b == a) {
        likelihoods.push_back(
            {static_cast<int>(model.curvatures.size()), everyRow(term.predictors[a].value).first});
        setFunction(likelihoods.back(), select(term.domain, term.form, -INFINITY), a, count,
                    workshop.backend);
        model.curvatures.push_back({first + a, first + a, everyRow(inCells(second))});
      } else if (!second.is(0)) {
        model.curvatures.push_back({first + b, first + a, series(inCells(second))});
      }
    }
  }
  plate.value = inCells(term.form);
  if (kind == FieldKind::LatentGaussian)
    std::ranges::copy(densityEffects(plate, model.expand.result),
                      std::back_inserter(expand.back().effects));
}

Projection FieldBuilder::project(const FieldTerm::Predictor &predictor, std::int64_t rows,
                                 std::vector<Loop> &locate) {
  count = rows;
  const auto index = static_cast<int>(model.predictors.size());
  model.predictors.push_back({static_cast<std::int32_t>(count), entriesOf(predictor), series(0.0)});
  Projection projection{static_cast<int>(model.curvatures.size()), workshop.scratch(count)};
  model.curvatures.push_back({index, index, series(0.0)});
  locate.push_back({count, {store(sequence(count, projection.level), predictor.value)}});
  return projection;
}

// Other predictors of a term are only added to it, so they may be taken as zero.
void FieldBuilder::setFunction(Projection &projection, const Expr &form, int predictor,
                               std::int64_t rows, Backend &backend) {
  const Expr own = FieldTerm::placeholder(predictor);
  projection.argument = projection.value = workshop.scratch(rows);
  if (form == own)
    return;
  projection.value = workshop.scratch(rows);
  const Expr value = Rewriter([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
    if (!FieldTerm::isPlaceholder(node))
      return std::nullopt;
    return node == own ? load(sequence(rows, projection.argument), kFinite) : 0.0;
  })(form);
  projection.function =
      compileIndependent(backend, {{rows, {store(sequence(rows, projection.value), value)}}});
}

FieldModel FieldBuilder::finish() {
  Interpreter once;
  std::ranges::move(varying, std::back_inserter(expand));
  model.setUp = compileIndependent(once, setUp);
  model.prepare = compileIndependent(workshop.backend, prepare);
  model.expand.routine = compileIndependent(workshop.backend, expand);
  return std::move(model);
}

std::vector<FieldModel::Predictor::Entry>
FieldBuilder::entriesOf(const FieldTerm::Predictor &predictor) {
  std::vector<FieldModel::Predictor::Entry> entries;
  for (const auto &[coefficient, access] : predictor.entries) {
    std::vector<std::int32_t> index(access->uniform ? 1 : count);
    for (std::int64_t row = 0; row < std::ssize(index); ++row)
      index[row] = indexOf[access[0].wholeAt(row)];
    entries.push_back({std::move(index), series(coefficient)});
  }
  return entries;
}

RowValues FieldBuilder::everyRow(const Expr &value) {
  const Cell first = workshop.scratch(count);
  expand.back().effects.push_back(store(sequence(count, first), value));
  return {first, 1};
}

RowValues FieldBuilder::series(const Expr &value) {
  if (const auto found = known.find(value); found != known.end())
    return found->second;
  const std::int64_t size = value->uniform ? 1 : count;
  const RowValues result{workshop.scratch(size), value->uniform ? 0 : 1, value.isData()};
  const Effect effect = store(sequence(size, result.first), value);
  const bool readsField = workshop.dependence.involves({value}, unknowns);
  if (readsField && size == count)
    expand.back().effects.push_back(effect);
  else
    (readsField ? varying : (value.isData() ? setUp : prepare)).push_back({size, {effect}});
  return known[value] = result;
}

FieldModel buildField(Workshop &workshop, const LatentField &field, FieldKind kind) {
  std::vector<Cell> cells;
  for (const int unknown : field.unknowns)
    std::ranges::copy(workshop.program.unknowns[unknown].members.cells, std::back_inserter(cells));
  FieldBuilder builder(workshop, field.unknowns, std::move(cells));
  for (const FieldTerm &term : field.terms)
    builder.add(term, kind);
  return builder.finish();
}

} // namespace lacewing
