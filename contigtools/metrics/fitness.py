"""How well each of many sets of weights separates a piece: what `vsep-train` measures.

The loop and the features are those of `connect`. Similar weights build the same blocks over and
over, so blocks and boundaries, which hold nothing that depends on weights, are remembered.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from contigtools.contigs import cut
from contigtools.errors import InputError
from contigtools.metrics.counts import Counts, count, transitions
from contigtools.metrics.reference import value_of
from contigtools.piece import Piece
from contigtools.policies.paper.blocks import Block, Line, blocks_of
from contigtools.policies.paper.connect import Chain, Links, most_voices
from contigtools.policies.paper.features import Boundary, Columns
from contigtools.policies.paper.score import Scorer
from contigtools.policies.paper.weights import Weights
from contigtools.separation import observe

Fitness = Literal["f1", "accuracy", "s_o", "s_u"]  # properties of `Counts`

_REMEMBERED_CELLS = 500_000  # pairs of lines: keeps a worker's memory to a few hundred MB


class Trial:
    """A piece made ready to be separated many times."""

    def __init__(self, piece: Piece) -> None:
        self._texture, notes = observe(piece)
        if not all(note.part for note in notes):
            raise InputError("training needs the source part of every note")
        self._contigs = cut(self._texture)
        self._blocks = blocks_of(self._texture, self._contigs)
        self._most_voices = most_voices(self._contigs)
        self._values = list(map(value_of, notes))
        self._parts = [note.part for note in notes]

        streams = Links(self._texture, self._contigs).streams()
        true_links = Counter(transitions(list(zip(self._values, self._parts, strict=True))))
        inner_links = Counter(transitions(list(zip(self._values, streams, strict=True))))
        self._links_to_find = true_links - inner_links
        self._unconnected = Counts(
            true_links=true_links.total(),
            links=inner_links.total(),
            right_links=(true_links & inner_links).total(),
        )

    @property
    def has_choices(self) -> bool:
        return len(self._contigs) > 1 and self._most_voices > 1

    def run(self, solutions: list[Weights], fitness: Fitness) -> list[Counts]:
        """For each solution, counts that hold at least what `fitness` needs."""
        meet = _remembering(_REMEMBERED_CELLS // max(self._most_voices, 2) ** 2)
        score = self._count_links if fitness == "f1" else self._count_everything
        results = []
        for weights in solutions:
            results.append(score(Chain(self._blocks, meet), Scorer(weights, self._most_voices)))
        return results

    def _count_links(self, chain: Chain, scorer: Scorer) -> Counts:
        """Only the links between contigs depend on the weights."""
        values = self._values
        links = Counter(
            (values[before], values[after])
            for _, boundary, columns in chain.connect(scorer)
            for before, after in boundary.joined_notes(columns)
            if before != after
        )
        right = (links & self._links_to_find).total()
        return self._unconnected + Counts(links=links.total(), right_links=right)

    def _count_everything(self, chain: Chain, scorer: Scorer) -> Counts:
        links = Links(self._texture, self._contigs)
        links.add(chain.connect(scorer))
        return count(self._values, self._parts, links.streams())


def _remembering(size: int) -> Callable[[Block, Block], Boundary]:
    """Stands in for `Boundary`, with one object for equal blocks and one for equal boundaries."""

    @lru_cache(size)
    def block(heads: tuple[Line, ...], tails: tuple[Line, ...]) -> Block:
        return Block(heads, tails)

    @lru_cache(size)
    def closed(boundary: Boundary, columns: Columns) -> Block:
        merged = Boundary.close(boundary, columns)
        return block(merged.heads, merged.tails)

    class Remembered(Boundary):
        __slots__ = ()
        close = closed  # type: ignore[assignment]

    return lru_cache(size)(Remembered)
