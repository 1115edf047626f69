#include "runtime/model/Coordinates.h"

#include "runtime/math/Limits.h"
#include "test/unit/model/Differences.h"

#include <Eigen/Core>
#include <Eigen/LU>

#include <numeric>

namespace lacewing::runtime {
namespace {

using test::areClose;
using test::differences;
using Values = std::vector<double>;

struct Member {
  std::string name;
  Space space;
  CellBounds bounds;
  /// The cells that determine the others.
  std::vector<Cell> free;

  friend std::ostream &operator<<(std::ostream &out, const Member &member) {
    return out << member.name;
  }
};

class MemberCoordinates : public testing::TestWithParam<Member> {
protected:
  MemberCoordinates() {
    std::vector<Cell> cells(size);
    std::iota(cells.begin(), cells.end(), 0);
    coordinates.add(GetParam().space, cells, GetParam().bounds);
  }

  Values randomPosition() {
    Values position(coordinates.size());
    state.random.fillNormal(position);
    return position;
  }

  /// How far the log Jacobian is from the log determinant of the differences.
  double jacobianError(const Values &position) {
    const Eigen::Index order = std::ssize(position);
    Eigen::MatrixXd jacobian(order, order);
    for (Eigen::Index row = 0; row < order; ++row) {
      const auto cellAt = [&](const Values &near) {
        coordinates.write(near, state);
        return state[GetParam().free[row]];
      };
      std::ranges::copy(differences(cellAt, position), &jacobian(0, row));
    }
    return coordinates.write(position, state) - std::log(std::abs(jacobian.determinant()));
  }

  const Cell size = static_cast<Cell>(GetParam().bounds.lower.size());
  Coordinates coordinates;
  State state{{}, 2 * GetParam().bounds.lower.size(), {1, 0}};
};

TEST_P(MemberCoordinates, ReadingUndoesWriting) {
  const Values position = randomPosition();
  coordinates.write(position, state);
  for (Cell cell = 0; cell < size; ++cell) {
    EXPECT_GE(state[cell], GetParam().bounds.lower[cell]);
    EXPECT_LE(state[cell], GetParam().bounds.upper[cell]);
  }
  Values read(position.size());
  coordinates.read(state, read);
  EXPECT_TRUE(areClose(read, position, 1e-10));
}

TEST_P(MemberCoordinates, TheJacobianMatchesDifferences) {
  ASSERT_EQ(coordinates.size(), GetParam().free.size());

  for (int trial = 0; trial < 10; ++trial)
    EXPECT_NEAR(jacobianError(randomPosition()), 0, 1e-6);
}

TEST_P(MemberCoordinates, ThePullBackMatchesDifferences) {
  // The density is linear in the cells, so its adjoints are its weights.
  state.random.fillNormal({&state[size], &state[2 * size]});
  const auto logDensity = [&](const Values &at) {
    const double logJacobian = coordinates.write(at, state);
    return std::inner_product(&state[0], &state[size], &state[size], logJacobian);
  };
  for (int trial = 0; trial < 10; ++trial) {
    const Values position = randomPosition();
    Values gradient(position.size());
    coordinates.write(position, state);
    coordinates.pullBack(position, state, size, gradient);
    EXPECT_TRUE(areClose(gradient, differences(logDensity, position), 1e-6));
  }
}

INSTANTIATE_TEST_SUITE_P(
    , MemberCoordinates,
    testing::Values(Member{"Free", Space::Real, {{-kInfinity}, {kInfinity}}, {0}},
                    Member{"BoundedBelow", Space::Real, {{2.5}, {kInfinity}}, {0}},
                    Member{"BoundedAbove", Space::Real, {{-kInfinity}, {-1.5}}, {0}},
                    Member{"Bounded", Space::Real, {{-1.5}, {2.5}}, {0}},
                    Member{"Simplex", Space::Simplex, {Values(4, 0), Values(4, 1)}, {0, 1, 2}},
                    Member{
                        "SimplexWithAZero", Space::Simplex, {Values(4, 0), {1, 0, 1, 1}}, {0, 2}},
                    Member{"Definite",
                           Space::Definite,
                           {Values(9, -kInfinity), Values(9, kInfinity)},
                           {0, 1, 2, 4, 5, 8}}),
    testing::PrintToStringParamName());

} // namespace
} // namespace lacewing::runtime
