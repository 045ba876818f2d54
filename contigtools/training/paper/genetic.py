"""The genetic algorithm that learns the weights (section 4 of the paper)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import fsum
from random import Random

from contigtools.separation.paper.features import FEATURES
from contigtools.separation.paper.weights import Weights

POPULATION = 60
MUTATIONS = 4  # of each solution
BEST_KEPT = 30
OTHERS_KEPT = 10

Measure = Callable[[list[Weights]], list[float]]  # the fitness of each; higher is better


def evolve(measure: Measure, generations: int, seed: int) -> Iterator[tuple[Weights, float]]:
    """The best solution and its fitness in the random first generation, then in each later one.

    Solutions are measured in large batches, and each only once.
    """
    random = Random(seed)
    fitness: dict[Weights, float] = {}
    population = [_random_solution(random) for _ in range(POPULATION)]
    for generation in range(generations + 1):
        is_last = generation == generations
        mutations = range(0 if is_last else MUTATIONS)
        mutants = [_mutant(solution, random) for solution in population for _ in mutations]
        new = [s for s in dict.fromkeys(population + mutants) if s not in fitness]
        fitness.update(zip(new, measure(new), strict=True))
        best = max(population, key=fitness.__getitem__)
        yield best, fitness[best]
        if not is_last:
            ranking = sorted(population + mutants, key=fitness.__getitem__, reverse=True)
            parents = ranking[:BEST_KEPT] + random.sample(ranking[BEST_KEPT:], OTHERS_KEPT)
            population = parents + _children(parents, random)


def _random_solution(random: Random) -> Weights:
    draws = [random.random() for _ in FEATURES]
    total = fsum(draws)
    return tuple(draw / total for draw in draws)


def _mutant(solution: Weights, random: Random) -> Weights:
    """A random part of one weight goes to another."""
    weights = list(solution)
    giver, taker = random.sample(range(len(weights)), 2)
    amount = weights[giver] * random.random()
    weights[giver] -= amount
    weights[taker] += amount
    return tuple(weights)


def _children(parents: list[Weights], random: Random) -> list[Weights]:
    """The averages of random couples, each parent being in one."""
    shuffled = random.sample(parents, len(parents))
    return [
        tuple((a + b) / 2 for a, b in zip(mother, father, strict=True))
        for mother, father in zip(shuffled[::2], shuffled[1::2], strict=True)
    ]
