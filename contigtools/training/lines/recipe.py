"""Train one network from start to end, with checkpoints."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats
from contigtools.separation.neural import counting, network
from contigtools.separation.neural.model import ENSEMBLES, PERFORMANCES, SCORES, Model, shapes
from contigtools.training.lines.batches import Sampler, Shares
from contigtools.training.lines.corpus import Collection, repertoires, validation_sets
from contigtools.training.lines.validation import measure


class Recipe(NamedTuple):
    name: str  # of the network
    width: int
    layers: int
    steps: int
    learning_rate: float
    dropout: float
    kept: float = 0  # the share of the starting weights that is mixed back in
    weighs_evidence: bool = False  # see `weighing`

    @property
    def played(self) -> bool:
        return self.name == PERFORMANCES


RECIPES = (
    Recipe(SCORES, 96, 4, 32_000, 0.006, 0.06),
    Recipe(PERFORMANCES, 96, 6, 20_000, 0.006, 0.03),
)
# It goes on from the network for scores.
FOR_ENSEMBLES = Recipe(ENSEMBLES, 96, 4, 1800, 0.002, 0.06, kept=0.25, weighs_evidence=True)
FINE_TUNING = tuple(
    recipe._replace(steps=1000, learning_rate=0.001, kept=0, weighs_evidence=False)
    for recipe in (*RECIPES, FOR_ENSEMBLES)
)
THICK_SHARE = 0.25  # of the ensembles' repertoire, added to that which teaches counting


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
    from contigtools.training.lines import finishing, learning, weighing

    training, held_out = repertoires(corpus, recipe.name), validation_sets(corpus, recipe.name)
    weights = start_from or learning.first_weights(shapes(recipe.width, recipe.layers), seed)
    if not training:
        return weights
    sampler = Sampler(training, np.random.default_rng(seed), recipe.played)
    learned = {name: weights[name] for name in network.shapes(recipe.width, recipe.layers)}
    kept = {name: recipe.kept * array for name, array in learned.items()}
    Trainer(learned, recipe.learning_rate, sampler.random, tables=["places"]).run(
        partial(learning.batch_loss, TorchOperations(recipe.dropout, sampler.random), sampler),
        recipe.steps,
        checkpoint,
        lambda line: report(f"{recipe.name}: {line}"),
    )
    weights |= {name: kept[name] + (1 - recipe.kept) * learned[name] for name in learned}
    if start_from is None:
        weights = recount(weights, recipe.name, corpus, seed)
    model = Model.of(weights)
    if recipe.weighs_evidence:
        weighing.fit_evidence(model, (held_out[k.name] for k, *_ in corpus if k.name in held_out))
    if held_out:
        finishing.fit_confidence(model, held_out.values())
    for kind, examples in held_out.items():
        counts = measure(model, examples)
        report(f"held-out {kind}: F1 {counts.f1:.2%}, accuracy {counts.accuracy:.2%}")
    return weights


def recount(
    weights: dict[str, Floats], name: str, corpus: list[Collection], seed: int
) -> dict[str, Floats]:
    """The network's weights, with its voice count model fitted anew."""
    from contigtools.training.fitting import initial_weights
    from contigtools.training.lines import finishing

    training, random = repertoires(corpus, name), np.random.default_rng(seed)
    if name == SCORES:
        for kind in repertoires(corpus, ENSEMBLES):
            training.append(kind._replace(shares=Shares(0, THICK_SHARE * kind.shares.late)))
    weights = weights | initial_weights(counting.SHAPES, random)
    finishing.fit_counting(weights, Sampler(training, random, name == PERFORMANCES))
    return weights
