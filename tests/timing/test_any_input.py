"""Whatever the notes and the options, each note comes out once and keeps its seconds."""

import random

import pytest

from contigtools.music import meter
from contigtools.music.piece import Note, Piece, Sign, Touch
from contigtools.pipeline.quantising import write_quantised
from contigtools.timing.played import add_played_time
from contigtools.timing.quantising import quantise
from contigtools.timing.steering import Steering
from tests.tools.exporting import read, values
from tests.tools.shortcuts import bytes_of, separated


def any_midi(chance):
    quarter = chance.choice([24, 96, 256, 480, 1000])
    step = chance.choice([1, quarter // 4, quarter // 3, quarter * 3 // 5, quarter])
    count, delay = chance.choice([1, 2, 3, 9, 40, 150]), chance.choice([0, 0, 7, 2000])
    reach = count * quarter * chance.choice([1, 4, 60]) // 4 // step + 1
    blur, longest = chance.choice([0, 0, quarter // 16]), chance.choice([2, step + 1, 9 * quarter])
    notes = [
        Note(
            delay + step * chance.randrange(reach) + chance.randint(0, blur),
            chance.randint(1, longest),
            chance.choice([0, 127, *range(40, 80)]),
            chance.randint(1, 2),
            touch=Touch(0, 64),
        )
        for _ in range(count)
    ]
    piece = Piece("any", quarter, notes, max(note.onset + note.duration for note in notes))
    piece.signs = [Sign(0, "tempo", chance.choice(["120", "47", "200"]))]
    if signature := chance.choice(["", "4/4", "6/8", "7/16", "3/2"]):
        piece.signs.append(Sign(0, "meter", signature))
        meter.add_bars(piece)
    add_played_time(piece)
    return read(bytes_of(piece, "midi"))


def any_steering(chance):
    options = ["3/4", "7/8", "12/16", "2/1"], [30, 240], ["0", "1/3", "1.5"], ["4", "16,12"]
    return Steering.parse(*(chance.choice([None] * 4 + each) for each in options))


def seconds_of(piece):
    clock = meter.seconds(piece)
    notes = sorted(piece.notes, key=lambda note: (note.pitch, note.part, note.onset))
    return [clock(note.onset) for note in notes]


@pytest.mark.parametrize("seed", [*range(12), 35, 70])
def test_any_midi(seed):
    chance = random.Random(seed)
    piece, steering = any_midi(chance), any_steering(chance)
    score = quantise(piece, steering)
    assert all(0 <= n.onset <= n.onset + n.duration <= score.length for n in score.notes)
    assert not steering.meter or {s.text for s in score.signs if s.kind == "meter"} == {
        steering.meter
    }
    table = read(write_quantised(steering, "table", piece).data)
    assert values(quantise(table)) == values(score)
    barred = read(write_quantised(steering, "midi", piece).data)
    assert sorted(seconds_of(barred)) == pytest.approx(sorted(seconds_of(piece)), abs=0.005)
    for source in piece, table:
        written = read(bytes_of(separated(source), "kern"))
        assert len(written.notes) >= sum(note.duration > 0 for note in quantise(source).notes)
