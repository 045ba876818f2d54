"""Lays the words of a MIDI file under the notes that start with them."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from contigtools.formats.midi.messages import LYRIC, raw_text
from contigtools.music.piece import MidiEvent, Piece

_BREAKS = " \t\r\n/\\"  # karaoke files start a line or a verse with a slash
_REACH = 4  # a syllable lies within this part of a quarter note of its note


def with_lyrics(piece: Piece, score: Piece) -> Piece:
    """`score` is the piece notated, its notes in the same order. Words with no note are counted."""
    tracks: dict[int, list[MidiEvent]] = defaultdict(list)
    for event in piece.midi_events or ():
        if event.data.startswith(LYRIC):
            tracks[event.track].append(event)
    if not tracks:
        return score
    tops: dict[int, dict[int, int]] = defaultdict(dict)  # by part and onset, the top note's place
    for position, note in sorted(enumerate(piece.notes), key=lambda item: item[1].pitch):
        if score.notes[position].duration:
            tops[note.part][note.onset] = position
    onsets = {part: sorted(tops[part]) for part in sorted(tops)}
    reach = piece.ticks_per_quarter // _REACH
    notes, lost = list(score.notes), 0
    for events in tracks.values():
        sung = _syllables(events)
        part = _singer(list(sung), events[0].part, onsets, reach)
        for time, verses in sung.items():
            position = tops[part].get(_nearest(onsets.get(part, ()), time, reach), -1)
            if position < 0 or notes[position].heads[0].lyrics:
                lost += sum(map(bool, verses))
                continue
            first, *later = notes[position].heads
            heads = first._replace(lyrics=tuple(verses)), *later
            notes[position] = replace(notes[position], heads=heads)
    return replace(score, notes=notes, left_out=score.left_out + Counter({"MIDI lyrics": lost}))


def _syllables(events: list[MidiEvent]) -> dict[int, list[str]]:
    """By time, a syllable a verse. The events of one tick are the verses, in order."""
    verses: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for time, together in groupby(events, attrgetter("time")):
        verse = 0
        for text in (raw_text(event.data).replace("\0", "") for event in together):
            if text.strip(_BREAKS + "-_"):
                verses[verse].append((time, text))
                verse += 1
            elif verses[0] and text.strip("-_"):  # a line's end, which also ends its word
                verses[0][-1] = verses[0][-1][0], verses[0][-1][1] + " "
    sung: dict[int, list[str]] = defaultdict(list)
    for syllables in verses.values():
        hyphenated = _hyphenated([text for _, text in syllables])
        for (time, _), text in zip(syllables, hyphenated, strict=True):
            sung[time].append(text)
    return sung


def _hyphenated(texts: list[str]) -> Iterator[str]:
    """A space ends a word. Where there is none in the whole verse, only a hyphen goes on."""
    has_spaces = any(" " in (text[0], text[-1]) for text in texts)
    goes_on = False
    for at, text in enumerate(texts, 1):
        bare, before = " ".join(text.strip(_BREAKS).split()), "-" * goes_on
        is_joined = at < len(texts) and text[-1] not in _BREAKS and texts[at][0] not in _BREAKS
        goes_on = bare.endswith("-") or (has_spaces and is_joined)
        yield before + bare.strip("-") + "-" * goes_on


def _singer(times: list[int], own: int, onsets: dict[int, list[int]], reach: int) -> int:
    """The part of the words' own track. Words on a track alone go to the part that fits best."""

    def fit(part: int) -> float:
        met = {_nearest(onsets[part], time, reach) for time in times} - {-1}
        return len(met) / (len(times) + len(onsets[part]))

    return own or max(onsets, key=fit, default=0)


def _nearest(onsets: Sequence[int], time: int, reach: int) -> int:
    """-1 if none is within reach."""
    after = bisect_left(onsets, time)
    near = [each for each in onsets[max(after - 1, 0) : after + 1] if abs(each - time) <= reach]
    return min(near, key=lambda onset: abs(onset - time), default=-1)
