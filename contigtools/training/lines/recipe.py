"""Train one network from start to end, with checkpoints."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats
from contigtools.separation.neural import network
from contigtools.separation.neural.model import PERFORMANCES, SCORES, Model, shapes
from contigtools.training.lines.batches import Sampler
from contigtools.training.lines.corpus import Collection, repertoires, validation_sets
from contigtools.training.lines.validation import measure


class Recipe(NamedTuple):
    name: str  # of the network
    width: int
    layers: int
    steps: int
    learning_rate: float
    dropout: float

    @property
    def played(self) -> bool:
        return self.name == PERFORMANCES


RECIPES = (
    Recipe(SCORES, 96, 4, 32_000, 0.006, 0.06),
    Recipe(PERFORMANCES, 96, 6, 20_000, 0.006, 0.03),
)
FINE_TUNING = tuple(recipe._replace(steps=1000, learning_rate=0.001) for recipe in RECIPES)


def train(
    recipe: Recipe,
    corpus: list[Collection],
    seed: int,
    checkpoint: Path,
    report: Callable[[str], None],
    start_from: dict[str, Floats] | None = None,
) -> dict[str, Floats]:
    """The trained weights. A run that was interrupted goes on from `checkpoint`."""
    from contigtools.training.fitting import TorchOperations, Trainer
    from contigtools.training.lines import finishing, learning

    training, held_out = repertoires(corpus, recipe.played), validation_sets(corpus, recipe.played)
    weights = start_from or learning.first_weights(shapes(recipe.width, recipe.layers), seed)
    if not training:
        return weights
    sampler = Sampler(training, np.random.default_rng(seed), recipe.played)
    learned = {name: weights[name] for name in network.shapes(recipe.width, recipe.layers)}
    Trainer(learned, recipe.learning_rate, sampler.random, tables=["places"]).run(
        partial(learning.batch_loss, TorchOperations(recipe.dropout, sampler.random), sampler),
        recipe.steps,
        checkpoint,
        lambda line: report(f"{recipe.name}: {line}"),
    )
    if start_from is None:
        finishing.fit_counting(weights, sampler)
    model = Model.of(weights)
    if held_out:
        finishing.fit_confidence(model, held_out.values())
    for kind, examples in held_out.items():
        counts = measure(model, examples)
        report(f"held-out {kind}: F1 {counts.f1:.2%}, accuracy {counts.accuracy:.2%}")
    return weights
