"""Configures lit. Run it with --param bin=FOLDER_OF_LACEWING --param out=SCRATCH_FOLDER."""

# ruff: noqa: F821  (lit provides config and lit_config)

import os
from pathlib import Path

import lit.formats

here = Path(__file__).resolve().parent
for name in ("bin", "out"):
    if name not in lit_config.params:
        lit_config.fatal(f"--param {name}=FOLDER is missing")
programs = Path(lit_config.params["bin"]).resolve()

config.name = "lacewing"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test"]
config.test_source_root = str(here)
config.test_exec_root = str(Path(lit_config.params["out"]).resolve())
config.environment["LC_ALL"] = "C"
config.environment["PATH"] = os.pathsep.join(
    [str(programs), str(here / "tools"), "/usr/lib/llvm-19/bin", os.environ["PATH"]]
)
config.substitutions += [
    ("%root", str(here.parents[1])),
    # %fit keeps a seeded fit in %t/fit, and %agrees compares that with a reference.
    ("%fit", "lacewing run --seed 1 --out %t/fit --overwrite"),
    ("%agrees", f"awk -f {here}/tools/agrees.awk %t/fit/summary.csv"),
]
