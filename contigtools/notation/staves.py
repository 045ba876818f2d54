"""From notes with voices to staves, measures and chords. The kern and MusicXML writers share it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.limits import MAX_NOTES, MAX_SIMULTANEOUS_NOTES
from contigtools.music.hands import HAND_NAMES
from contigtools.music.meter import Bars, Meters
from contigtools.music.piece import Barline, Note, Part, Piece
from contigtools.music.players import Clef
from contigtools.music.voices import Separation
from contigtools.notation.clefs import choose_clefs
from contigtools.notation.filling import fill_measures
from contigtools.notation.layers import Grid, LineBuilder, PlacedEnd
from contigtools.notation.layout import Chord, Layout, Measure, Staff
from contigtools.notation.markings import share_directions
from contigtools.notation.packing import pack
from contigtools.notation.registers import choose_registers
from contigtools.notation.sharing import with_shared_markings
from contigtools.notation.slurs import add_curves
from contigtools.notation.stems import keep_layers_apart
from contigtools.separation.groups import members
from contigtools.separation.naming import by_hand, part_of_group, parts_of_voices

_layer = attrgetter("layer")


def lay_out(piece: Piece, separation: Separation, *, split: bool = False) -> Layout:
    """Lay out a notated piece: its voices, or else its fragments.

    Streams are packed onto few staves. With `split` each has a staff of its own instead, which
    covers only the measures that it needs.
    """
    voices = list(separation.voices) if separation.is_connected else _fragments(piece, separation)
    measures, closing = _measures(piece)
    fermatas = sorted({each.time for each in piece.directions if each.kind == "rest_fermata"})
    grid = Grid(measures, piece.ticks_per_quarter, fermatas)
    marked = with_shared_markings(piece.notes, voices, piece.ticks_per_quarter)
    notes_of: dict[int, list[Note]] = defaultdict(list)
    for voice, note in zip(voices, marked, strict=True):
        notes_of[voice].append(note)
    for notes in notes_of.values():
        notes.sort(key=_writing_order)
    entries = list(by_hand(piece, replace(separation, voices=voices)).voices)
    plans = list(_plan_staves(piece, separation, voices, notes_of, split))
    for number, drums in enumerate(_drum_parts(piece), max(notes_of, default=1) + 1):
        notes_of[number] = sorted(drums, key=_writing_order)
        name = piece.parts.get(drums[0].part, Part()).name or "Drums"
        plans.append(_Plan(Part(name), False, [number], is_kept=True, has_drums=True))
    full_length = sum(not (plan.has_streams and split) for plan in plans)
    if len(measures) * full_length > MAX_NOTES:
        raise InputError(f"too large to write as a score: over {MAX_NOTES:,} bars on all staves")
    left_out: Counter[str] = Counter()
    staves, span_ends, every_line = [], [], []
    for plan, below in zip_longest(plans, plans[1:]):
        lines, ends = _lines(plan, notes_of, grid, left_out)
        indices = range(len(measures))
        if plan.has_streams and split:
            indices = _measures_of(notes_of[plan.voices[0]], grid)
        music = fill_measures(lines, grid, indices)
        starts = [(notes_of[voice][0].onset, voice) for voice in plan.voices if plan.has_streams]
        starts = starts or [(0, voice) for voice in plan.voices[:1] if not plan.has_drums]
        staves.append(Staff(plan.part, plan.has_streams, starts, music, [], [], indices.start))
        is_upper = bool(below and below.part.staff > 1)
        if plan.has_drums:
            _set_for_drums(staves[-1], lines)
        else:
            _add_clefs_and_stems(staves[-1], measures[indices.start : indices.stop], is_upper)
        span_ends.append(ends)
        every_line += lines
    add_curves(span_ends, every_line, left_out)
    if piece.directions:
        held = [[note for voice in plan.voices for note in notes_of[voice]] for plan in plans]
        share_directions(piece.directions, staves, held, grid, left_out)
    left_out["fermatas where no voice rests"] += len(fermatas) - len(grid.fermatas_placed)
    report = piece.report.plus(left_out)
    return Layout(piece, separation, measures, closing, staves, marked, entries, split, report)


class _Plan(NamedTuple):
    """What a staff is to hold."""

    part: Part
    has_streams: bool
    voices: list[int]
    is_hand: bool = False
    is_kept: bool = False
    has_drums: bool = False


def _drum_parts(piece: Piece) -> list[list[Note]]:
    by_part = attrgetter("part")
    return [list(own) for _, own in groupby(sorted(piece.drums, key=by_part), by_part)]


def _lines(
    plan: _Plan, notes_of: dict[int, list[Note]], grid: Grid, left_out: Counter[str]
) -> tuple[list[list[Chord]], list[PlacedEnd]]:
    """A hand's voices stay apart, as do a kept part's layers; a slur may join any of them."""
    builders: dict[int, LineBuilder] = defaultdict(lambda: LineBuilder(grid, left_out))
    for voice in plan.voices:
        if plan.is_hand:
            builders[voice].add(0, notes_of[voice])
        elif plan.is_kept:
            for layer, notes in groupby(sorted(notes_of[voice], key=_layer), _layer):
                builders[layer].add(voice, list(notes))
        else:
            builders[0].add(voice, notes_of[voice])
    lines = [line for builder in builders.values() for line in builder.lines()]
    return lines, [end for builder in builders.values() for end in builder.span_ends]


def _set_for_drums(staff: Staff, lines: list[list[Chord]]) -> None:
    """Stems keep their direction, which tells hands from feet."""
    staff.clefs = [(0, "X")]
    keep_layers_apart(staff)
    for chord in (chord for line in lines for chord in line):
        chord.stem = chord.heads[0].note.stem or chord.stem


def _add_clefs_and_stems(staff: Staff, measures: list[Measure], is_upper: bool) -> None:
    """`is_upper` if the next staff is of the same instrument."""
    if is_upper or staff.part.staff > 1:
        home: Clef = "G2" if staff.part.staff == 1 else "F4"
        staff.clefs, staff.directions = choose_registers(measures, staff.measures, home)
    else:
        staff.clefs = choose_clefs(measures, staff.measures, staff.part)
    keep_layers_apart(staff)


def _plan_staves(
    piece: Piece,
    separation: Separation,
    voices: list[int],
    notes_of: dict[int, list[Note]],
    split: bool,
) -> Iterator[_Plan]:
    """From the top, a group at a time."""
    if not voices:
        yield from [] if piece.drums else [_Plan(Part("Voice 1"), False, [1])]
        return
    parts = parts_of_voices(piece, replace(separation, voices=voices))
    are_streams = separation.streams or not separation.is_connected
    kept_above = 0, 0  # the part on the last staff, if it was kept, and its place in its instrument
    unplaced = dict(notes_of)  # after an edit, a voice may have notes of several groups
    for group, positions in members(piece, separation.groups):
        present = sorted({voices[at] for at in positions} & unplaced.keys())
        if not (own := {voice: unplaced.pop(voice) for voice in present}):
            continue
        if group.is_kept:
            part, (above, place) = parts[min(own)], kept_above
            goes_on = part.staff > 1 and above == group.parts[0] - 1
            kept_above = group.parts[0], place + 1 if goes_on else 1
            yield _Plan(part._replace(staff=kept_above[1]), False, list(own), is_kept=True)
            continue
        whole = part_of_group(piece, group, is_alone=not separation.groups)
        if all(separation.hands[at] for at in positions):
            hands = {voices[at]: separation.hands[at] for at in positions}
            name = whole.name if separation.groups or whole.instrument else "Piano"
            for hand in HAND_NAMES:
                held = [voice for voice in own if hands[voice] == hand]
                yield _Plan(whole._replace(name=name, staff=hand), False, held, is_hand=True)
            continue
        if not (are_streams or len(own) > MAX_SIMULTANEOUS_NOTES):
            yield from (_Plan(parts[voice], False, [voice]) for voice in own)
            continue
        label = f"{whole.name} streams" if separation.groups else "Streams"
        for number, streams in enumerate([[voice] for voice in own] if split else pack(own), 1):
            yield _Plan(whole._replace(name=f"{label} {number}"), True, streams)


def _fragments(piece: Piece, separation: Separation) -> list[int]:
    """A number for each note's fragment, or for its part if that was not cut."""
    keys = [
        (contig, fragment if contig else note.part)
        for note, contig, fragment in zip(piece.notes, separation.contigs, separation.fragments)
    ]
    numbers = {key: number for number, key in enumerate(sorted(set(keys)), 1)}
    return [numbers[key] for key in keys]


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
