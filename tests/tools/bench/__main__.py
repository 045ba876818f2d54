"""Prints the Markdown tables of docs/speed.md."""

import compileall
import os
import platform
import sys
import time
from argparse import ArgumentParser
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.tools.bench import groups, growth, jobs
from tests.tools.bench.groups import FAILS
from tests.tools.bench.timing import ROOT

GROUPS = {
    group.__name__: group
    for group in (
        *(groups.headline, groups.repertoire, groups.commands, groups.inputs, groups.outputs),
        *(
            groups.piano,
            jobs.jobs,
            jobs.notation,
        ),
        *(growth.scale, growth.stages, growth.density, growth.pieces),
    )
}

parser = ArgumentParser(description=__doc__)
parser.add_argument("--corpus", type=Path, required=True)
parser.add_argument("groups", nargs="*", help=f"some of {', '.join(GROUPS)}; by default all")
arguments = parser.parse_args()
if not set(arguments.groups) <= set(GROUPS):
    parser.error(f"the groups are {', '.join(GROUPS)}")

compileall.compile_dir(ROOT / "contigtools", quiet=1)
versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "typer", "partitura"))
machine = f"{os.cpu_count()} cores ({platform.machine()})"
print(f"{machine}, Python {platform.python_version()}, {versions}.")
corpus = arguments.corpus.resolve()
failed = False
with TemporaryDirectory() as folder:
    os.chdir(folder)
    Path("corpus").symlink_to(corpus)
    for name in arguments.groups or GROUPS:
        start = time.perf_counter()
        print(f"\n### {name.capitalize()}\n")
        for number, row in enumerate(GROUPS[name]()):
            print("| " + " | ".join(row) + " |", flush=True)
            if number == 0:
                print("|---" * len(row) + "|")
            failed |= FAILS in row
        print(f"({name}: {time.perf_counter() - start:.0f} s)", file=sys.stderr)
sys.exit(failed)
