#!/usr/bin/env python3
"""Kills runs at random moments, resumes them, and compares their folders with unbroken ones.

Each model in models/ gives its options in a comment. Between them they use every sampler and every
change of route. Some resumptions are killed in their turn, and the number of threads varies.
"""

import argparse
import json
import random
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

MODELS = Path(__file__).resolve().parent / "models"


def contents(folder):
    """All that must be the same, by file."""
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    files.pop("run.checkpoint", None)
    record = json.loads(files["run.json"])
    del record["timings"]
    return files | {"run.json": record}


class Case:
    """A model with its unbroken run."""

    def __init__(self, settings, model, seed, folder):
        self.program, self.folder, self.name = settings.program, folder, model.stem
        options = " ".join(re.findall(r"# Options: (.*)", model.read_text())).split()
        self.command = [self.program, "run", model, MODELS / "data.R", *options]
        self.command += ["--seed", str(seed), "--checkpoint-every", settings.every, "--out", folder]
        shutil.rmtree(folder, ignore_errors=True)
        start = time.monotonic()
        self.result = subprocess.run(self.command, capture_output=True, text=True)
        self.seconds = time.monotonic() - start
        assert self.result.returncode in (0, 3), self.result.stderr
        self.files = contents(folder)

    def resumption(self, chance):
        return [self.program, "resume", self.folder, "--threads", str(chance.randint(1, 4))]

    def interrupt(self, command, delay, how):
        """Signals it that long after the recipe is on disk. Returns whether it is unfinished."""
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None and not (self.folder / "run.json").exists():
            time.sleep(0.001)
        time.sleep(delay)
        process.send_signal(how)
        status = process.wait()
        assert status in (0, 3, 130, -how), (command, status)
        summary = subprocess.run([self.program, "summary", self.folder], capture_output=True)
        assert summary.returncode in (0, 3), summary.stderr
        if (self.folder / "next-run.json").exists():
            return True
        return json.loads((self.folder / "run.json").read_text())["status"] != "finished"

    def check(self, chance, how, counts):
        delay = chance.uniform(0, self.seconds)
        shutil.rmtree(self.folder)
        while not self.interrupt(self.command, delay, how):
            shutil.rmtree(self.folder)
            delay *= 0.6
        while chance.random() < 0.4:
            again = chance.uniform(0, self.seconds - delay)
            counts["killed resumptions"] += self.interrupt(self.resumption(chance), again, how)
        result = subprocess.run(self.resumption(chance), capture_output=True, text=True)
        assert "damaged" not in result.stderr, result.stderr
        counts["from the start" if "from the start" in result.stderr else "from a checkpoint"] += 1
        assert result.returncode == self.result.returncode, (self.name, result.stderr)
        assert result.stdout == self.result.stdout, (self.name, result.stdout, self.result.stdout)
        files = contents(self.folder)
        different = [name for name in files | self.files if files.get(name) != self.files.get(name)]
        assert not different, (self.name, different)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the lacewing to test")
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", default="0.002", help="seconds between checkpoints")
    parser.add_argument("--signal", default="KILL", choices=["KILL", "INT", "TERM"])
    parser.add_argument("--models", default="*", help="a pattern of names")
    settings = parser.parse_args()
    chance = random.Random(settings.seed)
    models = sorted(MODELS.glob(settings.models + ".bug"))
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for index, model in enumerate(models[: settings.runs]):
            case = Case(settings, model, settings.seed, Path(scratch) / "fit")
            for _ in range(index, settings.runs, len(models)):
                case.check(chance, signal.Signals["SIG" + settings.signal], counts)
    print(f"{settings.runs} runs resumed to the same files:", dict(counts))


if __name__ == "__main__":
    main()
