#include "compiler/bind/Stochastic.h"

#include "compiler/bind/Distribution.h"
#include "compiler/bind/Problems.h"
#include "compiler/bind/Temporaries.h"

#include <algorithm>

namespace lacewing::bind {
namespace {

using ir::Op;
using ir::Role;
using ir::Space;

/// A piece of a log density, to be summed or required over all of its elements.
struct Factor {
  enum class Kind { Domain, Support, Term } kind;
  Tensor value;
  /// For a condition, what it asks, in the model's own names.
  std::function<std::string()> demand = {};
};

template <class End>
struct Ends {
  std::optional<End> lower;
  std::optional<End> upper;
  [[nodiscard]] bool any() const { return lower || upper; }
};
using Interval = Ends<Expr>;
/// Bounds on each element of a vector.
using Box = Ends<Tensor>;

/// The instances of a relation that are all observed, all unobserved or all partly observed.
class NodeSet {
public:
  enum class Observed { None, Partly, Wholly };

  NodeSet(const BoundRelation &relation, Domain instances, const Scope &arguments, Tensor left)
      : syntax(relation.syntax), definition(*arguments.definition), lowering(relation.lowering),
        builder(lowering.builder), store(builder.store), counters(relation.scope),
        parameters(arguments), distribution(lowering, arguments), target(std::move(left)),
        array(store.program.origins[builder.origin].array) {
    builder.domain = std::move(instances);
    nodeOffset = builder.remember(resolveOffset(store, builder.domain, target.flat(0.0)));
  }

  void bind(Observed observed, bool confined, std::vector<ir::Computation> *parents) {
    if (observed == Observed::Partly &&
        (spaceOf(definition) != Space::Real || isObservableFunction(definition)))
      Diagnostic(problem::kPartlyObserved, syntax.target.range, syntax.target.range.text(),
                 syntax.value.name)
          .raise();
    if (observed == Observed::None && isObservableFunction(definition)) {
      // First, since lowering may add axes to the domain.
      const Tensor value = *lowering.lookUp("value", parameters);
      const Spread all = builder.spread(target.extents);
      builder.compute(all.domain, array, resolveOffset(store, all.domain, target.at(all.position)),
                      value.broadcast(all.position), store.program.computations);
      return;
    }
    readBounds(observed);
    ir::Origin &origin = store.program.origins[builder.origin];
    origin.improper = ir::hasClause(definition, "improper");
    origin.partlyObserved |= observed == Observed::Partly;
    origin.censored |= observed == Observed::None && (confined || censoring.any()) &&
                       std::ranges::count(store.roles(array), Role::Data) > 0;
    // The conditions come first: they say why the rest could not be evaluated.
    Scope body = distribution.at(target);
    addConditions(body, observed);
    for (const ast::Expr *term : ir::clauseArguments(definition, "logdensity"))
      factors.push_back({Factor::Kind::Term, lowering.lower(*term, body)});
    const Expr logMass =
        truncation.any() ? distribution.logMass(truncation.lower, truncation.upper) : 0.0;
    if (truncation.any())
      factors.push_back({Factor::Kind::Term, -logMass});

    std::optional<Tensor> draw;
    if (observed != Observed::Wholly) {
      const bool mutual = origin.undirected;
      draw = mutual ? std::nullopt : distribution.draw();
      addUnknown();
      addCentre(mutual ? Tensor()
                       : lowering.lookUp("centre", body).value_or(draw.value_or(Tensor())));
      if (parents && !mutual)
        addParents(*parents);
    }
    const bool simulated =
        draw && observed == Observed::None && !censoring.any() && !box.any() && leavesRoom(logMass);
    if (simulated)
      builder.assign(target,
                     truncation.any() ? distribution.drawBetween(truncation.lower, truncation.upper)
                                      : *draw,
                     store.program.draws);
    emitDensities(!simulated);
    if (observed == Observed::None && (confined || censoring.any()))
      addTails();
  }

private:
  void readBounds(Observed observed) {
    for (const ast::Bound &bound : syntax.bounds) {
      const Box ends{lowerEnd(bound.lower, -INFINITY), lowerEnd(bound.upper, INFINITY)};
      if (bound.letter == 'I')
        checkEitherMeaning(bound, ends);
      // An improper density has no mass to divide by, so a bound only confines it.
      const bool censors =
          bound.letter == 'C' ||
          (observed == Observed::None && !distribution.canDraw() && target.rank() == 0) ||
          (bound.letter == 'I' && lowering.context.dialect == Dialect::Bugs && !boundsAPrior(ends));
      if (censors && observed == Observed::Wholly)
        continue;
      Interval &kept = censors ? censoring : truncation;
      if (kept.any() || box.any())
        Diagnostic(problem::kUnsupported, bound.range, "a second bound of the same kind").raise();
      if (target.rank() > 0 || (!distribution.hasCdf() && !definition.variate->operands.empty())) {
        keepBox(bound, ends, censors);
        continue;
      }
      if (ends.lower)
        kept.lower = ends.lower->scalar();
      if (ends.upper)
        kept.upper = ends.upper->scalar();
    }
  }

