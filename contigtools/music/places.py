"""How a place or a note is named to a person. Tables count their `beat` in quarters from 0."""

from contigtools.music.meter import Bars, Meters, seconds
from contigtools.music.piece import Note, Piece
from contigtools.music.pitch import plain_spelling, step_alter_octave
from contigtools.music.rhythm import quarters_of


class Places:
    def __init__(self, piece: Piece) -> None:
        self._piece, self._bars, self._meters = piece, Bars(piece), Meters(piece)
        self._seconds = seconds(piece)

    def name(self, time: int) -> str:
        """As in "bar 3, beat 2.5": from 1, in the note value that the meter's lower number names.

        A performance has no bars to go by, so its places are times.
        """
        if self._piece.is_performed:
            return minutes(self._seconds(time))
        bar, ticks = self._bars.locate(time)
        numerator, denominator = quarters_of(self._meters.at(time).partition("/")[2] or "4")
        beat = 1 + ticks * denominator / (numerator * self._piece.ticks_per_quarter)
        return f"bar {bar}, beat {round(beat, 2):g}"


def pitch_name(note: Note) -> str:
    """As in "F♯4", where C4 is middle C."""
    step, alter, octave = step_alter_octave(note.spelling or plain_spelling(note.pitch))
    return f"{step}{'♯' * alter}{'♭' * -alter}{octave}"


def minutes(seconds: float) -> str:
    """As in "1:07.5"."""
    whole, tenths = divmod(round(max(seconds, 0) * 10), 600)
    return f"{whole}:{tenths / 10:04.1f}"
