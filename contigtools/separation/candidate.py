"""A connection that a policy weighs, as `score-conn` lists it."""

from typing import NamedTuple


class Candidate(NamedTuple):
    boundary: int  # n lies between contigs n and n + 1, from 1
    step: int  # at which the boundary was closed, from 1; 0 while it is open
    rank: int  # among the candidates of its boundary, 1 the best
    score: float
    notes: list[tuple[int, int]]  # texture indices of the notes joined; twice the same if held
    features: list[float]  # in the order of the policy's FEATURES
