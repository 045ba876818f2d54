"""Data flows one way: no stage imports a later one, and none changes what it was given."""

import ast
from collections import Counter
from copy import deepcopy
from graphlib import TopologicalSorter
from pathlib import Path
from typing import get_args

import pytest

import contigtools
from contigtools.formats import OutputFormat

PACKAGE = Path(contigtools.__file__).parent
CASES = Path(__file__).parent / "cases"
STAGES = (
    *("errors", "limits", "music", "networks", "timing", "separation", "notation", "formats"),
    *("streams", "metrics", "pipeline", "pictures", "training", "api", "__init__", "cli"),
)
TREES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_text())
    for path in PACKAGE.rglob("*.py")
}


def imports(module):
    """The package's modules that one imports, inside its functions too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            if name.split(".")[0] == "contigtools":
                words = name.split(".")[1:]
                places = words, [*words, "__init__"], words[:-1], [*words[:-1], "__init__"]
                yield next(found for place in places if (found := ".".join(place)) in TREES)


def stage(module):
    return STAGES.index(module.split(".")[0])


def test_no_stage_imports_a_later_one():
    pairs = [(module, other) for module in TREES for other in imports(module)]
    assert len(pairs) > len(TREES)
    assert [(module, other) for module, other in pairs if stage(other) > stage(module)] == []


def test_no_modules_import_each_other():
    graph = {module: set(imports(module)) for module in TREES}
    assert set(TopologicalSorter(graph).static_order()) == set(TREES)


def test_a_class_name_means_one_thing():
    classes = (node for tree in TREES.values() for node in tree.body)
    names = Counter(node.name for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("options", [{}, {"voices": 3, "double": True}, {"mono": True}])
@pytest.mark.parametrize("name", ["duet.krn", "band.mid", "take.tsv", "stopped.table"])
def test_no_stage_changes_the_piece_or_the_separation(name, options):
    (piece,) = contigtools.read(CASES / "released" / name)
    if options.get("mono"):
        piece.recorded = None
    read = deepcopy(piece)
    result = contigtools.separate(piece, **options)
    separated = deepcopy(result)
    for format in get_args(OutputFormat):
        assert result.write(format) == result.write(format)
    assert (piece, result) == (read, separated)
