#pragma once
#include "runtime/mcmc/DrawTable.h"
#include "runtime/model/Routine.h"

namespace lacewing::runtime {

/// How to get many columns of draws from the values of fewer cells, which alone are stored.
struct Derivation {
  /// Each piece gives this many consecutive columns, or the last ones.
  static constexpr std::size_t kPieceWidth = 64;
  struct Piece {
    /// Places in `stored`.
    std::vector<std::int32_t> inputs;
    Routine compute;
  };
  std::vector<Cell> stored;
  /// By column.
  std::vector<Cell> cells;
  std::vector<bool> isDerived;
  std::vector<Piece> pieces;
  std::size_t memorySize = 0;
};

/// The draws of one column, by chain.
class ColumnDraws {
public:
  ColumnDraws(std::shared_ptr<const std::vector<double>> block, std::size_t column,
              std::size_t chainCount, std::size_t length);

  [[nodiscard]] auto begin() const { return chains.begin(); }
  [[nodiscard]] auto end() const { return chains.end(); }
  [[nodiscard]] std::size_t size() const { return chains.size(); }
  std::span<const double> operator[](std::size_t chain) const { return chains[chain]; }

private:
  std::shared_ptr<const std::vector<double>> owner;
  std::vector<std::span<const double>> chains;
};

/// The draws of all chains, in bounded memory however many columns they have. They go in a row at a
/// time, and columns come out a block at a time.
class KeptDraws {
public:
  /// `derived` may be null, and otherwise must outlive this.
  KeptDraws(std::size_t chainCount, std::size_t columnCount, const Derivation *derived,
            int threadCount);

  /// The place for a row of what is stored. Threads may append to different chains.
  [[nodiscard]] std::span<double> append(std::size_t chain) { return tables[chain].append(); }
  void clear();
  /// The latest stays.
  void dropEveryOther();
  void transfer(Archive &archive);

  [[nodiscard]] std::int64_t length(std::size_t chain) const { return tables[chain].size(); }
  /// That of the shortest chain, to which columns are cut.
  [[nodiscard]] std::int64_t length() const;
  /// It changes whenever draws are dropped.
  [[nodiscard]] std::int64_t revision() const { return drops; }
  [[nodiscard]] bool isDerived(std::size_t k) const {
    return derivation && derivation->isDerived[k];
  }
  [[nodiscard]] std::size_t derivedCount() const;
  /// Of all that is stored.
  [[nodiscard]] std::size_t valueCount() const { return tables.size() * length() * storedWidth; }

  /// Safe to call from several threads, unlike the next two.
  void readRows(std::size_t chain, Rows rows, Columns columns, const VisitRow &visit) const;
  /// Quickest for one column after another.
  [[nodiscard]] ColumnDraws column(std::size_t k) const;
  /// Visits every `stride`th draw of the columns that are `wanted`, on several threads at once.
  void forEachColumn(const std::function<bool(std::size_t)> &wanted, std::int64_t stride,
                     const std::function<void(std::size_t, const ColumnDraws &)> &visit) const;

private:
  /// By column, then by chain, then by draw.
  using Block = std::shared_ptr<std::vector<double>>;
  void readBlock(Columns columns, std::int64_t stride, std::vector<double> &block) const;
  [[nodiscard]] std::size_t blockWidth(std::int64_t stride) const;
  void deriveRows(std::size_t chain, Rows rows, Columns columns, const VisitRow &visit) const;

  std::size_t width;
  const Derivation *derivation;
  std::size_t storedWidth;
  std::size_t threads;
  std::vector<DrawTable> tables;
  std::int64_t drops = 0;
  /// The block that column() read last.
  mutable struct {
    Columns columns;
    std::int64_t length = 0;
    Block block;
  } recent;
};

} // namespace lacewing::runtime
