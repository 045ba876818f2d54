"""Fit what decoding trades against the links, on music that the networks were not trained on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean

import numpy as np

from contigtools.metrics.counts import Counts
from contigtools.networks.layers import Floats
from contigtools.separation.neural.costs import Costs
from contigtools.separation.neural.decoding import decode
from contigtools.separation.neural.model import Model
from contigtools.separation.neural.review.network import FIFTHS, SHORT_FIGURES
from contigtools.separation.neural.scoring import Scores, draft, reviewed
from contigtools.training.lines.examples import Example
from contigtools.training.lines.validation import judge

# What is tried on top of the review's own weights for some of its features, in nats.
NUDGES = (
    (FIFTHS, (-2.0, -5.0)),  # of two wrong links, one that makes fifths misleads an analyst more
    (SHORT_FIGURES, (0.2, 0.4)),  # these count for more in music that no network knows
)
FACTORS = (2.0, 1.4)  # by which each cost is tried larger and smaller, in one round each
LINK_WORTH, FIFTH_WORTH = 5, 50  # in notes
LEAST_GAIN = 0.005  # of the errors; less is taken for chance

Scored = list[list[tuple[Example, Scores]]]  # by kind of music


def weigh(model: Model, held_out: Iterable[list[Example]]) -> None:
    """Fit the nudges to the review, and then the costs, from those that the model has."""
    drafts = [
        [(each, draft(*model, each.notes, each.voices)) for each in kind] for kind in held_out
    ]
    weights, costs = model.weights, Costs(*model.weights["costs"].tolist())

    def scored(direct: Floats) -> Scored:
        tried = weights | {"review_direct": direct}
        return [[(each, reviewed(tried, first)) for each, first in kind] for kind in drafts]

    direct = weights["review_direct"]
    least = _errors(scored(direct), costs)
    for features, steps in NUDGES:
        for tried in [direct + _nudge(direct, features, nats) for nats in steps]:
            if (found := _errors(scored(tried), costs)) < least:
                direct, least = tried, found
    weights["costs"][:] = _fit_costs(partial(_errors, scored(direct)), costs)
    weights["review_direct"] = direct


def _nudge(like: Floats, features: int | slice, nats: float) -> Floats:
    change = np.zeros_like(like)
    change[features] = nats
    return change


def _errors(kinds: Scored, costs: Costs) -> float:
    """Each kind of music counts alike."""
    totals = (
        sum((judge(each, decode(scores._replace(costs=costs))) for each, scores in kind), Counts())
        for kind in kinds
    )
    return fmean(
        1
        - (each.accuracy or 0)
        + LINK_WORTH * (1 - (each.f1 or 0))
        + FIFTH_WORTH * each.false_fifths / each.notes
        for each in totals
    )


def _fit_costs(errors: Callable[[Costs], float], costs: Costs) -> Costs:
    """Each in turn. A cost of 0 stays."""
    least = errors(costs)
    for factor in FACTORS:
        for name, value in costs._asdict().items():
            for tried in (value / factor, value * factor) if value else ():
                if (found := errors(costs._replace(**{name: tried}))) < least * (1 - LEAST_GAIN):
                    costs, least = costs._replace(**{name: tried}), found
                    break
    return costs
