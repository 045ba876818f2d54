"""The twenty features of a connection (sections 3.2 and 3.3 of the paper). No weights here."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from contigtools.separation.paper.blocks import Block, Line, Pair, merge

CONTIG_FEATURES = (
    "increase",
    "increase_one",
    "increase_equal",
    "decrease",
    "decrease_one",
    "decrease_equal",
    "difference_nb_voices",
    "maximal_voices",
    "minimal_voices",
    "maximal_sim_notes",
)
CROSSING_FEATURES = ("crossed_voices", "no_crossed_voices")
FRAGMENT_FEATURES = (
    "extreme_pitch",
    "avg_pitch_right",
    "avg_pitch_left",
    "avg_pitch",
    "extreme_dur",
    "avg_dur_right",
    "avg_dur_left",
    "avg_dur",
)
FEATURES = CONTIG_FEATURES + CROSSING_FEATURES + FRAGMENT_FEATURES

FULL_DISTANCE = 60  # semitones at which a fragment feature falls to 0
_LENGTH_SCALE = FULL_DISTANCE / 6  # six halvings lead from a whole note to a 64th

Shape = tuple[int, int, int]  # lines on the left, lines on the right, notes held across
Distances = tuple[float, float, float, float, float, float, float, float]
Cells = list[list[tuple[int, Distances]]]
Columns = tuple[int, ...]  # a connection: for each line of the smaller block, one of the larger


def contig_features(shape: Shape, most_voices: int) -> tuple[float, ...]:
    """The values of CONTIG_FEATURES, in a piece where `most_voices` notes sound at once."""
    left, right, held = shape
    return (
        left < right,
        left + 1 == right,
        left <= right,
        left > right,
        left - 1 == right,
        left >= right,
        1 - abs(left - right) / max(most_voices - 1, 1),
        max(left, right) / most_voices,
        (most_voices + 1 - min(left, right)) / most_voices,
        held / min(left, right),
    )


def distances(tail: Line, head: Line) -> Distances:
    """How far apart two lines are by each of FRAGMENT_FEATURES, on the scale of FULL_DISTANCE."""
    _, _, _, _, last_pitch, last_length, pitch_sum, length_sum, size = tail
    left_pitch, left_length = pitch_sum / size, length_sum / size
    _, first_pitch, first_length, _, _, _, pitch_sum, length_sum, size = head
    right_pitch, right_length = pitch_sum / size, length_sum / size
    return (
        abs(last_pitch - first_pitch),
        abs(last_pitch - right_pitch),
        abs(left_pitch - first_pitch),
        abs(left_pitch - right_pitch),
        abs(last_length - first_length) * _LENGTH_SCALE,
        abs(last_length - right_length) * _LENGTH_SCALE,
        abs(left_length - first_length) * _LENGTH_SCALE,
        abs(left_length - right_length) * _LENGTH_SCALE,
    )


def crosses(columns: Sequence[int]) -> bool:
    return any(upper > lower for upper, lower in pairwise(columns))


class Boundary:
    """Where two blocks meet, with all that can be known of it without weights."""

    __slots__ = ("left", "right", "rows_are_left", "width")

    def __init__(self, left: Block, right: Block) -> None:
        self.left, self.right = left, right
        self.rows_are_left = len(left.tails) <= len(right.heads)
        self.width = len(right.heads if self.rows_are_left else left.tails)

    def measure(self) -> tuple[Shape, Cells]:
        """Not kept, or a long piece would hold millions of distances.

        The cells have a row for each line of the smaller block, listing the lines of the larger
        block that it may join and their distances. A held note leaves its line one choice.
        """
        tails, heads, rows_are_left = self.left.tails, self.right.heads, self.rows_are_left
        rows, others = (tails, heads) if rows_are_left else (heads, tails)
        row_notes = [line.last if rows_are_left else line.first for line in rows]
        free = {line.first if rows_are_left else line.last: c for c, line in enumerate(others)}
        held = {note: [free.pop(note)] for note in row_notes if note in free}
        cells = []
        for note, line in zip(row_notes, rows, strict=True):
            row = []
            for column in held.get(note) or free.values():
                other = others[column]
                row.append(
                    (column, distances(line, other) if rows_are_left else distances(other, line))
                )
            cells.append(row)
        return (len(tails), len(heads), len(held)), cells

    def pairs(self, columns: Columns) -> list[Pair]:
        if self.rows_are_left:
            return list(enumerate(columns))
        return [(column, row) for row, column in enumerate(columns)]

    def joined_notes(self, columns: Columns) -> list[tuple[int, int]]:
        """The last and first notes of the lines connected; twice the same note if it is held."""
        tails, heads = self.left.tails, self.right.heads
        return [(tails[tail].last, heads[head].first) for tail, head in self.pairs(columns)]

    def close(self, columns: Columns) -> Block:
        return merge(self.left, self.right, self.pairs(columns))

    def features(self, columns: Columns, most_voices: int) -> list[float]:
        """The values of FEATURES for one connection."""
        shape, cells = self.measure()
        chosen = [dict(row)[column] for row, column in zip(cells, columns, strict=True)]
        scale = FULL_DISTANCE * len(columns)
        crossed = crosses(columns)
        return [
            *map(float, (*contig_features(shape, most_voices), crossed, not crossed)),
            *(1 - sum(feature) / scale for feature in zip(*chosen, strict=True)),
        ]