  /// Either meaning of `I(,)` then gives one posterior, but only truncation keeps the prior's total
  /// at one, as a marginal likelihood needs.
  [[nodiscard]] bool boundsAPrior(const Box &ends) const {
    return target.rank() == 0 && distribution.hasCdf() && hasFixedParameters() && isFixed(ends) &&
           std::ranges::count(store.roles(array), Role::Data) == 0;
  }

  /// Whether the truncation is never empty. One that may be constrains the node's parents.
  [[nodiscard]] bool leavesRoom(const Expr &logMass) const {
    const auto mayFail = [&](const Expr &condition, bool ifUnknown) {
      const Expr holds = resolveWhole(store, builder.domain, condition);
      return holds.isData() ? firstFailure(holds).has_value() : ifUnknown;
    };
    if (!truncation.any())
      return true;
    if (truncation.lower && truncation.upper &&
        mayFail(atMost(*truncation.lower, *truncation.upper), true))
      return false;
    return !mayFail(less(-INFINITY, logMass),
                    ir::hasClause(definition, "support") &&
                        !isFixed(Box{truncation.lower, truncation.upper}));
  }

  std::optional<Tensor> lowerEnd(const ast::Expr &end, double none) {
    if (end.kind == ast::Expr::Kind::Empty)
      return std::nullopt;
    Tensor value = lowering.lower(end, counters);
    if (value.rank() > 0)
      builder.checkShapes(value.extents, target.extents, end.range);
    else if (value.scalar().is(none))
      return std::nullopt;
    return value;
  }

  /// The mass of a box has no closed form, so it may truncate only where that mass is a constant.
  void keepBox(const ast::Bound &bound, const Box &ends, bool censors) {
    if (spaceOf(definition) != Space::Real || isObservableFunction(definition))
      Diagnostic(problem::kUnsupported, bound.range,
                 fmt::format("a bound on `{}`", syntax.value.name))
          .raise();
    if (!censors && !(hasFixedParameters() && isFixed(ends)))
      Diagnostic(problem::kUnsupported, bound.range,
                 "truncation of a multivariate distribution with unknown parameters or bounds")
          .hint("`C(,)` confines the value without dividing by the mass that is left")
          .raise();
    box = ends;
    if (!censors)
      return;
    // Censoring says nothing of an element that is observed.
    const int observed = store.addArray("", store[array].extents, Role::Data);
    std::ranges::transform(store.roles(array), store.values(observed).begin(),
                           [](Role role) { return role == Role::Data ? 1.0 : 0.0; });
    const auto lift = [&, site = store.addSite(observed, bound.range)](std::optional<Tensor> &end,
                                                                       double none) {
      if (end)
        end = elementwise({target, *end}, [site, none](std::vector<Expr> pair) {
          return select(ir::read(site, pair[0]->operands), none, pair[1]);
        });
    };
    lift(box.lower, -INFINITY);
    lift(box.upper, INFINITY);
  }

