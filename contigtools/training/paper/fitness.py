"""How well each of many sets of weights separates a piece: what `vsep-train` measures.

The loop and the features are those of `connect`. Similar weights build the same blocks over and
over, so blocks and boundaries, which hold nothing that depends on weights, are remembered.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Literal

from contigtools.errors import InputError
from contigtools.metrics.counts import Counts, count, transitions
from contigtools.metrics.reference import value_of
from contigtools.music.piece import Piece
from contigtools.separation.contigs import cut
from contigtools.separation.observing import observe
from contigtools.separation.paper.blocks import Block, blocks_of
from contigtools.separation.paper.connect import Chain, Links, most_voices
from contigtools.separation.paper.features import Boundary, Cells, Columns, Shape
from contigtools.separation.paper.score import Scorer
from contigtools.separation.paper.weights import Weights

Fitness = Literal["f1", "accuracy", "s_o", "s_u"]  # properties of `Counts`

_REMEMBERED_CELLS = 500_000  # pairs of lines: keeps a worker's memory to a few hundred MB


class Trial:
    """A piece made ready to be separated many times."""

    def __init__(self, piece: Piece) -> None:
        self._texture, positions = observe(piece)
        notes = [piece.notes[position] for position in positions]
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
        remember = lru_cache(_REMEMBERED_CELLS // max(self._most_voices, 2) ** 2)
        meet = remember(partial(_Remembered, remember(Block)))
        score = self._count_links if fitness == "f1" else self._count_everything
        return [score(Chain(self._blocks, meet), Scorer(w, self._most_voices)) for w in solutions]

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


class _Remembered(Boundary):
    """A boundary that does everything once. `block` gives one object for equal blocks."""

    __slots__ = ("_block", "_closed", "_measured")

    def __init__(self, block: Callable[..., Block], left: Block, right: Block) -> None:
        super().__init__(left, right)
        self._block = block
        self._closed: dict[Columns, Block] = {}
        self._measured = super().measure()

    def measure(self) -> tuple[Shape, Cells]:
        return self._measured

    def close(self, columns: Columns) -> Block:
        if columns not in self._closed:
            merged = super().close(columns)
            self._closed[columns] = self._block(merged.heads, merged.tails)
        return self._closed[columns]
