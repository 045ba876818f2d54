"""The cheapest connection in polynomial time, given a cost for each pair of lines.

A connection gives each row its own column, and crosses unless the columns rise. Crossing has a
price of its own, which may be negative. An infinite cost forbids a pair.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from math import inf

from contigtools.separation.assignment import Assignment, cheapest_assignment
from contigtools.separation.paper.features import Columns, crosses

Costs = list[list[float]]
Priced = tuple[float, Columns]

_IMPOSSIBLE: Priced = (inf, ())


def cheapest(costs: Costs, crossing_price: float) -> Priced:
    """The least total and its connection. A tie goes to one that does not cross."""
    straight = _cheapest_straight(costs)
    if straight[0] <= sum(map(min, costs)) + crossing_price or len(costs) == 1:
        return straight
    optimum = cheapest_assignment(costs)
    if optimum is None:
        return _IMPOSSIBLE
    if crosses(optimum.columns):
        total, columns = _priced(costs, optimum.columns)
    else:
        total, columns = _cheapest_crossing(costs, optimum, -crossing_price)
    return (total + crossing_price, columns) if total + crossing_price < straight[0] else straight


def ranked(costs: Costs, crossing_price: float) -> Iterator[Priced]:
    """Every connection from the cheapest on, lazily, by Murty's partition of those that remain."""
    queue = [(cheapest(costs, crossing_price), costs)]
    while queue:
        (total, columns), remaining = heappop(queue)
        yield total, columns
        for row, column in enumerate(columns):
            without = list(remaining)
            without[row] = [inf if c == column else cost for c, cost in enumerate(without[row])]
            if min(without[row]) < inf and (best := cheapest(without, crossing_price))[0] < inf:
                heappush(queue, (best, without))
            remaining = _forcing(remaining, row, column)


def _cheapest_straight(costs: Costs) -> Priced:
    """Dynamic programming over how many columns have been skipped so far."""
    spare = len(costs[0]) - len(costs)
    best: list[Priced] = [(0.0, ())] * (spare + 1)
    for row, cells in enumerate(costs):
        leader = _IMPOSSIBLE
        for skipped, (total, columns) in enumerate(best):
            total += cells[row + skipped]
            if total < leader[0]:
                leader = total, (*columns, row + skipped)
            best[skipped] = leader
    return best[spare]


def _cheapest_crossing(costs: Costs, optimum: Assignment, margin: float) -> Priced:
    """The cheapest crossing connection that costs under `margin` more than the straight optimum.

    Any crossing has two neighbouring rows in the wrong order. Each such start is completed by an
    assignment, unless the optimum's dual prices show that it cannot win.
    """
    if margin <= 0:
        return _IMPOSSIBLE
    floor, straight = _priced(costs, optimum.columns)
    best = min(
        _priced(costs, (*straight[:row], straight[row + 1], straight[row], *straight[row + 2 :]))
        for row in range(len(costs) - 1)
    )
    margin = min(margin, best[0] - floor)
    promising = [
        [
            (excess, column)
            for column, cost in enumerate(cells)
            if (excess := cost - row_price - optimum.column_prices[column]) < margin
        ]
        for cells, row_price in zip(costs, optimum.row_prices, strict=True)
    ]
    starts = sorted(
        (upper_excess + lower_excess, row, upper, lower)
        for row in range(len(costs) - 1)
        for upper_excess, upper in promising[row]
        for lower_excess, lower in promising[row + 1]
        if upper > lower
    )
    for excess, row, upper, lower in starts:
        if excess >= min(margin, best[0] - floor) - 1e-12:
            break
        if found := cheapest_assignment(_forcing(_forcing(costs, row, upper), row + 1, lower)):
            best = min(best, _priced(costs, found.columns))
    return best


def _priced(costs: Costs, columns: Sequence[int]) -> Priced:
    total = 0.0
    for cells, column in zip(costs, columns, strict=True):
        total += cells[column]
    return total, tuple(columns)


def _forcing(costs: Costs, row: int, column: int) -> Costs:
    only = [inf] * len(costs[row])
    only[column] = costs[row][column]
    return [*costs[:row], only, *costs[row + 1 :]]
