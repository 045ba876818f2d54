"""How likely each chosen link is to be right: a logistic model fitted on held-out works."""

from typing import Any, NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.scoring import Scores

# Each is a product over a connection's links, and so is its score, of their confidences.
CONNECTION_FEATURES = ("as_successor", "as_predecessor", "same_rank")
FEATURES = 14
SHAPES = {"confidence": (FEATURES,)}


def predecessors(voices: Ints) -> Ints:
    """The note before each note in its voice, or -1."""
    order = np.argsort(voices, kind="stable")
    before = np.full(len(voices), -1)
    continues = voices[order[1:]] == voices[order[:-1]]
    before[order[1:][continues]] = order[:-1][continues]
    return before


class Evidence(NamedTuple):
    """The network's probabilities for some links."""

    is_scored: Any  # else the link spans a long rest, and its notes expect no near partner
    as_successor: Floats
    as_predecessor: Floats
    same_rank: Floats


def weigh_links(scores: Scores, before: Ints, after: Ints) -> Evidence:
    is_link = scores.candidates[before] == after[:, None]
    is_scored = is_link.any(1)
    link = before, is_link.argmax(1)
    return Evidence(
        is_scored,
        np.where(is_scored, scores.as_successor[link], scores.no_successor[before]),
        np.where(is_scored, scores.as_predecessor[link], scores.no_predecessor[after]),
        scores.same_rank(before, after),
    )


def describe_links(scores: Scores, voices: Ints, before: Ints, after: Ints) -> Floats:
    """A row for each link from `before` to `after`."""
    is_scored, outgoing, incoming, same_rank = weigh_links(scores, before, after)
    voice = voices[before]
    own_rank = logit(np.exp(np.minimum(scores.ranks[before, voice], scores.ranks[after, voice])))
    weaker, stronger = (
        logit(np.minimum(outgoing, incoming)),
        logit(np.maximum(outgoing, incoming)),
    )
    unscored_columns: list[Any] = [1, weaker, logit(same_rank), own_rank]
    scored_columns = [*unscored_columns, stronger, np.minimum(weaker, 0)]
    scored_columns += [scores.notes.played is not None, scores.is_strict]
    columns = [column * is_scored for column in scored_columns]
    columns += [column * ~is_scored for column in unscored_columns]
    is_twin = scores.notes.twins()  # a link to either of two equal notes is right
    columns += [is_twin[before] | is_twin[after], is_twin[before] & is_twin[after]]
    return np.stack(columns, 1)


def probabilities(weights: Floats, described: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(np.minimum(-described @ weights, 80)))
    return chances


def logit(probability: Floats) -> Floats:
    probability = np.clip(probability.astype(float), 1e-5, 1 - 1e-5)
    logits: Floats = np.log(probability / (1 - probability))
    return logits
