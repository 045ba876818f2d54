"""For `--lines`: makes room for a thick texture in few voices, and leaves no voice two notes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from contigtools.music.mono import shortened
from contigtools.music.piece import Note, Piece, reading_order
from contigtools.music.players import Performer
from contigtools.music.signs import CHORD_MARK
from contigtools.separation.texture import Texture, moments

WAYS = 8  # that are followed at once
# Costs, where a pitch class that goes unheard is 1.
FIFTH = 0.5  # of that, what is forgiven if it is the fifth above the bass
CUT = 0.25  # a held note ends early
SEMITONE = 0.1  # a voice moves
_FREE_CHOICES = 2  # in a thick chord, the other notes are the highest that are no doublings
_cost = attrgetter("cost")


class Cuts:
    """What is to go. Notes are positions in the piece."""

    def __init__(self) -> None:
        self.ends: dict[int, int] = {}  # of the notes that are shortened
        self.dropped: dict[int, str] = {}  # with what each is counted as, if it is a loss


def most_at_once(texture: Texture) -> int:
    return max((len(a) + len(b) for a, b in moments(texture.onsets, texture.ends)), default=1)


class _Way(NamedTuple):
    """One way of thinning the music so far."""

    cost: float
    sounding: tuple[int, ...]
    voicing: tuple[int, ...]  # the pitches, from the top, when the voices last all sounded
    gone: Any  # a linked list: notes, the onset's first note, and the list before


def thin(
    piece: Piece, texture: Texture, positions: list[int], count: int, players: Sequence[Performer]
) -> Cuts:
    """Leaves `count` notes at a time: held ones end early first, then new ones go.

    The highest and the lowest note stay whole. Of the others, those stay that fill out the harmony
    and lie near their neighbours in time.
    """
    pitches, ways = texture.pitches, [_Way(0, (), (), None)]
    for _, starting in moments(texture.onsets, texture.ends):
        best: dict[tuple[tuple[int, ...], ...], _Way] = {}
        for way in ways:
            held = [
                note for note in way.sounding if texture.ends[note] > texture.onsets[starting[0]]
            ]
            for kept, cost in _choices(held, starting, count, pitches, players):
                voicing, gone = way.voicing, way.gone
                if len(kept) == count:
                    voicing = tuple(sorted((pitches[note] for note in kept), reverse=True))
                    cost += SEMITONE * sum(abs(a - b) for a, b in zip(voicing, way.voicing))
                if left := [note for note in held + starting if note not in kept]:
                    gone = left, kept, starting, gone
                new = _Way(way.cost + cost, kept, voicing, gone)
                best[kept, voicing] = min(best.get((kept, voicing), new), new, key=_cost)
        ways = sorted(best.values(), key=_cost)[:WAYS]
    cuts, gone = Cuts(), ways[0].gone
    while gone:
        left, kept, starting, gone = gone
        for note in left:
            if note not in starting:
                cuts.ends[positions[note]] = min(piece.notes[positions[n]].onset for n in starting)
            elif any((pitches[note] - pitches[other]) % 12 == 0 for other in kept):
                cuts.dropped[positions[note]] = "doubled notes"
            else:
                cuts.dropped[positions[note]] = "inner notes" if count > 1 else "lower notes"
    return cuts


def _choices(
    held: list[int],
    starting: list[int],
    count: int,
    pitches: list[int],
    players: Sequence[Performer],
) -> Iterator[tuple[tuple[int, ...], float]]:
    """The sets of notes that may go on sounding, each with its cost to the harmony."""
    if len(held) + len(starting) <= count:
        yield (*held, *starting), 0
        return
    notes = sorted(starting + held, key=lambda note: -pitches[note])
    unplayable = [n for n in notes if players and all(p.beyond(pitches[n]) for p in players)]
    classes = {pitches[note] % 12 for note in notes if note not in unplayable}
    spare = [note for note in unplayable if pitches[note] % 12 in classes]  # its octave will do
    notes = [note for note in notes if note not in spare]
    bass = min(notes, key=pitches.__getitem__)
    struck = [note for note in notes if note in starting]
    sure = [notes[0], bass, *struck[:1]]  # the tune may move under a held note
    sure = list(dict.fromkeys(sure))[:count]

    harmony = {(pitches[note] - pitches[bass]) % 12 for note in notes}

    def cost(kept: list[int]) -> float:
        unheard = harmony.difference((pitches[note] - pitches[bass]) % 12 for note in kept)
        unisons = len(kept) - len({pitches[note] for note in kept})
        cut = sum(note not in kept for note in held)
        return len(unheard) - FIFTH * (7 in unheard) + unisons + CUT * cut

    for rest in struck, notes, spare:
        rest, room = [note for note in rest if note not in sure], count - len(sure)
        if len(rest) > room:
            break
        sure += rest
    if (fixed := room - _FREE_CHOICES) > 0:
        firsts = {pitches[note] % 12: note for note in reversed(sure + rest)}.values()
        rest.sort(key=lambda note: note not in firsts)
        sure, rest, room = sure + rest[:fixed], rest[fixed:], _FREE_CHOICES
    rest.sort(key=lambda note: cost([*sure, note]))
    for chosen in combinations(rest[: room + _FREE_CHOICES + 1], room):
        yield tuple(sorted([*sure, *chosen])), cost([*sure, *chosen])


def awkward(piece: Piece, voices: Mapping[int, int], players: Mapping[int, Performer]) -> Cuts:
    """Where notes must go anyway: the inner ones that their player is better without.

    Such a note lies over an octave from both its neighbours; or it is a doubling, and lies so far
    from one of them or out of range.
    """
    notes = piece.notes
    order = sorted(
        (at for at in voices if notes[at].duration), key=lambda at: reading_order(notes[at])
    )
    lines: dict[int, list[int]] = defaultdict(list)
    for position in order:
        lines[voices[position]].append(position)
    leaps: Counter[int] = Counter()
    for first, second in (pair for line in lines.values() for pair in pairwise(line)):
        a, b = notes[first], notes[second]
        if abs(a.pitch - b.pitch) > 12 and b.onset - a.onset <= piece.ticks_per_quarter / 2:
            leaps.update((first, second))
    cuts, own = Cuts(), [notes[position] for position in order]
    for held, starting in moments([n.onset for n in own], [n.onset + n.duration for n in own]):
        for index in starting:
            position, pitch = order[index], own[index].pitch
            others = [
                own[n].pitch for n in held + starting if n != index and order[n] not in cuts.dropped
            ]
            if not (others and min(others) <= pitch <= max(others)):
                continue
            if any((pitch - other) % 12 == 0 for other in others):
                if leaps[position] > (index == starting[0]) or players[voices[position]].beyond(
                    pitch
                ):
                    cuts.dropped[position] = "doubled notes"
            elif leaps[position] > 1:
                cuts.dropped[position] = "inner notes"
    return cuts


def overlaps(piece: Piece, voices: Mapping[int, int]) -> Cuts:
    """What still sounds together in a voice, such as a player's legato."""
    cuts, notes = Cuts(), piece.notes
    latest: dict[int, int] = {}
    copies = Counter(_source_note(notes[position]) for position in voices)  # of shared notes
    timed = (position for position in voices if notes[position].duration)
    for position in sorted(timed, key=lambda position: reading_order(notes[position])):
        onset, before = notes[position].onset, latest.get(voices[position])
        if before is not None and notes[before].onset == onset:
            twin = _source_note(notes[position])
            copies[twin] -= 1
            cuts.dropped[position] = "" if copies[twin] else "inner notes"
            continue
        if before is not None and notes[before].onset + notes[before].duration > onset:
            cuts.ends[before] = onset
        latest[voices[position]] = position
    return cuts


