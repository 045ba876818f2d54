"""The order of the stages, of which two run at a time."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Literal

from contigtools.networks import files
from contigtools.separation.neural.model import ENSEMBLES, PERFORMANCES, SCORES, load_weights
from contigtools.training.lines.corpus import Collection, fingerprint
from contigtools.training.lines.recipe import RECIPES, Run, Trained
from contigtools.training.provenance import commit

Start = Literal["lines", "ensembles", "review", "tuning"]


def model_file(
    corpus: list[Collection],
    start: Start,
    seed: int,
    steps: int | None,
    output: Path,
    report: Callable[[str], None],
) -> bytes:
    """The results of stages before `start` are the package's."""
    folder = output.with_name(f"{output.stem}-{fingerprint(corpus, start, seed, steps)}.stages")
    folder.mkdir(exist_ok=True)
    run, code = Run(corpus, seed, steps, folder, report), commit()
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        if start == "tuning":
            models = pool.map(run.tuned, RECIPES, map(load_weights, RECIPES))
        else:
            firsts = _first_networks(pool, run, start)
            review = pool.submit(run.review, firsts).result()
            models = pool.map(run.finished, RECIPES, [firsts[name] | review for name in RECIPES])
        networks = dict(zip(RECIPES, models, strict=True))
    data = [kind.name for kind, _, _ in corpus]
    model = files.to_bytes(networks, commit=code, seed=seed, steps=steps, data=data, start=start)
    shutil.rmtree(folder)
    return model


def _first_networks(pool: ProcessPoolExecutor, run: Run, start: Start) -> dict[str, Trained]:
    names = SCORES, PERFORMANCES
    made = pool.map(run.first_network, names) if start == "lines" else map(load_weights, names)
    firsts = dict(zip(names, made, strict=True))
    if start == "review":
        return firsts | {ENSEMBLES: load_weights(ENSEMBLES)}
    return firsts | {ENSEMBLES: pool.submit(run.first_network, ENSEMBLES, firsts[SCORES]).result()}
