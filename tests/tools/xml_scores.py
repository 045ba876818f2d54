"""Small MusicXML scores for tests, and ways to compare pieces."""

from collections import Counter
from fractions import Fraction
from pathlib import Path


def note(pitch, duration, before="", after="", voice=1):
    """`pitch` is like "F#4" or "Bb3"; None makes a rest."""
    sound = "<rest/>"
    if pitch:
        alter = {"#": "<alter>1</alter>", "b": "<alter>-1</alter>"}.get(pitch[1], "")
        sound = f"<pitch><step>{pitch[0]}</step>{alter}<octave>{pitch[-1]}</octave></pitch>"
    length = "" if duration is None else f"<duration>{duration}</duration>"
    return f"<note>{before}{sound}{length}<voice>{voice}</voice>{after}</note>"


def attributes(inner="", divisions=1, meter="4/4"):
    beats, unit = meter.split("/")
    time = f"<time><beats>{beats}</beats><beat-type>{unit}</beat-type></time>"
    return f"<attributes><divisions>{divisions}</divisions>{time}{inner}</attributes>"


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


def score(*parts):
    """Each part is a list of its measures' contents."""
    body = "".join(
        f'<part id="P{index}">'
        + "".join(f'<measure number="{n}">{bar}</measure>' for n, bar in enumerate(part, 1))
        + "</part>"
        for index, part in enumerate(parts)
    )
    return f"<score-partwise>{body}</score-partwise>".encode()


def notes_of(piece):
    """Onset, duration and pitch in quarters, sorted."""
    quarter = piece.ticks_per_quarter
    return sorted(
        (Fraction(item.onset, quarter), Fraction(item.duration, quarter), item.pitch)
        for item in piece.notes
    )


def markings_of(piece):
    counts = Counter(direction.kind for direction in piece.directions)
    for head in (head for item in piece.notes for head in item.heads):
        counts.update(head.marks)
        counts["slurs"] += sum(span.starts for span in head.spans)
        counts["syllables"] += sum(map(bool, head.lyrics))
    return +counts


def cases(pattern):
    return sorted((Path(__file__).parents[1] / "cases" / "reading").glob(pattern))


def answer(case):
    """The notes that a case must give, as `notes_of` gives them."""
    rows = case.with_suffix(".notes.tsv").read_text().splitlines()[1:]
    return sorted(tuple(map(Fraction, row.split())) for row in rows)
