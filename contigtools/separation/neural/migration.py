"""Give a network of model format 1 the weights with which today's design scores as it did."""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats, Shapes
from contigtools.separation.neural.costs import Costs
from contigtools.separation.neural.review.network import SHORT_FIGURES

COSTS = Costs(rank=0.25, rank_doubt=0.1, leap=0.2, overlap=15, imitation=10, exposition=0.4)
RECURRENCE = (0.36, 0.3, 0.66, 0.66, 0.3)  # the review's only evidence
GROWN = ("count_in", "confidence")  # these have gained features, which count for nothing


def migrated(weights: dict[str, Floats], shapes: Shapes) -> dict[str, Floats]:
    zeros = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    for name in GROWN:
        zeros[name][: len(weights[name])] = weights[name]
    zeros["costs"][:] = COSTS
    zeros["review_direct"][SHORT_FIGURES] = RECURRENCE
    return zeros | {name: array for name, array in weights.items() if name not in GROWN}
