"""Scores of a separation, from plain lists.

Conventions:
- A note is known by its value alone, so notes of equal value are interchangeable.
- Values sort in reading order. A voice's transitions are its neighbours in that order.
- The reference comes before the estimate. Its labels are parts; the estimate's are voices.
- Counts add up, and the shares of a sum are the pooled shares. A share of nothing is None.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from math import log2

from contigtools.separation.assignment import cheapest_assignment

Value = tuple[int, ...]  # such as (onset, -pitch, -duration)
Labelled = list[tuple[Value, int]]
Transition = tuple[Value, Value]
Table = Counter[tuple[int, int]]  # notes by part and voice


@dataclass(slots=True)
class Counts:
    notes: int = 0  # of the reference
    right_notes: int = 0
    true_links: int = 0
    links: int = 0
    right_links: int = 0
    connections: int = 0
    right_connections: int = 0
    s_o_sum: float = 0.0  # each piece's score times its notes
    s_u_sum: float = 0.0
    missing_notes: int = 0  # in the reference only: they count as errors
    doubled_notes: int = 0  # more copies than the reference has: their links count
    unscored_notes: int = 0  # unknown to the reference: stepped over
    false_fifths: int = 0  # see `fifths`
    separated: int = field(default=0, compare=False)  # pieces that were separated to be scored

    def __add__(self, other: Counts) -> Counts:
        return Counts(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def __radd__(self, zero: int) -> Counts:
        """For `sum`, which starts from 0."""
        return Counts() + self if zero == 0 else NotImplemented

    @property
    def precision(self) -> float | None:
        return _share(self.right_links, self.links)

    @property
    def recall(self) -> float | None:
        return _share(self.right_links, self.true_links)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.right_links, self.links + self.true_links)

    @property
    def accuracy(self) -> float | None:
        """Notes in the right voice, under the best one-to-one naming of each piece's voices."""
        return _share(self.right_notes, self.notes)

    @property
    def s_o(self) -> float | None:
        """1 - H(part | voice) / log2(parts): high when no voice mixes parts."""
        return _share(self.s_o_sum, self.notes)

    @property
    def s_u(self) -> float | None:
        """1 - H(voice | part) / log2(voices): high when no part is scattered."""
        return _share(self.s_u_sum, self.notes)

    @property
    def cc(self) -> float | None:
        """Connections between contigs that made no wrong link."""
        return _share(self.right_connections, self.connections)


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def count(values: Sequence[Value], parts: Sequence[int], voices: Sequence[int]) -> Counts:
    """Score the notes of one piece, given in any order. Part 0 means unknown."""
    reference = [(value, part) for value, part in zip(values, parts, strict=True) if part]
    return compare(reference, list(zip(values, voices, strict=True)))


def compare(reference: Labelled, estimate: Labelled) -> Counts:
    """Score an estimate whose notes may differ from the reference's. Connections are left at 0."""
    parts_of, voices_of = labels_by_value(reference), labels_by_value(estimate)
    scored = [note for note in estimate if note[0] in parts_of]
    true_links, links = Counter(transitions(reference)), Counter(transitions(scored))
    right_notes, table = _match_labels(
        Counter((parts, voices_of.get(value, ())) for value, parts in parts_of.items())
    )
    return Counts(
        notes=len(reference),
        right_notes=right_notes,
        true_links=true_links.total(),
        links=links.total(),
        right_links=(true_links & links).total(),
        s_o_sum=_certainty(table, unknown=0) * len(reference),
        s_u_sum=_certainty(table, unknown=1) * len(reference),
        missing_notes=len(reference) - table.total(),
        doubled_notes=len(scored) - table.total(),
        unscored_notes=len(estimate) - len(scored),
    )


def transitions(notes: Labelled) -> list[Transition]:
    values = [value for value, _ in notes]
    return [(values[before], values[after]) for before, after in neighbours(notes)]


def neighbours(notes: Labelled) -> list[tuple[int, int]]:
    """The positions in `notes` of the two ends of each transition, in reading order."""
    latest: dict[int, int] = {}
    pairs = []
    for position in sorted(range(len(notes)), key=notes.__getitem__):
        label = notes[position][1]
        if label in latest:
            pairs.append((latest[label], position))
        latest[label] = position
    return pairs


def labels_by_value(notes: Labelled) -> dict[Value, tuple[int, ...]]:
    labels: dict[Value, tuple[int, ...]] = {}
    for value, label in notes:
        labels[value] = (*labels[value], label) if value in labels else (label,)
    return labels


def _match_labels(groups: Counter[tuple[tuple[int, ...], tuple[int, ...]]]) -> tuple[int, Table]:
    """The notes that the best naming gets right, and the table of parts against voices.

    `groups` counts the values by the parts and the voices that hold them. Within a unison, a voice
    is credited to the part with which it shares most notes.
    """
    shared: Table = Counter()
    for (parts, voices), times in groups.items():
        for part in set(parts):
            for voice in set(voices):
                shared[part, voice] += times * min(parts.count(part), voices.count(voice))
    table: Table = Counter()
    for (parts, voices), times in groups.items():
        free_parts, free_voices = list(parts), list(voices)
        cells = {(part, voice) for part in parts for voice in voices}
        for part, voice in sorted(cells, key=lambda cell: (-shared[cell], cell)):
            while part in free_parts and voice in free_voices:
                free_parts.remove(part)
                free_voices.remove(voice)
                table[part, voice] += times
    return _best_naming(shared), table


def _best_naming(shared: Table) -> int:
    """The most notes that a one-to-one naming of voices after parts can get right."""
    if not shared:
        return 0
    parts, voices = (sorted(set(labels)) for labels in zip(*shared, strict=True))
    if len(parts) > len(voices):
        costs = [[-shared.get((part, voice), 0) for part in parts] for voice in voices]
    else:
        costs = [[-shared.get((part, voice), 0) for voice in voices] for part in parts]
    naming = cheapest_assignment(costs)
    assert naming
    return -sum(row[column] for row, column in zip(costs, naming.columns, strict=True))


def _certainty(table: Table, unknown: int) -> float:
    """1 less the normalised entropy of one label (0 part, 1 voice) given the other."""
    choices = len({cell[unknown] for cell in table})
    if choices < 2:
        return float(choices)
    given: Counter[int] = Counter()
    for cell, notes in table.items():
        given[cell[1 - unknown]] += notes
    bits = sum(n * log2(given[cell[1 - unknown]] / n) for cell, n in sorted(table.items()))
    return 1 - bits / table.total() / log2(choices)
