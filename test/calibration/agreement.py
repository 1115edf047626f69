"""Checks that the summaries of fits agree with the draws of reference samplers.

A gap of SUSPECT standard errors only calls for longer runs with new seeds. It is a fault if the
same statistic is then WRONG standard errors out, which chance alone does about once in 1e9 tries.
"""

import bisect
import math
from statistics import fmean

import programs
from bugs import name_of
from programs import Fault

SUSPECT = 4
WRONG = 5
LONGER = 10
BATCHES = 20
# A reference that mixes worse than this cannot tell its own error.
LEAST_ESS = 30
JOINT_DRAWS = 100
# INLA is an approximation. It is allowed twice the error that it claims, in posterior sd.
INLA_ERROR = 0.1
# JAGS takes too long beyond this.
MOST_JAGS_NODES = 500
QUANTILES = {"q2.5": 0.025, "q50": 0.5, "q97.5": 0.975}


def moments(draws):
    """The mean, the variance, and the effective sample size by batch means."""
    mean = fmean(draws)
    variance = math.dist(draws, [mean] * len(draws)) ** 2 / len(draws)
    size = len(draws) // BATCHES
    means = [fmean(draws[k * size : (k + 1) * size]) for k in range(BATCHES)]
    error = sum((x - mean) ** 2 for x in means) / (BATCHES * (BATCHES - 1))
    # A constant still varies by rounding.
    return mean, variance, min(len(draws), variance / error) if error > 1e-24 else len(draws)


class Marginal:
    """What the draws of a reference say of one quantity."""

    def __init__(self, draws):
        self.ordered = sorted(draws)
        self.mean, self.variance, self.ess = moments(draws)
        _, spread, ess_of_squares = moments([(x - self.mean) ** 2 for x in draws])
        self.ess_of_spread = min(self.ess, ess_of_squares)
        self.kurtosis = 1 + spread / self.variance**2 if self.variance > 1e-100 else math.inf

    def gaps(self, row, allowance):
        """By statistic, how many standard errors a row of a summary is out."""
        ess = min(row.get("ess_bulk", math.inf), row.get("ess_tail", math.inf))
        if not allowance and ess == math.inf:
            ess = LEAST_ESS
        noise = math.sqrt(1 / ess + 1 / self.ess_of_spread)
        sd = max(row["sd"], math.sqrt(self.variance))
        gaps = {}
        # JAGS writes six digits.
        rounding = 1e-5 * abs(self.mean) + 1e-9
        beyond = abs(row["mean"] - self.mean) - allowance * sd - rounding
        gaps["mean"] = beyond / (noise * sd + rounding)
        # With heavier tails, the draws do not show the error of an sd.
        if self.kurtosis < 8 and sd > 100 * rounding:
            beyond = abs(row["sd"] - math.sqrt(self.variance)) / sd - allowance
            gaps["sd"] = beyond / (noise * math.sqrt(max(self.kurtosis - 1, 2)) / 2)
        for column, p in QUANTILES.items():
            if column in row:
                reach = 2 * allowance * sd + 1e-5 * abs(row[column]) + 1e-9
                below = bisect.bisect_left(self.ordered, row[column] - reach) / len(self.ordered)
                up_to = bisect.bisect_right(self.ordered, row[column] + reach) / len(self.ordered)
                nearest = min(max(p, below), up_to)
                # On this scale the error of a proportion does not depend on its value.
                gaps[column] = 2 * abs(math.asin(nearest**0.5) - math.asin(p**0.5)) / noise
        return gaps


def joint_draws(problem, draws, count):
    found = problem.joint_quantities(draws, count)
    # An impossible draw is the clearest fault of all, so it must count.
    return {key: [max(x, -1e9) for x in xs if not math.isnan(x)] for key, xs in found.items()}


def marginals_of(problem, draws, length):
    draws = {key: draws[key] for key in problem.reported if key in draws}
    draws |= joint_draws(problem, draws, JOINT_DRAWS * length)
    usable = {key: xs for key, xs in draws.items() if len(xs) >= BATCHES and min(xs) > -1e9}
    return {key: Marginal(xs) for key, xs in usable.items()}


