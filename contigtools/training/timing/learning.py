"""Batches, the loss, and a whole run of training."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from contigtools.networks.layers import Array, Floats, Weights
from contigtools.timing.tracker import features, network
from contigtools.timing.tracker.features import BLOCK, Described
from contigtools.timing.tracker.network import ChordAnswers, NoteAnswers
from contigtools.training import fitting
from contigtools.training.timing import simulation
from contigtools.training.timing.corpus import CHORALES, SCORES, Corpus
from contigtools.training.timing.takes import UNKNOWN, Take, answers

WIDTH, STAGES = 96, 3
DROPOUT = 0.08
BATCH_CHORDS, EXCERPT_CHORDS, EXCERPT_NOTES = 1536, 192, 900
NOTES_A_CHORD = 0.3  # of which the ends are learned in one step
CHORD_LOSSES = ChordAnswers(1.0, 0.7, 0.5, 1.0, 1.0, 0.3)

Draw = Callable[[Generator], tuple[Take, bool, bool]]  # see `_draw`
Excerpt = tuple[Described, ChordAnswers, NoteAnswers]


class Round(NamedTuple):
    steps: int
    learning_rate: float
    shares: dict[str, float]  # as in `SCORES`


# Hymns are few, and unlike the rest: many of them come only at the end.
ROUNDS = Round(16_000, 0.005, SCORES), Round(1500, 0.001, SCORES | {CHORALES: 0.12})


def train(
    corpus: Corpus, seed: int, steps: int | None, checkpoint: Path, report: Callable[[str], None]
) -> dict[str, Floats]:
    """The mean of the rounds' weights. An interrupted run goes on from checkpoints of that name."""
    random = np.random.default_rng(seed)
    weights = fitting.initial_weights(network.shapes(WIDTH, STAGES), random)
    # Each head starts with a reach of its own.
    distances = np.abs(np.arange(features.DISTANCES) - 2 * BLOCK)[:, None, None]
    weights["distances"] = (2 - distances / np.geomspace(2, 40, network.HEADS)).astype(np.float32)
    checkpoints = [checkpoint.with_suffix(f".{n}.checkpoint") for n in range(len(ROUNDS))]
    ops, results = fitting.TorchOperations(DROPOUT, random), []
    for (usual_steps, rate, shares), own in zip(ROUNDS, checkpoints, strict=True):
        loss = partial(_batch_loss, ops, partial(_draw, corpus, shares), random)
        trainer = fitting.Trainer(weights, rate, random, network.TABLES)
        trainer.run(loss, steps or usual_steps, own, report)
        results.append(deepcopy(weights))
    return {name: np.mean([each[name] for each in results], 0) for name in weights}


def _draw(corpus: Corpus, shares: dict[str, float], random: Generator) -> tuple[Take, bool, bool]:
    """Some notes in a row, and whether they open and close their piece."""

    def pick(sizes: list[int]) -> int:
        roots = np.sqrt(sizes)
        return int(random.choice(len(sizes), p=roots / roots.sum()))

    def stretch(count: int) -> tuple[slice, bool, bool]:
        start = max(int(random.integers(-count // 12, count - 30)), 0)
        return slice(start, start + EXCERPT_NOTES), not start, start + EXCERPT_NOTES >= count

    kind = random.choice(len(shares) + 1, p=[*shares.values(), 1 - sum(shares.values())])
    if kind < len(shares):
        scores = list(corpus.scores.values())[kind]
        score = scores[pick([len(score.pitches) for score in scores])]
        rows, opens, closes = stretch(len(score.pitches))
        return simulation.play(score.select(rows), random), opens, closes
    takes = corpus.works[pick([len(takes[0].written.onsets) for takes in corpus.works])]
    take = takes[random.integers(len(takes))]
    rows, opens, closes = stretch(len(take.written.onsets))
    return take.select(rows), opens, closes


def _excerpt(draw: Draw, random: Generator, room: int) -> Excerpt | None:
    take, opens, closes = draw(random)
    take = simulation.vary(take, random)
    chords = take.playing.chords()
    size = min(room, EXCERPT_CHORDS if random.random() < 0.85 else BLOCK * random.integers(1, 4))
    closes &= chords[-1] < size
    chords = chords[chords < size]
    take = take.select(slice(len(chords)))
    if not (take.written.durations > 0).any():
        return None
    inputs = features.describe(take.playing, chords, opens, closes)
    of_chords, of_notes = answers(take, chords)
    padding = np.full(len(inputs.chords) - chords[-1] - 1, UNKNOWN)
    rows = random.permutation(len(chords))[: int(NOTES_A_CHORD * size)]
    return (
        Described(*inputs[:4], *(column[rows] for column in inputs[4:])),
        ChordAnswers(*(np.append(column, padding) for column in of_chords)),
        NoteAnswers(*(column[rows] for column in of_notes)),
    )


def _batch(draw: Draw, random: Generator) -> list[list[Array]]:
    """Excerpts end to end, as tensors."""
    excerpts, size = [], 0
    while size < BATCH_CHORDS:
        if excerpt := _excerpt(draw, random, BATCH_CHORDS - size):
            inputs, *targets = excerpt
            rows = {name: getattr(inputs, name) + size for name in ("near", "far", "ahead")}
            excerpts.append((inputs._replace(**rows), *targets))
            size += len(inputs.chords)

    def joined(arrays: tuple[Array, ...]) -> Array:
        whole = np.concatenate(arrays)
        return torch.from_numpy(whole) if whole.dtype == np.float32 else fitting.indices(whole)

    return [list(map(joined, zip(*part, strict=True))) for part in zip(*excerpts, strict=True)]


def _batch_loss(
    ops: fitting.TorchOperations, draw: Draw, random: Generator, weights: Weights, _: float
) -> Array:
    inputs, of_chords, (ends, *flags) = _batch(draw, random)
    with fitting.quick_precision():
        chords, notes = network.forward(ops, weights, Described(*inputs))
    loss = 0.7 * functional.cross_entropy(notes.end.float(), ends)
    for share, logits, truth in zip(CHORD_LOSSES, chords, of_chords, strict=True):
        loss = loss + share * functional.cross_entropy(logits.float(), truth)
    for share, logits, truth in zip((0.3, 2.0), notes[1:], flags, strict=True):
        known = truth != UNKNOWN
        entropy = functional.binary_cross_entropy_with_logits
        loss = loss + share * entropy(logits[known].float(), truth[known].float())
    return loss
