"""A transformer over a sequence, written once for NumPy (to run) and PyTorch (to train).

The sequence is cut into blocks. An item attends to its own block and the two beside it, under a
bias that the caller gives for each pair.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contigtools.errors import InputError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Array = Any  # a NumPy array or a PyTorch tensor
Weights = Mapping[str, Array]
Shapes = dict[str, tuple[int, ...]]

ABSENT = -200.0  # the logit of an item that is not there
# Queries and keys are normalised and biases capped, so that attention's exponentials stay finite.
QUERY_SCALE = 0.5
MAX_BIAS = 12.0


class Operations:
    """The steps that the two libraries spell differently, as NumPy does them."""

    def join(self, arrays: list[Array], axis: int) -> Array:
        return np.concatenate(arrays, axis)

    def rows(self, table: Array, indices: Array) -> Array:
        return table.take(indices, 0)

    def sum_of_rows(self, table: Array, indices: Array) -> Array:
        return table.take(indices.T, 0).sum(0)

    def relu(self, values: Array) -> Array:
        return values.clip(0, np.inf, out=values)  # three times as fast as `maximum`

    def normalise(self, values: Array, scale: float = 1.0) -> Array:
        power = np.einsum("ij,ij->i", values, values) / values.shape[1]
        return values * (scale / np.sqrt(power + 1e-6))[:, None]

    def columns(self, table: Array, indices: Array) -> Array:
        return table.take(indices, 1)

    def add(self, total: Array, more: Array) -> Array:
        """The sum, which may take the place of `total`."""
        return np.add(total, more, out=total)

    def drop_out(self, values: Array) -> Array:
        return values

    def widen(self, blocks: Array) -> Array:
        """Each block between its two neighbours. The bias masks those beyond the ends."""
        heads, count, size, width = blocks.shape
        padded = np.zeros((heads, count + 2, size, width), blocks.dtype)
        padded[:, 1:-1] = blocks
        return np.ndarray((heads, count, 3 * size, width), padded.dtype, padded, 0, padded.strides)

    def attend(self, queries: Array, keys: Array, values: Array, bias: Array) -> Array:
        logits = self.add(queries @ keys.swapaxes(2, 3), bias)
        shares = np.exp(logits, out=logits)
        reach = shares.shape[-1]
        totals = shares.reshape(-1, reach) @ np.ones(reach, shares.dtype)
        return (shares @ values) / (totals.reshape(*shares.shape[:-1], 1) + 1e-30)


def layer_shapes(width: int, layers: int) -> Shapes:
    """The name and shape of every weight that `attend_in_layers` uses."""
    shapes: Shapes = {}
    for layer in range(layers):
        shapes |= {f"{layer}.{n}": (width, width) for n in ("query", "key", "value", "attended")}
        shapes |= {f"{layer}.expand": (width, 2 * width), f"{layer}.contract": (2 * width, width)}
    return shapes


def count_layers(weights: Weights) -> int:
    return sum(name.endswith(".query") for name in weights)


def capped(biases: Array) -> Array:
    return biases / (1 + abs(biases) / MAX_BIAS)


def feed_forward(ops: Operations, state: Array, expand: Array, contract: Array) -> Array:
    return ops.relu(state @ expand) @ contract


def attend_in_layers(ops: Operations, weights: Weights, state: Array, bias: Array) -> Array:
    """`state` has a row an item, in whole blocks; `bias` is (heads, blocks, block, 3 * block)."""
    for layer in range(count_layers(weights)):
        state = state + ops.drop_out(_attention(ops, weights, layer, ops.normalise(state), bias))
        expand, contract = weights[f"{layer}.expand"], weights[f"{layer}.contract"]
        state = state + ops.drop_out(feed_forward(ops, ops.normalise(state), expand, contract))
    return ops.normalise(state)


def _attention(ops: Operations, weights: Weights, layer: int, state: Array, bias: Array) -> Array:
    (size, width), (heads, _, block, _) = state.shape, bias.shape

    def blocks(projected: Array) -> Array:  # (heads, blocks, items, head width)
        return projected.reshape(-1, block, heads, width // heads).swapaxes(0, 2).swapaxes(1, 2)

    queries, keys, values = (state @ weights[f"{layer}.{n}"] for n in ("query", "key", "value"))
    attended = ops.attend(
        blocks(ops.normalise(queries, QUERY_SCALE)),
        ops.widen(blocks(ops.normalise(keys))),
        ops.widen(blocks(values)),
        bias,
    ).reshape(heads, size, width // heads)
    return attended.swapaxes(0, 1).reshape(size, width) @ weights[f"{layer}.attended"]


def check_finite(results: Iterable[object]) -> None:
    """Finite weights can still overflow."""
    if not all(np.isfinite(each).all() for each in results if isinstance(each, np.ndarray)):
        raise InputError("the model is damaged: its result is not a finite number")
