#include "compiler/bind/Bind.h"

#include "compiler/bind/DataBlock.h"
#include "compiler/bind/Desugar.h"
#include "compiler/bind/Problems.h"
#include "compiler/bind/Stochastic.h"
#include "compiler/ir/Interpreter.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

using namespace bind;
using ir::Role;

/// Binds one block in one dialect, each relation after those that it depends on.
class Binder {
public:
  Binder(const ast::File &file, std::vector<ir::Relation> block, const Dataset &data,
         Dialect dialect, bool allowUndirected = false)
      : undirectedAllowed(allowUndirected), library(file.definitions), relations(std::move(block)),
        context{store, library, dialect,
                [this](const ast::Expr &name) { return variables.arrayNamed(name); }},
        variables(context, relations, file.declarations, data) {
    for (const ir::Relation &relation : relations)
      store.program.origins.push_back({relation.range, -1, ast::print(relation.target),
                                       relation.stochastic ? relation.value.name : "",
                                       relation.hidden});
    for (const ir::Component &group : ir::components(dependencies()))
      bindGroup(group);
  }

  Store store;
  [[nodiscard]] const std::optional<Context::Ambiguity> &ambiguity() const {
    return context.ambiguity;
  }

  /// The offsets of the elements that `~` relations define, by array.
  std::map<std::string, std::vector<std::int32_t>> stochasticElements() {
    std::map<std::string, std::vector<std::int32_t>> elements;
    for (int relation = 0; relation < std::ssize(relations); ++relation) {
      const PlateBuilder &builder = variables.bound(relation).lowering.builder;
      if (!relations[relation].stochastic || builder.domain.count == 0)
        continue;
      const Tensor target = variables.target(relation);
      const Spread all = builder.spread(target.extents);
      const Expr offsets = resolveOffset(store, all.domain, target.at(all.position));
      for (std::int64_t k = 0; k < all.domain.count; ++k)
        elements[relations[relation].target.name].push_back(offsets.wholeAt(k));
    }
    return elements;
  }

private:
  /// A graph on the relations, followed by three vertices for each array: its shape, its values
  /// and those of them that are computed.
  [[nodiscard]] std::vector<std::vector<int>> dependencies() const {
    std::vector<std::vector<int>> needs(relations.size());
    std::map<std::string, int> shapes;
    for (const ir::Relation &relation : relations)
      if (shapes.emplace(relation.target.name, needs.size()).second) {
        const std::span<const int> definers = variables.definersOf(relation.target.name);
        needs.emplace_back();
        needs.emplace_back(definers.begin(), definers.end());
        std::ranges::copy_if(definers, std::back_inserter(needs.emplace_back()),
                             [&](int definer) { return !relations[definer].stochastic; });
      }
    const auto needValues = [&](int vertex, const std::set<std::string> &names) {
      for (const std::string &name : names)
        if (const auto shape = shapes.find(name); shape != shapes.end())
          needs[vertex].push_back(shape->second + 1);
    };
    for (int relation = 0; relation < std::ssize(relations); ++relation) {
      const int shape = shapes.at(relations[relation].target.name);
      needs[relation].push_back(shape);
      // WinBUGS observes a node at the value that a second, `<-` relation gives it.
      if (context.dialect == Dialect::Bugs && relations[relation].stochastic)
        needs[relation].push_back(shape + 2);
      needValues(shape, relations[relation].shapeNames());
      needValues(relation, relations[relation].valueNames());
    }
    return needs;
  }

  void bindRelation(int relation, std::vector<ir::Computation> *parents) {
    context.expansion.startRelation();
    BoundRelation &own = variables.bound(relation);
    PlateBuilder &builder = own.lowering.builder;
    if (builder.domain.count == 0)
      return;
    if (own.syntax.stochastic) {
      bindStochastic(variables, relation, parents);
      return;
    }
    if (own.syntax.value.kind == ast::Expr::Kind::Call && own.syntax.value.name == "unset") {
      const Tensor variable = variables.target(relation);
      builder.assign(variable, Expr(NAN), store.program.computations);
      store.program.computations.back().stored = true;
      return;
    }
    const Tensor value = own.lowering.lower(own.syntax.value, own.scope);
    variables.offerShape(own.syntax, value.extents);
    const Tensor target = variables.target(relation);
    builder.checkShapes(target.extents, value.extents, own.syntax.range);
    const Spread all = builder.spread(target.extents);
    builder.compute(all.domain, store.program.origins[relation].array,
                    resolveOffset(store, all.domain, target.at(all.position)),
                    value.broadcast(all.position), store.program.computations);
  }

