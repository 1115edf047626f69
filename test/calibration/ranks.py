"""Simulation-based calibration (Talts and others, 2018).

If the data come from the prior, the posterior probability below each true value is uniform. The
log likelihood is ranked too, since otherwise a fit that ignored the data would pass (Modrak and
others, 2023).
"""

import itertools
import math
from statistics import fmean, stdev

DRAWS = 99
JOINT_DRAWS = 19


def rank(truth, draws, rng):
    """Uniform on (0, 1) if the truth is one more draw. Ties are broken at random."""
    below = sum(x < truth for x in draws)
    return (below + rng.random() * (draws.count(truth) + 1)) / (len(draws) + 1)


def mass_below(truth, marginal):
    """By the trapezium rule."""
    below = total = 0
    for (a, low), (b, high) in itertools.pairwise(marginal):
        share = min(max((truth - a) / (b - a), 0), 1) if b > a else 0
        below += share * (b - a) * (low + share * (high - low) / 2)
        total += (b - a) * (low + high) / 2
    return below / total


def ranks_of(problem, fit, rng):
    """By key."""
    if fit.by_inla:
        keys = [key for key in problem.reported if key in fit.marginals]
        return {key: mass_below(problem.truth[key], fit.marginals[key]) for key in keys}
    truth = {key: [value] for key, value in problem.truth.items()}
    truth |= problem.joint_quantities(truth, 1)
    draws = fit.draws(DRAWS)
    draws = {key: draws[key] for key in problem.reported}
    draws |= problem.joint_quantities(draws, JOINT_DRAWS)
    # Computed values tie only to rounding.
    return {
        key: rank(round(truth[key][0], 9), [round(x, 9) for x in xs], rng)
        for key, xs in draws.items()
    }


def scores(ranks, group):
    """By group(key) and aspect, an average over the ranks whose expectation is zero."""
    grouped = {}
    for key, u in ranks.items():
        grouped.setdefault((group(key), "location"), []).append(u - 0.5)
        grouped.setdefault((group(key), "spread"), []).append(abs(u - 0.5) - 0.25)
    return {test: fmean(values) for test, values in grouped.items()}


def departures(replicates):
    """From the scores of independent replicates, how many standard errors each is from zero."""
    pooled = {}
    for replicate in replicates:
        for test, score in replicate.items():
            pooled.setdefault(test, []).append(score)
    return {
        test: abs(fmean(xs)) * math.sqrt(len(xs)) / stdev(xs)
        for test, xs in pooled.items()
        if len(xs) >= 10
    }
