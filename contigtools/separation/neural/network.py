"""The network that scores links between notes, and the place of each note among the voices.

It is a transformer over notes in time order. Attention is local, and biased by each pair's
interval and time relation.
"""

from typing import NamedTuple

from contigtools.networks.layers import (
    ABSENT,
    Array,
    Operations,
    Shapes,
    Weights,
    attend_in_layers,
    capped,
    feed_forward,
    layer_shapes,
)
from contigtools.separation.neural import features
from contigtools.separation.neural.features import Inputs

HEADS = 4
PAIR_WIDTH = 32
LINK_WIDTH = 24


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


def shapes(width: int, layers: int) -> Shapes:
    """The name and shape of every weight."""
    return {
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
        **layer_shapes(width, layers),
    }


def tables(ops: Operations, weights: Weights) -> Tables:
    relations = weights["relations"].reshape(2, -1, 1, PAIR_WIDTH)  # looking ahead, looking back
    pairs = ops.relu(relations + weights["intervals"][:, None]).reshape(-1, PAIR_WIDTH)[1:]
    pairs = ops.relu(pairs @ weights["pair_mix"])

    def table(present: Array, absent: float) -> Array:
        return ops.join([present[:1] * 0 + absent, present], 0)

    biases = pairs @ weights["pair_biases"]
    return Tables(
        table(pairs @ weights["pair_neighbours"] / 4, 0),
        table(capped(biases), ABSENT).T,
        table(pairs @ weights["pair_links"], 0),
    )


def forward(ops: Operations, weights: Weights, pairs: Tables, inputs: Inputs) -> Outputs:
    described = ops.join([inputs.notes, ops.sum_of_rows(pairs.neighbours, inputs.neighbours)], 1)
    state = feed_forward(ops, described, weights["notes_in"], weights["notes_out"])
    state = attend_in_layers(ops, weights, state, ops.columns(pairs.biases, inputs.window))
    links = ops.rows(state @ weights["link_to"], inputs.candidates)
    links = ops.add(links, (state @ weights["link_from"])[:, None])
    links = ops.add(links, ops.rows(pairs.links, inputs.candidate_pairs))
    links = ops.add(links, ops.rows(weights["places"], inputs.candidate_places))
    scores = ops.relu(links).reshape(-1, LINK_WIDTH) @ weights["link_out"]
    scores = scores.reshape(inputs.candidates.shape) + ABSENT * (inputs.candidate_pairs == 0)
    heads = state @ weights["heads"]
    return Outputs(scores, heads[:, 0], heads[:, 1], heads[:, 3:], heads[:, 2])
