"""python -m tests.tools.package_model MODEL

Copies each network of a model file to a file of its own in the package, so that a run reads only
the one that it needs.
"""

import sys
from pathlib import Path

import numpy as np

from contigtools.networks.files import PACKAGED

with np.load(sys.argv[1]) as model:
    for name in (key.removesuffix(".json") for key in model if key.endswith(".json")):
        arrays = {key: model[key] for key in ("format", name, f"{name}.json")}
        np.savez(Path(PACKAGED, f"{name}.npz"), **arrays)
