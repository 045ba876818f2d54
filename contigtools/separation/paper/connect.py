"""The connection loop: close the best-scoring boundary, rescore its neighbours, and go on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import islice, pairwise

from contigtools.errors import InputError
from contigtools.separation.contigs import Contig, connection_count
from contigtools.separation.paper.blocks import Block, blocks_of
from contigtools.separation.paper.features import Boundary, Columns
from contigtools.separation.paper.score import Scorer
from contigtools.separation.paper.weights import Weights
from contigtools.separation.policy import Linking
from contigtools.separation.texture import Texture

Connection = tuple[int, Boundary, Columns]  # boundary n lies between contigs n and n + 1, from 1

_NOT_RESUMABLE = (
    "cannot resume: the notes or voices have changed since the run was stopped;"
    " connect the source again"
)


class Chain:
    """A piece's blocks in a row, and the boundaries that are still open between them."""

    def __init__(
        self, blocks: list[Block], meet: Callable[[Block, Block], Boundary] = Boundary
    ) -> None:
        self._meet = meet
        self.open = dict(enumerate(map(meet, blocks, blocks[1:]), 1))
        self._before = list(range(-1, len(blocks)))
        self._after = list(range(1, len(blocks) + 2))

    def close(self, number: int, columns: Columns) -> list[int]:
        """Make a connection. Returns the open boundaries that it changes."""
        boundaries = self.open
        block = boundaries.pop(number).close(columns)
        before, after = self._before[number], self._after[number]
        self._after[before], self._before[after] = after, before
        changed = []
        if before in boundaries:
            boundaries[before] = self._meet(boundaries[before].left, block)
            changed.append(before)
        if after in boundaries:
            boundaries[after] = self._meet(block, boundaries[after].right)
            changed.append(after)
        return changed

    def connect(self, scorer: Scorer) -> Iterator[Connection]:
        """Close boundaries as long as asked, the best first; of equals, the earliest."""
        boundaries, best = self.open, scorer.best
        latest = {}
        for number, boundary in boundaries.items():
            score, columns = best(boundary)
            latest[number] = -score, number, columns
        queue = list(latest.values())
        heapify(queue)
        while boundaries:
            _, number, columns = entry = heappop(queue)
            if latest[number] is entry:
                boundary = boundaries[number]
                for changed in self.close(number, columns):
                    score, changed_columns = best(boundaries[changed])
                    entry = latest[changed] = -score, changed, changed_columns
                    heappush(queue, entry)
                yield number, boundary, columns

    def replay(self, earlier: Linking) -> Iterator[Connection]:
        """Close the boundaries that an earlier run closed, in the same way."""
        for number in earlier.order:
            if number not in self.open:
                raise InputError(_NOT_RESUMABLE)
            boundary = self.open[number]
            tails = [earlier.voices[line.last] for line in boundary.left.tails]
            heads = [earlier.voices[line.first] for line in boundary.right.heads]
            rows, others = (tails, heads) if boundary.rows_are_left else (heads, tails)
            if len(set(rows).intersection(others)) < len(rows):
                raise InputError(_NOT_RESUMABLE)
            columns = tuple(map(others.index, rows))
            self.close(number, columns)
            yield number, boundary, columns


def most_voices(contigs: list[Contig]) -> int:
    return max((len(contig.fragments) for contig in contigs), default=0)


def link(
    texture: Texture,
    contigs: list[Contig],
    weights: Weights,
    stop: float = 1.0,
    earlier: Linking | None = None,
) -> Linking:
    """Connect until `stop` of the boundaries are closed, going on from `earlier` if given."""
    chain, links = resume(texture, contigs, earlier)
    remaining = max(connection_count(contigs, stop) - len(links.order), 0)
    links.add(islice(chain.connect(Scorer(weights, most_voices(contigs))), remaining))
    voices = links.streams() if chain.open else _from_the_top(links.streams(), texture.pitches)
    return Linking(voices, links.steps, links.order, [None] * len(voices))


def resume(texture: Texture, contigs: list[Contig], earlier: Linking | None) -> tuple[Chain, Links]:
    """The state in which `earlier` stopped; without it, the state before any connection."""
    chain, links = Chain(blocks_of(texture, contigs)), Links(texture, contigs)
    if earlier:
        links.add(chain.replay(earlier))
        streams = links.streams()
        namings = len(set(zip(streams, earlier.voices, strict=True)))
        if namings != len(set(streams)) or namings != len(set(earlier.voices)):
            raise InputError(_NOT_RESUMABLE)
    return chain, links


class Links:
    """Each note's predecessor: within fragments from the start, then as connections are added."""

    def __init__(self, texture: Texture, contigs: list[Contig]) -> None:
        self.predecessors = [-1] * len(texture.onsets)
        self.steps = [0] * len(texture.onsets)
        self.order: list[int] = []
        for contig in contigs:
            for fragment in contig.fragments:
                for before, note in pairwise(fragment):
                    self.predecessors[note] = before

    def add(self, connections: Iterable[Connection]) -> None:
        for number, boundary, columns in connections:
            self.order.append(number)
            for before, note in boundary.joined_notes(columns):
                if before != note:
                    self.predecessors[note], self.steps[note] = before, len(self.order)

    def streams(self) -> list[int]:
        """A number for each note: its chain of links, counted in order of entry."""
        streams: list[int] = []
        count = 0
        for before in self.predecessors:
            if before < 0:
                count += 1
            streams.append(count if before < 0 else streams[before])
        return streams


def _from_the_top(voices: list[int], pitches: list[int]) -> list[int]:
    """Renumber voices by falling mean pitch."""
    sung: dict[int, list[int]] = {voice: [] for voice in sorted(set(voices))}
    for voice, pitch in zip(voices, pitches, strict=True):
        sung[voice].append(pitch)
    ranking = sorted(sung, key=lambda voice: -sum(sung[voice]) / len(sung[voice]))
    numbers = {voice: number for number, voice in enumerate(ranking, 1)}
    return [numbers[voice] for voice in voices]
