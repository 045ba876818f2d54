"""Small textures and pieces for the tests of contigs, the paper's method and the metrics."""

from contigtools.music.piece import Note, Piece
from contigtools.separation.texture import Texture


def texture_of(*spans):
    """From (onset, end, pitch), a tick to the quarter note."""
    spans = sorted(spans, key=lambda span: (span[0], -span[2], -span[1]))
    return Texture(1, *([span[field] for span in spans] for field in range(3)))


def random_piece(random, voices, notes):
    """Wandering lines with rests, close enough to cross and to meet in unisons."""
    piece = Piece("random", 1, [])
    for part in range(1, voices + 1):
        time, pitch = 0, 64 + voices - 2 * part
        for _ in range(notes):
            time += random.choice((0, 0, 0, 1, 3))
            pitch += random.randint(-2, 2)
            piece.notes.append(Note(time, random.choice((1, 1, 2, 4)), pitch, part))
            time += piece.notes[-1].duration
        piece.length = max(piece.length, time)
    return piece


def random_texture(random, voices, notes):
    piece = random_piece(random, voices, notes)
    return texture_of(*((n.onset, n.onset + n.duration, n.pitch) for n in piece.notes))
