#!/usr/bin/env python3
"""Checks the default fit against exact MCMC on simulated data sets, from easy to hostile.

It fails if a fit that is reported as INLA has a mean more than 0.15 posterior sd from that of
MCMC, or if fewer than 90% of the easy data sets stay with INLA.
"""

import argparse
import json
import math
import random
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import programs
from distributions import ilogit, poisson

MOST_GAP = 0.15
LEAST_EASY_SHARE = 0.9

Data = dict[str, float | list[float] | list[int]]
Summary = dict[str, dict[str, float]]


@dataclass
class Case:
    model: str
    data: Data
    monitors: str


def bernoulli(rng: random.Random, logit: float) -> int:
    return int(rng.random() < ilogit(logit))


def normals(rng: random.Random, count: int, sd: float = 1) -> list[float]:
    return [rng.gauss(0, sd) for _ in range(count)]


def scale_prior(rng: random.Random, name: str = "tau") -> str:
    return rng.choice(
        [
            f"{name} ~ dgamma(1, 0.1)",
            f"{name} <- pow(sd.{name}, -2); sd.{name} ~ dunif(0, 5)",
            f"{name} <- pow(sd.{name}, -2); sd.{name} ~ dnorm(0, 0.25) T(0, )",
        ]
    )


def scale_of(prior: str, name: str = "tau") -> str:
    return name if "dgamma" in prior else f"sd.{name}"


def clustered(
    rng: random.Random, *, binary: bool, groups: int, size: int, base: float, sd: float
) -> Case:
    effects = normals(rng, groups, sd)
    group = [g for g in range(groups) for _ in range(size)]
    x = normals(rng, len(group))
    eta = [base + 0.5 * value + effects[g] for value, g in zip(x, group, strict=True)]
    y = [bernoulli(rng, e) if binary else poisson(rng, math.exp(e)) for e in eta]
    prior = scale_prior(rng)
    law = "dbern(ilogit" if binary else "dpois(exp"
    model = f"""for (i in 1:length(y)) {{ y[i] ~ {law}(a + b * x[i] + u[group[i]])) }}
        for (g in 1:{groups}) {{ u[g] ~ dnorm(0, tau) }}
        a ~ dnorm(0, 0.04); b ~ dnorm(0, 0.04); {prior}"""
    # Without any single effect, the check has only the top level to go by.
    monitors = f"a,b,{scale_of(prior)}" + rng.choice(["", ",u[1:3]"])
    return Case(model, {"y": y, "x": x, "group": [g + 1 for g in group]}, monitors)


def binary_clusters(rng: random.Random, easy: bool) -> Case:
    if easy:
        groups, size, sd = rng.randint(20, 80), rng.randint(20, 50), rng.uniform(0.4, 1)
    else:
        groups, size, sd = rng.randint(20, 300), rng.randint(2, 5), rng.uniform(0.5, 3)
    base = rng.uniform(-1, 1) if easy else rng.uniform(-2.5, 0.5)
    return clustered(rng, binary=True, groups=groups, size=size, base=base, sd=sd)


def counts(rng: random.Random, easy: bool) -> Case:
    base = rng.uniform(1.5, 3) if easy else rng.uniform(-2.5, 0)
    sd = rng.uniform(0.3, 0.7) if easy else rng.uniform(0.3, 1.5)
    groups, size = rng.randint(30, 200), rng.randint(1, 4)
    return clustered(rng, binary=False, groups=groups, size=size, base=base, sd=sd)


def few_groups(rng: random.Random, easy: bool) -> Case:
    groups, size = (rng.randint(8, 15), 60) if easy else (rng.randint(3, 6), rng.randint(3, 15))
    binary = rng.random() < 0.5
    return clustered(rng, binary=binary, groups=groups, size=size, base=0.3, sd=0.7)


def regression(rng: random.Random, easy: bool) -> Case:
    rows, slope = (rng.randint(200, 600), 0.8) if easy else (rng.randint(12, 60), rng.uniform(1, 5))
    x, z = normals(rng, rows), [int(rng.random() < 0.3) for _ in range(rows)]
    y = [bernoulli(rng, -0.5 + slope * a + b) for a, b in zip(x, z, strict=True)]
    link = rng.choice(["ilogit", "phi"])
    model = f"""for (i in 1:{rows}) {{ y[i] ~ dbern({link}(b[1] + b[2] * x[i] + b[3] * z[i])) }}
        for (k in 1:3) {{ b[k] ~ dnorm(0, 0.04) }}"""
    return Case(model, {"y": y, "x": x, "z": z}, "b")


def trend(rng: random.Random, easy: bool) -> Case:
    length = rng.randint(40, 150)
    level = rng.uniform(2, 3) if easy else rng.uniform(-2, 0)
    y = [poisson(rng, math.exp(level + math.sin(t / 8))) for t in range(length)]
    prior = scale_prior(rng)
    model = f"""f[1] ~ dnorm(0, 0.1)
        for (t in 2:{length}) {{ f[t] ~ dnorm(f[t - 1], tau) }}
        for (t in 1:{length}) {{ y[t] ~ dpois(rate[t]); rate[t] <- exp(f[t]) }}
        {prior}"""
    return Case(model, {"y": y}, f"{scale_of(prior)},f[1],f[20],rate[30]")


