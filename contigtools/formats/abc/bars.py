"""Makes one row of barlines and signs from those of all voices."""

from __future__ import annotations

from collections.abc import Iterator

from contigtools.errors import InputError
from contigtools.formats.abc.clock import Ends
from contigtools.formats.abc.events import Mark, MarkKind, Voice
from contigtools.limits import MAX_BARS
from contigtools.music.meter import Meters
from contigtools.music.piece import Barline, Piece, Sign
from contigtools.music.signs import is_sign

_STYLES = {"||": "||", "|]": "|!", "||]": "|!", "[|": "!|", "[|]": "-"}
_HOLDING = ("meter", "mensuration", "key_signature", "key")


def add_bars_and_signs(piece: Piece, marks: dict[Voice, list[Mark]], ends: Ends) -> None:
    """Where voices disagree, the one with most barlines gives the bars and meters, and the first
    that does not transpose gives the keys; each for as long as it lasts."""
    barred = sorted(
        marks, key=lambda voice: -len({m.time for m in marks[voice] if m.kind == "bar"})
    )
    in_c = sorted(marks, key=lambda voice: voice.unpitched or voice.transposition[1] % 12 > 0)

    def leading(voices: list[Voice], *kinds: str) -> Iterator[Mark]:
        reached: dict[int, int] = {}  # by passage
        for voice in voices:
            own = marks[voice]
            yield from (m for m in own if m.kind in kinds and m.time >= reached.get(m.passage, 0))
            for passage in {mark.passage for mark in own}:
                reached[passage] = max(reached.get(passage, 0), ends.get((voice, passage), 0))

    everywhere = [mark for voice in reversed(marks) for mark in marks[voice]]
    styles = {mark.time: "" for mark in leading(barred, "bar")}
    for mark in everywhere:
        if mark.kind == "bar" and (mark.time in styles or ":" in mark.text):
            styles[mark.time] = _joined(styles.get(mark.time, ""), _style(mark.text))
    if len(styles) > MAX_BARS + 1:
        raise InputError(f"the piece has more than {MAX_BARS:,} bars")
    texts = {
        (mark.time, mark.kind): mark.text
        for mark in (
            *leading(barred, "meter", "mensuration"),
            *leading(in_c, "key_signature", "key"),
            *(mark for mark in everywhere if mark.text and mark.kind not in _HOLDING),
        )
        if mark.time < piece.length
    }
    endings = {time for time, kind in texts if kind == "ending"}
    styles = dict(sorted((dict.fromkeys([*endings, piece.length], "") | styles).items()))
    in_ending = False
    for time, style in styles.items():
        if in_ending and time not in endings and (style not in ("", "-") or time == piece.length):
            texts[time, "ending"], in_ending = "", False
        in_ending |= time in endings
    _add_signs(piece, texts)
    _add_barlines(piece, styles)


def _style(text: str) -> str:
    """A barline in kern."""
    text = text.removeprefix(".")
    closes, opens = text.startswith(":"), text.endswith(":")
    return _joined(":|!" * closes, "!|:" * opens) or _STYLES.get(text, "")


def _joined(first: str, second: str) -> str:
    """The one barline that two at the same time make."""
    closes, opens = ":|" in first or ":|" in second, "|:" in first or "|:" in second
    if closes or opens:
        return ":|" * closes + "!" + "|:" * opens
    return second or first


def _add_signs(piece: Piece, texts: dict[tuple[int, MarkKind], str]) -> None:
    holding: dict[MarkKind, str] = {}
    for (time, kind), text in sorted(texts.items(), key=lambda item: item[0][0]):
        repeated = kind in _HOLDING and holding.get(kind) == text
        if not repeated and (text or kind != "mensuration") and is_sign(kind, text):
            piece.signs.append(Sign(time, kind, text))
        holding[kind] = text


def _add_barlines(piece: Piece, styles: dict[int, str]) -> None:
    """Number the bars. A pickup has no number, nor has the rest of a bar after a repeat sign."""
    meters = Meters(piece)
    opening = styles.pop(0, "")
    times = list(styles)
    has_pickup = len(times) > 1 and times[0] < meters.bar_length(0)
    if not has_pickup:
        piece.barlines.append(Barline(0, "1", opening if ":" in opening else "-"))
    elif opening.endswith(":"):
        piece.barlines.append(Barline(0, "", "!|:"))
    number, start = 1 - has_pickup, None if has_pickup else 0
    for time, end in zip(times, times[1:], strict=False):
        if styles[time] and start is not None and end - start <= meters.bar_length(start):
            piece.barlines.append(Barline(time, "", styles[time]))
        else:
            number, start = number + 1, time
            piece.barlines.append(Barline(time, str(number), styles[time]))
    closing = styles.get(piece.length, "")
    piece.barlines.append(Barline(piece.length, "", "=" if closing == "|!" else closing))
