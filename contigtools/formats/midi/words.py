"""A MIDI file's lyric events, as syllables under the notes of the score that is made of it."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace

from contigtools.formats.midi.messages import LYRIC, raw_text, text_of
from contigtools.music.piece import MidiEvent, Piece

_NEAR = 8  # to the quarter note: an event further from any note has none


def with_lyrics(source: Piece, score: Piece) -> Piece:
    """`score` is the notated `source`. Words of no part go to the one that keeps their time."""
    events: dict[tuple[int, int], list[MidiEvent]] = defaultdict(list)  # by part and verse
    verses: Counter[tuple[int, int]] = Counter()  # the syllables of one tick are verses
    for event in source.midi_events or ():
        if event.data.startswith(LYRIC):
            is_sung = bool(text_of(event.data).strip("/\\-"))
            events[event.part, verses[event.part, event.time] * is_sung].append(event)
            verses[event.part, event.time] += is_sung
    if not events:
        return score
    tops: dict[int, dict[int, int]] = defaultdict(dict)  # by part and onset, the highest note
    for position, note in sorted(enumerate(source.notes), key=lambda each: each[1].pitch):
        if note.duration:
            tops[note.part][note.onset] = position
    onsets = {part: sorted(own) for part, own in tops.items()}

    def note_at(part: int, time: int) -> int | None:
        at = bisect_left(onsets[part], time)
        onset = min(onsets[part][max(at - 1, 0) : at + 1], key=lambda each: abs(each - time))
        return tops[part][onset] if abs(onset - time) * _NEAR <= source.ticks_per_quarter else None

    notes, left_out = list(score.notes), score.left_out.copy()
    for (part, verse), own in events.items():
        sung = _syllables(own)
        if tops and part not in tops:
            met = {n: sum(note_at(n, time) is not None for time, _ in sung) for n in tops}
            part = max(tops, key=lambda n: met[n] / (len(sung) + len(tops[n])))
        for time, text in sung:
            found = note_at(part, time) if tops else None
            if found is None or len(notes[found].heads[0].lyrics) > verse:
                left_out["syllables without a note"] += 1
                continue
            first, *others = notes[found].heads
            lyrics = *first.lyrics, *[""] * (verse - len(first.lyrics)), text
            notes[found] = replace(notes[found], heads=(first._replace(lyrics=lyrics), *others))
    return replace(score, notes=notes, left_out=left_out)


def _syllables(events: list[MidiEvent]) -> list[tuple[int, str]]:
    """Hyphenated as in **text. Spaces end words; in a file without them, hyphens join words."""
    texts = [raw_text(event.data) for event in events]
    texts = [text.replace("/", " ").replace("\\", " ").replace("\0", "") for text in texts]
    has_spaces = any(text != text.strip() for text in texts)
    syllables, goes_on = [], False
    for event, text, following in zip(events, texts, [*texts[1:], " "], strict=True):
        if bare := " ".join(text.split()).strip("-"):
            is_joined = has_spaces and not (text[-1].isspace() or following[:1].isspace())
            continues, goes_on = goes_on, is_joined or text.rstrip().endswith("-")
            syllables.append((event.time, "-" * continues + bare + "-" * goes_on))
    return syllables
