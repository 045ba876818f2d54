"""Seeded pieces with everything that makes writing hard: overlaps, tuplets, ties, odd text."""

import random
from fractions import Fraction

from contigtools.music.piece import (
    Annotation,
    Barline,
    Direction,
    Head,
    Note,
    Part,
    Piece,
    Sign,
    SpanEnd,
    reading_order,
)
from contigtools.music.pitch import plain_spelling
from contigtools.music.rhythm import rhythm_of
from contigtools.music.voices import Separation
from tests.tools.shortcuts import voiced_notes

TEXTS = ["la", "Ky-", "-ri-", "a b", "!", "*^", "=1", ".", "a\tb", "é|\\x41", "x:y", "\x1b[31m"]
QUARTER = 60


def random_piece(seed, *, voices=None, streams=False):
    """A separated piece. As streams, each voice is cut in three."""
    pick = random.Random(seed)
    meter, bar = pick.choice([("4/4", 240), ("3/4", 180), ("6/8", 180), ("5/8", 150), ("2/1", 480)])
    notes, labels = [], []
    for voice in range(1, (voices or pick.randint(1, 5)) + 1):
        onset, count = 0, pick.randint(1, 15)
        for index in range(count):
            lengths = pick.choices([15, 20, 30, 40, 60, 90, 120, 12, 300], k=pick.choice([1, 1, 2]))
            label = 3 * voice + 3 * index // count if streams else voice
            notes.append(_note(pick, onset, [0] if pick.random() < 0.1 else lengths, label))
            labels.append(label)
            onset += pick.choice([0, 30, notes[-1].duration, notes[-1].duration])
    voice_of = dict(zip(map(id, notes), labels))
    notes.sort(key=reading_order)
    for number in range(1, len(notes) // 4):
        for note, starts in zip(sorted(pick.sample(notes, 2), key=reading_order), (True, False)):
            head = note.heads[0]
            spans = (*head.spans, SpanEnd("slur", number, starts))
            note.heads = (head._replace(spans=spans), *note.heads[1:])
    length = max(note.onset + note.duration for note in notes) + pick.choice([0, 60])

    def times():
        return sorted(pick.randrange(0, length + 1, 15) for _ in range(pick.randint(0, 4)))

    kinds = [("dynamic", "p"), ("hairpin", "<"), ("hairpin", "["), ("rest_fermata", "")]
    kinds.append(("words", pick.choice(TEXTS)))
    starts = range(pick.choice([0, 30]), length, bar)
    return Piece(
        pick.choice(TEXTS),
        QUARTER,
        notes,
        length,
        [Barline(time, str(n), pick.choice(["", ":|!"])) for n, time in enumerate(starts, 1)],
        [Sign(0, "meter", meter), *(Sign(t, "tempo_words", pick.choice(TEXTS)) for t in times())],
        [Direction(time, *pick.choice(kinds), (1, 2)) for time in times()],
        [Annotation("harm", [(time, "V7") for time in times()])],
        [("OTL", pick.choice(TEXTS))],
        {1: Part(pick.choice(TEXTS))},
        recorded=Separation.of(
            [voice_of[id(note)] for note in notes],
            steps=[pick.randint(0, 2) for _ in notes],
            confidences=[pick.choice([None, 0.0, 0.9731]) for _ in notes],
            contigs=[0] * len(notes),
            fragments=[0] * len(notes),
            hands=[0] * len(notes),
            policy="ga1",
            streams=streams,
            order=(2, 1),
        ),
    )


def _note(pick, onset, lengths, voice):
    pitch = pick.randint(58, 64)
    heads = tuple(
        Head(
            length,
            pick.choice(["", rhythm_of(length, QUARTER)]) if length else "8",
            pick.choice(["", "'", ";", "T"]),
            lyrics=tuple(pick.choices(TEXTS, k=pick.choice([0, 0, 0, 2]))),
        )
        for length in lengths
    )
    note = Note(onset, sum(lengths), pitch, pick.randint(0, 3), 0, plain_spelling(pitch), heads)
    note.pin = pick.choice([0, voice])
    note.grace_order = 0 if note.duration else pick.choice([-1, -2])
    return note


def values(piece, *fields):
    """The sorted notes as (onset, duration, pitch, *fields), in quarter notes."""
    ticks = piece.ticks_per_quarter
    return sorted(
        (Fraction(n.onset, ticks), Fraction(n.duration, ticks), n.pitch)
        + tuple(-1 if getattr(n, field) is None else getattr(n, field) for field in fields)
        for n in voiced_notes(piece)
    )


def kern(*records):
    """A kern file from its records; spaces in twos stand for tabs."""
    lines = [record.replace("  ", "\t") for record in records]
    last = [line for line in lines if not line.startswith("!!")][-1]
    return "\n".join([*lines, "\t".join(["*-"] * (last.count("\t") + 1)), ""]).encode()
