"""Chords, barlines and words as kern fields."""

from functools import lru_cache

from contigtools.formats.humdrum.syntax import one_line
from contigtools.music.piece import Barline
from contigtools.notation.layout import Beam, Chord

_BEAMS = {"begin": "L", "continue": "", "end": "J", "forward hook": "K", "backward hook": "k"}
_STEMS = {1: "/", -1: "\\", 0: ""}
_CURVES = {("slur", True): "(", ("slur", False): ")", ("phrase", True): "{", ("phrase", False): "}"}


@lru_cache(maxsize=1024)
def _beam_signs(beams: tuple[Beam, ...]) -> str:
    return "".join(_BEAMS[beam] for beam in beams)


def chord_token(chord: Chord) -> str:
    if not chord.heads:
        return chord.rhythm + ("ryy" if chord.hidden else "r;" if chord.fermata else "r")
    members = []
    for head in chord.heads:
        marks = head.marks
        if not chord.duration:
            marks = marks.replace("Q", "qq")  # humlib gives the older Q a duration
            marks += "q" * ("q" not in marks)
        elif marks:
            marks = marks.replace("q", "").replace("Q", "")
        unpitched = "" if head.note.drum is None else "R"
        text = f"{chord.rhythm}{head.note.spelling}{unpitched}{marks}{_STEMS[chord.stem]}"
        if head.tied_back:
            text += "_" if head.tied_on else "]"
        elif head.tied_on:
            text = "[" + text
        members.append(text)
    if chord.beams:
        members[-1] += _beam_signs(chord.beams)
    for kind, level, starts, _ in chord.curves:
        sign = "&" * level + _CURVES[kind, starts]
        members[0] = sign + members[0] if starts else members[0] + sign
    return " ".join(members)


def barline_token(barline: Barline) -> str:
    number = "" if barline.style.startswith("=") else "".join(filter(str.isalnum, barline.number))
    return f"={number}{barline.style}"


def text_token(text: str) -> str:
    """A syllable or label that cannot be taken for a null token, a comment or a barline."""
    words = ["&#46;" if word == "." else word for word in one_line(text).split()]
    token = " ".join(words) or "."
    return f"&#{ord(token[0])};{token[1:]}" if token[0] in "!*=" else token


def words_comment(words: str, style: str) -> str:
    """A layout comment, less its leading exclamation marks."""
    return f"LO:TX:a:{style}:t=" + comment_text(words)


def comment_text(words: str) -> str:
    return " ".join(one_line(words).split()).replace(":", "&colon;")
