"""Model files: the weights for scores and those for performances, in NumPy's .npz format."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from contigtools.errors import InputError
from contigtools.policies.neural import confidence, counting, network
from contigtools.policies.neural.features import Floats

FORMAT_VERSION = 1
PACKAGED = os.path.join(os.path.dirname(__file__), "model.npz")
NETWORKS = ("scores", "performances")


class Model(NamedTuple):
    weights: dict[str, Floats]
    tables: network.Tables

    @classmethod
    def of(cls, weights: dict[str, Floats]) -> Model:
        return cls(weights, network.tables(network.Operations(), weights))


def shapes(width: int, layers: int) -> dict[str, tuple[int, ...]]:
    return network.shapes(width, layers) | counting.SHAPES | confidence.SHAPES


@cache
def load_model(path: str | None, played: bool) -> Model:
    """The model for performances or for scores, from that file or from the package."""
    path = path or PACKAGED
    try:
        with np.load(path) as archive:
            version, *sizes = map(int, archive["format"])
            if version != FORMAT_VERSION:
                raise InputError(f"model format {version} needs a later contigtools", file=path)
            numbers = archive[NETWORKS[played]].astype(np.float32)
        width, layers = sizes[2:] if played else sizes[:2]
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


def save_model(networks: Sequence[dict[str, Floats]], path: str) -> None:
    """Each network's weights go in one array, in the order of `shapes`: that loads fastest."""
    header = [FORMAT_VERSION]
    arrays: dict[str, Any] = {}
    for name, weights in zip(NETWORKS, networks, strict=True):
        size = len(weights["heads"]), network.count_layers(weights)
        header += size
        arrays[name] = np.concatenate([weights[key].ravel() for key in shapes(*size)], dtype="<f2")
    unfinished = f"{path}.part"
    with open(unfinished, "wb") as file:
        np.savez(file, format=np.array(header), **arrays)
    os.replace(unfinished, path)
