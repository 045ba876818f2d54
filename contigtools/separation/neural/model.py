"""The default policy's models: for scores of a few voices, of many, and for performances."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from contigtools.errors import InputError
from contigtools.networks import files
from contigtools.networks.layers import Floats, Operations, Shapes, count_layers
from contigtools.separation.neural import confidence, counting, habits, network, parallels
from contigtools.separation.neural.features import Notes

SCORES, ENSEMBLES, PERFORMANCES = "scores", "ensembles", "performances"
EVIDENCE_SHAPES = parallels.SHAPES | habits.SHAPES
EARLIER_FEATURES = {"count_in": 41, "confidence": 12}  # more have been added since format 1
MANY_VOICES = 5  # a score of this many or more goes to the network for ensembles


class Model(NamedTuple):
    weights: dict[str, Floats]
    tables: network.Tables

    @classmethod
    def of(cls, weights: dict[str, Floats]) -> Model:
        return cls(weights, network.tables(Operations(), weights))


def shapes(width: int, layers: int) -> Shapes:
    return network.shapes(width, layers) | counting.SHAPES | confidence.SHAPES | EVIDENCE_SHAPES


def no_evidence() -> dict[str, Floats]:
    return {key: np.zeros(shape, np.float32) for key, shape in EVIDENCE_SHAPES.items()}


def count_voices(notes: Notes, path: str | None) -> int:
    return counting.count_voices(model_for(notes, 1, path).weights, notes)


def model_for(notes: Notes, voices: int, path: str | None) -> Model:
    """A file may lack the network for ensembles, as those of format 1 do."""
    if notes.played is not None:
        return load_model(PERFORMANCES, path)
    is_ensemble = voices >= MANY_VOICES and (path is None or files.holds(ENSEMBLES, path))
    return load_model(ENSEMBLES if is_ensemble else SCORES, path)


def load_weights(name: str, path: str | None = None) -> dict[str, Floats]:
    """Evidence that the file has no weights for counts for nothing."""
    weights = no_evidence() | files.load(name, path)
    for key, features in EARLIER_FEATURES.items():
        padded = np.zeros((counting.SHAPES | confidence.SHAPES)[key], np.float32)
        if np.shape(weights.get(key, ())) == padded[:features].shape:
            padded[:features] = weights[key]
            weights[key] = padded
    return weights


@cache
def load_model(name: str, path: str | None) -> Model:
    """From that file, or else from the package."""
    weights = load_weights(name, path)
    expected = shapes(len(weights.get("heads", ())), count_layers(weights))
    if {key: array.shape for key, array in weights.items()} != expected:
        raise InputError(f"its {name} network is of another design", file=path or "")
    return Model.of(weights)
