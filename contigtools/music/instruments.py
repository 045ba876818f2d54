"""Which instrument a part is for, going by its names and its General MIDI program."""

import re
from functools import lru_cache
from typing import NamedTuple

from contigtools.music.piece import Part

PROGRAM_NAMES = (
    "Piano,Bright Piano,Electric Grand,Honky-tonk Piano,Electric Piano,Electric Piano,Harpsichord,"
    "Clavinet,Celesta,Glockenspiel,Music Box,Vibraphone,Marimba,Xylophone,Tubular Bells,Dulcimer,"
    "Drawbar Organ,Percussive Organ,Rock Organ,Organ,Reed Organ,Accordion,Harmonica,Bandoneon,"
    "Guitar,Steel Guitar,Jazz Guitar,Electric Guitar,Muted Guitar,Overdriven Guitar,"
    "Distortion Guitar,Guitar Harmonics,Acoustic Bass,Electric Bass,Picked Bass,Fretless Bass,"
    "Slap Bass,Slap Bass,Synth Bass,Synth Bass,Violin,Viola,Cello,Double Bass,Tremolo Strings,"
    "Pizzicato Strings,Harp,Timpani,Strings,Strings,Synth Strings,Synth Strings,Voice,Voice,Voice,"
    "Orchestra Hit,Trumpet,Trombone,Tuba,Muted Trumpet,Horn,Brass,Synth Brass,Synth Brass,"
    "Soprano Saxophone,Alto Saxophone,Tenor Saxophone,Baritone Saxophone,Oboe,English Horn,Bassoon,"
    "Clarinet,Piccolo,Flute,Recorder,Pan Flute,Blown Bottle,Shakuhachi,Whistle,Ocarina,"
    + "Synth Lead," * 8
    + "Synth Pad," * 8
    + "Synth Effect," * 8
    + "Sitar,Banjo,Shamisen,Koto,Kalimba,Bagpipe,Fiddle,Shanai,Tinkle Bell,Agogo,Steel Drums,"
    "Woodblock,Taiko,Melodic Tom,Synth Drum,Reverse Cymbal" + ",Sound Effect" * 8
).split(",")
_KEYBOARDS = frozenset((*range(9), *range(16, 22), 23))


class Instrument(NamedTuple):
    program: int
    code: str = ""  # Humdrum's, as in *Ivioln
    words: str = ""  # a pattern for the start of a word in its names

    @property
    def name(self) -> str:
        return PROGRAM_NAMES[self.program]

    @property
    def is_keyboard(self) -> bool:
        return self.program in _KEYBOARDS


SINGER = Instrument(
    52,
    "vox",
    r"sopr|mezzo|alt(o|[uv]s|i|\b)|contra(lto|tenor|\b)|tenor|bar[iy]to|bass(o|[uv]s|i|e|\b)"
    r"|(dis)?cant[ouv]|superius|voi[cx]|vox|vocal|voce|sing|cho(ir|r\b|rus)|coro|(wo)?men\b"
    r"|[satb]{1,4}\b",
)
PIANO = Instrument(0, "piano", r"piano|pno\b|pf\b|klavier|fortepiano|keyboard")
# The first that matches counts, so that an alto saxophone is no singer.
INSTRUMENTS = (
    PIANO,
    Instrument(6, "cemba", r"harpsichord|(clavi)?cembalo|clavecin"),
    Instrument(19, "organ", r"org(an|el|ue)"),
    Instrument(21, "accor", r"accordion|akkordeon"),
    Instrument(46, "arpa", r"harp|arpa|harfe"),
    Instrument(33, "bguit", r"bass gui?t|(electric|e) ?bass|bass electric"),
    Instrument(24, "guitr", r"guit|g[it]t?a?r\b|gitarr|chitarra"),
    Instrument(25, "mando", r"mandol|ukulele"),
    Instrument(24, "liuto", r"lute|laute|liuto"),
    Instrument(42, "cello", r"(violon)?cell|vlc|vc\b"),
    Instrument(43, "cbass", r"[ck]ontrabb?ass(?!oon)|(double|string) ?bass|violone"),
    Instrument(41, "viola", r"viola|bratsche|vla\b"),
    Instrument(40, "violn", r"viol[io]n|geige|vln?\b|fiddle"),
    Instrument(48, "", r"strings"),
    Instrument(72, "picco", r"piccolo"),
    Instrument(74, "blokf", r"recorder|blockfl"),
    Instrument(73, "flt", r"fl(u|û|au|ö)t"),
    Instrument(69, "cangl", r"english horn|cor anglais|corno inglese"),
    Instrument(68, "oboe", r"h?obo[ei]|hautbo"),
    Instrument(71, "clars", r"[ck]larinet"),
    Instrument(70, "fagot", r"(contra)?(bassoon|fagot)|basson"),
    Instrument(64, "saxS", r"sopr\w* sax|sax\w* sopr"),
    Instrument(66, "saxT", r"ten\w* sax|sax\w* ten"),
    Instrument(67, "saxR", r"bar\w* sax|sax\w* bar"),
    Instrument(65, "saxA", r"sax"),
    Instrument(56, "tromp", r"tr[uo]mpet|tromba|clarin[oi]|cornet"),
    Instrument(57, "tromt", r"trombon|posaune"),
    Instrument(58, "tuba", r"tuba|euphonium"),
    Instrument(60, "cor", r"horn|corn[oiu]|cor\b"),
    Instrument(47, "timpa", r"timpan|pauken"),
    Instrument(8, "clest", r"celesta"),
    Instrument(9, "glock", r"glockenspiel"),
    Instrument(11, "vibra", r"vibra[pf]|vibes"),
    Instrument(12, "marim", r"marimba"),
    Instrument(13, "xylo", r"[xs][iy]lo[pf]"),
    Instrument(22, "armon", r"harmonica"),
    Instrument(105, "banjo", r"banjo"),
    SINGER,
)


def instrument_of(part: Part) -> Instrument | None:
    """None if nothing tells. Program 0 does not: sequencers write it unless told otherwise."""
    named = instrument_named(part.name) or instrument_named(part.instrument)
    sounding = Instrument(part.program) if part.program else None
    if sounding and sounding.name == SINGER.name:
        sounding = SINGER
    is_doubtful = named and (named == SINGER or named.is_keyboard)
    if is_doubtful and sounding and not (sounding == SINGER or sounding.is_keyboard):
        return sounding  # a "Bass" that is plucked, or a "Piano" that a sequencer named
    return named or sounding


@lru_cache(maxsize=1024)
def instrument_named(text: str) -> Instrument | None:
    """A numbered "Voice 1" may be a fugue's, so it names no singer."""
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"voice \d", "", text.casefold())))
    found = (each for each in INSTRUMENTS if words and re.search(rf"\b(?:{each.words})", words))
    return next(found, None)


def name_for_sound(sound: str) -> str:
    """For an identifier, such as `voice.alto` or `Choir_Aahs`. Empty if it is not known."""
    instrument = instrument_named(sound)
    is_sung = instrument != SINGER or re.search("(?i)voice|choir", sound)  # not `pluck.bass`
    return instrument.name if instrument and is_sung else ""


def title_of(part: Part) -> str:
    """What to call the part; empty if nothing is known of it."""
    by_program = "" if part.program is None else PROGRAM_NAMES[part.program]
    return part.name or part.instrument or by_program


def program_of(part: Part) -> int | None:
    instrument = instrument_of(part)
    return instrument.program if instrument and part.program is None else part.program
