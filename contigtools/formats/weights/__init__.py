"""The weights file: a sheet with a weight for each of the paper's features."""

from contextlib import suppress

from contigtools.errors import InputError
from contigtools.formats.tsv.sheet import read_sheet
from contigtools.separation.paper.features import FEATURES
from contigtools.separation.paper.weights import Weights, weights_of

FORMAT = 1  # the version of the weights file

MAX_BYTES = 2**16
_MAX_WEIGHT = 1000  # only the ratios matter
_LAYOUT = "a weights file has the columns feature and weight, and rows like: avg_pitch<TAB>0.25"


def read(data: bytes) -> Weights:
    if len(data) > MAX_BYTES:
        raise InputError(f"too large; {_LAYOUT}")
    try:
        header, rows, _ = read_sheet(data, ("feature", "weight"))
    except InputError as error:
        raise InputError(f"{error.cause}; {_LAYOUT}", error.line) from None
    names = [name.lower() for name in header]
    if names.count("feature") != 1 or names.count("weight") != 1:
        raise InputError(_LAYOUT)
    given: dict[str, float] = {}
    for line, cells in rows:
        row = dict(zip(names, cells, strict=True))
        if row.get("format", "") not in ("", str(FORMAT), f"{FORMAT}.0"):
            raise InputError(f"format is {row['format'][:20]!r}; this release reads {FORMAT}", line)
        feature = row["feature"].lower().removesuffix("(i)").removesuffix("(c)")
        if feature not in FEATURES:
            cause = f"unknown feature {row['feature'][:40]!r}; they are {', '.join(FEATURES)}"
            raise InputError(cause, line)
        if feature in given:
            raise InputError(f"{feature} is given twice", line)
        given[feature] = _weight(row["weight"], line)
    if not any(given.values()):
        raise InputError(f"no weight is above 0; {_LAYOUT}")
    return weights_of(**given)


def _weight(cell: str, line: int) -> float:
    with suppress(ValueError):
        weight = float(cell.replace(",", ".").removesuffix("%")) / (100 if "%" in cell else 1)
        if 0 <= weight <= _MAX_WEIGHT:
            return weight
    raise InputError(f"weight is {cell[:40]!r}; it must be a number from 0 to {_MAX_WEIGHT}", line)


def write(weights: Weights) -> bytes:
    """A weights file that reads back to the last bit."""
    rows = zip(FEATURES, weights, strict=True)
    lines = ["feature\tweight\tformat\n", *(f"{f}\t{w!r}\t{FORMAT}\n" for f, w in rows)]
    return "".join(lines).encode()
