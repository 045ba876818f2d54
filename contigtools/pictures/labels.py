"""The words and colours that all three views share."""

from collections import Counter
from string import ascii_lowercase

from contigtools.music.text import printable
from contigtools.pictures.roll import Roll, Span

GREY = "#5d6575"
UNSURE_COLOR = "#ffe270"
MOST_IN_A_LEGEND = 16


def caption(roll: Roll) -> str:
    """As in "3 voices · 120 notes · bars 1-8 · policy ga1 · 2 wrong links"."""
    separation = roll.separation
    lines = len({separation.voices[stroke.position] for stroke in roll.strokes})
    first, last = roll.bars[0].label, roll.bars[-1].label
    unsure, wrong = link_counts(roll)
    facts = [
        _counted(len(roll.contigs), "contig")
        if roll.kind == "fragment"
        else _counted(lines, roll.kind),
        _counted(len({stroke.position for stroke in roll.strokes}), "note"),
        f"bars {first}\N{EN DASH}{last}" if len(roll.bars) > 1 else f"bar {first}",
        separation.policy and f"policy {separation.policy}",
        unsure and _counted(unsure, "unsure link"),
        roll.judged and _counted(wrong, "wrong link"),
    ]
    return " · ".join(str(fact) for fact in facts if fact)


def link_counts(roll: Roll) -> tuple[int, int]:
    """How many links into the roll's notes are unsure, and how many are wrong."""
    marks = Counter[str]()
    for link in roll.links:
        if roll.start <= link.after.start < roll.end:
            marks.update(unsure=link.unsure, wrong=link.wrong)
    return marks["unsure"], marks["wrong"]


def legend(roll: Roll) -> dict[int, str]:
    """A name for each voice or fragment. Streams, and very many voices, get no legend."""
    lines = sorted({stroke.line for stroke in roll.strokes})
    if roll.kind == "stream" or len(lines) > MOST_IN_A_LEGEND:
        return {}
    return {line: line_name(roll, line) for line in lines}


def line_name(roll: Roll, line: int) -> str:
    """Voices are named as in a score, streams numbered, and fragments lettered as in the paper."""
    if roll.kind == "voice":
        return printable(roll.names[line])
    is_lettered = roll.kind == "fragment" and line <= len(ascii_lowercase)
    return f"{roll.kind.capitalize()} {ascii_lowercase[line - 1] if is_lettered else line}"


def connections(roll: Roll) -> list[Span]:
    """The contigs that were joined to the one before, labelled with that step, as in "c28"."""
    joined = (contig for contig in roll.contigs if contig.step and contig.start >= roll.start)
    return [contig._replace(label=f"c{contig.step}") for contig in joined]


def of_span(roll: Roll, span: Span) -> str:
    """A bar or contig that began before the roll is named in brackets."""
    return f"({span.label})" if span.start < roll.start else span.label


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
