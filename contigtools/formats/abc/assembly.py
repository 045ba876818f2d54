"""Makes a piece of a tune's events."""

from __future__ import annotations

from collections import defaultdict
from operator import attrgetter

from contigtools.errors import InputError
from contigtools.formats.abc.bars import add_bars_and_signs
from contigtools.formats.abc.clock import set_times
from contigtools.formats.abc.decorations import MARKS, direction_of
from contigtools.formats.abc.events import Mark, Pitch, Score, TuneChord, Voice
from contigtools.formats.abc.staves import arranged
from contigtools.formats.abc.values import times
from contigtools.limits import MAX_QUARTERS
from contigtools.music.chord_symbols import ChordSymbol, add_chord_symbols, as_printed
from contigtools.music.drums import as_drum, set_drums_aside
from contigtools.music.piece import Direction, Head, Note, Piece, Sign, SpanEnd
from contigtools.music.rhythm import common_ticks, rhythm_of
from contigtools.music.signs import is_sign
from contigtools.music.written.context import Rest, settle_jumps, solos


def assemble(score: Score, name: str) -> Piece:
    every = [event for event in score.events if isinstance(event, TuneChord)]
    lengths = {chord.length for chord in every if not chord.grace}
    lengths |= {
        times(c.length, pitch.share) for c in every if not c.grace for pitch in c.pitches[1:]
    }
    quarter = common_ticks(denominator for _, denominator in lengths)
    ends = set_times(score, quarter)
    piece = Piece(name, quarter, [], references=score.references, left_out=score.left_out)
    chords: dict[Voice, list[TuneChord]] = defaultdict(list)
    marks: dict[Voice, list[Mark]] = {voice: [] for voice in score.voices.values()}
    for event in score.events:
        if isinstance(event, TuneChord):
            chords[event.voice].append(event)
        else:
            marks[event.voice].append(event)
    staves = arranged(score, [voice for voice in marks if chords[voice]])
    symbols: list[tuple[int, ChordSymbol]] = []
    for number, (part, voices) in enumerate(staves, 1):
        piece.parts[number] = part
        overlays = len(voices)  # they take the layers after the staff's voices
        for layer, voice in enumerate(voices):
            depth = max(chord.layer for chord in chords[voice])
            _add_notes(piece, chords[voice], number, [layer, *range(overlays, overlays + depth)])
            overlays += depth
            texts = [(c.time, name, True) for c in chords[voice] for name in c.decorations]
            texts = [each for each in texts if each[1] not in MARKS and not each[1].isdecimal()]
            texts += [(m.time, m.text, False) for m in marks[voice] if m.kind == "text"]
            for time, text, is_on_a_note in texts:
                if symbol := text.startswith('"') and as_printed(text[1:]):
                    symbols.append((time, symbol.moved(part.transposition)))
                else:
                    _direct(piece, time, text, number, is_on_a_note)
    add_chord_symbols(piece, symbols)
    piece.length = max([0, *ends.values(), *(note.onset + note.duration for note in piece.notes)])
    if piece.length > MAX_QUARTERS * quarter:
        raise InputError(f"the piece is longer than {MAX_QUARTERS:,} quarter notes")
    piece.notes.sort(key=attrgetter("onset"))
    rests = [
        Rest(c.time, c.time + c.length[0] * quarter // c.length[1], number)
        for number, (_, voices) in enumerate(staves, 1)
        for voice in voices * (len(voices) > 1)
        for c in chords[voice]
        if not (c.pitches or c.grace or c.layer)
    ]
    piece.directions += solos(((note.part, note.onset) for note in piece.notes), rests)
    piece.directions = sorted(dict.fromkeys(_shared(piece)), key=attrgetter("time"))
    add_bars_and_signs(piece, marks, ends)
    piece.signs = sorted(dict.fromkeys(piece.signs), key=attrgetter("time"))
    settle_jumps(piece)
    set_drums_aside(piece)
    piece.left_out = +piece.left_out
    return piece


def _add_notes(piece: Piece, chords: list[TuneChord], part: int, layers: list[int]) -> None:
    """Add a voice's notes. A tied note keeps its accidental past the barline."""
    ties: dict[int, list[tuple[Pitch, Note]]] = defaultdict(list)  # by where they end
    later_heads: dict[int, tuple[Note, list[Head]]] = {}
    for chord in sorted(chords, key=attrgetter("time")):
        marks = _marks(piece, chord, part) if chord.decorations else ""
        spans, lyrics = tuple(SpanEnd("slur", *slur) for slur in chord.slurs), chord.lyrics
        fingers = filter(str.isdecimal, chord.decorations)
        for pitch in chord.pitches:
            length = times(chord.length, pitch.share)
            duration = 0 if chord.grace else length[0] * piece.ticks_per_quarter // length[1]
            finger = "-".join(fingers) if pitch is chord.pitches[-1] else next(fingers, "")
            head = Head(duration, rhythm_of(*length), chord.grace + marks, spans, lyrics, finger)
            marks, spans, lyrics = ":" * (":" in marks), (), ()  # the first note has the rest
            note = _take_tie(ties[chord.time], pitch) if duration and chord.time in ties else None
            if note:
                note.duration += duration
                later_heads.setdefault(id(note), (note, []))[1].append(head)
            else:
                layer, stem = layers[chord.layer], chord.voice.stem
                note = Note(
                    chord.time, duration, pitch.number, part, layer, pitch.spelling, (), part, stem
                )
                note.grace_order = chord.grace_order
                if pitch.drum is not None:
                    as_drum(note, pitch.drum)
                if not set(head.marks).isdisjoint("TMW"):  # most tunes can do without this import
                    from contigtools.music.written.values import size_ornaments

                    signature = chord.key.texts(0)[0]
                    head = head._replace(marks=size_ornaments(head.marks, note, signature))
                note.heads = (head,)
                piece.notes.append(note)
            if pitch.tied:
                ties[chord.time + duration].append((pitch, note))
    for note, heads in later_heads.values():
        note.heads += tuple(heads)
    piece.left_out["ties that join no two notes"] += sum(map(len, ties.values()))


def _take_tie(waiting: list[tuple[Pitch, Note]], pitch: Pitch) -> Note | None:
    for index, (earlier, note) in enumerate(waiting):
        same = note.pitch == pitch.number if note.drum is None else note.drum == pitch.drum
        if same or (earlier.step == pitch.step and not pitch.has_accidental):
            return waiting.pop(index)[1]
    return None


def _marks(piece: Piece, chord: TuneChord, part: int) -> str:
    """The chord's marks in kern."""
    marks = dict.fromkeys(MARKS[name] for name in chord.decorations if name in MARKS)
    if not chord.pitches:
        if ";" in marks:
            piece.directions.append(Direction(chord.time, "rest_fermata", ";", (part,)))
        piece.left_out["marks on rests"] += len(marks) - (";" in marks)
    return "".join(marks)


def _direct(piece: Piece, time: int, name: str, part: int, is_on_a_note: bool) -> None:
    if name.lower() in ("segno", "coda"):
        piece.signs.append(Sign(time, "landmark", name.lower()))
    elif direction := direction_of(name, piece.left_out):
        if is_sign("jump", direction[1]):
            piece.signs.append(Sign(time + is_on_a_note, "jump", direction[1]))
        else:
            piece.directions.append(Direction(time, *direction, (part,)))


def _shared(piece: Piece) -> list[Direction]:
    """Dynamics and hairpins hold for a whole instrument, unless its staves have their own."""
    loudness = ("dynamic", "hairpin")
    marked = {item.parts[0] for item in piece.directions if item.kind in loudness}
    instruments: dict[int, list[int]] = defaultdict(list)
    for number, part in piece.parts.items():
        instruments[number - part.staff].append(number)
    shared: dict[tuple[int, ...], tuple[int, ...]] = {
        (number,): tuple(staves)
        for staves in instruments.values()
        if len(marked.intersection(staves)) == 1
        for number in staves
    }
    return [
        item._replace(parts=shared.get(item.parts, item.parts)) if item.kind in loudness else item
        for item in piece.directions
    ]
