#pragma once
#include "compiler/driver/Pipeline.h"
#include "compiler/syntax/Parse.h"

#include <stdexcept>

namespace lacewing::test {

using Values = std::vector<double>;

inline DataArray vectorOf(const Values &values) { return {{std::ssize(values)}, values}; }

inline ast::File parseRelations(const std::string &relations) {
  return parseModel(makeSource("model.bug", "model {\n" + relations + "\n}"));
}

inline ir::Program compile(const std::string &relations, const Dataset &data = {},
                           Dialect dialect = Dialect::Jags) {
  Warnings warnings;
  return compileProgram(parseRelations(relations), data, {dialect}, warnings);
}

inline const ir::Array &arrayNamed(const ir::Program &program, const std::string &name) {
  if (const ir::Array *array = program.findArray(name))
    return *array;
  throw std::invalid_argument("the model has no " + name);
}

/// The array `out`, which the relations must compute from data alone.
inline Values computed(const std::string &relations, const Dataset &data = {},
                       Dialect dialect = Dialect::Jags) {
  const ir::Program program = compile(relations, data, dialect);
  const std::span<const double> values = program.valuesOf(arrayNamed(program, "out"));
  return {values.begin(), values.end()};
}

} // namespace lacewing::test
