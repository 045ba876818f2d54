"""Cuts a line of music into tokens. Each group is named for the method of `Music` that takes it."""

import re

from contigtools.formats.abc.values import LENGTH, PITCH

_ENDING = r"[1-9](?:[-,][0-9]{1,2})*"
TOKEN = re.compile(
    rf"""[\s`$\\]*+(?:
    (?P<note>(?P<pitch>{PITCH})(?P<length>{LENGTH}))
    |(?P<rest>[zx](?P<rest_length>{LENGTH}))
    |(?P<bar>(?P<style>\.?(?::*+(?:\||\[(?=[|:]))|::|:\]|\](?=\|))(?:[|:\]]|\[(?=\|))*+)
        (?P<number>{_ENDING})?)
    |(?P<field>\[[A-Za-z]:(?!\|)[^\[\]]*+\])
    |(?P<ending>\[(?:{_ENDING}|"[^"]*+"(?![^|\[\]]*+\])))
    |(?P<chord_start>\[)
    |(?P<tuplet>\([1-9][0-9]?(?::[0-9]{{0,2}}){{0,2}})
    |(?P<overlay>\(&|&\)|&+)
    |(?P<slur_start>\.?\([,']?)
    |(?P<slur_end>\))
    |(?P<tie>\.?-[,']?)
    |(?P<broken>>{{1,3}}|<{{1,3}})
    |(?P<grace_start>\{{/?)
    |(?P<grace_end>\}})
    |(?P<bars_of_rest>[ZX][0-9]{{0,9}})
    |(?P<text>"(?:[^"\\]|\\"(?=[AEIOUYaeiouy][^"]*")|\\)*+")
    |(?P<old_chord>\+(?!f+\+)(?:{PITCH}{LENGTH}\ ?){{2,12}}\+)
    |(?P<decoration>![^!\s|\[\]]{{1,40}}!|!(?=[^!|]{{0,40}}[h-tw])[^!|\[\]"]{{1,40}}!
        |\+[^+\s|\[\]]{{1,40}}\+)
    |(?P<symbol>[.~H-Wh-w])
    |(?P<space>y[0-9]*|[!*]|$)
    |(?P<stray>.))""",
    re.VERBOSE,
)
CHORD_END = re.compile(rf"\s*+(?P<chord_end>\]{LENGTH})")


def note_count(text: str) -> int:
    """How many notes a line outside the tune has, if it looks like music; else 0."""
    if "|" not in text:
        return 0
    kinds = [token.lastgroup for token in TOKEN.finditer(text)]
    notes = kinds.count("note")
    return notes if notes > 2 * (kinds.count("symbol") + kinds.count("stray")) else 0


def is_prose(text: str, symbols: dict[str, str]) -> bool:
    """Whether a line within the tune is words: no barline, and letters that mean nothing."""
    if "|" in text:
        return False
    letters = (token["symbol"] for token in TOKEN.finditer(text))
    return sum(letter not in symbols for letter in letters if letter) > 2
