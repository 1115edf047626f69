#pragma once
#include "runtime/math/ConstrainedCholesky.h"
#include "runtime/model/Routine.h"

namespace lacewing::runtime {

/// One number for each row of a plate, in memory: consecutive cells, or one cell for all.
struct RowValues {
  Cell first = 0;
  std::int32_t stride = 1;
  /// Whether it keeps the value that `setUp` gives it.
  bool fixed = false;
};

/// A log density as a sum of terms in predictors eta = A x + b, where x is a field of cells.
struct FieldModel {
  struct Predictor {
    /// One non-zero of each row of A.
    struct Entry {
      /// Its place in x, for each row or one for all. `cells.size()` stands for a cell outside x.
      std::vector<std::int32_t> index;
      RowValues coefficient;
    };
    std::int32_t rows = 0;
    std::vector<Entry> entries;
    /// The derivative of the log density in the predictor.
    RowValues slope;
  };
  /// A second derivative in two predictors over the same rows.
  struct Curvature {
    int a = 0;
    int b = 0;
    RowValues value;
  };

  std::vector<Cell> cells;
  std::vector<Predictor> predictors;
  std::vector<Curvature> curvatures;
  /// Groups of elements of x that each add up to zero.
  ConstrainedCholesky::Groups sums;

  /// Fills the series that are fixed.
  Routine setUp;
  /// Fills those that depend on other unknowns, but not on x.
  Routine prepare;
  /// Fills the rest.
  Total expand;
};

/// A field model with the pattern of its precision Q = -A' H A. Threads share it.
class FieldStructure {
public:
  explicit FieldStructure(FieldModel description);

  const FieldModel model;

private:
  friend class Field;
  /// The products of two entries that one curvature adds to Q. Two different entries stand for
  /// their mirror image too.
  struct Product {
    const FieldModel::Predictor::Entry *left;
    const FieldModel::Predictor::Entry *right;
    Places slots;
    /// The rows in which the mirror image falls on the same element, with its slot.
    std::vector<std::pair<std::int32_t, std::int32_t>> doubled;
  };
  [[nodiscard]] SparsePattern findPattern();
  [[nodiscard]] std::vector<std::int32_t> slotsOf(const Product &product, std::int32_t rows) const;

  /// By curvature.
  std::vector<std::vector<Product>> products;
  /// By predictor, then by entry.
  std::vector<std::vector<Places>> indices;
  Places cells{model.cells};

public:
  const SparsePattern pattern;
};

/// The linear algebra of a field in one state. A vector over x has one spare element at its end.
class Field {
public:
  Field(std::shared_ptr<const FieldStructure> shared, State &memory);

  [[nodiscard]] const FieldModel &model() const { return structure->model; }
  [[nodiscard]] std::size_t size() const { return model().cells.size(); }
  [[nodiscard]] std::vector<double> zeros() const { return std::vector<double>(size() + 1); }
  void read(std::span<double> x) const;
  void write(std::span<const double> x);

  /// These two use the series as they stand.
  void gradient(std::span<double> out) const;
  [[nodiscard]] bool factorise();
  /// Q, by the slots of `pattern()`. It lasts until the next call of this or of factorise().
  [[nodiscard]] std::span<const double> assemble();
  [[nodiscard]] const SparsePattern &pattern() const { return structure->pattern; }

  /// out = A x, for one predictor.
  void multiply(int predictor, std::span<const double> x, std::span<double> out) const;
  /// x += A' weights, where `weights` has the given stride.
  void addTransposed(int predictor, const double *weights, std::int32_t stride,
                     std::span<double> x) const;

  /// Works out the covariances that the next one needs.
  void invert();
  /// Of the predictor of a curvature in one predictor.
  void predictorVariances(int curvature, std::span<double> out) const;

private:
  /// A part of Q that is a fixed matrix times the product of some cells.
  struct Multiple {
    std::vector<Cell> factors;
    Places slots;
    std::vector<double> values;
  };
  /// Any other part, which is put together row by row.
  struct Varying {
    const FieldStructure::Product *product;
    RowValues weight;
    std::int32_t rows;
  };
  void sortProducts();
  void add(std::span<const Varying> parts);

  std::shared_ptr<const FieldStructure> structure;
  State &state;
  std::vector<Multiple> multiples;
  std::vector<Varying> varying;
  /// As long as the longest predictor.
  std::vector<double> ones;
  mutable std::vector<double> scratch;
  std::vector<double> precision;
  std::vector<double> covariance;

public:
  ConstrainedCholesky factor;
};

} // namespace lacewing::runtime
