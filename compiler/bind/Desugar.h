#pragma once
#include "compiler/data/Dataset.h"
#include "compiler/ir/Model.h"

#include <list>

namespace lacewing {

/// Rewrites the forms whose meaning comes from other relations, or that take any number of
/// arguments:
///
/// - `y ~ dsum(a, b)` and `y ~ sum(a, b)` get one argument, the total.
/// - `cumulative(s, x)`, `density(s, x)` and `deviance(s, x)` name the distribution of the node s.
/// - `replicate.post(s)` and `post.p.value(s)` read a new, hidden node with that distribution.
///   `replicate.prior(s)` and `prior.p.value(s)` give that node new, hidden parents too.
/// - `spatial.pred` and `spatial.unipred` take on the arguments of the field that they extend.
/// - `U ~ dlkj_corr_cholesky(eta, p)` is computed from hidden partial correlations.
/// - `D(x[i], t) <- ...` and `F(x) <- ...` define hidden arrays, for the solvers.
/// - `piecewise(v)` takes on the origins and the time of the `ode.block` that it serves.
///
/// `addedLoops` keeps the loops that only new relations have, and must outlive them.
void desugar(std::vector<ir::Relation> &relations, const Dataset &data,
             std::list<ast::Loop> &addedLoops);

} // namespace lacewing