  [[nodiscard]] bool isFixed(const Tensor &tensor) const {
    const Spread all = builder.spread(tensor.extents);
    return resolveWhole(store, all.domain, tensor.at(all.position)).isData();
  }

  [[nodiscard]] bool isFixed(const Box &ends) const {
    return isFixed(ends.lower.value_or(Tensor())) && isFixed(ends.upper.value_or(Tensor()));
  }

  [[nodiscard]] bool hasFixedParameters() const {
    return std::ranges::all_of(parameters.names,
                               [&](const auto &entry) { return isFixed(entry.second); });
  }

  /// `I(,)` is censoring in WinBUGS and truncation elsewhere. They agree where everything is fixed.
  void checkEitherMeaning(const ast::Bound &bound, const Box &ends) {
    if (lowering.context.dialect == Dialect::Jags && !hasFixedParameters())
      Diagnostic(problem::kUnsupported, bound.range,
                 "in a JAGS model, `I(,)` on a distribution with unknown parameters")
          .hint("write `T(,)` for truncation or `C(,)` for censoring; for a WinBUGS model, use "
                "`--dialect bugs`")
          .raise();
    if (!isFixed(ends))
      lowering.context.ambiguity = {bound.range, "it truncates", "it censors"};
  }

  /// A clause of the definition, with the relation's own words for its parameters.
  [[nodiscard]] std::string inOwnWords(ast::Expr clause) const {
    const std::function<void(ast::Expr &)> rename = [&](ast::Expr &expr) {
      const auto argument = parameters.arguments.find(expr.name);
      if (expr.kind != ast::Expr::Kind::Name)
        std::ranges::for_each(expr.operands, rename);
      else if (expr.name == definition.variate->name)
        expr = syntax.target;
      else if (argument != parameters.arguments.end())
        (expr = *argument->second).label.clear();
    };
    rename(clause);
    return ast::print(clause);
  }

  void addConditions(Scope &body, Observed observed) {
    const auto support = [&](const Tensor &holds, const std::string &demand) {
      addCondition({Factor::Kind::Support, holds, [demand] { return demand; }});
    };
    for (const ast::Expr *clause : ir::clauseArguments(definition, "require"))
      addCondition({Factor::Kind::Domain, lowering.lower(*clause, body),
                    [this, clause] { return inOwnWords(*clause); }});
    const bool fractionsAllowed =
        lowering.context.dialect == Dialect::Bugs && ir::hasClause(definition, "fractional");
    if (observed == Observed::Wholly && spaceOf(definition) == Space::Whole && !fractionsAllowed)
      support(elementwise({target}, [](auto x) { return isWhole(x[0]); }), "a whole number");
    if (observed == Observed::Wholly && spaceOf(definition) == Space::Simplex)
      support(less(abs(reduceAll(builder, Op::Add, target) - 1.0), 1e-3),
              "values that add up to 1");
    for (const ast::Expr *clause : ir::clauseArguments(definition, "support"))
      addCondition({Factor::Kind::Support, lowering.lower(*clause, body),
                    [this, clause] { return fmt::format("`{}`", inOwnWords(*clause)); }});
    const auto ordered = [](const Tensor &a, const Tensor &b) {
      return elementwise({a, b}, [](auto pair) { return atMost(pair[0], pair[1]); });
    };
    for (const Box &ends :
         {Box{truncation.lower, truncation.upper}, Box{censoring.lower, censoring.upper}, box}) {
      if (ends.lower)
        support(ordered(*ends.lower, target), "a value above its lower bound");
      if (ends.upper)
        support(ordered(target, *ends.upper), "a value below its upper bound");
    }
  }

