"""Feeds damaged MEI to its reader, and checks that whatever it accepts is a sound piece.

    python -m tests.tools.fuzz_mei SECONDS FILE...

Anything but a result or an InputError is printed with the seed that makes it.
"""

import random
import sys
import time
import traceback
from copy import deepcopy
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

from contigtools.errors import InputError
from contigtools.formats.mei.reader import read

TAGS = (
    "note chord rest space mRest multiRest mRpt mRpt2 multiRpt beatRpt halfmRpt tuplet tupletSpan "
    "graceGrp bTrem fTrem app del ossia measure staff layer section ending scoreDef staffGrp "
    "staffDef keySig meterSig meterSigGrp tie slur hairpin octave tempo arpeg fermata mdiv tabGrp"
)
NAMES = (
    "n dur dots num numbase oct pname accid tie grace staff layer tstamp tstamp2 startid endid "
    "copyof sameas tuplet slur count unit sig meter.count meter.unit trans.semi tab.course "
    "tab.fret stem.mod unitdur beatdef mm right metcon"
)
VALUES = "0 1 2 3 4 8 37 -1 1.5 1e9 99999 i t m1 s x c 3f 1m+2 9m+9 #a #b breve false rptboth ٣"


def damaged(samples, seed):
    pick = random.Random(seed)
    root = ElementTree.fromstring(pick.choice(samples))
    elements = root.findall(".//{*}body//*")
    for _ in range(pick.choice([1, 2, 4, 8])):
        element, other = pick.choice(elements), pick.choice(elements)
        value = pick.choice([*VALUES.split(), "", *other.attrib.values()])
        match pick.randrange(5):
            case 0:
                element.tag = pick.choice(TAGS.split())
            case 1:
                element.insert(pick.randrange(3), deepcopy(other))
            case 2:
                element.attrib.pop(pick.choice([*element.attrib, ""]), None)
            case 3:
                element.set(pick.choice([*element.attrib, "n"]), value)
            case _:
                element.set(pick.choice(NAMES.split()), value)
    return ElementTree.tostring(root)


def try_input(data):
    """Whether the input was accepted."""
    try:
        piece = read(data, "fuzz")
    except InputError:
        return False
    for note in piece.notes:
        assert 0 <= note.onset <= note.onset + note.duration <= piece.length
        assert sum(head.duration for head in note.heads) == note.duration
        assert note.duration or note.grace_order < 0
        assert note.part in piece.parts
    return True


def main(seconds, samples):
    accepted, faults = 0, set()
    for seed in count():
        if time.process_time() > seconds:
            break
        try:
            accepted += try_input(damaged(samples, seed))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{Path(place.filename).name}:{place.lineno} {type(error).__name__}"
            if fault not in faults:
                print(f"seed {seed}: {fault} {str(error)[:100]}", flush=True)
            faults.add(fault)
    print(f"{seed} inputs, {accepted} accepted, {len(faults)} kinds of fault")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), [Path(name).read_bytes() for name in sys.argv[2:]]))
