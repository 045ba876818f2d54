"""The assignment problem, solved here because importing scipy costs more than a separation."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple


class Assignment(NamedTuple):
    """A column for each row, and dual prices: no cell costs less than its row's and column's."""

    columns: list[int]
    row_prices: list[float]
    column_prices: list[float]


def cheapest_assignment(costs: Sequence[Sequence[float]]) -> Assignment | None:
    """Give each row its own column at the least total cost; None if infinite costs prevent it.

    There must be a row, and no fewer columns than rows. Shortest augmenting paths: cubic time.
    """
    width = len(costs[0])
    columns = [-1] * len(costs)
    owners = [-1] * width
    row_prices = [0.0] * len(costs)
    column_prices = [0.0] * width
    for new_row in range(len(costs)):
        distances = [inf] * width
        reached_from = [-1] * width
        waiting = list(range(width))
        settled = []
        row, distance = new_row, 0.0
        while row >= 0:
            cells, offset = costs[row], distance - row_prices[row]
            nearest, distance = -1, inf
            for column in waiting:
                through_row = cells[column] + offset - column_prices[column]
                if through_row < distances[column]:
                    distances[column], reached_from[column] = through_row, row
                if distances[column] < distance or (
                    distances[column] == distance < inf and owners[column] < 0 <= owners[nearest]
                ):
                    nearest, distance = column, distances[column]
            if nearest < 0:
                return None
            waiting.remove(nearest)
            settled.append(nearest)
            row = owners[nearest]
        column = settled.pop()
        row_prices[new_row] += distance
        for passed in settled:
            row_prices[owners[passed]] += distance - distances[passed]
            column_prices[passed] -= distance - distances[passed]
        while column >= 0:
            row = owners[column] = reached_from[column]
            columns[row], column = column, columns[row]
    return Assignment(columns, row_prices, column_prices)
