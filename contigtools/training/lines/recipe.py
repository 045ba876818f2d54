"""The default policy's model, in stages. Each saves its result, so an interrupted run goes on."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from contigtools.networks import files
from contigtools.networks.layers import Floats, count_layers
from contigtools.separation.neural import network
from contigtools.separation.neural.costs import Costs
from contigtools.separation.neural.model import ENSEMBLES, PERFORMANCES, SCORES, Model
from contigtools.streams.saving import save
from contigtools.training.fitting import Trainer
from contigtools.training.lines import finishing, learning, reviewing, weighing
from contigtools.training.lines.batches import Sampler, Shares
from contigtools.training.lines.corpus import Collection, Use, repertoires, validation_sets
from contigtools.training.lines.examples import Example
from contigtools.training.lines.validation import measure
from contigtools.training.lines.variation import restage

Trained = dict[str, Floats]


class Recipe(NamedTuple):
    width: int
    layers: int
    steps: int
    learning_rate: float
    review_notes: int  # that it drafts, for the review to learn from
    costs: Costs  # where their fitting starts


_PLAIN = Costs(rank=0.2, rank_doubt=0.1, leap=0.2, overlap=15, imitation=10, exposition=0.4)
_WITH_HABITS = _PLAIN._replace(pitch=0.15, length=0.3, passage=0.3, company=0.5)
RECIPES = {
    SCORES: Recipe(64, 3, 14_000, 0.007, 3_000_000, _PLAIN),
    ENSEMBLES: Recipe(96, 5, 11_000, 0.006, 1_800_000, _WITH_HABITS),  # too few pieces for more
    PERFORMANCES: Recipe(64, 6, 11_000, 0.005, 1_300_000, _PLAIN),  # from the first for scores
}
SECOND_STEPS = 7000  # for scores alone: at half the rate, on the textures that it will be given
REVIEW_STEPS = 8000
COUNT_PIECES = 12_000
TUNING_STEPS, TUNING_RATE = 1000, 0.001
THICK_SHARE = 0.25  # of the ensembles' repertoire, added to that which teaches counting


@dataclass(frozen=True)
class Run:
    """Its methods are the stages. Each can go to a process of its own."""

    corpus: list[Collection]
    seed: int
    steps: int | None  # in place of each stage's own
    folder: Path  # for results and checkpoints
    report: Callable[[str], None]

    def first_network(self, name: str, start: Trained | None = None) -> Trained:
        """From nothing, or from a shallower one."""

        def train(checkpoint: Path) -> Trained:
            recipe = RECIPES[name]
            if start:
                weights = learning.deepened(start, recipe.layers, self.seed)
            else:
                sizes = network.shapes(recipe.width, recipe.layers)
                weights = learning.first_weights(sizes, self.seed)
            self._train(name, "first", weights, recipe.steps, recipe.learning_rate, checkpoint)
            return weights

        return self._stage(name, train)

    def voice_count(self, name: str) -> Trained:
        def fit(_: Path) -> Trained:
            training, random = repertoires(self.corpus, name), np.random.default_rng(self.seed)
            if name == SCORES:
                for kind in repertoires(self.corpus, ENSEMBLES):
                    training.append(kind._replace(shares=Shares(0, THICK_SHARE * kind.shares.late)))
            sampler = Sampler(training, random, name == PERFORMANCES)
            return finishing.fit_counting(sampler, self._share_of(COUNT_PIECES, name))

        return self._stage(f"{name}-count", fit)

    def second_round(self, name: str, first: Trained) -> Trained:
        """The mean of both rounds' weights, which does better than either on new music."""
        rate = RECIPES[name].learning_rate / 2

        def train(checkpoint: Path) -> Trained:
            weights = deepcopy(first)
            self._train(name, "second", weights, SECOND_STEPS, rate, checkpoint)
            return weights

        second = self._stage(f"{name}-second", train)
        return {key: (first[key] + second[key]) / 2 for key in first}

    def review(self, firsts: dict[str, Trained]) -> Trained:
        """One for all the first networks: with only one's drafts, it learns their pieces."""

        def train(checkpoint: Path) -> Trained:
            random, steps = np.random.default_rng(self.seed), self.steps or REVIEW_STEPS
            pool: list[reviewing.Case] = []
            for name, weights in firsts.items():
                music = repertoires(self.corpus, name, "review")
                notes = self._share_of(RECIPES[name].review_notes, name)
                sampler = Sampler(music, random, name == PERFORMANCES)
                pool += reviewing.cases(Model.of(weights), sampler, notes)
            return reviewing.train(pool, random, steps, checkpoint, partial(self._say, "review"))

        return self._stage("review", train)

    def finished(self, name: str, weights: Trained) -> Trained:
        """With the costs of decoding and the confidence, both fitted on the held-out works."""

        def finish(_: Path) -> Trained:
            model = Model.of(weights | {"costs": np.array(RECIPES[name].costs, np.float32)})
            held_out = validation_sets(self.corpus, name) or self._played_scores()
            weighing.weigh(model, held_out.values())
            return self._calibrated(name, model, held_out)

        return self._stage(f"{name}-finished", finish)

    def tuned(self, name: str, weights: Trained) -> Trained:
        """A finished model, with its first network trained further."""

        def tune(checkpoint: Path) -> Trained:
            self._train(name, "second", weights, TUNING_STEPS, TUNING_RATE, checkpoint)
            return self._calibrated(name, Model.of(weights), validation_sets(self.corpus, name))

        return self._stage(name, tune)

    def _stage(self, name: str, make: Callable[[Path], Trained]) -> Trained:
        path = self.folder / f"{name}.npz"
        if not path.exists():
            save(path, files.to_bytes({name: make(path.with_suffix(".checkpoint"))}))
        return files.load(name, str(path))

    def _train(
        self, name: str, use: Use, weights: Trained, steps: int, rate: float, checkpoint: Path
    ) -> None:
        if not (training := repertoires(self.corpus, name, use)):
            return
        sampler = Sampler(training, np.random.default_rng(self.seed), name == PERFORMANCES)
        names = network.shapes(len(weights["heads"]), count_layers(weights))
        learned, steps = {key: weights[key] for key in names}, self.steps or steps
        Trainer(learned, rate, sampler.random, tables=["places"]).run(
            learning.loss_for(sampler, steps), steps, checkpoint, partial(self._say, name)
        )

    def _share_of(self, amount: int, name: str) -> int:
        """Of a stage's data: a run of fewer steps needs less."""
        return ceil(amount * min(self.steps / RECIPES[name].steps, 1)) if self.steps else amount

    def _played_scores(self) -> dict[str, list[Example]]:
        """Held-out music for a corpus that has no performances."""
        random = np.random.default_rng(self.seed)
        return {
            f"{kind}, played": [restage(each, random, played=True) for each in examples]
            for kind, examples in validation_sets(self.corpus, SCORES).items()
        }

    def _calibrated(self, name: str, model: Model, held_out: dict[str, list[Example]]) -> Trained:
        if held_out:
            finishing.fit_confidence(model, held_out.values())
        for kind, examples in held_out.items():
            counts = measure(model, examples)
            self._say(name, f"held-out {kind}: F1 {counts.f1:.2%}, accuracy {counts.accuracy:.2%}")
        return model.weights

    def _say(self, stage: str, line: str) -> None:
        self.report(f"{stage}: {line}")
