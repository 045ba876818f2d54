"""Reads what surrounds the notes: interpretations, barlines and comments."""

import re
from collections import Counter, defaultdict

from contigtools.errors import InputError
from contigtools.formats.humdrum.syntax import parse_reference
from contigtools.formats.kern.instruments import described
from contigtools.formats.kern.spines import Spine, Track, number_layers
from contigtools.limits import MAX_BARS
from contigtools.music.piece import Barline, Direction, Part, Piece, Sign, SignKind
from contigtools.music.signs import SIGN_TEXTS, is_direction, is_sign

# How each sign is written: what stands before and after its text.
SIGN_AFFIXES: dict[SignKind, tuple[str, str]] = {
    "section": ("*>", ""),
    "key_signature": ("*k[", "]"),
    "key": ("*", ""),
    "meter": ("*M", ""),
    "mensuration": ("*met(", ")"),
    "tempo": ("*MM", ""),
}
VOICE_TAG, STREAM_TAG = "*Voice:", "*stream:"
# Instructions that would act on other spines than they were written for.
_FOR_THESE_SPINES = re.compile(r"(X?filter|system-decoration|muse2ps)(-.*|[0-9]*)")
_BARLINE = re.compile(r"=(=*)([0-9]{1,9}[a-z]?)?(.*)")
_STAVES = re.compile(r"\*staff([0-9]{1,4}(?:/[0-9]{1,4})*)")
_TAG = re.compile(r"\*(?:Voice|stream):([0-9]{1,9})")


def parse_sign(field: str) -> tuple[SignKind, str] | None:
    for kind, (before, after) in SIGN_AFFIXES.items():
        if field.startswith(before) and field.endswith(after):
            text = field[len(before) : len(field) - len(after)]
            if kind == "key":
                text = text.removesuffix(":") if ":" in text else ""
            if SIGN_TEXTS[kind].fullmatch(text):
                return kind, text
    return None


