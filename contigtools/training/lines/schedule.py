"""The order of the stages, of which two run at a time."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Literal

from contigtools.networks import files
from contigtools.separation.neural.model import ENSEMBLES, PERFORMANCES, SCORES, load_weights
from contigtools.training.lines.corpus import Collection
from contigtools.training.lines.recipe import RECIPES, Run, Trained
from contigtools.training.provenance import commit

Start = Literal["lines", "review", "tuning"]


def model_file(
    corpus: list[Collection],
    start: Start,
    seed: int,
    steps: int | None,
    folder: Path,
    report: Callable[[str], None],
) -> bytes:
    """The results of stages before `start` are the package's."""
    run, code = Run(corpus, seed, steps, folder, report), commit()
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        if start == "tuning":
            models = pool.map(run.tuned, RECIPES, map(load_weights, RECIPES))
        else:
            ready = _from_nothing(pool, run) if start == "lines" else _reviewed_anew(pool, run)
            models = pool.map(run.finished, RECIPES, ready)
        networks = dict(zip(RECIPES, models, strict=True))
    data = [kind.name for kind, _, _ in corpus]
    return files.to_bytes(networks, commit=code, seed=seed, steps=steps, data=data, start=start)


def _from_nothing(pool: ProcessPoolExecutor, run: Run) -> list[Trained]:
    """The review learns from the first round, whose networks know less music by heart."""
    ensembles = pool.submit(run.first_network, ENSEMBLES)
    firsts = {SCORES: pool.submit(run.first_network, SCORES).result()}
    performances = pool.submit(run.first_network, PERFORMANCES, firsts[SCORES])
    written, played = (pool.submit(run.voice_count, name) for name in (SCORES, PERFORMANCES))
    scores = pool.submit(run.second_round, SCORES, firsts[SCORES])
    firsts |= {ENSEMBLES: ensembles.result(), PERFORMANCES: performances.result()}
    review = pool.submit(run.review, firsts).result()
    return [
        scores.result() | review | written.result(),
        firsts[ENSEMBLES] | review | written.result(),
        firsts[PERFORMANCES] | review | played.result(),
    ]


def _reviewed_anew(pool: ProcessPoolExecutor, run: Run) -> list[Trained]:
    firsts = {name: load_weights(name) for name in RECIPES}
    review = pool.submit(run.review, firsts).result()
    return [weights | review for weights in firsts.values()]
