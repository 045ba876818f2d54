"""The network that gives each note's hand, and says how nearby notes belong together.

It is a transformer over notes in time order, in two stacks. Each stack's attention is local, and
has its own bias for a pair's interval, time relation and likeness.
"""

from __future__ import annotations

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
from contigtools.separation.neural.features import INTERVALS, PLACE_CODES, RELATIONS
from contigtools.separation.piano.features import LIKENESSES, NOTE_FEATURES, KeyboardInputs

NAME = "piano"
WIDTH = 96
STACKS, LAYERS = ("lower", "upper"), 3  # layers in each
HEADS = 4
PAIR_WIDTH = 32
LINK_WIDTH = 24
CONFIDENCE_FEATURES = 9

SHAPES: Shapes = {
    "relations": (RELATIONS, 1, PAIR_WIDTH),
    "intervals": (2, INTERVALS, PAIR_WIDTH),
    "pair_mix": (PAIR_WIDTH, PAIR_WIDTH),
    "pair_neighbours": (PAIR_WIDTH, PAIR_WIDTH),
    "pair_links": (PAIR_WIDTH, LINK_WIDTH),
    "pair_biases": (PAIR_WIDTH, len(STACKS) * HEADS),
    "likeness_biases": (len(STACKS) * HEADS, LIKENESSES),
    "places": (PLACE_CODES, LINK_WIDTH),
    "likenesses": (LIKENESSES, LINK_WIDTH),
    "notes_in": (NOTE_FEATURES + PAIR_WIDTH, 2 * WIDTH),
    "notes_out": (2 * WIDTH, WIDTH),
    "link_from": (WIDTH, LINK_WIDTH),
    "link_to": (WIDTH, LINK_WIDTH),
    "link_out": (LINK_WIDTH, 3),
    "heads": (WIDTH, 1),
    **{
        f"{stack}.{name}": shape
        for stack in STACKS
        for name, shape in layer_shapes(WIDTH, LAYERS).items()
    },
}


class HandLogits(NamedTuple):
    """Logits, a row a note. All but the first have a column for each of its partners."""

    left: Array  # of the left hand playing it
    same_hand: Array  # learned for what it teaches the layers; decoding does not use it
    same_chord: Array  # in one voice, on one stem
    follows: Array  # the partner is in the next chord of its voice


class PairTables(NamedTuple):
    """What each code stands for. These depend on the weights alone."""

    neighbours: Array
    biases: Array
    links: Array
    places: Array


def tables(ops: Operations, weights: Weights) -> PairTables:
    relations = weights["relations"].reshape(2, -1, 1, PAIR_WIDTH)  # looking ahead, looking back
    pairs = ops.relu(relations + weights["intervals"][:, None]).reshape(-1, PAIR_WIDTH)[1:]
    pairs = ops.relu(pairs @ weights["pair_mix"])

    def table(present: Array, absent: float) -> Array:
        return ops.join([present[:1] * 0 + absent, present], 0)

    biases = table(capped(pairs @ weights["pair_biases"]), ABSENT).T
    biases = biases[:, None] + weights["likeness_biases"][:, :, None]
    return PairTables(
        table(pairs @ weights["pair_neighbours"] / 4, 0),
        biases.reshape(len(STACKS), HEADS, -1),
        table(pairs @ weights["pair_links"], 0),
        (weights["places"][:, None] + weights["likenesses"]).reshape(-1, LINK_WIDTH),
    )


def forward(
    ops: Operations, weights: Weights, codes: PairTables, inputs: KeyboardInputs
) -> HandLogits:
    described = ops.join([inputs.notes, ops.sum_of_rows(codes.neighbours, inputs.neighbours)], 1)
    state = feed_forward(ops, described, weights["notes_in"], weights["notes_out"])
    for stack, biases in zip(STACKS, codes.biases, strict=True):
        layers = {name: weights[f"{stack}.{name}"] for name in layer_shapes(WIDTH, LAYERS)}
        state = attend_in_layers(ops, layers, state, ops.columns(biases, inputs.window))
    links = ops.rows(state @ weights["link_to"], inputs.partners)
    links = ops.add(links, (state @ weights["link_from"])[:, None])
    links = ops.add(links, ops.rows(codes.links, inputs.partner_pairs))
    links = ops.add(links, ops.rows(codes.places, inputs.partner_places))
    logits = weights["link_out"].T @ ops.relu(links).reshape(-1, LINK_WIDTH).T
    return HandLogits((state @ weights["heads"])[:, 0], *logits.reshape(3, *inputs.partners.shape))
