"""The signs of a piece as kern interpretations."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from operator import itemgetter

from contigtools.formats.humdrum.syntax import one_line
from contigtools.formats.kern.context import SIGN_AFFIXES
from contigtools.formats.kern.token_text import comment_text, words_comment
from contigtools.music.piece import Sign, SignKind

_ORDER = [*SIGN_AFFIXES, "rehearsal", "landmark", "tempo_words"]
_time = itemgetter(0)


def interpretation(sign: Sign) -> str:
    before, after = SIGN_AFFIXES[sign.kind]
    return one_line(before + sign.text + after) + ":" * (
        sign.kind == "key" and ":" not in sign.text
    )


def layout_comment(sign: Sign) -> str:
    """The global comment for a sign that has no interpretation."""
    if sign.kind == "rehearsal":
        return "!!LO:REH:t=" + comment_text(sign.text)
    if sign.kind == "landmark":
        return f"!!LO:TX:a:t=[{sign.text}]"
    return "!!" + words_comment(sign.text, "rj" if sign.kind == "jump" else "B")


class ScoreSigns:
    def __init__(self, signs: list[Sign]) -> None:
        self.jumps = [(sign.time - 1, sign) for sign in signs if sign.kind == "jump"]  # end a bar
        signs = [sign for sign in signs if sign.kind != "jump"]
        self._signs = sorted(
            _endings_as_sections(signs), key=lambda sign: (sign.time, _ORDER.index(sign.kind))
        )
        self._by_kind: dict[SignKind, list[Sign]] = defaultdict(list)
        for sign in self._signs:
            self._by_kind[sign.kind].append(sign)

    def opening(self, time: int) -> list[Sign]:
        """What a score that starts at `time` has to state."""
        if not time:
            return self.between(0, 1)
        kinds = [self._by_kind[kind] for kind in SIGN_AFFIXES if kind != "section"]
        return [signs[at - 1] for signs in kinds if (at := bisect_right(signs, time, key=_time))]

    def between(self, start: int, end: int) -> list[Sign]:
        signs = self._signs
        return signs[bisect_left(signs, start, key=_time) : bisect_left(signs, end, key=_time)]


def _endings_as_sections(signs: list[Sign]) -> list[Sign]:
    """Kern has no endings but sections named A1 and A2 after a section A."""
    labelled = {sign.time for sign in signs if sign.kind == "section"}
    numbered = {sign.time for sign in signs if sign.kind == "ending" and sign.text}
    written, label = [], ""
    for sign in signs:
        if sign.kind != "ending":
            written.append(sign)
            label = sign.text if sign.kind == "section" and "[" not in sign.text else label
        elif sign.time not in labelled and (sign.text or sign.time not in numbered):
            if not label:
                label = "A"
                written.append(Sign(0, "section", label))
            number = re.search("[0-9]+", sign.text)
            if not number:
                label = chr(ord(label) + 1) if re.fullmatch("[A-Y]", label) else label + "x"
            written.append(Sign(sign.time, "section", label + (number[0] if number else "")))
    return written