def disease_map(rng: random.Random, easy: bool) -> Case:
    side = rng.randint(8, 14) if easy else rng.randint(4, 9)
    sites = [(row, column) for row in range(side) for column in range(side)]
    neighbours = [
        [k + 1 for k, (r, c) in enumerate(sites) if abs(r - row) + abs(c - column) == 1]
        for row, column in sites
    ]
    expected = rng.uniform(15, 40) if easy else rng.uniform(0.3, 2)
    y = [
        poisson(rng, expected * math.exp(0.4 * (math.sin(r / 2) + math.cos(c / 3)) + noise))
        for (r, c), noise in zip(sites, normals(rng, len(sites), 0.2), strict=True)
    ]
    adj = [k for own in neighbours for k in own]
    model = f"""for (i in 1:{len(y)}) {{
          y[i] ~ dpois({expected} * exp(a + s[i] + v[i])); v[i] ~ dnorm(0, tau.v)
        }}
        s[1:{len(y)}] ~ car.normal(adj[], weights[], num[], tau.s)
        a ~ dflat(); tau.s ~ dgamma(1, 0.05); tau.v ~ dgamma(1, 0.05)
        sd.s <- 1 / sqrt(tau.s); sd.v <- 1 / sqrt(tau.v)"""
    num = [len(own) for own in neighbours]
    data: Data = {"y": y, "adj": adj, "num": num, "weights": [1] * len(adj)}
    return Case(model, data, "a,sd.s,sd.v,s[1],v[2]")


def volatility(rng: random.Random, easy: bool) -> Case:
    length, step = (rng.randint(400, 800), 0.25) if easy else (rng.randint(40, 150), 0.7)
    level, y = 0.0, []
    for _ in range(length):
        level = 0.9 * level + rng.gauss(0, step)
        y.append(rng.gauss(0, math.exp(level / 2)))
    model = f"""h[1] ~ dnorm(mu, (1 - phi^2) / sigma^2)
        for (t in 2:{length}) {{ h[t] ~ dnorm(mu + phi * (h[t - 1] - mu), 1 / sigma^2) }}
        for (t in 1:{length}) {{ y[t] ~ dnorm(0, exp(-h[t])) }}
        mu ~ dnorm(0, 0.1); phi ~ dbeta(20, 2); sigma ~ dgamma(3, 8)"""
    return Case(model, {"y": y}, "mu,phi,sigma")


def slopes(rng: random.Random, easy: bool) -> Case:
    groups, size = (rng.randint(60, 150), 8) if easy else (rng.randint(8, 30), rng.randint(3, 5))
    y = []
    for _ in range(groups):
        a = rng.gauss(0, 1)
        b = 0.3 * a + rng.gauss(0, 0.6)
        y += [1 + a + (b + 0.5) * (t - 2) + rng.gauss(0, 0.7) for t in range(size)]
    model = f"""for (g in 1:{groups}) {{
          u[g, 1:2] ~ dmnorm(m[], W[, ])
          for (t in 1:{size}) {{
            y[(g - 1) * {size} + t] ~ dnorm(u[g, 1] + u[g, 2] * (t - 3), tau)
          }}
        }}
        for (j in 1:2) {{ m[j] ~ dnorm(0, 0.01); for (k in 1:2) {{ R[j, k] <- equals(j, k) }} }}
        W[1:2, 1:2] ~ dwish(R[, ], 3); tau ~ dgamma(1, 0.1)
        rho <- -W[1, 2] / sqrt(W[1, 1] * W[2, 2])"""
    return Case(model, {"y": y}, "m,W,tau,rho,u[1,2]")


def survival(rng: random.Random, easy: bool) -> Case:
    groups, size = (rng.randint(20, 40), 25) if easy else (rng.randint(15, 60), 2)
    effects = normals(rng, groups, 0.5 if easy else 1)
    group = [g for g in range(groups) for _ in range(size)]
    x = normals(rng, len(group))
    y = [
        (rng.expovariate(1) / math.exp(0.5 * value + effects[g])) ** (1 / 1.3)
        for value, g in zip(x, group, strict=True)
    ]
    prior = scale_prior(rng)
    model = f"""for (i in 1:length(y)) {{ y[i] ~ dweib(shape, exp(a + b * x[i] + u[group[i]])) }}
        for (g in 1:{groups}) {{ u[g] ~ dnorm(0, tau) }}
        a ~ dnorm(0, 0.04); b ~ dnorm(0, 0.04); shape ~ dgamma(2, 1); {prior}"""
    data: Data = {"y": y, "x": x, "group": [g + 1 for g in group]}
    return Case(model, data, f"a,b,shape,{scale_of(prior)}")


