#pragma once
#include "compiler/bind/Store.h"
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::bind {

/// Some instances of a domain, and expressions bound over them.
struct Piece {
  Domain domain;
  std::vector<Expr> roots;
};

/// The most plates that one relation becomes by splitting.
inline constexpr int kMostPieces = 12;

/// Replaces counters by their values, and reads by data or by loads. Where a read finds data at
/// some instances and unknowns at others, the domain is split; past `mostPieces`, the data are
/// loaded from memory too. Throws InputError for a bad index or an undefined element.
[[nodiscard]] std::vector<Piece> resolve(Store &store, const Domain &domain,
                                         const std::vector<Expr> &roots,
                                         int mostPieces = kMostPieces);
[[nodiscard]] Expr resolveWhole(Store &store, const Domain &domain, const Expr &expr);

/// The offset in its array of the element that `read` names, where its indices are known.
[[nodiscard]] Expr resolveOffset(Store &store, const Domain &domain, const Expr &read);

/// Adds notes that give the counters at `instance`, and the data that `expr` reads there, traced
/// back through any relations that computed them.
void noteValues(Store &store, const Domain &domain, std::int64_t instance, const Expr &expr,
                Diagnostic &diagnostic);

/// The first instance at which the known value `condition` is false.
[[nodiscard]] std::optional<std::int64_t> firstFailure(const Expr &condition);

} // namespace lacewing::bind
