"""Fit what decoding trades against the links, on music that the networks were not trained on."""

from __future__ import annotations

from collections.abc import Iterable
from statistics import fmean

from contigtools.metrics.counts import Counts
from contigtools.separation.neural.costs import Costs
from contigtools.separation.neural.decoding import decode
from contigtools.separation.neural.model import Model
from contigtools.separation.neural.scoring import score
from contigtools.training.lines.examples import Example
from contigtools.training.lines.validation import judge

FACTORS = (2.0, 1.4)  # by which each cost is tried larger and smaller, in one round each
LINK_WORTH = 5  # in notes
LEAST_GAIN = 0.005  # of the errors; less is taken for chance


def fit_costs(model: Model, held_out: Iterable[list[Example]], costs: Costs) -> Costs:
    """Each in turn, by the errors that decoding makes. A cost of 0 stays."""
    kinds = [[(each, score(*model, each.notes, each.voices)) for each in kind] for kind in held_out]

    def errors(tried: Costs) -> float:
        totals = (
            sum((judge(e, decode(scores._replace(costs=tried))) for e, scores in kind), Counts())
            for kind in kinds
        )
        return fmean(1 - (t.accuracy or 0) + LINK_WORTH * (1 - (t.f1 or 0)) for t in totals)

    least = errors(costs)
    for factor in FACTORS:
        for name, value in costs._asdict().items():
            for tried in (value / factor, value * factor) if value else ():
                if (found := errors(costs._replace(**{name: tried}))) < least * (1 - LEAST_GAIN):
                    costs, least = costs._replace(**{name: tried}), found
                    break
    return costs
