"""The network, written once for NumPy (to run) and PyTorch (to train).

It is a transformer over notes in time order. Attention is local, and biased by each pair's
interval and time relation.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from contigtools.policies.neural import features
from contigtools.policies.neural.features import BLOCK, Inputs

Array = Any  # a NumPy array or a PyTorch tensor
Weights = Mapping[str, Array]

HEADS = 4
PAIR_WIDTH = 32
LINK_WIDTH = 24
ABSENT = -200.0  # the logit of a note that is not there
# Queries and keys are normalised and biases capped, so that attention's exponentials stay finite.
QUERY_SCALE = 0.5
MAX_BIAS = 12.0


class Outputs(NamedTuple):
    """Logits, a row a note."""

    links: Array  # of each candidate being the next note of the voice
    no_successor: Array  # of none of them being it
    no_predecessor: Array
    ranks: Array  # of the voice's place from the top
    shared: Array  # of two voices sharing the notehead


class Tables(NamedTuple):
    """What each pair code stands for. These depend on the weights alone."""

    neighbours: Array
    biases: Array
    links: Array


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
        totals = shares.reshape(-1, 3 * BLOCK) @ np.ones(3 * BLOCK, shares.dtype)
        return (shares @ values) / (totals.reshape(*shares.shape[:-1], 1) + 1e-30)


def shapes(width: int, layers: int) -> dict[str, tuple[int, ...]]:
    """The name and shape of every weight."""
    sizes = {
        "relations": (features.RELATIONS, 1, PAIR_WIDTH),
        "intervals": (2, features.INTERVALS, PAIR_WIDTH),
        "pair_mix": (PAIR_WIDTH, PAIR_WIDTH),
        "pair_neighbours": (PAIR_WIDTH, PAIR_WIDTH),
        "pair_links": (PAIR_WIDTH, LINK_WIDTH),
        "pair_biases": (PAIR_WIDTH, HEADS),
        "places": (features.PLACE_CODES, LINK_WIDTH),
        "notes_in": (features.NOTE_FEATURES + PAIR_WIDTH, 2 * width),
        "notes_out": (2 * width, width),
        "link_from": (width, LINK_WIDTH),
        "link_to": (width, LINK_WIDTH),
        "link_out": (LINK_WIDTH,),
        "heads": (width, features.MAX_RANKS + 3),
    }
    for layer in range(layers):
        sizes |= {
            f"{layer}.query": (width, width),
            f"{layer}.key": (width, width),
            f"{layer}.value": (width, width),
            f"{layer}.attended": (width, width),
            f"{layer}.expand": (width, 2 * width),
            f"{layer}.contract": (2 * width, width),
        }
    return sizes


def count_layers(weights: Weights) -> int:
    return sum(name.endswith(".query") for name in weights)


def tables(ops: Operations, weights: Weights) -> Tables:
    relations = weights["relations"].reshape(2, -1, 1, PAIR_WIDTH)  # looking ahead, looking back
    pairs = ops.relu(relations + weights["intervals"][:, None]).reshape(-1, PAIR_WIDTH)[1:]
    pairs = ops.relu(pairs @ weights["pair_mix"])

    def table(present: Array, absent: float) -> Array:
        return ops.join([present[:1] * 0 + absent, present], 0)

    biases = pairs @ weights["pair_biases"]
    return Tables(
        table(pairs @ weights["pair_neighbours"] / 4, 0),
        table(biases / (1 + abs(biases) / MAX_BIAS), ABSENT).T,
        table(pairs @ weights["pair_links"], 0),
    )


def forward(ops: Operations, weights: Weights, pairs: Tables, inputs: Inputs) -> Outputs:
    described = ops.join([inputs.notes, ops.sum_of_rows(pairs.neighbours, inputs.neighbours)], 1)
    state = _feed_forward(ops, described, weights["notes_in"], weights["notes_out"])
    bias = ops.columns(pairs.biases, inputs.window)
    for layer in range(count_layers(weights)):
        state = state + ops.drop_out(_attention(ops, weights, layer, ops.normalise(state), bias))
        expand, contract = weights[f"{layer}.expand"], weights[f"{layer}.contract"]
        state = state + ops.drop_out(_feed_forward(ops, ops.normalise(state), expand, contract))
    state = ops.normalise(state)
    links = ops.rows(state @ weights["link_to"], inputs.candidates)
    links = ops.add(links, (state @ weights["link_from"])[:, None])
    links = ops.add(links, ops.rows(pairs.links, inputs.candidate_pairs))
    links = ops.add(links, ops.rows(weights["places"], inputs.candidate_places))
    scores = ops.relu(links).reshape(-1, LINK_WIDTH) @ weights["link_out"]
    scores = scores.reshape(inputs.candidates.shape) + ABSENT * (inputs.candidate_pairs == 0)
    heads = state @ weights["heads"]
    return Outputs(scores, heads[:, 0], heads[:, 1], heads[:, 3:], heads[:, 2])


def _feed_forward(ops: Operations, state: Array, expand: Array, contract: Array) -> Array:
    return ops.relu(state @ expand) @ contract


def _attention(ops: Operations, weights: Weights, layer: int, state: Array, bias: Array) -> Array:
    size, width = state.shape
    head_width = width // HEADS

    def blocks(projected: Array) -> Array:  # (heads, blocks, notes, head width)
        return projected.reshape(-1, BLOCK, HEADS, head_width).swapaxes(0, 2).swapaxes(1, 2)

    queries, keys, values = (state @ weights[f"{layer}.{n}"] for n in ("query", "key", "value"))
    attended = ops.attend(
        blocks(ops.normalise(queries, QUERY_SCALE)),
        ops.widen(blocks(ops.normalise(keys))),
        ops.widen(blocks(values)),
        bias,
    ).reshape(HEADS, size, head_width)
    return attended.swapaxes(0, 1).reshape(size, width) @ weights[f"{layer}.attended"]
