"""The search for the best connection, held equal to trying every one."""

from itertools import permutations
from math import inf
from random import Random

import pytest

from contigtools.separation.assignment import cheapest_assignment
from contigtools.separation.paper import search


def random_costs(random):
    width = random.randint(1, 6)
    height = random.randint(1, min(width, 4))
    if random.random() < 0.5:  # lines in pitch order, so that the optimum does not cross
        rows, columns = (sorted(random.sample(range(30), size)) for size in (height, width))
        costs = [[abs(a - b) ** 1.5 + random.randint(0, 2) for b in columns] for a in rows]
    else:
        costs = [[random.randint(0, 9) for _ in range(width)] for _ in range(height)]
    return [[inf if random.random() < 0.1 else cost for cost in row] for row in costs]


def every_total(costs, price):
    totals = {
        columns: sum(row[c] for row, c in zip(costs, columns))
        + price * (list(columns) != sorted(columns))
        for columns in permutations(range(len(costs[0])), len(costs))
    }
    return {columns: total for columns, total in totals.items() if total < inf}


def test_the_assignment_is_the_cheapest_and_its_prices_bound_every_cell():
    random = Random(1)
    for _ in range(1000):
        costs = random_costs(random)
        totals, found = every_total(costs, 0), cheapest_assignment(costs)
        assert bool(found) == bool(totals)
        if found:
            assert totals[tuple(found.columns)] == pytest.approx(min(totals.values()))
            for row, row_price in zip(costs, found.row_prices):
                assert all(c > row_price + p - 1e-9 for c, p in zip(row, found.column_prices))


@pytest.mark.parametrize("price", [-1000, -8, -1, 0, 1, 8])
def test_the_cheapest_connection_for_any_price_of_crossing(price):
    random = Random(price)
    for _ in range(1000):
        costs = random_costs(random)
        if totals := every_total(costs, price):
            total, columns = search.cheapest(costs, price)
            assert total == pytest.approx(min(totals.values())) == totals[columns]


@pytest.mark.parametrize("price", [-8, 0, 8])
def test_ranking_gives_every_connection_once_from_the_cheapest(price):
    random = Random(price)
    for _ in range(60):
        costs = random_costs(random)
        if totals := every_total(costs, price):
            ranking = list(search.ranked(costs, price))
            assert sorted(columns for _, columns in ranking) == sorted(totals)
            assert [total for total, _ in ranking] == pytest.approx(sorted(totals.values()))


def test_forty_lines_that_are_paid_to_cross_swap_the_nearest_two():
    pitches = [3 * line - 2 * (line > 20) for line in range(40)]
    costs = [[float(abs(a - b)) for b in pitches] for a in pitches]
    assert search.cheapest(costs, -100) == (-98, (*range(20), 21, 20, *range(22, 40)))
