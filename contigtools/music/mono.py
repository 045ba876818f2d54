"""The benchmark reduction: every part becomes a single line."""

from dataclasses import replace

from contigtools.errors import InputError
from contigtools.music.piece import Head, Note, Piece, reading_order


def reduce_to_mono(piece: Piece) -> Piece:
    """Each part's first layer, the top note of each chord, cut at the part's next onset.

    Grace notes go. Notes of no known part stay as they are, and all keep their order.
    """
    notes = piece.notes
    if notes and not any(note.part for note in notes):
        raise InputError("--mono needs the source's parts, and this piece has none")
    durations: dict[int, int] = {}  # of the notes that stay, by index
    latest: dict[int, int] = {}  # the index of each part's last note so far
    for index in sorted(range(len(notes)), key=lambda index: reading_order(notes[index])):
        note = notes[index]
        if not note.duration or (note.part and note.layer):
            continue
        if note.part and note.part in latest:
            previous = latest[note.part]
            room = note.onset - notes[previous].onset
            if not room:
                continue
            durations[previous] = min(durations[previous], room)
        latest[note.part] = index
        durations[index] = note.duration

    if all(durations.get(index) == note.duration for index, note in enumerate(notes)):
        return piece
    if piece.recorded and piece.recorded.is_connected:
        raise InputError("already separated with all its notes: give --mono to the first command")
    kept = [shortened(notes[index], durations[index]) for index in sorted(durations)]
    return replace(piece, notes=kept, recorded=None)


def shortened(note: Note, duration: int) -> Note:
    if duration == note.duration:
        return note
    heads: list[Head] = []
    left = duration
    for head in note.heads:
        if left > 0:
            heads.append(head if head.duration <= left else head._replace(duration=left, rhythm=""))
        left -= head.duration
    played = note.played
    if played and played.end is not None:
        played = played._replace(
            end=played.onset + (played.end - played.onset) * duration / note.duration
        )
    return replace(note, duration=duration, heads=tuple(heads), played=played)