def heavy_tails(rng: random.Random, easy: bool) -> Case:
    groups, size = (rng.randint(10, 30), 40) if easy else (rng.randint(5, 30), rng.randint(2, 8))
    effects = normals(rng, groups)
    group = [g for g in range(groups) for _ in range(size)]
    y = [effects[g] + rng.gauss(0, 0.5) / math.sqrt(rng.gammavariate(2, 0.5)) for g in group]
    if not easy:
        y = [value + 5 * (rng.random() < 0.1) for value in y]
    prior = scale_prior(rng)
    model = f"""for (i in 1:length(y)) {{ y[i] ~ dt(u[group[i]], noise, 4) }}
        for (g in 1:{groups}) {{ u[g] ~ dnorm(a, tau) }}
        a ~ dt(0, 0.1, 3); noise ~ dgamma(1, 0.1); {prior}"""
    return Case(model, {"y": y, "group": [g + 1 for g in group]}, f"a,noise,{scale_of(prior)},u")


def proportions(rng: random.Random, easy: bool) -> Case:
    groups, size = (rng.randint(10, 40), 15) if easy else (rng.randint(5, 40), rng.randint(1, 3))
    effects = normals(rng, groups, 0.5)
    group = [g for g in range(groups) for _ in range(size)]
    weight = 20 if easy else 5
    means = [ilogit(effects[g] - 0.3) for g in group]
    y = [min(rng.betavariate(weight * m, weight * (1 - m)), 0.999) for m in means]
    prior = scale_prior(rng)
    model = f"""for (i in 1:length(y)) {{
          m[i] <- ilogit(a + u[group[i]]); y[i] ~ dbeta(r * m[i], r * (1 - m[i]))
        }}
        for (g in 1:{groups}) {{ u[g] ~ dnorm(0, tau) }}
        a ~ dnorm(0, 0.1); r ~ dgamma(2, 0.1); {prior}"""
    return Case(model, {"y": y, "group": [g + 1 for g in group]}, f"a,r,{scale_of(prior)},m[1]")


FAMILIES: list[Callable[[random.Random, bool], Case]] = [
    binary_clusters,
    counts,
    few_groups,
    regression,
    trend,
    binary_clusters,
    disease_map,
    counts,
    volatility,
    slopes,
    survival,
    heavy_tails,
    proportions,
]


def fit(program: str, folder: Path, name: str, options: list[str]) -> Summary:
    """Empty unless the fit is trusted. One that the folder already holds is read again."""
    out = folder / name
    if not (out / "run.json").exists():
        try:
            programs.fit(Path(program).resolve(), folder, name, ["--seed", 1, *options])
        except programs.Refusal as refusal:
            if "[not-latent-gaussian]" in str(refusal):
                return {}
            raise
        for chain in out.glob("chain-*.csv"):
            chain.unlink()
    kept = programs.Fit(out)
    return kept.summary if kept.trusted else {}


def largest_gap(ours: Summary, exact: Summary, statistic: str) -> float:
    return max(abs(ours[k][statistic] - row[statistic]) / row["sd"] for k, row in exact.items())


def check(program: str, root: Path, count: int, ess: int) -> bool:
    stayed = {True: 0, False: 0}
    total = {True: 0, False: 0}
    gaps = []
    unchecked = 0
    for seed in range(count):
        family = FAMILIES[seed % len(FAMILIES)]
        easy = seed // len(FAMILIES) % 3 == 0
        case = family(random.Random(seed), easy)
        folder = root / f"{seed}-{family.__name__}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.bug").write_text(f"model {{\n{case.model}\n}}\n")
        (folder / "data.json").write_text(json.dumps(case.data))
        monitor = ["--monitor", case.monitors]
        # The default reports INLA exactly when this is trusted.
        ours = fit(program, folder, "inla", [*monitor, "--method", "inla"])
        total[easy] += 1
        outcome = "left to MCMC"
        if ours:
            stayed[easy] += 1
            exact = fit(program, folder, "mcmc", [*monitor, "--method", "mcmc", "--ess", str(ess)])
            unchecked += not exact
            outcome = "MCMC did not converge"
            if exact:
                gaps.append(largest_gap(ours, exact, "mean"))
                outcome = f"mean {gaps[-1]:.3f}, sd {largest_gap(ours, exact, 'sd'):.3f}"
        print(f"{folder.name:22} {'easy' if easy else 'hostile':8} {outcome}", flush=True)
    print(
        f"INLA kept {stayed[True]} of {total[True]} easy and {stayed[False]} of {total[False]} "
        f"hostile data sets, {unchecked} of them without a reference; "
        f"the largest gap in a mean is {max(gaps):.3f} sd"
    )
    return max(gaps) <= MOST_GAP and stayed[True] >= LEAST_EASY_SHARE * total[True]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the lacewing to check")
    parser.add_argument("--count", type=int, default=273)
    parser.add_argument("--ess", type=int, default=4000, help="of the exact runs")
    parser.add_argument("--keep", type=Path, help="a folder for the fits, to resume from")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.keep or Path(scratch)
        sys.exit(0 if check(arguments.program, root, arguments.count, arguments.ess) else 1)


if __name__ == "__main__":
    main()
