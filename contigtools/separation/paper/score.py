"""The connection score: the weighted sum of the features, and the connections that maximise it."""

from __future__ import annotations

from collections.abc import Iterator
from math import fsum, inf
from operator import mul

from contigtools.separation.paper import search
from contigtools.separation.paper.features import (
    CONTIG_FEATURES,
    FULL_DISTANCE,
    Boundary,
    Cells,
    Columns,
    Shape,
    contig_features,
)
from contigtools.separation.paper.weights import Weights


class Scorer:
    """Scores under one set of weights, in a piece where `most_voices` notes sound at once.

    A score is the ceiling that the boundary's shape sets, less a cost for each pair of lines and a
    price for crossing. That is the form that `search` minimises.
    """

    def __init__(self, weights: Weights, most_voices: int) -> None:
        self.most_voices = most_voices
        self._contig_weights = weights[: len(CONTIG_FEATURES)]
        crossed, straight, *self._fragment_weights = weights[len(CONTIG_FEATURES) :]
        self._crossing_price = straight - crossed
        self._flawless = straight + fsum(self._fragment_weights)
        self._ceilings: dict[Shape, float] = {}

    def best(self, boundary: Boundary) -> tuple[float, Columns]:
        shape, cells = boundary.measure()
        costs, scale = self._costs(cells, boundary.width), FULL_DISTANCE * len(cells)
        cost, columns = search.cheapest(costs, self._crossing_price * scale)
        return self._ceiling(shape) - cost / scale, columns

    def ranked(self, boundary: Boundary) -> Iterator[tuple[float, Columns]]:
        """Every connection with its score, starting with `best`."""
        shape, cells = boundary.measure()
        costs, scale = self._costs(cells, boundary.width), FULL_DISTANCE * len(cells)
        for cost, columns in search.ranked(costs, self._crossing_price * scale):
            yield self._ceiling(shape) - cost / scale, columns

    def _ceiling(self, shape: Shape) -> float:
        if shape not in self._ceilings:
            terms = map(mul, self._contig_weights, contig_features(shape, self.most_voices))
            self._ceilings[shape] = fsum(terms) + self._flawless
        return self._ceilings[shape]

    def _costs(self, rows: Cells, width: int) -> search.Costs:
        w0, w1, w2, w3, w4, w5, w6, w7 = self._fragment_weights  # unrolled: the innermost loop
        costs = []
        for cells in rows:
            row = [inf] * width
            for column, (d0, d1, d2, d3, d4, d5, d6, d7) in cells:
                row[column] = (
                    w0 * d0 + w1 * d1 + w2 * d2 + w3 * d3 + w4 * d4 + w5 * d5 + w6 * d6 + w7 * d7
                )
            costs.append(row)
        return costs
