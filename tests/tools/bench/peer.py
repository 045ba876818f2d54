"""partitura doing the same job: read each file and estimate its voices."""

import sys
import warnings

import partitura
from partitura.musicanalysis import estimate_voices

LOADERS = {
    "krn": partitura.load_kern,
    "musicxml": partitura.load_musicxml,
    "mxl": partitura.load_musicxml,
    "mid": partitura.load_score_midi,
    "mei": partitura.load_mei,
}

warnings.simplefilter("ignore")
failures = 0
for path in sys.argv[1:]:
    try:
        estimate_voices(LOADERS[path.rpartition(".")[2]](path).note_array())
    except Exception:  # it cannot read every kern file; the time spent on trying counts
        failures += 1
sys.exit(failures == len(sys.argv[1:]))