def rows_of(problem, fit, length):
    rows = {key: fit.summary[key] for key in problem.reported}
    if not fit.by_inla:
        count = JOINT_DRAWS * length
        for key, draws in joint_draws(problem, fit.draws(count), count).items():
            if draws and min(draws) <= -1e9:
                raise Fault(f"{fit.folder.name} has a draw at which {key[0]} is -Inf")
            if len(draws) >= BATCHES:
                mean, variance, ess = moments(draws)
                rows[key] = {"mean": mean, "sd": math.sqrt(variance), "ess_bulk": ess}
    return rows


class Comparison:
    """`ways` has the options of each fit by name. That named "plain" is a reference, as is JAGS."""

    def __init__(self, program, problem, folder, ways):
        self.program, self.problem, self.folder, self.ways = program, problem, folder, ways
        self.fits = {}
        self.events = []

    def fit(self, name, seed, length):
        options = ["--seed", seed, *self.ways[name]]
        if name in ("plain", "mixed"):
            # These may mix very slowly, so they get a fixed length.
            options += ["--draws", 500 * min(length, 5), "--thin", 3 * math.ceil(length / 2)]
            options += ["--ess", 100]
        else:
            options += ["--ess", 1000 * length]
        key_of = self.problem.model.key_of
        self.fits[name] = programs.fit(self.program, self.folder, name, options, key_of)
        return self.fits[name]

    def default_is_mcmc(self):
        return not self.fits["default"].by_inla

    def references(self, names, seed, length):
        found = {}
        if "plain" in names:
            found["plain"] = self.fits["plain"].draws()
        if "JAGS" in names and len(self.problem.truth) <= MOST_JAGS_NODES:
            thin = 3 * math.ceil(length / 3)
            iterations = 500 * min(length, 3) * thin
            found["JAGS"] = programs.jags_draws(self.problem, self.folder, seed, iterations, thin)
        found = {name: marginals_of(self.problem, x, length) for name, x in found.items() if x}
        return {
            name: marginals
            for name, marginals in found.items()
            if min(marginal.ess for marginal in marginals.values()) >= LEAST_ESS
        }

    def gaps(self, names, seed, length):
        """By fit, reference, quantity and statistic."""
        rows = {}
        for offset, name in enumerate(self.ways):
            # Unless the default is INLA, it is the same fit.
            if name in names and not (name == "mcmc" and length == 1 and self.default_is_mcmc()):
                fit = self.fit(name, 10 * seed + offset, length)
                if fit.trusted:
                    rows[name] = rows_of(self.problem, fit, length)
                elif name != "plain":
                    self.events.append(f"{name} is not trusted")
        references = self.references(names, seed, length)
        if length == 1:
            self.events += [f"compared with {name}" for name in references] or ["no reference"]
        return {
            (name, reference, key, statistic): gap
            for name in rows
            for reference, marginals in references.items()
            for key in rows[name].keys() & marginals.keys()
            if name != reference
            for statistic, gap in marginals[key]
            .gaps(rows[name][key], INLA_ERROR * self.fits[name].by_inla)
            .items()
        }

    def check(self, seed):
        """Raises Fault on a disagreement."""
        gaps = self.gaps({*self.ways, "JAGS"}, 2 * seed, 1)
        suspects = [test for test, gap in gaps.items() if not gap < SUSPECT]
        if not suspects:
            return
        self.events.append("run again")
        gaps = self.gaps({name for test in suspects for name in test[:2]}, 2 * seed + 1, LONGER)
        if wrong := [test for test in suspects if not gaps.get(test, 0) < WRONG]:
            raise Fault(
                "\n".join(
                    f"{test[0]} is {gaps[test]:.1f} standard errors from {test[1]} "
                    f"in the {test[3]} of {name_of(test[2])}"
                    for test in sorted(wrong, key=gaps.get, reverse=True)[:6]
                )
            )
