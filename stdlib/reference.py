#!/usr/bin/env python3
"""Prints docs/distributions.md: the parts of each definition here that give its density."""

import re
from dataclasses import dataclass
from pathlib import Path

SECTIONS = {
    "real": "On the real line or an interval",
    "positive": "On the positive numbers",
    "counts": "Counts and categories",
    "multivariate": "Vectors and matrices",
    "spatial": "Spatial fields",
    "extremes": "Extremes",
    "reliability": "Lifetimes",
    "observable": "Observable functions",
    "devices": "Improper distributions and constraints",
    "with_names": "Named parameters",
    "r_parameters": "The parameters of R",
}
INTRODUCTION = """# Distributions

Each entry gives the conditions on the parameters (`require`), the support and the log density, in \
[the notation of definitions](definitions.md). `a|b` gives two names. The functions that they call \
are in the same files of `stdlib/`.

`python3 stdlib/reference.py > docs/distributions.md` generates this page."""
NAME = re.compile(r"[A-Za-z][\w.]*")
ASSIGNMENT = re.compile(r"\s*([\w.]+) <- ")


@dataclass
class Distribution:
    comment: str
    heading: str
    statements: list[str]

    def density(self) -> str:
        """The definition with only its clauses, its value, and the assignments that they need."""
        assigned = {m[1]: s for s in self.statements if (m := ASSIGNMENT.match(s))}
        kept = [s for s in self.statements if not ASSIGNMENT.match(s) or s == assigned.get("value")]
        for statement in kept:
            needed = {assigned[name] for name in NAME.findall(statement) if name in assigned}
            kept += needed - set(kept)
        lines = [s for s in self.statements if s in kept]
        if any(line.lstrip().startswith("means(") for line in lines) and not assigned:
            return f"{self.comment}{self.heading} {{ {'; '.join(line.strip() for line in lines)} }}"
        return f"{self.comment}{self.heading} {{\n" + "\n".join(lines) + "\n}\n"


def statements(body: str) -> list[str]:
    """A statement runs on until its brackets close."""
    found: list[str] = []
    for line in re.split(r"[\n;]", re.sub(r"#.*", "", body)):
        if found and found[-1].count("(") > found[-1].count(")"):
            found[-1] += "\n" + line
        elif line.strip():
            found.append(line)
    return found


def distributions(text: str) -> list[Distribution]:
    matches = re.findall(r"^((?:#.*\n)*)distribution (.*?) \{([^}]*)\}", text, re.MULTILINE)
    return [Distribution(comment, heading, statements(body)) for comment, heading, body in matches]


def main() -> None:
    print(INTRODUCTION)
    texts = {path.stem: path.read_text() for path in Path(__file__).parent.glob("*.bug")}
    # A file that has distributions and no title fails here.
    for stem in sorted((s for s in texts if distributions(texts[s])), key=list(SECTIONS).index):
        opening = re.sub(r"\s*#\s*", " ", texts[stem].partition("\n\n")[0]).strip()
        entries = "\n".join(d.density() for d in distributions(texts[stem])).rstrip()
        print(f"\n## {SECTIONS[stem]}\n\n{opening}\n\n```\n{entries}\n```")


if __name__ == "__main__":
    main()
