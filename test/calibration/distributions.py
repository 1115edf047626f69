"""Distributions with their BUGS parameters, written apart from lacewing's own library.

Vectors are lists, and matrices are lists of rows.
"""

import math
from collections.abc import Callable
from math import exp, lgamma, log, log1p, pi, sqrt
from typing import NamedTuple


class Distribution(NamedTuple):
    # Takes a random.Random, then the parameters.
    draw: Callable
    # These take the value, then the parameters.
    log_density: Callable
    cdf: Callable | None = None
    whole: bool = False


def xlog(count, value):
    return 0 if count == 0 else count * log(value) if value > 0 else -math.inf


def log_beta(a, b):
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def phi(x):
    return 0.5 * math.erfc(-x / sqrt(2))


def ilogit(x):
    return 1 / (1 + exp(-x))


def sum_series(term, ratio):
    total, k = 0, 0
    while term > 1e-17 * total:
        total, term, k = total + term, term * ratio(k), k + 1
    return total


def gamma_cdf(x, shape, rate):
    z = x * rate
    if z <= 0 or z > shape + 500:
        return float(z > 0)
    return sum_series(exp(shape * log(z) - z - lgamma(shape + 1)), lambda k: z / (shape + k + 1))


def beta_cdf(x, a, b):
    if x <= 0 or x >= 1:
        return float(x > 0)
    if x > (a + 1) / (a + b + 2):
        return 1 - beta_cdf(1 - x, b, a)
    first = exp(a * log(x) + b * log1p(-x) - log_beta(a, b)) / a
    return sum_series(first, lambda k: x * (a + b + k) / (a + k + 1))


def t_cdf(x, mu, tau, k):
    tail = beta_cdf(k / (k + tau * (x - mu) ** 2), k / 2, 0.5) / 2
    return tail if x < mu else 1 - tail


def poisson(rng, mean):
    if mean > 1e4:
        raise OverflowError("the mean is too large to count up to")
    count, time = 0, rng.expovariate(1)
    while time < mean:
        count, time = count + 1, time + rng.expovariate(1)
    return count


def category(rng, weights):
    return rng.choices(range(1, len(weights) + 1), weights)[0]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def cholesky(matrix):
    factor = [[0.0] * len(matrix) for _ in matrix]
    for i, row in enumerate(factor):
        for j in range(i + 1):
            rest = matrix[i][j] - dot(row[:j], factor[j][:j])
            row[j] = sqrt(rest) if i == j else rest / factor[j][j]
    return factor


def log_det(matrix):
    return 2 * sum(log(row[i]) for i, row in enumerate(cholesky(matrix)))


