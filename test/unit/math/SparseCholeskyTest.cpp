#include "runtime/math/ConstrainedCholesky.h"
#include "test/unit/math/SparseShapes.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <gtest/gtest.h>

#include <random>

namespace lacewing::runtime {
namespace {

using namespace shapes;

/// A random definite matrix of each shape.
class SparseMatrix : public testing::TestWithParam<Shape> {
protected:
  SparseMatrix() {
    std::mt19937 engine(1);
    std::uniform_real_distribution weights(-2.0, 2.0);
    for (const auto &[i, j] : GetParam().links) {
      const double a = weights(engine);
      const double b = weights(engine);
      dense(i, i) += a * a;
      dense(j, j) += b * b;
      dense(i, j) += a * b;
      dense(j, i) += a * b;
    }
    for (const auto &[i, j] : pattern.entries())
      values[pattern.slot(i, j)] = dense(i, j);
  }

  /// The matrix of a linear map that works in place.
  template <class Factor>
  Eigen::MatrixXd matrixOf(Factor &owner, void (Factor::*map)(std::span<double>)) {
    Eigen::MatrixXd columns = identity;
    for (int j = 0; j < order; ++j)
      (owner.*map)({&columns(0, j), std::size_t(order)});
    return columns;
  }

  const int order = GetParam().order;
  const SparsePattern pattern{order, GetParam().links};
  SparseCholesky factor{pattern};
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(order, order);
  Eigen::MatrixXd dense = 0.3 * identity;
  std::vector<double> values = std::vector<double>(pattern.slotCount());
};

TEST_P(SparseMatrix, SolveAppliesTheInverse) {
  ASSERT_TRUE(factor.factorise(values));
  EXPECT_TRUE((dense * matrixOf(factor, &SparseCholesky::solve)).isApprox(identity, 1e-10));
}

TEST_P(SparseMatrix, ColouredNoiseHasTheInverseAsItsCovariance) {
  ASSERT_TRUE(factor.factorise(values));
  const Eigen::MatrixXd root = matrixOf(factor, &SparseCholesky::colour);
  EXPECT_TRUE((root.transpose() * dense * root).isApprox(identity, 1e-10));
  EXPECT_TRUE(
      matrixOf(factor, &SparseCholesky::colourTransposed).isApprox(root.transpose(), 1e-10));
  EXPECT_TRUE((matrixOf(factor, &SparseCholesky::whiten) * root).isApprox(identity, 1e-10));
}

TEST_P(SparseMatrix, SelectedInverseMatchesInEverySlot) {
  ASSERT_TRUE(factor.factorise(values));
  factor.selectedInverse(values);
  const Eigen::MatrixXd inverse = dense.inverse();
  for (const auto &[i, j] : pattern.entries())
    EXPECT_NEAR(values[pattern.slot(j, i)], inverse(i, j), 1e-10) << i << ", " << j;
}

TEST_P(SparseMatrix, LogDeterminantMatchesEvenAfterARefusal) {
  for (const double diagonal : {-1.0, 0.0, double(NAN), double(INFINITY)}) {
    std::vector<double> broken = values;
    broken[pattern.slot(order / 2, order / 2)] = diagonal;
    EXPECT_FALSE(factor.factorise(broken)) << diagonal;
  }
  ASSERT_TRUE(factor.factorise(values));
  const Eigen::VectorXd pivots = dense.partialPivLu().matrixLU().diagonal();
  EXPECT_NEAR(factor.logDeterminant(), pivots.array().abs().log().sum(), 1e-9);
}

TEST_P(SparseMatrix, ConstraintsGiveTheConditionalNormal) {
  ConstrainedCholesky::Groups groups(std::min(order / 2, 2));
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(order, std::ssize(groups));
  for (int i = 0; i < order; ++i)
    if (i % 3 < std::ssize(groups)) {
      groups[i % 3].push_back(i);
      sums(i, i % 3) = 1;
    }
  ConstrainedCholesky confined(pattern, groups);
  ASSERT_TRUE(confined.factorise(values));
  const Eigen::MatrixXd inverse = dense.inverse();
  const Eigen::MatrixXd across = inverse * sums;
  const Eigen::MatrixXd among = sums.transpose() * across;
  const Eigen::MatrixXd covariance = inverse - across * among.inverse() * across.transpose();
  const Eigen::MatrixXd root = matrixOf(confined, &ConstrainedCholesky::colour);
  EXPECT_TRUE((root * root.transpose()).isApprox(covariance, 1e-6));
  EXPECT_TRUE(matrixOf(confined, &ConstrainedCholesky::solve).isApprox(covariance, 1e-6));
  ASSERT_TRUE(factor.factorise(values));
  EXPECT_NEAR(confined.logDeterminant(), factor.logDeterminant() + std::log(among.determinant()),
              1e-6);
}

INSTANTIATE_TEST_SUITE_P(, SparseMatrix,
                         testing::Values(blocks(1, 1), blocks(6, 1), blocks(1, 7), blocks(1, 131),
                                         blocks(45, 1).bordered(2), blocks(19, 3).bordered(4),
                                         blocks(50, 1).bordered(13, 0.55), band(70, 1),
                                         band(81, 2).bordered(1), band(60, 7), lattice(11),
                                         lattice(7).withLeaves().bordered(2), scattered(40, 30),
                                         scattered(60, 150), scattered(100, 600)));

} // namespace
} // namespace lacewing::runtime