def _source_note(note: Note) -> tuple[object, ...]:
    return note.onset, note.pitch, note.part, note.layer, note.touch, note.played


def with_single_graces(piece: Piece, voices: Mapping[int, int]) -> Piece:
    """A chord of grace notes in one voice is broken, from the bottom."""
    notes = list(piece.notes)
    runs: dict[tuple[int, int], list[int]] = defaultdict(list)
    for position, voice in voices.items():
        if not notes[position].duration:
            runs[voice, notes[position].onset].append(position)
    for run in runs.values():
        if len({notes[position].grace_order for position in run}) < len(run):
            run.sort(key=lambda position: (notes[position].grace_order, notes[position].pitch))
            for order, position in enumerate(run, -len(run)):
                notes[position] = replace(notes[position], grace_order=order)
    return replace(piece, notes=notes)


def with_cuts(piece: Piece, cuts: Cuts) -> Piece:
    """What a dropped note carried for its chord passes to another note of that chord."""
    if not (cuts.ends or cuts.dropped):
        return piece
    notes, left_out = list(piece.notes), piece.left_out.copy()
    for position, end in cuts.ends.items():
        notes[position] = shortened(notes[position], end - notes[position].onset)
    left_out["ends of held notes"] += len(cuts.ends)
    left_out.update(filter(None, cuts.dropped.values()))
    chords: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for position, note in enumerate(notes):
        if position not in cuts.dropped:
            chords[_chord_of(note)].append(position)
    for position in cuts.dropped:
        gone = notes[position]
        if heirs := gone.heads and chords.get(_chord_of(gone)):
            heir = min(heirs, key=lambda other: abs(notes[other].pitch - gone.pitch))
            notes[heir] = _with_markings(notes[heir], gone)
    kept = [position for position in range(len(notes)) if position not in cuts.dropped]
    recorded = piece.recorded and piece.recorded.of_notes(kept)
    return replace(piece, notes=[notes[at] for at in kept], left_out=+left_out, recorded=recorded)


def _chord_of(note: Note) -> tuple[int, ...]:
    return note.onset, note.grace_order, note.part, note.layer, len(note.heads)


def _with_markings(heir: Note, gone: Note) -> Note:
    heads = [
        own._replace(
            marks=own.marks
            + "".join(m for m in CHORD_MARK.findall(other.marks) if m not in own.marks),
            spans=own.spans + other.spans,
            lyrics=own.lyrics or other.lyrics,
        )
        for own, other in zip(heir.heads, gone.heads, strict=True)
    ]
    return replace(heir, heads=tuple(heads))