  /// Keeps a condition for the density, unless the data settle it.
  void addCondition(Factor factor) {
    const Spread all = builder.spread(factor.value.extents);
    const Expr holds = factor.value.at(all.position);
    bool settled = true;
    for (const Piece &piece : resolve(store, all.domain, {holds, nodeOffset})) {
      settled &= piece.roots[0].isData();
      const auto instance = piece.roots[0].isData() ? firstFailure(piece.roots[0]) : std::nullopt;
      if (!instance)
        continue;
      const std::string node = target.rank() == 0
                                   ? store[array].elementName(piece.roots[1].wholeAt(*instance))
                                   : std::string(syntax.target.range.text());
      Diagnostic diagnostic(factor.kind == Factor::Kind::Domain ? problem::kInvalidParameter
                                                                : problem::kOutsideSupport,
                            syntax.range, node, syntax.value.name, factor.demand());
      noteValues(store, piece.domain, *instance, holds, diagnostic);
      diagnostic.note(
          "the distribution is " +
          std::string(definition.range.text()).substr(definition.range.text().find('~') + 2));
      diagnostic.raise();
    }
    if (!settled)
      factors.push_back(std::move(factor));
  }

  /// Factors of one shape share a plate.
  void emitDensities(bool evidence) {
    while (!factors.empty()) {
      const std::vector<Expr> extents = factors[0].value.extents;
      const Spread all = builder.spread(extents);
      std::vector<Expr> roots{1.0, 1.0, 0.0, nodeOffset};
      std::erase_if(factors, [&](const Factor &factor) {
        if (factor.value.extents != extents)
          return false;
        Expr &root = roots[static_cast<std::size_t>(factor.kind)];
        root = make(factor.kind == Factor::Kind::Term ? Op::Add : Op::And,
                    {root, factor.value.at(all.position)});
        return true;
      });
      for (const auto &[domain, bound] : resolve(store, all.domain, roots))
        store.program.densities.push_back(
            {builder.origin, domain.count, bound[3], bound[2], bound[0], bound[1], evidence});
    }
  }

  void addTails() {
    ir::Program &program = store.program;
    if (target.rank() > 0 || spaceOf(definition) != Space::Real || truncation.any() ||
        (!ir::findAssignment(definition, "logcdf") &&
         !ir::findAssignment(definition, "logsurvival")))
      return;
    const std::size_t before = program.computations.size();
    const Expr x = target.scalar();
    const std::vector<Piece> pieces = resolve(
        store, builder.domain, {nodeOffset, distribution.logCdf(x), distribution.logSurvival(x)});
    // Temporaries that only the tails read would be dropped as unused.
    if (program.computations.size() == before)
      for (const auto &[domain, bound] : pieces)
        program.tails.push_back(
            {builder.origin, domain.count, bound[0] + store.base(array), bound[1], bound[2]});
  }

  void addUnknown() {
    ir::Program &program = store.program;
    const Spread all = builder.spread(target.extents);
    const Expr cells =
        resolveOffset(store, all.domain, target.at(all.position)) + store.base(array);
    ir::Unknown unknown{builder.origin, spaceOf(definition), {}};
    // Each row of a centred matrix is a member of its own.
    const std::size_t rows =
        unknown.space == Space::Centred && target.rank() == 2 ? target.extents[0].wholeAt(0) : 1;
    std::vector<ir::Cell> node;
    for (std::int64_t instance = 0; instance < builder.domain.count; ++instance)
      for (std::int32_t first = all.starts[instance];
           first < all.starts[instance] + std::int32_t(rows); ++first) {
        node.clear();
        for (std::int32_t k = first; k < all.starts[instance + 1]; k += std::int32_t(rows))
          if (program.roles[cells.wholeAt(k)] == Role::Parameter)
            node.push_back(cells.wholeAt(k));
        for (const ir::Cell &cell : node) {
          program.leaders[cell] = node[0];
          if (unknown.space <= Space::Whole)
            unknown.members.add({&cell, 1});
        }
        if (unknown.space > Space::Whole)
          unknown.members.add(node);
      }
    program.unknowns.push_back(std::move(unknown));
  }

