"""Cut a texture into contigs: stretches in which the number of sounding notes does not change."""

from collections import Counter
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.limits import MAX_SIMULTANEOUS_NOTES
from contigtools.separation.texture import Texture


class Contig(NamedTuple):
    """Fragments are lists of texture indices, the top one first; each fills the whole contig."""

    start: int
    end: int
    fragments: list[list[int]]


def cut(texture: Texture) -> list[Contig]:
    """The contigs in time order. Silence is none; a held note is in each one that it sounds in."""
    ends, pitches = texture.ends, texture.pitches
    starting = Counter(texture.onsets)
    contigs: list[Contig] = []
    fragments: list[list[int]] = []
    freed_at: dict[int, list[int]] = {}  # the fragments whose last note ends at each time
    start = note = 0
    for time in sorted(starting.keys() | ends):
        freed = freed_at.pop(time, [])
        entering = starting.get(time, 0)
        if entering == len(freed):
            freed.sort()
            for rank in freed:
                fragments[rank].append(note)
                freed_at.setdefault(ends[note], []).append(rank)
                note += 1
            continue
        if fragments:
            contigs.append(Contig(start, time, fragments))
        held = [fragment[-1] for fragment in fragments if ends[fragment[-1]] > time]
        sounding = [*range(note, note + entering), *held]  # in a unison, the new note goes on top
        if len(sounding) > MAX_SIMULTANEOUS_NOTES:
            raise InputError(
                f"{len(sounding)} notes sound at once, {time / texture.ticks_per_quarter:g} quarter"
                f" notes from the start; the limit is {MAX_SIMULTANEOUS_NOTES}"
            )
        sounding.sort(key=pitches.__getitem__, reverse=True)
        start, note = time, note + entering
        fragments = [[first] for first in sounding]
        freed_at = {}
        for rank, first in enumerate(sounding):
            freed_at.setdefault(ends[first], []).append(rank)
    return contigs


def connection_count(contigs: list[Contig], share: float) -> int:
    """How many boundaries between `contigs` make up `share` of them, rounded down."""
    return int(max(len(contigs) - 1, 0) * share + 1e-9)
