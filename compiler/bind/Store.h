#pragma once
#include "compiler/bind/Domain.h"
#include "compiler/data/Dataset.h"
#include "compiler/ir/Program.h"

namespace lacewing::bind {

/// The program being built, with what binding must remember about its arrays and reads.
class Store {
public:
  /// Where a Read was written.
  struct Site {
    int array;
    SourceRange range;
  };
  /// How elements were computed from data, so that an error can trace a bad value to its source.
  struct Derivation {
    int array;
    Domain domain;
    Expr offset;
    Expr value;
  };

  /// An array whose elements all have one role and no value.
  int addArray(std::string name, std::vector<std::int64_t> extents, ir::Role role);
  /// The first cell of the array, which gets its cells now if it had none.
  ir::Cell base(int array);
  [[nodiscard]] std::span<double> values(int array);
  [[nodiscard]] std::span<ir::Role> roles(int array);
  [[nodiscard]] const ir::Array &operator[](int array) const { return program.arrays[array]; }

  [[nodiscard]] int addSite(int array, SourceRange range);
  [[nodiscard]] int newAxis() { return axisCount++; }

  ir::Program program;
  std::vector<Site> sites;
  std::vector<Derivation> derivations;
  /// The arrays that come from data files.
  std::map<int, const DataArray *> given;

private:
  int axisCount = 0;
};

} // namespace lacewing::bind
