"""Run the piano network over a piece of any length."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from contigtools.errors import InputError
from contigtools.networks import files
from contigtools.networks.layers import Floats, Ints, Operations, Weights, check_finite
from contigtools.separation.neural.features import BLOCK, Notes
from contigtools.separation.piano import network
from contigtools.separation.piano.features import Keyboard

STRETCH, MARGIN = 40 * BLOCK, 4 * BLOCK  # notes at a time, and the context on each side
LIKELY_ENOUGH = -5.0  # the logit under which a pair is forgotten
SHAPES = network.SHAPES | {"confidence": (network.CONFIDENCE_FEATURES,)}


class PianoModel(NamedTuple):
    weights: Weights
    tables: network.PairTables

    @classmethod
    def of(cls, weights: Weights) -> PianoModel:
        return cls(weights, network.tables(Operations(), weights))


@cache
def load_model(path: str | None) -> PianoModel:
    """From that file, or else from the package."""
    weights = files.load(network.NAME, path)
    if {key: array.shape for key, array in weights.items()} != SHAPES:
        raise InputError(f"its {network.NAME} network is of another design", file=path or "")
    return PianoModel.of(weights)


class Pairs(NamedTuple):
    """Pairs of notes, the earlier first, and the chance that each is what the name says."""

    first: Ints
    second: Ints
    chances: Floats

    def where(self, is_kept: Any) -> Pairs:
        return Pairs(*(column[is_kept] for column in self))


class HandScores(NamedTuple):
    """The network's view of a piece. See `network.HandLogits`."""

    notes: Notes
    left: Floats  # logits
    same_chord: Pairs
    follows: Pairs


def chance(logits: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(logits / 2)
    return chances


@np.errstate(all="ignore")  # the result is checked instead
def score(model: PianoModel, notes: Notes, hints: Ints) -> HandScores:
    piece, count = Keyboard(notes, hints), len(notes.pitches)
    left = []
    same_chord: list[Pairs] = []
    follows: list[Pairs] = []
    for start in range(0, count, STRETCH):
        first, stop = max(0, start - MARGIN), min(count, start + STRETCH)
        inputs = piece.stretch(first, min(count, stop + MARGIN))
        outputs = network.forward(Operations(), *model, inputs)
        check_finite(outputs)
        kept = slice(start - first, stop - first)
        left.append(outputs.left[kept])
        is_there, partners = inputs.partner_pairs[kept] > 0, inputs.partners[kept] + first
        for found, logits in (
            (same_chord, outputs.same_chord[kept]),
            (follows, outputs.follows[kept]),
        ):
            pairs = np.nonzero((logits > LIKELY_ENOUGH) & is_there)
            found.append(Pairs(pairs[0] + start, partners[pairs], chance(logits[pairs])))
    chords, links = (
        Pairs(*map(np.concatenate, zip(*each, strict=True))) for each in (same_chord, follows)
    )
    return HandScores(notes, np.concatenate(left), chords, links)
