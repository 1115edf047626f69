#include "test/benchmarks/Models.h"

#include "runtime/math/Special.h"
#include "runtime/random/Variates.h"

#include <algorithm>
#include <cmath>

namespace lacewing::benchmarks {
namespace {

template <class Generate>
const std::vector<double> &add(Dataset &data, const std::string &name,
                               std::vector<std::int64_t> extents, Generate generate) {
  std::vector<double> values(extents[0] * (extents.size() > 1 ? extents[1] : 1));
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = generate(k);
  return (data.arrays[name] = {std::move(extents), std::move(values)}).values;
}

Dataset withRows(int rows) {
  Dataset data;
  setScalar("N=" + std::to_string(rows), data);
  return data;
}

} // namespace

Case logistic(int rows) {
  runtime::Random random(1, 0);
  Dataset data = withRows(rows);
  const auto &x = add(data, "X", {rows, 25}, [&](auto) { return random.normal(); });
  add(data, "y", {rows}, [&](auto i) { return random.uniform() < runtime::logistic(x[i] - 0.5); });
  return {R"(model {
    for (i in 1:N) {
      y[i] ~ dbern(p[i])
      logit(p[i]) <- alpha + inprod(X[i, ], beta[])
    }
    alpha ~ dnorm(0, 0.04)
    for (k in 1:25) { beta[k] ~ dnorm(0, 0.16) }
  })",
          std::move(data)};
}

Case poissonIid(int rows) {
  runtime::Random random(1, 0);
  Dataset data = withRows(rows);
  const auto &x = add(data, "x", {rows}, [&](auto) { return 5 + random.normal(); });
  add(data, "y", {rows}, [&](auto i) {
    return drawPoisson(random, std::exp(1 + 0.5 * x[i] + 0.1 * random.normal()));
  });
  return {R"(model {
    for (i in 1:N) {
      y[i] ~ dpois(mu[i])
      log(mu[i]) <- alpha + beta * x[i] + nu[i]
      nu[i] ~ dnorm(0, tau)
    }
    alpha ~ dnorm(0, 0.001)
    beta ~ dnorm(0, 0.001)
    tau ~ dgamma(0.01, 0.01)
  })",
          std::move(data)};
}

Case crossed(int rows) {
  runtime::Random random(1, 0);
  Dataset data = withRows(rows);
  const int subjects = rows / 40;
  setScalar("S=" + std::to_string(subjects), data);
  add(data, "subject", {rows}, [&](auto) { return std::ceil(subjects * random.uniform()); });
  add(data, "item", {rows}, [&](auto) { return std::ceil(50 * random.uniform()); });
  const auto &x = add(data, "x", {rows}, [&](auto) { return random.normal(); });
  add(data, "y", {rows},
      [&](auto i) { return random.uniform() < runtime::logistic(0.3 + 0.5 * x[i]); });
  return {R"(model {
    for (n in 1:N) { y[n] ~ dbern(ilogit(b0 + b1 * x[n] + u[subject[n]] + v[item[n]])) }
    for (s in 1:S) { u[s] ~ dnorm(0, pow(sd.u, -2)) }
    for (j in 1:50) { v[j] ~ dnorm(0, pow(sd.v, -2)) }
    b0 ~ dnorm(0, 0.04)
    b1 ~ dnorm(0, 0.04)
    sd.u ~ dunif(0, 5)
    sd.v ~ dunif(0, 5)
  })",
          std::move(data)};
}

} // namespace lacewing::benchmarks