class Context:
    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        self._in_force: dict[SignKind, dict[Track, str]] = defaultdict(dict)
        self._latest: dict[SignKind, str] = {}
        self._repeated_section = ""
        self.tags: dict[int, list[tuple[int, int]]] = defaultdict(list)  # part: (time, voice)

    def interpret(self, spines: list[Spine], fields: list[str], time: int) -> None:
        stated: dict[SignKind, set[str]] = defaultdict(set)
        for spine, field in zip(spines, fields, strict=True):
            if field == "*":
                continue
            if staves := _STAVES.fullmatch(field):
                spine.track.staves = tuple(map(int, staves[1].split("/")))
            elif spine.track.kind != "kern":
                continue
            elif sign := parse_sign(field):
                self._in_force[sign[0]][spine.track] = sign[1]
                stated[sign[0]].add(sign[1])
            else:
                self._describe_spine(spine, field, time)
        if any(field.startswith("*S/") for field in fields):
            number_layers(spines)
        for kind in sorted(stated):
            self._add_sign(kind, stated[kind], time)

    def _describe_spine(self, spine: Spine, field: str, time: int) -> None:
        if field.startswith("*clef"):
            spine.percussion = field.startswith("*clefX")
        elif field.startswith("*I"):
            part = described(self._piece.parts.get(spine.track.part, Part()), field)
            if part != Part():
                self._piece.parts[spine.track.part] = part
        elif field.startswith("*S/"):
            spine.ossia = field == "*S/ossia" or (
                spine.layer > 0 and field not in ("*S/sic", "*S/fin")
            )
        elif tag := _TAG.fullmatch(field):
            self.tags[spine.track.part].append((time, int(tag[1])))
        for kind in "pedal", "octave":
            if is_direction(kind, text := field[1:].removesuffix("*")):
                self._piece.directions.append(Direction(time, kind, text, (spine.track.part,)))

    def _add_sign(self, kind: SignKind, stated: set[str], time: int) -> None:
        """Where parts differ, the score takes what most of them have, whatever their order."""
        text = min(stated)
        if kind not in ("section", "tempo"):
            votes = Counter(self._in_force[kind].values())
            text = min(votes, key=lambda text: (-votes[text], text not in stated, text))
            if stated != {text}:
                name = "mensuration sign" if kind == "mensuration" else kind.replace("_", " ")
                self._piece.left_out[f"{name}s of single parts"] += len(stated - {text})
            if text == self._latest.get(kind) and text not in stated:
                return
        self._latest[kind] = text
        self._piece.signs.append(Sign(time, kind, text))
        if kind == "section" and "[" not in text:
            self._add_ending(text, time)

    def _add_ending(self, label: str, time: int) -> None:
        """Sections A1 and A2 after A are its numbered endings."""
        number = label.removeprefix(self._repeated_section)
        if not (self._repeated_section and number != label and number.isdecimal()):
            number, self._repeated_section = "", label
        if number != self._latest.get("ending", ""):
            self._latest["ending"] = number
            self._piece.signs.append(Sign(time, "ending", number))

    def add_barline(self, spines: list[Spine], fields: list[str], time: int) -> None:
        texts = set(fields)
        if len(texts) > 1:
            pairs = zip(spines, fields, strict=True)
            texts = {field for spine, field in pairs if spine.track.kind == "kern"}
            for text in sorted(texts):
                if text[0] != "=" and re.search("[a-gA-Gr]", text):  # other slips lose nothing
                    raise InputError(f"{text[:40]!r} in a record of barlines")
            texts = {text for text in texts if text[0] == "="} or {fields[0]}
        match = _BARLINE.match(max(texts, key=lambda text: (len(text), text)))
        assert match
        style = "=" * bool(match[1]) + "".join(sign for sign in match[3] if sign in ":|!-;'`")
        self._piece.barlines.append(Barline(time, match[2] or "", style))
        if len(self._piece.barlines) > MAX_BARS:
            raise InputError(f"more than {MAX_BARS:,} bars")

    def add_global_comment(self, line: str, time: int, *, in_music: bool) -> None:
        piece = self._piece
        reference = parse_reference(line)
        if reference and _FOR_THESE_SPINES.fullmatch(reference[0]):
            piece.left_out["filter records"] += reference[0] == "filter"  # others act on request
        elif reference:
            is_tempo = reference[0] == "OMD" and reference[1] != ""
            if is_tempo and (in_music or not time):
                self._add_tempo_words(reference[1], time)
            if not (is_tempo and in_music):
                piece.references.append(reference)
        elif self._add_score_sign(line, time):
            return
        elif words := _words(line):
            if ":B:" in line:  # bold
                self._add_tempo_words(words, time)
            else:
                piece.directions.append(Direction(time, "words", words, (1,)))
        elif _is_remark(line) and not line.startswith("!!!!"):
            piece.left_out["comments"] += 1

    def _add_score_sign(self, comment: str, time: int) -> bool:
        """Whether it is a layout comment for a rehearsal mark, a segno, a coda or a jump."""
        piece, words, mark = self._piece, _words(comment), _words(comment, "REH")
        if mark:
            piece.signs.append(Sign(time, "rehearsal", mark))
        elif words in ("[segno]", "[coda]"):
            piece.signs.append(Sign(time, "landmark", words[1:-1]))
        elif is_sign("jump", words):
            is_in_the_bar = bool(piece.barlines) and piece.barlines[-1].time == time
            piece.signs.append(Sign(time + is_in_the_bar, "jump", words))
        else:
            return False
        return True

    def _add_tempo_words(self, words: str, time: int) -> None:
        sign = Sign(time, "tempo_words", words)
        if sign not in self._piece.signs[-16:]:
            self._piece.signs.append(sign)

    def add_local_comments(self, spines: list[Spine], fields: list[str], time: int) -> None:
        for spine, field in zip(spines, fields, strict=True):
            track = spine.track.owner
            if field[0] != "!":
                raise InputError(f"{field[:40]!r} in a record of local comments")
            if self._add_score_sign(field, time):
                continue
            if track and (words := _words(field)):
                self._piece.directions.append(Direction(time, "words", words, (track.part,)))
            elif _is_remark(field):
                self._piece.left_out["comments"] += 1


def _words(comment: str, kind: str = "TX") -> str:
    """The text of a layout comment, such as !LO:TX."""
    if not comment.lstrip("!").startswith(f"LO:{kind}:"):
        return ""
    return comment.partition(":t=")[2].partition(":")[0].replace("&colon;", ":").strip()


def _is_remark(comment: str) -> bool:
    text = comment.lstrip("! ")
    return bool(text) and not text.startswith(("LO:", "linebreak:", "pagebreak:"))
