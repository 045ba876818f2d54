"""The default policy's models: for scores of a few voices, of many, and for performances."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.networks import files
from contigtools.networks.layers import Floats, Operations, Shapes, count_layers
from contigtools.separation.neural import confidence, costs, counting, network
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.review import network as review

SCORES, ENSEMBLES, PERFORMANCES = "scores", "ensembles", "performances"
MANY_VOICES = 5  # a score of this many or more goes to the network for ensembles


class Model(NamedTuple):
    weights: dict[str, Floats]
    tables: network.Tables

    @classmethod
    def of(cls, weights: dict[str, Floats]) -> Model:
        return cls(weights, network.tables(Operations(), weights))


def shapes(width: int, layers: int) -> Shapes:
    small = counting.SHAPES | confidence.SHAPES | costs.SHAPES
    return network.shapes(width, layers) | review.SHAPES | small


def count_voices(notes: Notes, path: str | None) -> int:
    return counting.count_voices(model_for(notes, 1, path).weights, notes)


def model_for(notes: Notes, voices: int, path: str | None) -> Model:
    """A file may lack the network for ensembles, as those of format 1 do."""
    if notes.played is not None:
        return load_model(PERFORMANCES, path)
    is_ensemble = voices >= MANY_VOICES and (path is None or files.holds(ENSEMBLES, path))
    return load_model(ENSEMBLES if is_ensemble else SCORES, path)


def load_weights(name: str, path: str | None = None) -> dict[str, Floats]:
    """From that file, or else from the package."""
    weights = files.load(name, path)
    expected = shapes(len(weights.get("heads", ())), count_layers(weights))
    if path and files.version(path) == 1:
        from contigtools.separation.neural.migration import migrated

        weights = migrated(weights, expected)
    if {key: array.shape for key, array in weights.items()} != expected:
        raise InputError(f"its {name} network is of another design", file=path or "")
    return weights


@cache
def load_model(name: str, path: str | None) -> Model:
    return Model.of(load_weights(name, path))
