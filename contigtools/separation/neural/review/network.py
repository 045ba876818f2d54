"""The network that corrects the logits of doubtful links. Each link consults its relatives."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from contigtools.networks.layers import (
    Array,
    Floats,
    Ints,
    Operations,
    Shapes,
    Weights,
    feed_forward,
)
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.review import parallels, phrases, recurrence
from contigtools.separation.neural.review.links import LEAST_CHANCE, RELATIVES, PossibleLinks

FEATURES = recurrence.FEATURES + parallels.FEATURES + phrases.FEATURES + 11
SHORT_FIGURES = slice(5)  # the features for how often a link recurs with up to three more steps
FIFTHS = recurrence.FEATURES  # the feature for the chance of parallel fifths
WIDTH, NARROW, ROUNDS = 64, 24, 2
SHAPES: Shapes = {
    "review_direct": (FEATURES,),
    "review_in": (FEATURES, 2 * WIDTH),
    "review_state": (2 * WIDTH, WIDTH),
    **{
        f"review_{number}.{name}": shape
        for number in range(ROUNDS)
        for name, shape in {
            "narrow": (WIDTH, NARROW),
            "expand": (WIDTH + RELATIVES * NARROW, WIDTH),
            "contract": (WIDTH, WIDTH),
        }.items()
    },
    "review_heads": (WIDTH,),
}


class Chances(NamedTuple):
    """The first network's probabilities, a row a note."""

    as_successor: Floats  # of the link to each candidate, as seen from its first note
    as_predecessor: Floats  # and from its second
    no_successor: Floats  # that no candidate follows
    no_predecessor: Floats


class Doubts(NamedTuple):
    """A row for each doubtful link."""

    cells: tuple[Ints, Ints]  # its first note, and its column among that note's candidates
    features: Floats
    relatives: Ints


def describe_doubts(notes: Notes, candidates: Ints, chances: Chances, ranks: Floats) -> Doubts:
    """`ranks` has each note's probability of each voice."""
    both = np.sqrt(chances.as_successor * chances.as_predecessor)
    cells = np.divmod(np.flatnonzero(both > LEAST_CHANCE), both.shape[1])
    links = PossibleLinks(cells[0], candidates[cells].astype(int), both[cells], len(candidates))
    rows = np.flatnonzero(links.chances < 1 - LEAST_CHANCE)
    doubtful, cells = links.where(rows), (cells[0][rows], cells[1][rows])
    if not len(rows):
        return Doubts(cells, np.zeros((0, FEATURES), np.float32), np.zeros((0, RELATIVES), int))
    own = np.stack(
        [
            chances.as_successor[cells],
            chances.as_predecessor[cells],
            chances.no_successor[doubtful.before],
            chances.no_predecessor[doubtful.after],
        ]
    )
    columns: list[Any] = [
        *recurrence.describe_recurrence(notes, links, rows),
        *parallels.describe_parallels(notes, links)[:, rows],
        *phrases.describe_phrases(notes, ranks, links, rows),
        *np.log((own + 1e-4) / (1.0001 - own)) / 3,
        2 * doubtful.chances,
        np.log((ranks[doubtful.before] * ranks[doubtful.after]).sum(1) + 0.01),
        1,
        notes.played is not None,
        np.log(ranks.shape[1] / 4),
        np.log(len(candidates) / 1000),
        np.sqrt(len(rows) / len(candidates)),
    ]
    features = np.empty((FEATURES, len(rows)), np.float32)
    for row, values in zip(features, columns, strict=True):
        row[:] = values
    return Doubts(cells, features.clip(-8, 8, out=features).T, doubtful.relatives())


def corrections(ops: Operations, weights: Weights, features: Array, relatives: Array) -> Array:
    """What to add to each doubtful link's logit."""
    state = feed_forward(ops, features, weights["review_in"], weights["review_state"])
    for number in range(ROUNDS):
        narrow, expand, contract = (
            weights[f"review_{number}.{name}"] for name in ("narrow", "expand", "contract")
        )
        told = state @ narrow
        heard = ops.rows(ops.join([told, told[:1] * 0], 0), relatives).reshape(len(state), -1)
        state = state + ops.drop_out(
            feed_forward(ops, ops.join([state, heard], 1), expand, contract)
        )
    return state @ weights["review_heads"] + features @ weights["review_direct"]
