#!/usr/bin/env python3
"""usage: seeds.py LACEWING FOLDER

Fills FOLDER/TARGET for each fuzz target with inputs made from the tests and examples.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Longer inputs slow a fuzzer and reach no other code.
MOST_BYTES = 3000
DATA_SUFFIXES = (".R", ".json", ".csv", ".tsv", ".txt")
OPTIONS = ("bugs", "jags", "nimble", "simulate", "--criteria")


def packed(files):
    """The form that Targets.h describes. A line ending parts each text from the next name."""
    ended = [(name, text if text.endswith(b"\n") else text + b"\n") for name, text in files]
    return b"".join(b"#--- %s\n%s" % (name.encode(), text) for name, text in ended)


def lit_tests():
    """The words of each RUN line, and the files by name."""
    for path in sorted(ROOT.glob("test/lit/**/*.test")):
        head, *parts = re.split(rb"^#--- (.*)\n", path.read_bytes(), flags=re.M)
        runs = re.findall(r"RUN:(.*)", head.decode().replace("\\\n# RUN:", ""))
        names = [name.decode() for name in parts[::2]]
        yield [re.split(r"[\s/]+", run) for run in runs], dict(zip(names, parts[1::2], strict=True))


def literals(folder):
    """The strings of a folder of unit tests."""
    for path in sorted(ROOT.glob(f"test/unit/{folder}/*.cpp")):
        for raw, plain in re.findall(
            rb'R"\((.*?)\)"|"((?:[^"\\\n]|\\.)*)"', path.read_bytes(), re.S
        ):
            text = raw or re.sub(rb"\\[nrt\"\\]", unescaped, plain)
            if len(text) > 3 and b"error:" not in text:
                yield text


def unescaped(match):
    return match[0].decode("unicode_escape").encode()


def models():
    for runs, files in lit_tests():
        data = [item for item in files.items() if item[0].endswith(DATA_SUFFIXES)]
        for name in (name for name in files if name.endswith(".bug")):
            naming = [words for words in runs if name in words]
            if not naming:
                yield [(name, files[name]), *data]
            for words in naming:
                others = [(word, files[word]) for word in words if word in files and word != name]
                options = [(word.lstrip("-"), b"") for word in words if word in OPTIONS]
                yield [(name, files[name]), *others, *options]
    for model in sorted(ROOT.glob("examples/*/model.bug")):
        yield [(path.name, path.read_bytes()) for path in [model, *model.parent.glob("data.*")]]
    for text in literals("syntax"):
        yield [("model.bug", text if b"{" in text else b"model {%s}" % text)]


def data_files():
    for _, files in lit_tests():
        yield from ([item] for item in files.items() if item[0].endswith(DATA_SUFFIXES))
    for text in literals("data"):
        yield from ([(name, text)] for name in ("data", "data.csv"))


def scripts():
    for _, files in lit_tests():
        yield from ([item] for item in files.items() if item[0].endswith((".cmd", ".txt")))
    # Each command alone, with and without arguments.
    for words in re.findall(rb'{"([\w. ]+)",', (ROOT / "compiler/script/Forms.cpp").read_bytes()):
        for arguments in (b"", b' "a", thin(1)', b"('a', 1)"):
            yield [("script", words + arguments)]


def kept_fits(lacewing):
    example = ROOT / "examples/michelson"
    command = [lacewing, "run", example / "model.bug", example / "data.csv", "--seed", "1"]
    mcmc = ["--method", "mcmc", "--chains", "2", "--draws", "10", "--warmup", "20"]
    for options in (mcmc, [*mcmc, "--criteria"], ["--criteria", "--monitor", "light"]):
        with tempfile.TemporaryDirectory() as folder:
            run = subprocess.run([*command, *options, "--out", folder], capture_output=True)
            if run.returncode not in (0, 3):
                sys.exit(run.stderr.decode())
            files = {path.name: shortened(path) for path in sorted(Path(folder).iterdir())}
        yield files.items()
        # The same as a run that was killed, and as one that a later run is about to replace.
        running = re.sub(rb'"status": "\w+"', b'"status": "running"', files["run.json"])
        yield {**files, "run.json": running}.items()
        yield {"next-run.json": running}.items()


def shortened(path):
    """Only a chain must have as many rows as the run says."""
    text = path.read_bytes()
    if path.stem in ("marginals", "observations"):
        return b"".join(text.splitlines(keepends=True)[:4])
    return text[:100] if path.suffix == ".checkpoint" else text


def main(lacewing, folder):
    def short(inputs):
        return [text for text in map(packed, inputs) if len(text) <= MOST_BYTES]

    seeds = {
        "model": short(models()),
        "data": short(data_files()),
        "script": short(scripts()),
        "fit": [packed(files) for files in kept_fits(lacewing)],
    }
    for target, inputs in seeds.items():
        findings = [path.read_bytes() for path in ROOT.glob(f"test/fuzz/findings/{target}/*")]
        place = Path(folder, target)
        shutil.rmtree(place, ignore_errors=True)
        place.mkdir(parents=True)
        for number, text in enumerate(sorted({*inputs, *findings})):
            (place / str(number)).write_bytes(text)
        if not inputs:
            sys.exit(f"there are no seeds for {target}")


if __name__ == "__main__":
    main(*sys.argv[1:])
