"""What `--double` adds to a closed score, so that every voice can be sung alone."""

from collections.abc import Container, Iterable
from dataclasses import replace

from contigtools.music.piece import Note, Piece, reading_order


def doubled(piece: Piece, shared: Iterable[int]) -> Piece:
    """With a second note for each shared notehead. A slur's end stays with the first."""

    def twin(note: Note) -> Note:
        heads = tuple(head._replace(spans=()) for head in note.heads)
        return replace(note, heads=heads, stem=-note.stem, pin=0)

    twins = [twin(piece.notes[position]) for position in shared]
    return replace(piece, notes=piece.notes + twins, recorded=None)


def with_shared_words(piece: Piece, parts: Container[int]) -> Piece:
    """Hymnals print the words once: a part with none sings those of the top note that has some."""

    def can_sing(note: Note) -> bool:
        return bool(note.duration and note.heads) and note.part in parts

    sung = sorted((n for n in piece.notes if can_sing(n) and n.heads[0].lyrics), key=reading_order)
    words = {note.onset: note.heads[0].lyrics for note in reversed(sung)}
    has_words = {note.part for note in sung}

    def with_words(note: Note) -> Note:
        if not can_sing(note) or note.part in has_words or note.onset not in words:
            return note
        first = note.heads[0]._replace(lyrics=words[note.onset])
        return replace(note, heads=(first, *note.heads[1:]))

    return replace(piece, notes=list(map(with_words, piece.notes)))