  void bindGroup(const ir::Component &group) {
    ir::Program &program = store.program;
    const std::array before{program.computations.size(), program.densities.size(),
                            program.unknowns.size(), program.centres.size(), program.draws.size()};
    std::vector<int> members = group.vertices;
    std::erase_if(members, [&](int vertex) { return vertex >= std::ssize(relations); });
    std::ranges::stable_partition(members,
                                  [&](int relation) { return !relations[relation].stochastic; });
    while (true) {
      std::vector<ir::Computation> plates;
      for (const int relation : members)
        bindRelation(relation, group.cyclic ? &plates : nullptr);
      if (!group.cyclic)
        return;

      plates.insert(plates.end(), program.computations.begin() + std::ptrdiff_t(before[0]),
                    program.computations.end());
      try {
        if (!foldConstants(plates, ir::schedule(plates)))
          return;
      } catch (const ir::Cycle &cycle) {
        if (!undirectedAllowed || !markUndirected(plates, cycle))
          failCycle(cycle.links);
      }
      program.computations.resize(before[0]);
      program.densities.resize(before[1]);
      program.unknowns.resize(before[2]);
      program.centres.resize(before[3]);
      program.draws.resize(before[4]);
    }
  }

  /// Marks the `~` relations that are tied up with a cycle, if it links two nodes that define each
  /// other.
  bool markUndirected(std::span<const ir::Computation> plates, const ir::Cycle &cycle) {
    std::vector<ir::Origin> &origins = store.program.origins;
    const auto isNode = [&](const ir::Cycle::Link &link) {
      return store.program.roles[link.cell] == Role::Parameter;
    };
    if (std::ranges::count_if(cycle.links, isNode) < 2)
      return false;
    for (const ir::Component &component : ir::components(ir::Writers(plates).needs(plates)))
      for (const int plate : component.vertices)
        origins[plates[plate].origin].undirected |=
            component.cyclic && relations[plates[plate].origin].stochastic;
    return true;
  }

  [[noreturn]] void failCycle(std::vector<ir::Cycle::Link> links) const {
    constexpr std::size_t kMostLinks = 6;
    const ir::Program &program = store.program;
    std::erase_if(links, [&](const auto &link) { return program.arrayOf(link.cell).name.empty(); });
    Diagnostic diagnostic(problem::kCycle, program.origins[links[0].origin].range,
                          program.cellName(links[0].cell));
    for (std::size_t k = 1; k < std::min(links.size(), kMostLinks); ++k)
      diagnostic.note(fmt::format("`{}` needs `{}`, which is defined here",
                                  program.cellName(links[k - 1].cell),
                                  program.cellName(links[k].cell)),
                      program.origins[links[k].origin].range);
    diagnostic.raise();
  }

  /// Turns into data the elements of a cyclic group that depend on data alone, such as a recurrence
  /// from a known start. Says whether a named one was among them.
  bool foldConstants(std::span<const ir::Computation> plates,
                     const std::vector<ir::Stage> &stages) {
    ir::Program &program = store.program;
    const std::vector<ir::Reads> reads(plates.begin(), plates.end());
    std::vector<ir::Stage> constant;
    std::vector<ir::Cell> cells;
    for (const ir::Stage &stage : stages) {
      const ir::Computation &plate = plates[stage.plate];
      if (plate.block ? plate.block->intrinsic->random
                      : plate.value.isData()) // a draw, or a solver's variable
        continue;
      ir::Stage part{stage.plate, {}};
      for (const std::int32_t instance : stage.instancesOf(plate)) {
        bool known = true;
        reads[stage.plate](instance,
                           [&](ir::Cell cell) { known &= program.roles[cell] == Role::Data; });
        plate.forEachWrite(instance,
                           [&](ir::Cell cell) { known &= program.roles[cell] == Role::Computed; });
        if (!known)
          continue;
        part.instances.push_back(instance);
        plate.forEachWrite(instance, [&](ir::Cell cell) {
          program.roles[cell] = Role::Data;
          cells.push_back(cell);
        });
      }
      if (!part.instances.empty())
        constant.push_back(std::move(part));
    }
    const auto isNamed = [&](ir::Cell cell) { return !program.arrayOf(cell).name.empty(); };
    if (std::ranges::none_of(cells, isNamed)) {
      for (const ir::Cell cell : cells)
        program.roles[cell] = Role::Computed;
      return false;
    }
    ir::Interpreter interpreter;
    runtime::State state(program.values, program.values.size(), {0, 0});
    compileStages(interpreter, plates, constant).run(state);
    for (const ir::Cell cell : cells)
      program.values[cell] = state[cell];
    return true;
  }

