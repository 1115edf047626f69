#pragma once
#include "runtime/math/SparseCholesky.h"
#include "runtime/model/Routine.h"

namespace lacewing::runtime {

/// One number for each row of a plate, in memory: consecutive cells, or one cell for all.
struct Series {
  Cell first = 0;
  std::int32_t stride = 1;
};

/// A log density as a sum of terms in predictors eta = A x + b, where x is a field of cells.
struct FieldModel {
  struct Predictor {
    /// One non-zero of each row of A.
    struct Entry {
      /// Its place in x, for each row or one for all. `cells.size()` stands for a cell outside x.
      std::vector<std::int32_t> index;
      Series coefficient;
    };
    std::int32_t rows = 0;
    std::vector<Entry> entries;
    /// The derivative of the log density in the predictor.
    Series slope;
  };
  /// A second derivative in two predictors over the same rows.
  struct Curvature {
    int a = 0;
    int b = 0;
    Series value;
  };
  /// A term that is not quadratic. Its derivatives are taken at its predictor plus `shift`.
  struct Likelihood {
    int curvature = 0;
    Series shift;
    Series third;
    Series fourth;
  };

  std::vector<Cell> cells;
  std::vector<Predictor> predictors;
  std::vector<Curvature> curvatures;
  std::vector<Likelihood> likelihoods;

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
  /// The products of two entries that one curvature adds to Q.
  struct Product {
    const FieldModel::Predictor::Entry *left;
    const FieldModel::Predictor::Entry *right;
    std::vector<std::int32_t> slots;
  };
  [[nodiscard]] SparsePattern findPattern();

  std::vector<std::vector<Product>> products;
  SparsePattern pattern;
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

  /// Works out the covariances that the next two need.
  void invert();
  [[nodiscard]] double variance(std::int32_t index) const;
  /// Of the predictor of a curvature in one predictor.
  void predictorVariances(int curvature, std::span<double> out) const;

private:
  std::shared_ptr<const FieldStructure> structure;
  State &state;
  std::vector<double> precision;
  std::vector<double> covariance;

public:
  SparseCholesky factor;
};

} // namespace lacewing::runtime
