"""The default policy's two models: one for scores, and one for performances."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.networks import files
from contigtools.networks.layers import Floats, Operations, Shapes, count_layers
from contigtools.separation.neural import confidence, counting, network
from contigtools.separation.texture import Texture

SCORES, PERFORMANCES = "scores", "performances"


class Model(NamedTuple):
    weights: dict[str, Floats]
    tables: network.Tables

    @classmethod
    def of(cls, weights: dict[str, Floats]) -> Model:
        return cls(weights, network.tables(Operations(), weights))


def shapes(width: int, layers: int) -> Shapes:
    return network.shapes(width, layers) | counting.SHAPES | confidence.SHAPES


def model_for(texture: Texture, path: str | None) -> Model:
    return load_model(PERFORMANCES if texture.played else SCORES, path)


@cache
def load_model(name: str, path: str | None) -> Model:
    """From that file, or else from the package."""
    weights = files.load(name, path)
    expected = shapes(len(weights.get("heads", ())), count_layers(weights))
    if {key: array.shape for key, array in weights.items()} != expected:
        raise InputError(f"its {name} network is of another design", file=path or "")
    return Model.of(weights)