  bool undirectedAllowed;
  ir::Library library;
  std::vector<ir::Relation> relations;
  Context context;
  Variables variables;
};

/// Adds to `data` what the relations define, with one draw of each stochastic node.
void runDataBlock(const ast::File &file, const std::vector<ir::Relation> &block, Dialect dialect,
                  std::uint64_t seed, Dataset &data) {
  ir::Program program = std::move(Binder(file, block, data, dialect).store.program);
  for (const ir::Density &density : program.densities)
    if (density.evidence &&
        std::ranges::count(program.unknowns, density.origin, &ir::Unknown::origin) > 0)
      Diagnostic(problem::kUnsupported, program.origins[density.origin].range,
                 "a censored or improper draw in a `data` block")
          .raise();
  std::ranges::copy(program.draws, std::back_inserter(program.computations));
  ir::Interpreter interpreter;
  runtime::State state(program.values, program.values.size(), {seed, ~0U});
  compilePlates(interpreter, program.computations).run(state);
  std::copy_n(state.memory(), program.values.size(), program.values.begin());
  for (const ir::Relation &relation : block)
    if (const ir::Array *array = program.findArray(relation.target.name)) {
      const std::span<const double> values = program.valuesOf(*array);
      data.arrays[array->name] = {
          array->extents, {values.begin(), values.end()}, relation.target.range};
    }
}

struct Reading {
  ir::Program program;
  std::optional<Context::Ambiguity> ambiguity;
};

/// Makes missing each value that a `~` relation observes.
void forgetObservations(const ast::File &file, const std::vector<ir::Relation> &model,
                        Dialect dialect, Dataset &data) {
  for (const auto &[name, offsets] :
       Binder(file, model, data, dialect, dialect == Dialect::Bugs).stochasticElements())
    if (const auto given = data.arrays.find(name); given != data.arrays.end())
      for (const std::int32_t offset : offsets)
        given->second.values[offset] = NAN;
}

Reading readAs(Dialect dialect, const ast::File &file, const Dataset &given,
               const BindOptions &options) {
  std::vector<ir::Relation> model = ir::flatten(file.model);
  std::list<ast::Loop> addedLoops;
  std::optional<Dataset> extended;
  if (!file.data.empty())
    extended = withDataBlock(file, given, dialect, options.seed);
  desugar(model, extended ? *extended : given, addedLoops);
  if (options.ignoreObservations)
    forgetObservations(file, model, dialect, extended ? *extended : extended.emplace(given));
  Binder binder(file, std::move(model), extended ? *extended : given, dialect,
                options.dialect == Dialect::Bugs);
  return {std::move(binder.store.program), binder.ambiguity()};
}

} // namespace

Dataset withDataBlock(const ast::File &file, Dataset data, Dialect dialect, std::uint64_t seed) {
  std::vector<ir::Relation> block = ir::flatten(file.data);
  std::list<ast::Loop> addedLoops;
  desugar(block, data, addedLoops);
  if (!block.empty())
    runDataBlock(file, block, dialect, seed, data);
  return data;
}

ir::Program bindModel(const ast::File &file, const Dataset &data, const BindOptions &options) {
  if (const auto dialect = options.dialect ? options.dialect : evidentDialect(file, data))
    return readAs(*dialect, file, data, {dialect, options.seed, options.ignoreObservations})
        .program;

  const auto readAsBugs = [&]() -> std::optional<Reading> {
    try {
      return readAs(Dialect::Bugs, file, data, options);
    } catch (const InputError &) {
      return std::nullopt;
    }
  };
  std::optional<Reading> jags;
  try {
    jags = readAs(Dialect::Jags, file, data, options);
  } catch (const InputError &) {
    if (std::optional<Reading> bugs = readAsBugs())
      return std::move(bugs->program);
    throw;
  }
  if (const auto &doubt = jags->ambiguity; doubt && readAsBugs())
    Diagnostic(problem::kAmbiguousDialect, doubt->range, doubt->range.text())
        .note("in JAGS " + doubt->inJags)
        .note("in WinBUGS and OpenBUGS " + doubt->inBugs)
        .hint("choose with `--dialect jags` or `--dialect bugs`")
        .raise();
  return std::move(jags->program);
}

} // namespace lacewing
