"""Damage to MEI and MusicXML that leaves them well formed."""

from copy import deepcopy
from typing import NamedTuple
from xml.etree import ElementTree


class Vocabulary(NamedTuple):
    music: str  # the path of the elements to damage
    tags: str
    attributes: str
    values: str


MEI = Vocabulary(
    ".//{*}body//*",
    "note chord rest space mRest multiRest mRpt mRpt2 multiRpt beatRpt halfmRpt tuplet tupletSpan "
    "graceGrp bTrem fTrem app del ossia measure staff layer section ending scoreDef staffGrp "
    "staffDef keySig meterSig meterSigGrp tie slur hairpin octave tempo arpeg fermata mdiv tabGrp "
    "harm fing fingGrp clef",
    "n dur dots num numbase oct pname accid tie grace staff layer tstamp tstamp2 startid endid "
    "copyof sameas tuplet slur count unit sig meter.count meter.unit trans.semi tab.course "
    "tab.fret stem.mod unitdur beatdef mm right metcon loc shape",
    "0 1 2 3 4 8 37 -1 1.5 1e9 99999 i t m1 s x c 3f 1m+2 9m+9 #a #b breve false rptboth perc C7 ٣",
)
MUSICXML = Vocabulary(
    ".//*",
    "note chord rest grace cue backup forward duration divisions voice staff staves dot tie tied "
    "time-modification actual-notes tuplet tremolo slur wedge pedal octave-shift sound metronome "
    "transpose chromatic alter octave fifths beats beat-type senza-misura measure part barline "
    "repeat ending lyric offset unpitched measure-repeat multiple-rest harmony degree fingering",
    "id number type implicit tempo direction times size print-object location new-page",
    "0 1 2 3 4 7 37 -1 -9 0.5 1.5 1e9 99999 nan 3+2 start stop single yes no backward 128th "
    "breve P1 H TAB ٣",
)


def damaged(vocabulary, sample, pick):
    try:
        root = ElementTree.fromstring(sample)
    except ElementTree.ParseError:  # damaged already
        return sample
    elements = root.findall(vocabulary.music) or [root]
    for _ in range(pick.choice([1, 2, 4, 8])):
        element, other = pick.choice(elements), pick.choice(elements)
        value = pick.choice([*vocabulary.values.split(), "", *other.attrib.values()])
        match pick.randrange(8):
            case 0:
                element.tag = pick.choice(vocabulary.tags.split())
            case 1:
                element.insert(pick.randrange(3), deepcopy(other))
            case 2:
                element.attrib.pop(pick.choice([*element.attrib, ""]), None)
            case 3:
                element.set(pick.choice([*element.attrib, "n"]), value)
            case 4:
                element.set(pick.choice(vocabulary.attributes.split()), value)
            case 5:
                element[:] = [child for child in element if pick.random() < 0.7]
            case _:
                element.text = value
    return ElementTree.tostring(root)
