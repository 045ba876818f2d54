"""Settles ties and accidentals, which depend on what came before."""

from __future__ import annotations

from collections import Counter, defaultdict

from contigtools.formats.mei.events import ScoreBar, Tone
from contigtools.formats.mei.values import alter_of

_ENOUGH = 32  # implied accidentals in a row that have @accid.ges: then the file spells them out


class PitchContext:
    """Takes a movement's bars in order."""

    def __init__(self) -> None:
        self._held: dict[tuple[object, ...], dict[tuple[str, str], Tone]] = defaultdict(dict)
        self._octaves: dict[tuple[str, str], str] = {}  # the latest in each layer
        self._run: Counter[str] = Counter()  # by what implies the accidentals
        # Of "key" and "bar", those whose accidentals the file does not leave to the reader. There a
        # note with none is natural, as where a converter has lost a change of key.
        self.spelled_out: set[str] = set()

    def take(self, bar: ScoreBar) -> None:
        self._bar = bar
        self._printed: dict[tuple[str, str, str], int] = {}  # by staff, step and octave
        for event in bar.events():
            voice = event.place.state.name, event.layer
            for tone in event.tones:
                get = tone.element.get
                octave = get("oct") or get("oct.ges")
                tone.octave = octave or self._octaves.get(voice, event.place.state.octave)
                self._octaves[voice] = tone.octave
                self._alter(tone, self._tie(tone, voice))

    def _alter(self, tone: Tone, held: Tone | None) -> None:
        """As the note says, or else its tie, the bar's accidentals or the key."""
        element = tone.element
        printed, heard, lasts = element.get("accid"), element.get("accid.ges"), True
        if len(element):
            for sign in element.findall("accid"):
                printed = sign.get("accid") or printed
                heard = sign.get("accid.ges") or heard
                lasts = sign.get("func") != "edit"
        line = tone.staff(), tone.step(), tone.octave
        stated = alter_of(heard or printed)
        if printed:
            tone.alter = stated or 0
            if lasts:
                self._printed[line] = tone.alter
        elif stated is None and (earlier := tone.repeats or held):
            tone.alter, tone.implied_by = earlier.alter, earlier.implied_by
        else:
            by = "bar" if line in self._printed else "key"
            implied = self._printed[line] if by == "bar" else self._in_key(tone, line)
            if implied:
                self._run[by] = 0 if stated is None else self._run[by] + 1
                if self._run[by] == _ENOUGH:
                    self.spelled_out.add(by)
            tone.alter, tone.implied_by = (implied, by) if stated is None else (stated, "")

    def _in_key(self, tone: Tone, line: tuple[str, str, str]) -> int:
        shown = self._bar.staves.get(line[0], tone.event.place)
        key = shown.key_at(tone.event.onset)
        return key.alters.get(line[1], 0) if key else 0

    def _tie(self, tone: Tone, voice: tuple[str, str]) -> Tone | None:
        """Settle a tone's ties; return the tone that it continues."""
        event, place = tone.event, tone.event.place
        if ties := tone.element.get("tie") or event.element.get("tie"):
            tone.tied_on |= "i" in ties or "m" in ties
            tone.tied_back |= "t" in ties or "m" in ties
        if tone.repeats and not _ends_bar(tone.repeats):
            tone.tied_on |= tone.repeats.tied_on
        if not self._held and not tone.tied_on:
            return None
        key = id(place.seat.part), tone.position()
        held = None
        if waiting := self._held.get(key):
            own = waiting.get(voice)
            if own and _leads_to(own, tone):
                held, tone.tied_back = own, True  # many files mark only where a tie starts
            elif tone.tied_back:
                held = own or next(reversed(waiting.values()))
            if not event.grace:
                waiting.pop(voice, None)
            if not waiting:
                del self._held[key]
        if tone.tied_on:
            self._held[key][voice] = tone
        return held


def _ends_bar(tone: Tone) -> bool:
    return tone.event.onset + tone.event.length >= tone.event.place.bar.length


def _leads_to(first: Tone, second: Tone) -> bool:
    before, after = first.event, second.event
    if before.place.index == after.place.index:
        return before is not after and before.onset + before.length == after.onset
    return before.place.index + 1 == after.place.index and not after.onset