  void addCentre(Tensor centre) {
    ir::Program &program = store.program;
    if (truncation.any())
      centre = inside(centre.scalar());
    std::vector<ir::Computation> plates;
    builder.assign(target, centre, plates);
    std::ranges::copy(ir::restrictToCells(
                          plates, [&](ir::Cell cell) { return program.roles[cell] != Role::Data; }),
                      std::back_inserter(program.centres));
  }

  /// `centre`, or a value within the truncation if it is not.
  [[nodiscard]] Expr inside(const Expr &centre) const {
    const Expr lower = truncation.lower.value_or(-INFINITY);
    const Expr upper = truncation.upper.value_or(INFINITY);
    const Expr step = min(1.0, 0.5 * (upper - lower));
    return select(atMost(centre, lower), lower + step,
                  select(atMost(upper, centre), upper - step, centre));
  }

  void addParents(std::vector<ir::Computation> &plates) {
    Expr all = truncation.lower.value_or(0.0) + truncation.upper.value_or(0.0);
    for (const auto &[name, value] : parameters.names)
      all = all + reduceAll(builder, Op::Add, value);
    builder.assign(target, all, plates);
  }

  const ir::Relation &syntax;
  const ast::Definition &definition;
  Lowering lowering;
  PlateBuilder &builder;
  Store &store;
  Scope counters;
  Scope parameters;
  Distribution distribution;
  Tensor target;
  int array;
  Expr nodeOffset;
  Interval truncation;
  Interval censoring;
  Box box;
  std::vector<Factor> factors;
};

} // namespace

void bindStochastic(Variables &variables, int relation, std::vector<ir::Computation> *parents) {
  BoundRelation &own = variables.bound(relation);
  Lowering &lowering = own.lowering;
  PlateBuilder &builder = lowering.builder;
  const ast::Expr &call = own.syntax.value;
  const Scope arguments = enterDistribution(lowering, call, own.scope);
  const std::vector<Expr> extents = Distribution(lowering, arguments).extents();
  variables.offerShape(own.syntax, extents);
  const Tensor target = variables.target(relation);
  builder.checkShapes(target.extents, extents, own.syntax.range);

  const Spread all = builder.spread(target.extents);
  const Expr offsets = resolveOffset(builder.store, all.domain, target.at(all.position));
  const int array = builder.store.program.origins[relation].array;
  const std::span<const Role> roles = builder.store.roles(array);
  std::map<NodeSet::Observed, std::vector<std::int32_t>> sets;
  for (std::int32_t instance = 0; instance < builder.domain.count; ++instance) {
    int given = 0;
    for (std::int32_t k = all.starts[instance]; k < all.starts[instance + 1]; ++k)
      if (const Role role = roles[offsets.wholeAt(k)];
          role == Role::Computed && !isObservableFunction(*arguments.definition))
        Diagnostic(problem::kDefinedTwice, own.syntax.target.range,
                   builder.store[array].elementName(offsets.wholeAt(k)))
            .hint("a node with both `<-` and `~` must be computed from the data alone")
            .raise();
      else
        given += role == Role::Data ? 1 : 0;
    using enum NodeSet::Observed;
    const int size = all.starts[instance + 1] - all.starts[instance];
    sets[given == 0 ? None : (given == size ? Wholly : Partly)].push_back(instance);
  }
  for (const auto &[observed, instances] : sets)
    NodeSet(own, sets.size() == 1 ? builder.domain : builder.domain.restrictedTo(instances),
            arguments, target)
        .bind(observed,
              observed == NodeSet::Observed::None && variables.isConfined(own.syntax.target.name),
              parents);
}

} // namespace lacewing::bind
