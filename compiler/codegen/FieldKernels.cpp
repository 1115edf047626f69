#include "compiler/codegen/FieldKernels.h"

#include "compiler/analysis/Derivative.h"
#include "compiler/ir/Interpreter.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;
using runtime::FieldModel;
using runtime::Series;

class FieldBuilder {
public:
  FieldBuilder(Workshop &shared, const LatentField &field)
      : workshop(shared), unknowns(field.unknowns) {
    for (const int unknown : unknowns)
      std::ranges::copy(workshop.program.unknowns[unknown].members.cells,
                        std::back_inserter(model.cells));
    indexOf.assign(workshop.program.cellCount(), static_cast<std::int32_t>(model.cells.size()));
    for (std::int32_t index = 0; index < std::ssize(model.cells); ++index)
      indexOf[model.cells[index]] = index;
    model.expand.result = workshop.scratch(1);
  }

  void add(const FieldTerm &term, FieldKind kind) {
    Density plate = workshop.program.densities[term.density];
    count = plate.count;
    expand.push_back({count, {}});
    ExprMap<Expr> values;
    for (std::size_t k = 0; k < term.predictors.size(); ++k)
      values.emplace(FieldTerm::placeholder(k), term.predictors[k].value);
    Series shift;
    if (term.curved) {
      shift.first = workshop.scratch(count);
      Expr &predictor = values.at(FieldTerm::placeholder(*term.curved));
      predictor = predictor + load(sequence(count, shift.first), kFinite);
    }
    Rewriter inCells = substitution(std::move(values));

    const auto first = static_cast<int>(model.predictors.size());
    for (int a = 0; a < std::ssize(term.predictors); ++a) {
      const Expr x = FieldTerm::placeholder(a);
      const Expr slope = derivative(term.form, x);
      const bool curved = term.curved == a;
      model.predictors.push_back({static_cast<std::int32_t>(count), entriesOf(term.predictors[a]),
                                  curved ? everyRow(inCells(slope)) : series(inCells(slope))});
      for (int b = 0; b <= a; ++b) {
        const Expr second = derivative(slope, FieldTerm::placeholder(b));
        if (curved && b == a) {
          const Expr third = derivative(second, x);
          model.likelihoods.push_back({static_cast<int>(model.curvatures.size()), shift,
                                       everyRow(inCells(third)),
                                       everyRow(inCells(derivative(third, x)))});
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

  FieldModel finish() {
    Interpreter once;
    std::ranges::move(varying, std::back_inserter(expand));
    model.setUp = compileIndependent(once, setUp);
    model.prepare = compileIndependent(workshop.backend, prepare);
    model.expand.routine = compileIndependent(workshop.backend, expand);
    return std::move(model);
  }

private:
  std::vector<FieldModel::Predictor::Entry> entriesOf(const FieldTerm::Predictor &predictor) {
    std::vector<FieldModel::Predictor::Entry> entries;
    for (const auto &[coefficient, access] : predictor.entries) {
      std::vector<std::int32_t> index(access->uniform ? 1 : count);
      for (std::int64_t row = 0; row < std::ssize(index); ++row)
        index[row] = indexOf[access[0].wholeAt(row)];
      entries.push_back({std::move(index), series(coefficient)});
    }
    return entries;
  }

  /// Filled at each expansion, so that the error check may overwrite it.
  Series everyRow(const Expr &value) {
    const Cell first = workshop.scratch(count);
    expand.back().effects.push_back(store(sequence(count, first), value));
    return {first, 1};
  }

  /// Filled no more often than its value can change.
  Series series(const Expr &value) {
    if (const auto found = known.find(value); found != known.end())
      return found->second;
    const std::int64_t size = value->uniform ? 1 : count;
    const Series result{workshop.scratch(size), value->uniform ? 0 : 1, value.isData()};
    const Effect effect = store(sequence(size, result.first), value);
    const bool readsField = std::ranges::any_of(loadsOf({value}), [&](const Expr &access) {
      return access[0]->range.lower >= workshop.program.cellCount() ||
             workshop.dependence.involves({access}, unknowns);
    });
    if (readsField && size == count)
      expand.back().effects.push_back(effect);
    else
      (readsField ? varying : (value.isData() ? setUp : prepare)).push_back({size, {effect}});
    return known[value] = result;
  }

  Workshop &workshop;
  const UnknownSet &unknowns;
  FieldModel model;
  std::vector<std::int32_t> indexOf;
  /// Of the term being added.
  std::int64_t count = 0;
  ExprMap<Series> known;
  std::vector<Loop> setUp;
  std::vector<Loop> prepare;
  /// A loop for each term, and further ones for values that are the same in each row.
  std::vector<Loop> expand;
  std::vector<Loop> varying;
};

} // namespace

FieldModel buildField(Workshop &workshop, const LatentField &field, FieldKind kind) {
  FieldBuilder builder(workshop, field);
  for (const FieldTerm &term : field.terms)
    builder.add(term, kind);
  return builder.finish();
}

} // namespace lacewing
