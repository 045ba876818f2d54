"""For `--lines`: makes room for a thick texture in few voices, and leaves no voice two notes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from contigtools.music.mono import shortened
from contigtools.music.piece import Note, Piece, reading_order
from contigtools.music.players import Performer
from contigtools.music.signs import CHORD_MARK
from contigtools.separation.texture import Texture, moments

_FIFTH = 7


class Cuts:
    """What is to go. Notes are positions in the piece."""

    def __init__(self) -> None:
        self.ends: dict[int, int] = {}  # of the notes that are shortened
        self.dropped: dict[int, str] = {}  # with what each is counted as


def most_at_once(texture: Texture) -> int:
    return max((len(a) + len(b) for a, b in moments(texture.onsets, texture.ends)), default=1)


def thin(
    piece: Piece, texture: Texture, positions: list[int], count: int, players: Sequence[Performer]
) -> Cuts:
    """Leaves `count` notes at a time: held ones end early first, then new ones go.

    The highest and the lowest note stay whole.
    """
    cuts, ends, pitches = Cuts(), list(texture.ends), texture.pitches
    for held, starting in moments(texture.onsets, ends):
        if len(held) + len(starting) <= count:
            continue
        kept = _most_needed(held, starting, pitches, players)[:count]
        now = min(piece.notes[positions[note]].onset for note in starting)
        for note in set(held + starting).difference(kept):
            ends[note] = texture.onsets[starting[0]]
            if note in held:
                cuts.ends[positions[note]] = now
            elif any((pitches[note] - pitches[other]) % 12 == 0 for other in kept):
                cuts.dropped[positions[note]] = "doubled notes"
            else:
                cuts.dropped[positions[note]] = "inner notes" if count > 1 else "lower notes"
    return cuts


def _most_needed(
    held: list[int], starting: list[int], pitches: list[int], players: Sequence[Performer]
) -> list[int]:
    """The tune and the bass; new notes; held notes. Of an octave, one that can be played."""
    notes = sorted(starting + held, key=lambda note: -pitches[note])
    playable = {n for n in notes if not players or not all(p.beyond(pitches[n]) for p in players)}
    classes = {pitches[note] % 12 for note in playable}
    spare = [note for note in notes if note not in playable and pitches[note] % 12 in classes]
    notes = [note for note in notes if note not in spare]
    bass = min(notes, key=pitches.__getitem__)
    chosen = list(dict.fromkeys([notes[0], bass]))
    for rest in (starting, held):
        waiting = [note for note in notes if note in rest and note not in chosen]
        while waiting:
            heard = {pitches[note] % 12 for note in chosen}
            unisons = {pitches[note] for note in chosen}
            chosen.append(
                min(
                    waiting,
                    key=lambda note: (
                        pitches[note] in unisons,
                        note != starting[0],  # the tune may move under a held note
                        pitches[note] % 12 in heard,
                        (pitches[note] - pitches[bass]) % 12 == _FIFTH,
                    ),
                )
            )
            waiting.remove(chosen[-1])
    return chosen + spare


def overlaps(piece: Piece, voices: Mapping[int, int]) -> Cuts:
    """What still sounds together in a voice: a player's legato, or a chord of grace notes."""
    cuts, notes = Cuts(), piece.notes
    latest: dict[int, int] = {}
    for position in sorted(voices, key=lambda position: reading_order(notes[position])):
        note, before = notes[position], latest.get(voices[position])
        if before is not None:
            earlier = notes[before]
            if (earlier.onset, earlier.grace_order, not earlier.duration) == (
                note.onset,
                note.grace_order,
                not note.duration,
            ):
                cuts.dropped[position] = "inner notes" if note.duration else "grace notes in chords"
                continue
            if earlier.onset + earlier.duration > note.onset > earlier.onset:
                cuts.ends[before] = note.onset
        latest[voices[position]] = position
    return cuts


def with_cuts(piece: Piece, cuts: Cuts) -> Piece:
    """What a dropped note carried for its chord passes to another note of that chord."""
    if not (cuts.ends or cuts.dropped):
        return piece
    notes, left_out = list(piece.notes), piece.left_out.copy()
    for position, end in cuts.ends.items():
        notes[position] = shortened(notes[position], end - notes[position].onset)
    left_out["ends of held notes"] += len(cuts.ends)
    left_out.update(cuts.dropped.values())
    chords: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for position, note in enumerate(notes):
        if position not in cuts.dropped:
            chords[_chord_of(note)].append(position)
    for position in cuts.dropped:
        gone = notes[position]
        if heirs := gone.heads and chords.get(_chord_of(gone)):
            heir = min(heirs, key=lambda other: abs(notes[other].pitch - gone.pitch))
            notes[heir] = _with_markings(notes[heir], gone)
    kept = [note for position, note in enumerate(notes) if position not in cuts.dropped]
    return replace(piece, notes=kept, left_out=+left_out, recorded=None)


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
