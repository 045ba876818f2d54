"""From notes with voices to staves, measures and chords. The kern and MusicXML writers share it."""

from collections import Counter, defaultdict

from contigtools.errors import InputError
from contigtools.limits import MAX_NOTES, MAX_SIMULTANEOUS_NOTES
from contigtools.music.meter import Bars, Meters
from contigtools.music.piece import Barline, Note, Piece
from contigtools.notation.clefs import choose_clefs
from contigtools.notation.layers import Grid, StaffBuilder
from contigtools.notation.layout import Layout, Measure, Staff
from contigtools.notation.markings import add_curves, share_directions
from contigtools.notation.packing import pack
from contigtools.notation.sharing import with_shared_markings


def lay_out(piece: Piece, *, split: bool = False) -> Layout:
    """Lay out a notated piece: its voices, or else its fragments, or else its parts.

    Streams are packed onto few staves. With `split` each has a staff of its own instead, which
    covers only the measures that it needs.
    """
    voices, streams = _voices(piece)
    measures, closing = _measures(piece)
    fermatas = sorted({each.time for each in piece.directions if each.kind == "rest_fermata"})
    grid = Grid(measures, piece.ticks_per_quarter, fermatas)
    marked = with_shared_markings(piece.notes, voices, grid.index)
    notes_of: dict[int, list[Note]] = defaultdict(list)
    for voice, note in zip(voices, marked, strict=True):
        notes_of[voice].append(note)
    for notes in notes_of.values():
        notes.sort(key=_writing_order)
    streams = bool(notes_of) and (streams or len(notes_of) > MAX_SIMULTANEOUS_NOTES)
    groups = pack(notes_of) if streams and not split else [[v] for v in sorted(notes_of) or [1]]

    if len(measures) * len(groups) > MAX_NOTES and not (streams and split):
        raise InputError(f"too large to write as a score: over {MAX_NOTES:,} bars on all staves")
    left_out: Counter[str] = Counter()
    staves, span_ends = [], []
    for group in groups:
        builder = StaffBuilder(grid, left_out)
        for voice in group:
            builder.add(voice, notes_of[voice])
        indices = (
            _measures_of(notes_of[group[0]], grid) if streams and split else range(len(measures))
        )
        layers = builder.measures(indices)
        entries = [(notes_of[voice][0].onset if streams else 0, voice) for voice in group]
        name = "" if streams else f"Voice {group[0]}"
        staves.append(Staff(name, entries, layers, choose_clefs(layers), [], indices.start))
        span_ends.append(builder.span_ends)
    add_curves(span_ends, left_out)
    if piece.directions:
        held = [[note for voice in group for note in notes_of[voice]] for group in groups]
        share_directions(piece.directions, staves, held, grid, left_out)
    left_out["fermatas where no voice rests"] += len(fermatas) - len(grid.fermatas_placed)
    return Layout(measures, closing, staves, marked, voices, streams, +left_out)


def _voices(piece: Piece) -> tuple[list[int], bool]:
    """The voice of each note, and whether those are streams."""
    notes = piece.notes
    if piece.separation:
        return [note.voice for note in notes], piece.separation.streams
    if all(note.contig for note in notes):
        fragments = sorted({(note.contig, note.fragment) for note in notes})
        numbers = {fragment: number for number, fragment in enumerate(fragments, 1)}
        return [numbers[note.contig, note.fragment] for note in notes], True
    return [note.part or 1 for note in notes], False


def _writing_order(note: Note) -> tuple[object, ...]:
    """Reading order; equal notes go by their looks, not by their place in the input."""
    return note.onset, note.grace_order, -note.pitch, -note.duration, note.spelling, note.heads


def _measures_of(notes: list[Note], grid: Grid) -> range:
    last = max(note.onset + max(note.duration - 1, 0) for note in notes)
    return range(grid.index(notes[0].onset), grid.index(last) + 1)


def _measures(piece: Piece) -> tuple[list[Measure], Barline | None]:
    barlines: dict[int, Barline] = {}
    for barline in piece.barlines:
        if barline.time <= piece.length:
            barlines[barline.time] = _merged(barlines.get(barline.time, barline), barline)
    closing = barlines.pop(piece.length, None)
    starts = sorted({0, *barlines})
    bars, meters = Bars(piece), Meters(piece)
    return [
        Measure(start, end, barlines.get(start), bars.origins[bars.index(start)], meters.at(start))
        for start, end in zip(starts, [*starts[1:], piece.length], strict=True)
    ], closing


def _merged(first: Barline, second: Barline) -> Barline:
    """Two barlines at one time, such as the end of one repeat and the start of the next."""
    style = max(first.style, second.style, key=lambda style: (":" in style, len(style)))
    if ":|" in first.style and "|:" in second.style and first != second:
        style = ":|!|:"
    return Barline(first.time, second.number or first.number, style)
