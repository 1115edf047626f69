#!/usr/bin/env python3
"""Checks lacewing's posteriors on a case for each method, and on generated models."""

import argparse
import collections
import contextlib
import functools
import json
import math
import multiprocessing
import os
import random
import re
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

import programs
import ranks
from agreement import Comparison
from cases import CASES
from generator import generate
from problem import Problem
from programs import Fault

# Standard errors of a score of the ranks. A suspect is tried again on MORE times the replicates.
SUSPECT = 3.5
WRONG = 5
MORE = 8
KINDS = ["conjugate", "block", "enumeration", "slice", "metropolis", "joint", "nuts"]
PLAIN_KINDS = ["enumeration", "slice", "metropolis"]


@contextlib.contextmanager
def workspace(arguments, name):
    """A folder for fits, which --keep saves if there is a fault."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        except Fault:
            if arguments.keep:
                shutil.copytree(folder, arguments.keep / name, dirs_exist_ok=True)
            raise


def check_kernels(arguments, problem, folder):
    """Native code must equal the interpreter, and both the log density of bugs.py."""
    command = [arguments.bin / "check_kernels", "model.bug", "data.json"]
    for line in programs.run([*command, ",".join(problem.monitors)], folder).splitlines():
        state = json.loads(line)
        found = state.pop("log density")
        try:
            expected = problem.log_density(
                {problem.model.key_of(name): x for name, x in state.items()}
            )
        except (ArithmeticError, ValueError):
            continue
        if not math.isclose(found, expected, rel_tol=1e-6, abs_tol=1e-6):
            raise Fault(f"the log density is {found} and should be {expected} at {state}")


def small_arrays(problem):
    sizes = collections.Counter(key[0] for key in problem.unknowns)
    return [name for name, size in sizes.items() if size < 100]


def plain_options(program, problem, folder):
    """One element at a time, with nothing summed or integrated out."""
    wishes = {key[0]: PLAIN_KINDS[isinstance(x, float) :] for key, x in problem.unknowns.items()}
    monitors = problem.monitors + small_arrays(problem)
    return programs.sampler_options(program, folder, dict.fromkeys(monitors), wishes)


def check_model(arguments, seed):
    """Returns what happened, and the scores of the default fit's ranks."""
    problem, rng = generate(seed), random.Random(-seed)
    program = arguments.bin / "lacewing"
    with workspace(arguments, f"model-{seed}") as folder:
        problem.write(folder)
        check_kernels(arguments, problem, folder)
        monitors = f"--monitor={','.join(problem.monitors)}"
        arrays = small_arrays(problem)
        wishes = {name: rng.sample(KINDS, 3) for name in arrays if rng.random() < 0.6}
        ways = {
            "default": [monitors],
            "mcmc": [monitors, "--method=mcmc"],
            "mixed": programs.sampler_options(program, folder, problem.monitors, wishes),
            "plain": plain_options(program, problem, folder),
        }
        comparison = Comparison(program, problem, folder, ways)
        comparison.check(seed)
        fit = comparison.fits["default"]
        found = ranks.ranks_of(problem, fit, rng)
        events = [*comparison.events, "INLA" if fit.by_inla else "MCMC"]
    # The first letter of a generated name tells its kind.
    return events, ranks.scores(found, lambda key: key[0].rstrip("0123456789"))


def case_departures(arguments, case, folder, rng, count):
    replicates, followed = [], 0
    for _ in range(count):
        problem = Problem(case.design, rng)
        problem.write(folder)
        options = [*case.options, "--chains=1", "--ess=200", f"--seed={rng.getrandbits(30)}"]
        fit = programs.fit(arguments.bin / "lacewing", folder, "fit", options, problem.model.key_of)
        followed += case.is_followed_by(fit)
        replicates.append(ranks.scores(ranks.ranks_of(problem, fit, rng), lambda key: key[0]))
    # Some data sets call for another route.
    if followed < count / 2:
        raise Fault(f"only {followed} of {count} plans have {case.plan}; the last is\n{fit.plan}")
    return ranks.departures(replicates)


def check_case(arguments, name):
    case, program = CASES[name], arguments.bin / "lacewing"
    seed = arguments.seed + zlib.crc32(name.encode()) % 10**6
    rng = random.Random(seed)
    with workspace(arguments, name) as folder:
        problem = Problem(case.design, rng)
        problem.write(folder)
        check_kernels(arguments, problem, folder)
        ways = {"planned": case.options, "plain": plain_options(program, problem, folder)}
        comparison = Comparison(program, problem, folder, ways)
        comparison.check(seed)

        found = case_departures(arguments, case, folder, rng, arguments.replicates)
        if suspects := [test for test, size in found.items() if size > SUSPECT]:
            comparison.events.append("ranked again")
            found = case_departures(arguments, case, folder, rng, MORE * arguments.replicates)
            require_uniform({test: found[test] for test in suspects})
    return comparison.events, {}


def require_uniform(departures):
    for (name, aspect), size in departures.items():
        if size > WRONG:
            raise Fault(f"the {aspect} of the ranks of {name} is {size:.1f} standard errors out")


def attempt(arguments, task):
    try:
        return task, (check_case if isinstance(task, str) else check_model)(arguments, task)
    except Fault as fault:
        return task, fault


def check_all(arguments):
    tasks = [name for name in CASES if re.search(arguments.cases, name)]
    tasks += arguments.only or range(arguments.seed, arguments.seed + arguments.models)
    counts, replicates = collections.Counter(), []
    with multiprocessing.Pool(arguments.jobs) as pool:
        for task, outcome in pool.imap_unordered(functools.partial(attempt, arguments), tasks):
            kind = "case" if isinstance(task, str) else "model"
            counts[f"{kind}s"] += 1
            if isinstance(outcome, Fault):
                counts["faults"] += 1
                print(f"FAULT in {kind} {task}: {outcome}", flush=True)
                if arguments.stop:
                    break
                continue
            counts.update(f"{kind}s: {event}" for event in set(outcome[0]))
            replicates.append(outcome[1])
            if arguments.verbose:
                print(f"{kind} {task}: {', '.join(outcome[0])}", flush=True)
    for event, count in sorted(counts.items()):
        print(f"{count:6} {event}")
    pooled = ranks.departures(replicates)
    if pooled:
        print(f"the models' ranks are at most {max(pooled.values()):.1f} standard errors out")
    require_uniform(pooled)
    return not counts["faults"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("bin", type=lambda path: Path(path).resolve(), help="the folder of the programs")
    option("--cases", default="", metavar="REGEX", help="which cases to check (all)")
    option("--replicates", type=int, default=300, help="data sets for the ranks of a case (300)")
    option("--models", type=int, default=2000, help="how many to generate (2000)")
    option("--seed", type=int, default=1, help="of the cases and the first model (1)")
    option("--only", type=int, nargs="+", metavar="SEED", help="generate just these models")
    option("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    option("--keep", type=Path, metavar="DIR", help="saves the files of each fault")
    option("--stop", action="store_true", help="at the first fault")
    option("--verbose", action="store_true", help="prints a line for each case and model")
    try:
        sys.exit(0 if check_all(parser.parse_args()) else 1)
    except Fault as fault:
        sys.exit(f"FAULT: {fault}")


if __name__ == "__main__":
    main()
