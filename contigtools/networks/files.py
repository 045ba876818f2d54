"""Model files: named networks in NumPy's .npz format. The package has a file for each of its own.

`format` holds the version. Each network has its weights in one array under its name, which loads
fastest, and under `NAME.json` their names and shapes, and what is known of its training.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from math import prod
from typing import Any
from zipfile import BadZipFile

import numpy as np

from contigtools.errors import InputError
from contigtools.networks import format_1
from contigtools.networks.layers import Floats, Shapes

FORMAT_VERSION = 2
PACKAGED = os.path.join(os.path.dirname(__file__), "models")


def load(name: str, path: str | None = None) -> dict[str, Floats]:
    """The weights of a network, from that file or else from the package."""
    path = path or os.path.join(PACKAGED, f"{name}.npz")
    try:
        with np.load(path) as archive:
            version, *sizes = map(int, archive["format"])
            if version > FORMAT_VERSION:
                raise InputError(f"model format {version} needs a later contigtools", file=path)
            if name not in archive:
                raise InputError(f"the model has no network named {name}", file=path)
            numbers = archive[name]
            if version == 1:
                shapes = format_1.shapes(name, sizes)
            else:
                shapes = json.loads(archive[f"{name}.json"].tobytes())["shapes"]
        with np.errstate(all="ignore"):
            numbers = numbers.astype(np.float32)
        _check_weights(numbers, path)
        return _cut(numbers, shapes)
    except InputError:
        raise
    except OSError as error:
        raise InputError(error.strerror or "cannot be read", file=path) from None
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
        raise InputError("not a model that `make model` wrote", file=path) from None


@cache
def holds(name: str, path: str) -> bool:
    """Whether a file that `load` has read has that network too."""
    with np.load(path) as archive:
        return name in archive


def version(path: str) -> int:
    """The format of a file that `load` has read."""
    with np.load(path) as archive:
        return int(archive["format"][0])


def _check_weights(numbers: Floats, path: str = "") -> None:
    if not (np.abs(numbers) <= np.finfo(np.float16).max).all():
        cause = "the model is damaged: a weight is not a finite number in half precision"
        raise InputError(cause, file=path)


def _cut(numbers: Floats, shapes: Shapes) -> dict[str, Floats]:
    weights = {}
    for name, shape in shapes.items():
        weights[name], numbers = numbers[: prod(shape)].reshape(shape), numbers[prod(shape) :]
    return weights


def to_bytes(networks: Mapping[str, Mapping[str, Floats]], **training: object) -> bytes:
    """A model file, in half precision. `training` is recorded beside the shapes."""
    arrays: dict[str, Any] = {"format": np.array([FORMAT_VERSION])}
    for name, weights in networks.items():
        shapes = {key: array.shape for key, array in weights.items()}
        description = json.dumps({"shapes": shapes, **training})
        numbers = np.concatenate([array.ravel() for array in weights.values()])
        _check_weights(numbers)
        arrays[name] = numbers.astype("<f2")
        arrays[f"{name}.json"] = np.frombuffer(description.encode(), np.uint8)
    file = BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()
