"""What a policy is shown of each group: its texture, its contigs, and what the user asked for."""

from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import eq
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.limits import MAX_SIMULTANEOUS_NOTES
from contigtools.music.piece import Note, Piece
from contigtools.music.places import Places, pitch_name
from contigtools.music.voices import Group, Separation
from contigtools.separation.contigs import Contig, cut
from contigtools.separation.groups import members
from contigtools.separation.policy import DEFAULT_POLICY, Guidance, Linking
from contigtools.separation.settings import Settings
from contigtools.separation.texture import Texture
from contigtools.timing.steadying import steady


class View(NamedTuple):
    """One group, cut into contigs. That of a part which is kept has an empty texture."""

    group: Group
    members: Sequence[int]  # the positions in the piece of all its notes
    texture: Texture
    positions: list[int]  # and of the texture's
    contigs: list[Contig]
    contigs_before: int  # in the groups above


def views(piece: Piece, groups: Sequence[Group]) -> Iterator[View]:
    contigs_before = 0
    for group, own in members(piece, groups):
        texture, positions = observe(piece, () if group.is_kept else own)
        contigs = cut(texture)
        yield View(group, own, texture, positions, contigs, contigs_before)
        contigs_before += len(contigs)


def observe(piece: Piece, positions: Sequence[int] | None = None) -> tuple[Texture, list[int]]:
    """The texture of those notes, or of all, and their positions in the texture's order."""
    if positions is None:
        positions = range(len(piece.notes))
    positions = [position for position in positions if piece.notes[position].duration]
    notes = [piece.notes[position] for position in positions]
    quarter, onsets, ends, beats, played = steady(piece, positions)
    keys = [
        (onset, -note.pitch, -end, note.onset, -note.duration)
        for onset, end, note in zip(onsets, ends, notes, strict=True)
    ]
    order = sorted(range(len(notes)), key=keys.__getitem__)
    ordered = list(map(keys.__getitem__, order))
    for place in compress(count(1), map(eq, ordered, ordered[1:])):  # unisons
        while place and ordered[place - 1] == ordered[place]:
            if _looks(notes[order[place - 1]]) <= _looks(notes[order[place]]):
                break
            order[place - 1], order[place] = order[place], order[place - 1]
            place -= 1
    texture = Texture(
        quarter,
        [onsets[index] for index in order],
        [ends[index] for index in order],
        [notes[index].pitch for index in order],
        beats and [beats[index] for index in order],
        played and [played[index] for index in order],
    )
    return texture, [positions[index] for index in order]


def _looks(note: Note) -> tuple[object, ...]:
    """Orders notes that a policy cannot tell apart, so that the order of rows does not."""
    heads = [(head.duration, head.marks, head.lyrics) for head in note.heads]
    struck = note.played.onset if note.played else 0
    return struck, note.extra, note.spelling, heads, note.touch or (), note.pin, note.part


def guidance_for(piece: Piece, view: View, settings: Settings, voices_before: int) -> Guidance:
    """Pins count the voices of the whole piece, of which the groups above have so many."""
    notes, policy = [piece.notes[position] for position in view.positions], settings.policy
    most = 1 if view.group.is_kept else settings.voices or MAX_SIMULTANEOUS_NOTES
    for position in view.members:
        if (note := piece.notes[position]).pin:
            if not policy.heeds("pins"):
                raise InputError(f"pinned notes need --policy {DEFAULT_POLICY}, not {policy.name}")
            if note.pin < 0:
                if view.group.is_kept or not policy.heeds("--piano"):
                    raise InputError(
                        f"{_name(piece, note)} is pinned to a hand, which needs --piano"
                    )
                continue
            pinned = f"{_name(piece, note)} is pinned to voice {note.pin}"
            if note.pin <= voices_before:
                raise InputError(f"{pinned}, which is another instrument's: give --merge")
            if note.pin > voices_before + most:
                raise InputError(f"{pinned}; the last is {voices_before + most}")
    stopped = piece.recorded
    can_resume = stopped and stopped.streams and policy.resumes(stopped.policy)
    return Guidance(
        settings.voices,
        {
            at: note.pin - voices_before * (note.pin > 0)
            for at, note in enumerate(notes)
            if note.pin
        },
        [(note.staff or note.part, note.stem) for note in notes] if settings.use_staves else None,
        lambda index: _name(piece, notes[index]),
        settings.stop,
        settings.min_confidence,
        _linking_of(view, stopped) if stopped and can_resume else None,
    )


def _linking_of(view: View, separation: Separation) -> Linking:
    """The voices and the order that a policy gave this group earlier."""
    order = [boundary - view.contigs_before for boundary in separation.order]
    if separation.groups:
        order = [boundary for boundary in order if 0 < boundary < len(view.contigs)]
    return Linking([separation.voices[position] for position in view.positions], (), order, ())


def _name(piece: Piece, note: Note) -> str:
    return f"{pitch_name(note)} at {Places(piece).name(note.onset)}"
