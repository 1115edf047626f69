"""Runs lacewing and JAGS on the model.bug and data.json of a folder, and reads what they write."""

import csv
import itertools
import json
import math
import re
import shutil
import subprocess
from functools import cached_property

from bugs import name_of

MOST_SECONDS = 300


class Fault(Exception):
    """lacewing crashed, refused a legal model, or gave a wrong answer."""


class Refusal(Fault):
    pass


def run(command, folder, statuses=(0,)):
    command = list(map(str, command))
    try:
        result = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=MOST_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise Fault(f"{' '.join(command)} did not end") from None
    if result.returncode not in statuses:
        kind = Refusal if result.returncode == 1 else Fault
        raise kind(f"{' '.join(command)} gave status {result.returncode}\n{result.stderr}")
    return result.stdout


def thinned(items, most):
    count = min(most, len(items))
    return [items[k * len(items) // count] for k in range(count)]


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


class Fit:
    """The folder that `lacewing run --out` wrote."""

    def __init__(self, folder, key_of=str):
        self.folder, self.key_of = folder, key_of
        record = json.loads((folder / "run.json").read_text())
        self.trusted = record["verdict"]["trusted"]
        self.by_inla = record["method"] == "inla"
        self.plan = "\n".join(record["plan"] + [f"design: {record.get('design')}"])

    @cached_property
    def summary(self):
        """By key, the columns that have a value."""
        return {
            self.key_of(row.pop("variable")): {column: float(x) for column, x in row.items() if x}
            for row in read_rows(self.folder / "summary.csv")
        }

    def draws(self, most=math.inf):
        """By key, the chains end to end, evenly thinned."""
        lines = []
        for path in sorted(self.folder.glob("chain-*.csv")):
            header, *chain = path.read_text().splitlines()
            lines += chain
        names = next(csv.reader([header]))
        rows = (line.split(",") for line in thinned(lines, most))
        columns = (list(map(float, column)) for column in zip(*rows, strict=True))
        return dict(zip(map(self.key_of, names), columns, strict=True))

    @cached_property
    def marginals(self):
        """By key, INLA's pairs of value and density."""
        found = {}
        for row in read_rows(self.folder / "marginals.csv"):
            pair = float(row["value"]), float(row["density"])
            found.setdefault(self.key_of(row["variable"]), []).append(pair)
        return found


def fit(program, folder, name, options, key_of=str):
    command = [program, "run", "model.bug", "data.json", "--threads", 1, "--out", name]
    run([*command, "--overwrite", *options], folder, statuses=(0, 3))
    return Fit(folder / name, key_of)


def sampler_options(program, folder, monitors, wishes):
    """`wishes` has kinds of sampler by array. Each array gets the first that lacewing accepts."""
    wishes = {name: list(kinds) for name, kinds in wishes.items()}
    while True:
        options = [f"--sampler={name}={kinds[0]}" for name, kinds in wishes.items() if kinds]
        options.append(f"--monitor={','.join(monitors)}")
        try:
            run([program, "explain", "model.bug", "data.json", *options], folder)
            return options
        except Refusal as refusal:
            found = re.search(r"error: .*?`(\w+).*\[(not-sampled|unfit-sampler)\]", str(refusal))
            if not found:
                raise
            del wishes[found[1]][: None if found[2] == "not-sampled" else 1]


def r_dump(model, values):
    lines = []
    for name in dict.fromkeys(key[0] for key in values):
        shape = model.shapes[name]
        # R varies the first index fastest.
        places = itertools.product(*reversed(model.ranges(name)))
        listed = (values.get((name, *reversed(place))) for place in places)
        text = ", ".join("NA" if x is None else repr(x + 0) for x in listed)
        dimensions = ", ".join(map(str, shape or [1]))
        lines.append(f'"{name}" <- structure(c({text}), .Dim = c({dimensions}))\n')
    return "".join(lines)


def jags_draws(problem, folder, seed, iterations, thin):
    """By key, four chains end to end; None if JAGS cannot run the model.

    The chains start at the true values, which are a draw from the posterior.
    """
    out = folder / "jags"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    chains = range(1, 5)
    (out / "data.R").write_text(r_dump(problem.model, problem.data))
    start = r_dump(problem.model, problem.unknowns) + '".RNG.name" <- "base::Mersenne-Twister"\n'
    for chain in chains:
        (out / f"start{chain}.R").write_text(f'{start}".RNG.seed" <- {4 * seed + chain}\n')
    script = [
        'model in "../model.bug"',
        'data in "data.R"',
        f"compile, nchains({len(chains)})",
        *(f'parameters in "start{chain}.R", chain({chain})' for chain in chains),
        "initialize",
        f"update {iterations // 5}",
        *(f"monitor {name_of(key)}, thin({thin})" for key in problem.reported),
        f"update {iterations}",
        "coda *",
    ]
    (out / "script").write_text("\n".join(script) + "\n")
    try:
        run(["jags", "script"], out)
        index = (out / "CODAindex.txt").read_text()
    except (Fault, FileNotFoundError):
        return None
    values = [(out / f"CODAchain{chain}.txt").read_text().split()[1::2] for chain in chains]
    return {
        problem.model.key_of(name): [
            float(x) for chain in values for x in chain[int(first) - 1 : int(last)]
        ]
        for name, first, last in map(str.split, index.splitlines())
    }
