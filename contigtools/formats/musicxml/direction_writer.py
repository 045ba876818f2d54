"""The <direction> element for each sign and marking. A NUL stands where its offset will go."""

from __future__ import annotations

from contigtools.formats.musicxml import tags
from contigtools.formats.musicxml.vocabulary import HAIRPINS, OCTAVE_SHIFTS
from contigtools.music.piece import Direction, SignKind
from contigtools.music.signs import jump_of

_WEDGES = {sign: name for name, sign in HAIRPINS.items()}
_SHIFTS = {line: shift for shift, line in OCTAVE_SHIFTS.items()}
_JUMP_SOUNDS = {
    "da capo": 'dacapo="yes"',
    "dal segno": 'dalsegno="segno"',
    "to coda": 'tocoda="coda"',
    "fine": 'fine="yes"',
}


def direction(content: str, placement: str, sound: str = "") -> str:
    return (
        f'<direction placement="{placement}"><direction-type>{content}</direction-type>'
        f"\0{sound}</direction>"
    )


def marking(item: Direction, *, is_between: bool, is_sung: bool) -> str:
    """Words stand above a staff, but between those of a grand staff."""
    _, kind, text, _ = item
    side = "above" if is_sung else "below"  # clear of the syllables
    if kind == "dynamic":
        return direction(tags.dynamics(text), side)
    if kind == "hairpin":
        return direction(f'<wedge type="{_WEDGES.get(text, "stop")}"/>', side)
    if kind == "pedal":
        return direction(
            f'<pedal type="{"stop" if text[0] == "X" else "start"}" line="yes"/>', "below"
        )
    if kind == "octave":
        way, size = _SHIFTS[text.removeprefix("X")]
        shift = f'<octave-shift type="{"stop" if text[0] == "X" else way}" size="{size}"/>'
        return direction(shift, "above" if way == "down" else "below")
    return direction(
        tags.tag("words", text, **{"font-style": "italic"}), "below" if is_between else "above"
    )


def score_signs(signs: dict[SignKind, str]) -> list[str]:
    """For the signs of one time that stand above the top staff, but for a jump."""
    found = []
    if "rehearsal" in signs:
        found.append(direction(tags.tag("rehearsal", signs["rehearsal"]), "above"))
    if name := signs.get("landmark"):
        found.append(direction(f"<{name}/>", "above", f'<sound {name}="{name}"/>'))
    sound = f'<sound tempo="{signs["tempo"]}"/>' if "tempo" in signs else ""
    if "tempo_words" in signs:
        words = tags.tag("words", signs["tempo_words"], **{"font-weight": "bold"})
        found.append(direction(words, "above", sound))
    elif sound:
        beat = f"<beat-unit>quarter</beat-unit><per-minute>{float(signs['tempo']):.0f}</per-minute>"
        found.append(direction(f"<metronome>{beat}</metronome>", "above", sound))
    return found


def jump(words: str) -> str:
    sound = f"<sound {_JUMP_SOUNDS[jump_of(words)]}/>"
    return direction(tags.tag("words", words, justify="right"), "above", sound)
