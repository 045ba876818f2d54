"""Blocks: contigs connected so far, reduced to what the features need to know of them."""

from __future__ import annotations

from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from contigtools.separation.contigs import Contig
from contigtools.separation.texture import Texture

Pair = tuple[int, int]  # ranks from the top: among the left block's tails, the right block's heads


class Line(NamedTuple):
    """Fragments joined end to end. Its size is fixed, so joining takes constant time."""

    first: int
    first_pitch: float
    first_length: float  # lengths are base-2 logarithms of durations
    last: int
    last_pitch: float
    last_length: float
    pitch_sum: float
    length_sum: float
    size: int


class Block:
    """The same lines twice, from the top: as they lie at the block's start, and at its end.

    A line that rests at either end keeps a place there: the paper's projection of hanging voices.
    """

    __slots__ = ("heads", "tails")

    def __init__(self, heads: tuple[Line, ...], tails: tuple[Line, ...]) -> None:
        self.heads = heads
        self.tails = tails


def blocks_of(texture: Texture, contigs: list[Contig]) -> list[Block]:
    """A block for each contig, before any connection."""
    pitches = list(map(float, texture.pitches))
    durations = [end - onset for onset, end in zip(texture.onsets, texture.ends, strict=True)]
    # On a binary grid, sums of lengths are exact in whatever order they are added.
    length_of = {
        duration: round(log2(duration / texture.ticks_per_quarter) * 4096) / 4096
        for duration in set(durations)
    }
    lengths = [length_of[duration] for duration in durations]
    blocks = []
    for contig in contigs:
        lines = []
        for fragment in contig.fragments:
            first, last = fragment[0], fragment[-1]
            pitch_sum = length_sum = 0.0
            for note in fragment:
                pitch_sum += pitches[note]
                length_sum += lengths[note]
            lines.append(
                Line(
                    first, pitches[first], lengths[first],
                    last, pitches[last], lengths[last],
                    pitch_sum, length_sum, len(fragment),
                )
            )  # fmt: skip
        ranked = tuple(lines)
        blocks.append(Block(ranked, ranked))
    return blocks


def merge(left: Block, right: Block, pairs: Sequence[Pair]) -> Block:
    """The block that connecting `pairs` makes of two neighbours."""
    from_left, from_right = {}, {}  # the joined lines, by the first note of either half
    for tail_rank, head_rank in pairs:
        tail, head = left.tails[tail_rank], right.heads[head_rank]
        from_left[tail.first] = from_right[head.first] = _join(tail, head)
    heads = [from_left.get(line.first, line) for line in left.heads]
    tails = [from_right.get(line.first, line) for line in right.tails]
    if len(heads) > len(tails):
        tails = _project(left.tails, from_left, tails)
    elif len(heads) < len(tails):
        heads = _project(right.heads, from_right, heads)
    return Block(tuple(heads), tuple(tails))


def _project(lines: Sequence[Line], joined: dict[int, Line], far_end: list[Line]) -> list[Line]:
    """Hanging lines keep their rank among `lines`; those of `far_end` fill the other places."""
    fillers = iter(far_end)
    return [next(fillers) if line.first in joined else line for line in lines]


def _join(tail: Line, head: Line) -> Line:
    first, first_pitch, first_length, meeting, pitch, length, pitch_sum, length_sum, size = tail
    if meeting == head.first:  # a held note counts once
        pitch_sum, length_sum, size = pitch_sum - pitch, length_sum - length, size - 1
    return Line(
        first, first_pitch, first_length,
        head.last, head.last_pitch, head.last_length,
        pitch_sum + head.pitch_sum, length_sum + head.length_sum, size + head.size,
    )  # fmt: skip
