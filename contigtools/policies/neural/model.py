"""Model files: named arrays in NumPy's .npz format, with a format version."""

from __future__ import annotations

import os
from functools import cache
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from contigtools.errors import InputError
from contigtools.policies.neural import confidence, counting, network
from contigtools.policies.neural.features import Floats

FORMAT_VERSION = 1
PACKAGED = os.path.join(os.path.dirname(__file__), "model.npz")


class Model(NamedTuple):
    weights: dict[str, Floats]
    tables: network.Tables

    @classmethod
    def of(cls, weights: dict[str, Floats]) -> Model:
        return cls(weights, network.tables(network.Operations(), weights))


def shapes(width: int, layers: int) -> dict[str, tuple[int, ...]]:
    return network.shapes(width, layers) | counting.SHAPES | confidence.SHAPES


@cache
def load_model(path: str | None = None) -> Model:
    """The model in that file, or the one in the package."""
    path = path or PACKAGED
    try:
        with np.load(path) as archive:
            version, width, layers = map(int, archive["format"])
            if version != FORMAT_VERSION:
                raise InputError(f"model format {version} needs a later contigtools", file=path)
            numbers = archive["weights"].astype(np.float32)
        weights = {}
        for name, shape in shapes(width, layers).items():
            size = int(np.prod(shape))
            weights[name], numbers = numbers[:size].reshape(shape), numbers[size:]
    except InputError:
        raise
    except OSError as error:
        raise InputError(error.strerror or "cannot be read", file=path) from None
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
        raise InputError("not a model that `make model` wrote", file=path) from None
    return Model.of(weights)


def save_model(weights: dict[str, Floats], path: str) -> None:
    """All weights go in one array, in the order of `shapes`: that loads fastest."""
    width, layers = len(weights["heads"]), network.count_layers(weights)
    numbers = np.concatenate([weights[name].ravel() for name in shapes(width, layers)])
    unfinished = f"{path}.part"
    with open(unfinished, "wb") as file:
        np.savez(file, format=np.array([FORMAT_VERSION, width, layers]), weights=numbers)
    os.replace(unfinished, path)
