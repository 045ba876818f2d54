"""What `--double` adds to a closed score, so that every voice can be sung alone."""

from collections.abc import Iterable
from dataclasses import replace

from contigtools.music.piece import Note, Piece, reading_order


def double(piece: Piece, shared: Iterable[Note]) -> None:
    """Add a second note for each shared notehead. A slur's end stays with the first."""
    for note in shared:
        heads = tuple(head._replace(spans=()) for head in note.heads)
        piece.notes.append(replace(note, heads=heads, stem=-note.stem, pin=0))


def share_words(piece: Piece) -> None:
    """Hymnals print the words once: a part with none sings those of the top note that has some."""
    notes = sorted((n for n in piece.notes if n.duration and n.heads), key=reading_order)
    sung = [note for note in notes if note.heads[0].lyrics]
    words = {note.onset: note.heads[0].lyrics for note in reversed(sung)}
    has_words = {note.part for note in sung}
    for note in notes:
        if note.part not in has_words and note.onset in words:
            note.heads = (note.heads[0]._replace(lyrics=words[note.onset]), *note.heads[1:])
