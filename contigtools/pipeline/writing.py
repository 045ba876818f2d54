"""From a separation to a file's bytes, by way of a layout where the format is notation."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from contigtools.formats import Output, OutputFormat
from contigtools.music.instruments import SINGER
from contigtools.music.piece import Piece
from contigtools.music.voices import Separation

if TYPE_CHECKING:
    from contigtools.notation.layout import Layout


def write(
    piece: Piece,
    separation: Separation,
    format: OutputFormat,
    *,
    split: bool = False,
    color: bool = False,
) -> Output:
    """One piece as a whole file. `split` and `color` apply to kern."""
    if format == "table":
        from contigtools.formats import table

        return table.write(piece, separation)
    if format == "tsv":
        from contigtools.formats.tsv import writer as tsv

        return tsv.write(piece, separation)
    if format == "midi":
        from contigtools.formats.midi import writer as midi

        return midi.write(piece, separation)
    return engraved(laid_out(piece, separation, split=split), format, color)


def laid_out(piece: Piece, separation: Separation, *, split: bool) -> Layout:
    from contigtools.notation.notating import notate
    from contigtools.notation.staves import lay_out

    notated = notate(piece, separation.voices)
    if notated is not piece and piece.midi_events:
        notated = _with_words(piece, notated, separation)
    score = notated
    if any(separation.hands):
        from contigtools.notation.keyboard import for_keyboards

        score = for_keyboards(piece, notated, separation)
    if notated is not piece:
        from contigtools.notation.ornaments import with_signs

        score, separation = with_signs(score, separation)
    if any(event.is_stroke for event in score.midi_events or ()):
        from contigtools.notation.drums import with_drum_part

        score = with_drum_part(score)
    return lay_out(score, separation, split=split)


def _with_words(source: Piece, score: Piece, separation: Separation) -> Piece:
    """MIDI's words can be laid on each singer's rhythm only now that there is one."""
    from contigtools.formats.midi.words import with_lyrics

    score = with_lyrics(source, score)
    singers = {v for v, part in separation.players.items() if part.program == SINGER.program}
    if not singers:
        return score
    from contigtools.separation.arranging.words import with_words

    own = [position for position, voice in enumerate(separation.voices) if voice in singers]
    sung = with_words(score.notes, separation.voices, own, score.ticks_per_quarter, is_choir=True)
    return replace(score, notes=[sung.get(at, note) for at, note in enumerate(score.notes)])


def engraved(layout: Layout, format: OutputFormat, color: bool) -> Output:
    if format == "kern":
        from contigtools.formats.kern import writer as kern

        return kern.write(layout, color=color)
    from contigtools.formats.musicxml import writer as musicxml

    return musicxml.write(layout, compressed=format == "mxl")
