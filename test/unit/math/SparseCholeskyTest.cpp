#include "runtime/math/SparseCholesky.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <gtest/gtest.h>

#include <random>

namespace lacewing::runtime {
namespace {

using Entries = std::vector<SparsePattern::Entry>;

/// The parameters are the order of a random matrix and how many pairs of variables it links.
class SparseMatrix : public testing::TestWithParam<std::pair<int, int>> {
protected:
  SparseMatrix() {
    std::uniform_real_distribution weights(-2.0, 2.0);
    for (const auto &[i, j] : entries) {
      Eigen::VectorXd link = Eigen::VectorXd::Zero(order);
      link[i] = weights(engine);
      link[j] = weights(engine);
      dense += link * link.transpose();
    }
    for (int i = 0; i < order; ++i)
      entries.emplace_back(i, i);
    for (const auto &[i, j] : entries)
      values[pattern.slot(i, j)] = dense(i, j);
  }

  Entries randomEntries() {
    Entries chosen(GetParam().second);
    for (auto &[i, j] : chosen) {
      i = static_cast<int>(engine() % order);
      j = static_cast<int>(engine() % order);
    }
    return chosen;
  }

  /// The matrix of a linear map that works in place.
  Eigen::MatrixXd matrixOf(void (SparseCholesky::*map)(std::span<double>)) {
    Eigen::MatrixXd columns = Eigen::MatrixXd::Identity(order, order);
    for (int j = 0; j < order; ++j)
      (factor.*map)({&columns(0, j), std::size_t(order)});
    return columns;
  }

  std::mt19937 engine{1};
  const int order = GetParam().first;
  Entries entries = randomEntries();
  const SparsePattern pattern{order, entries};
  SparseCholesky factor{pattern};
  Eigen::MatrixXd dense = 0.3 * Eigen::MatrixXd::Identity(order, order);
  std::vector<double> values = std::vector<double>(pattern.slotCount());
};

TEST_P(SparseMatrix, SolveAppliesTheInverse) {
  ASSERT_TRUE(factor.factorise(values));
  EXPECT_TRUE(matrixOf(&SparseCholesky::solve).isApprox(dense.inverse(), 1e-10));
}

TEST_P(SparseMatrix, ColouredNoiseHasTheInverseAsItsCovariance) {
  ASSERT_TRUE(factor.factorise(values));
  const Eigen::MatrixXd root = matrixOf(&SparseCholesky::colour);
  EXPECT_TRUE((root * root.transpose()).isApprox(dense.inverse(), 1e-10));
}

TEST_P(SparseMatrix, SelectedInverseMatchesInEverySlot) {
  ASSERT_TRUE(factor.factorise(values));
  factor.selectedInverse(values);
  const Eigen::MatrixXd inverse = dense.inverse();
  for (const auto &[i, j] : entries)
    EXPECT_NEAR(values[pattern.slot(j, i)], inverse(i, j), 1e-10) << i << ", " << j;
}

TEST_P(SparseMatrix, LogDeterminantMatchesEvenAfterARefusal) {
  for (const double diagonal : {-1.0, 0.0, double(NAN)}) {
    std::vector<double> broken = values;
    broken[pattern.slot(order / 2, order / 2)] = diagonal;
    EXPECT_FALSE(factor.factorise(broken)) << diagonal;
  }
  ASSERT_TRUE(factor.factorise(values));
  EXPECT_NEAR(factor.logDeterminant(), std::log(dense.determinant()), 1e-9);
}

INSTANTIATE_TEST_SUITE_P(, SparseMatrix,
                         testing::Values(std::pair(1, 0), std::pair(6, 0), std::pair(7, 60),
                                         std::pair(40, 30), std::pair(60, 150)));

} // namespace
} // namespace lacewing::runtime