def inverse(matrix):
    """By Gauss-Jordan elimination, for a definite matrix."""
    size = len(matrix)
    rows = [[*row, *(float(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for i in range(size):
        pivot = [x / rows[i][i] for x in rows[i]]
        rows = [[x - row[i] * p for x, p in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[size:] for row in rows]


def draw_normals(rng, mu, precision):
    noise = [rng.gauss(0, 1) for _ in mu]
    return [m + dot(row, noise) for m, row in zip(mu, cholesky(inverse(precision)), strict=True)]


def squared_distance(x, mu, precision):
    gap = [a - b for a, b in zip(x, mu, strict=True)]
    return dot(gap, [dot(row, gap) for row in precision])


def log_normals(x, mu, precision):
    return (log_det(precision) - len(x) * log(2 * pi) - squared_distance(x, mu, precision)) / 2


def draw_multivariate_t(rng, mu, precision, k):
    weight = rng.gammavariate(k / 2, 2 / k)
    return draw_normals(rng, mu, [[weight * x for x in row] for row in precision])


def log_multivariate_t(x, mu, precision, k):
    size = len(x)
    constant = lgamma((k + size) / 2) - lgamma(k / 2) - size / 2 * log(k * pi)
    kernel = -(k + size) / 2 * log1p(squared_distance(x, mu, precision) / k)
    return constant + log_det(precision) / 2 + kernel


def draw_wishart(rng, rate, k):
    """For a whole number of degrees of freedom."""
    columns = list(zip(*(draw_normals(rng, [0] * len(rate), rate) for _ in range(k)), strict=True))
    return [[dot(a, b) for b in columns] for a in columns]


def log_wishart(x, rate, k):
    size = len(x)
    trace = sum(dot(a, b) for a, b in zip(rate, x, strict=True))
    gammas = size * (size - 1) / 4 * log(pi) + sum(lgamma((k - j) / 2) for j in range(size))
    return ((k - size - 1) * log_det(x) + k * (log_det(rate) - size * log(2)) - trace) / 2 - gammas


def draw_dirichlet(rng, alpha):
    gammas = [rng.gammavariate(a, 1) for a in alpha]
    return [g / sum(gammas) for g in gammas]


def draw_multinomial(rng, p, n):
    picks = [category(rng, p) for _ in range(round(n))]
    return [picks.count(k + 1) for k in range(len(p))]


def log_multinomial(x, p, n):
    terms = (xlog(k, share / sum(p)) - lgamma(k + 1) for k, share in zip(x, p, strict=True))
    return lgamma(n + 1) + sum(terms) if sum(x) == n else -math.inf


def log_binomial(x, p, n):
    if not 0 <= x <= n:
        return -math.inf
    return lgamma(n + 1) - lgamma(x + 1) - lgamma(n - x + 1) + xlog(x, p) + xlog(n - x, 1 - p)


def log_normal(x, mu, tau):
    return (log(tau / (2 * pi)) - tau * (x - mu) ** 2) / 2


def counts(draw, log_density):
    def cdf(x, *parameters):
        return sum(exp(log_density(k, *parameters)) for k in range(math.floor(x) + 1))

    return Distribution(draw, log_density, cdf, whole=True)


def observable(function):
    return Distribution(
        lambda rng, *arguments: function(*arguments),
        lambda x, *arguments: 0 if abs(x - function(*arguments)) < 1e-7 else -math.inf,
    )


def interval(x, cuts):
    return sum(x > cut for cut in (cuts if isinstance(cuts, list) else [cuts]))


DISTRIBUTIONS = {
    "dnorm": Distribution(
        lambda rng, mu, tau: rng.gauss(mu, 1 / sqrt(tau)),
        log_normal,
        lambda x, mu, tau: phi((x - mu) * sqrt(tau)),
    ),
    "dt": Distribution(
        lambda rng, mu, tau, k: draw_multivariate_t(rng, [mu], [[tau]], k)[0],
        lambda x, mu, tau, k: log_multivariate_t([x], [mu], [[tau]], k),
        t_cdf,
    ),
    "dlogis": Distribution(
        lambda rng, mu, rate: mu + log(rng.expovariate(1) / rng.expovariate(1)) / rate,
        lambda x, mu, rate: log(rate / 4) - 2 * log(math.cosh(rate * (x - mu) / 2)),
        lambda x, mu, rate: ilogit(rate * (x - mu)),
    ),
    "ddexp": Distribution(
        lambda rng, mu, rate: mu + rng.choice([-1, 1]) * rng.expovariate(rate),
        lambda x, mu, rate: log(rate / 2) - rate * abs(x - mu),
        lambda x, mu, rate: exp(rate * (x - mu)) / 2 if x < mu else 1 - exp(rate * (mu - x)) / 2,
    ),
    "dunif": Distribution(
        lambda rng, a, b: rng.uniform(a, b),
        lambda x, a, b: -log(b - a) if a <= x <= b else -math.inf,
    ),
    "dbeta": Distribution(
        lambda rng, a, b: rng.betavariate(a, b),
        lambda x, a, b: xlog(a - 1, x) + xlog(b - 1, 1 - x) - log_beta(a, b),
        beta_cdf,
    ),
    "dgamma": Distribution(
        lambda rng, shape, rate: rng.gammavariate(shape, 1 / rate),
        lambda x, shape, rate: shape * log(rate * x) - log(x) - rate * x - lgamma(shape),
        gamma_cdf,
    ),
    "dexp": Distribution(
        lambda rng, rate: rng.expovariate(rate),
        lambda x, rate: log(rate) - rate * x,
        lambda x, rate: -math.expm1(-rate * x),
    ),
    "dlnorm": Distribution(
        lambda rng, mu, tau: rng.lognormvariate(mu, 1 / sqrt(tau)),
        lambda x, mu, tau: log_normal(log(x), mu, tau) - log(x),
        lambda x, mu, tau: phi((log(x) - mu) * sqrt(tau)),
    ),
    "dweib": Distribution(
        lambda rng, shape, rate: rng.expovariate(rate) ** (1 / shape),
        lambda x, shape, rate: log(shape * rate) + (shape - 1) * log(x) - rate * x**shape,
        lambda x, shape, rate: -math.expm1(-rate * x**shape),
    ),
    "dpar": Distribution(
        lambda rng, alpha, least: least * rng.paretovariate(alpha),
        lambda x, alpha, least: log(alpha / x) + alpha * log(least / x) + xlog(1, x >= least),
    ),
    "dbern": counts(lambda rng, p: int(rng.random() < p), lambda x, p: log_binomial(x, p, 1)),
    "dbin": counts(lambda rng, p, n: sum(rng.random() < p for _ in range(round(n))), log_binomial),
    "dpois": counts(poisson, lambda x, mean: xlog(x, mean) - mean - lgamma(x + 1)),
    "dnegbin": counts(
        lambda rng, p, r: poisson(rng, rng.gammavariate(r, 1) * (1 - p) / p),
        lambda x, p, r: lgamma(x + r) - lgamma(r) - lgamma(x + 1) + r * log(p) + xlog(x, 1 - p),
    ),
    "dcat": Distribution(category, lambda x, p: xlog(1, p[round(x) - 1] / sum(p))),
    "dmnorm": Distribution(draw_normals, log_normals),
    "dmnorm.vcov": Distribution(
        lambda rng, mu, covariance: draw_normals(rng, mu, inverse(covariance)),
        lambda x, mu, covariance: log_normals(x, mu, inverse(covariance)),
    ),
    "dmt": Distribution(draw_multivariate_t, log_multivariate_t),
    "dwish": Distribution(draw_wishart, log_wishart),
    "ddirch": Distribution(
        draw_dirichlet,
        lambda x, alpha: (
            lgamma(sum(alpha))
            + sum(xlog(a - 1, share) - lgamma(a) for share, a in zip(x, alpha, strict=True))
        ),
    ),
    "dmulti": Distribution(draw_multinomial, log_multinomial),
    "dinterval": observable(interval),
    "dround": observable(round),
    "dsum": observable(lambda *parts: sum(parts)),
}
