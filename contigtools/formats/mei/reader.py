"""Reads MEI. Movements follow one another; the <part>s of a movement sound together."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.mei.controls import ControlReader
from contigtools.formats.mei.definitions import Definitions
from contigtools.formats.mei.events import ScoreBar, in_measure
from contigtools.formats.mei.header import references_of
from contigtools.formats.mei.measures import MeasureReader
from contigtools.formats.mei.notes import NoteMaker
from contigtools.formats.mei.pitches import PitchContext
from contigtools.formats.mei.seating import Seating
from contigtools.formats.mei.tree import load
from contigtools.music.piece import Piece
from contigtools.music.written.assembly import assemble
from contigtools.music.written.ticks import read_exactly


def read(data: bytes, name: str) -> Piece:
    """The piece in an MEI file. Each staff is a part."""
    try:
        return read_exactly(partial(_fill, data), name)
    except RecursionError:
        raise InputError("elements or copies are nested too deeply") from None


def _fill(data: bytes, piece: Piece) -> None:
    root = load(data, piece.left_out)
    seating, definitions = Seating(), None
    for movement in _movements(root):
        seating.next_movement()
        for score in movement:
            definitions = Definitions(definitions if len(movement) == 1 else None)
            measures = MeasureReader(piece, seating, definitions)
            measures.read(score)
            _make_notes(measures.bars, piece)
    if not seating.parts:
        raise InputError(_why_empty(root))
    piece.references = references_of(root)
    assemble(piece, seating.parts)


def _movements(parent: Element) -> Iterator[list[Element]]:
    """Each movement's score, or else its parts."""
    scores = parent.findall("score")
    yield from ([score] for score in scores)
    if not scores and (parts := parent.findall("parts/part")):
        yield parts
    for child in parent:
        if child.tag in ("mei", "music", "group", "body", "mdiv"):
            yield from _movements(child)


def _make_notes(bars: list[ScoreBar], piece: Piece) -> None:
    controls, context = ControlReader(bars, piece), PitchContext()
    controls.read()
    _each_bar(bars, context.take)
    maker = NoteMaker(piece, context.spelled_out)
    _each_bar(bars, maker.take)
    if maker.naturals:
        piece.notices.append(
            "the file spells accidentals out as @accid.ges, so a note with none is natural,"
            f" even against its key or bar ({maker.naturals} here)"
        )
    # A slur may be given both ways, and on different notes of its chords.
    slurs = {(a.event, b.event): (a, b) for a, b in (*maker.slurs, *controls.slurs)}
    for first, last in slurs.values():
        part = first.event.place.seat.part
        joins = first.event is not last.event and last.event.place.seat.part is part
        if joins and first.note and last.note:
            part.slurs.append((first.note, last.note))
        else:
            piece.left_out["slurs that join no two notes"] += 1


def _each_bar(bars: list[ScoreBar], take: Callable[[ScoreBar], None]) -> None:
    for place, bar in enumerate(bars, 1):
        try:
            take(bar)
        except InputError as error:
            raise in_measure(error, bar.number, place) from None


def _why_empty(root: Element) -> str:
    if root.tag not in ("mei", "meiCorpus", "meiHead", "music"):
        return f"not an MEI score: its root element is {root.tag[:60]!r}"
    if root.find(".//incip//note") is not None:
        return "the MEI has no score: its only notes are incipits in the header"
    return "the MEI has no score with a staff in it"
