"""Prints a score of any size: python -m tests.tools.bench.made_up FORM VOICES NOTES [PIECES]"""

import math
import random
import sys

from tests.tools.counterpoint import compose


def kern(voices, notes, pieces=1):
    return "\n".join(compose(1 + seed % 50, voices, notes).kern() for seed in range(pieces))


def played(voices, notes):
    """A table in seconds, with rubato."""
    chance, rows = random.Random(1), ["onset\toffset\tpitch"]

    def seconds(time):
        return 1 + 0.6 * time + 0.5 * math.sin(time / 5) + chance.gauss(0, 0.01)

    for onset, duration, pitch, _ in compose(1, voices, notes).notes:
        start, end = seconds(onset), seconds(onset + 0.9 * duration)
        rows.append(f"{start:.3f}\t{max(end, start + 0.03):.3f}\t{pitch}")
    return "\n".join(rows)


def abc(voices, notes):
    bars = notes // voices // 4
    lines = (f"V:{n + 1} octave={1 - n}\n" + "CEDG|\n" * bars for n in range(voices))
    return "X:1\nM:4/4\nL:1/4\nK:C\n" + "".join(lines)


def mei(voices, notes):
    def staff(n):
        heads = "".join(f'<note dur="4" oct="{6 - n}" pname="{step}"/>' for step in "cedg")
        return f'<staff n="{n}"><layer>{heads}</layer></staff>'

    numbers = range(1, voices + 1)
    staves = "".join(f'<staffDef n="{n}"/>' for n in numbers)
    bars = f"<measure>{''.join(map(staff, numbers))}</measure>\n" * (notes // voices // 4)
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>'
        f'<scoreDef meter.count="4" meter.unit="4"><staffGrp>{staves}</staffGrp></scoreDef>'
        f"<section>{bars}</section></score></mdiv></body></music></mei>"
    )


if __name__ == "__main__":
    form = {each.__name__: each for each in (kern, played, abc, mei)}[sys.argv[1]]
    print(form(*map(int, sys.argv[2:])))
