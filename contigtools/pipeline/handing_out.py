"""A file for each voice, and MIDI to rehearse it with."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from contigtools.formats import Output, OutputFormat, PartFiles
from contigtools.music.piece import Piece
from contigtools.music.unfolding import unfolded
from contigtools.music.voices import Separation
from contigtools.pipeline.writing import engraved, laid_out, write
from contigtools.separation.naming import by_hand, parts_of_voices
from contigtools.streams.saving import ENDINGS

_LONGEST_NAME = 110  # bytes, of the piece and of the part; a file's name may have 255

Named = tuple[str, Output]


def write_parts(
    piece: Piece,
    separation: Separation,
    format: OutputFormat,
    *,
    rehearsal: bool = False,
    color: bool = False,
) -> PartFiles:
    """Files named like hymn-2-Alto.krn. With `rehearsal`, MIDI files hold the other voices too."""
    kinds: dict[OutputFormat, list[Named]] = {}
    if format in ("kern", "musicxml", "mxl"):
        kinds[format] = list(_engraved_parts(piece, separation, format, color))
    elif not (rehearsal and format == "midi"):
        kinds[format] = list(_lone_voices(piece, separation, format))
    if rehearsal:
        kinds["midi"] = list(_rehearsals(piece, separation))
    stem = _for_a_file(os.path.splitext(os.path.basename(piece.name))[0]) or "piece"
    files, report = {}, piece.report
    for kind, parts in kinds.items():
        for number, (name, output) in enumerate(parts, 1):
            label = f"{number:0{len(str(len(parts)))}}-{_for_a_file(name)}"
            files[label.rstrip("-") + ENDINGS[kind][0]] = output.data
            report = report.plus(output.report.left_out - report.left_out, *output.report.notices)
    return PartFiles(stem, files, report)


def _for_a_file(text: str) -> str:
    name = "-".join(re.findall(r"\w+", text))
    return name.encode()[:_LONGEST_NAME].decode(errors="ignore")


def _engraved_parts(
    piece: Piece, separation: Separation, format: OutputFormat, color: bool
) -> Iterator[Named]:
    """An instrument on two staves stays together. Analyses stay under the lowest part."""
    layout = laid_out(piece, separation, split=format == "kern")
    plain = replace(layout.score, annotations=[])
    for staves in layout.instruments:
        score = layout.score if staves[-1] is layout.staves[-1] else plain
        part = replace(layout, score=score, staves=staves, is_split=False, is_part=True)
        yield staves[0].part.name, engraved(part, format, color)


def _lone_voices(piece: Piece, separation: Separation, format: OutputFormat) -> Iterator[Named]:
    joined = by_hand(piece, separation)
    positions: dict[int, list[int]] = defaultdict(list)
    for position, voice in enumerate(joined.voices):
        positions[voice].append(position)
    for voice, part in sorted(parts_of_voices(piece, joined).items()):
        if format == "midi":
            from contigtools.formats.midi import writer as midi

            yield part.name, midi.write(piece, separation, fore=voice, alone=True)
        else:
            own = replace(piece, notes=[piece.notes[position] for position in positions[voice]])
            yield part.name, write(own, separation.of_notes(positions[voice]), format)


def _rehearsals(piece: Piece, separation: Separation) -> Iterator[Named]:
    from contigtools.formats.midi import writer as midi

    if piece.midi_events is None:
        piece, positions = unfolded(piece)
        separation = separation.of_notes(positions)
    for voice, part in sorted(parts_of_voices(piece, by_hand(piece, separation)).items()):
        yield part.name, midi.write(piece, separation, fore=voice)
