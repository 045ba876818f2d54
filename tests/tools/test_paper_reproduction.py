"""`make paper`, on the example fugue in place of the corpora."""

import shutil
import subprocess
import sys
from xml.etree import ElementTree

from contigtools.formats import weights
from contigtools.music.piece import Note, Piece
from contigtools.pictures import chart
from contigtools.separation.paper.weights import PUBLISHED
from tests.conftest import ROOT
from tests.tools.paper.__main__ import CORPORA, TRAINED
from tests.tools.paper.figures import errors_by_step
from tests.tools.paper.protocols import blind, unisons_in_spine_order


def test_only_the_order_dependent_protocol_gains_from_the_order_of_spines():
    upper = [Note(0, 1, 67, 1), Note(1, 1, 64, 1), Note(2, 1, 67, 1)]
    lower = [Note(0, 1, 60, 2), Note(1, 2, 64, 2)]
    piece = Piece("unison", 1, upper + lower)
    assert unisons_in_spine_order(piece, "ga1", 1)[0].f1 == 1
    assert blind(piece, "ga1", 1)[0].f1 == 1 / 3


def test_errors_add_up_along_the_steps():
    curve = dict(errors_by_step([(None, [True, False, True, False]), (None, [False])]))
    assert [curve[percent] for percent in (0, 49, 50, 99, 100)] == [0, 0, 1, 1, 3]


def test_a_chart_places_its_points_and_keeps_its_words_as_text():
    svg = ElementTree.fromstring(
        chart.draw([chart.Chart("<b>", "x", "y", {"a&b": [(0, 0), (10, 5)]})])
    )
    assert {"<b>", "a&b", "10", "5"} <= set(svg.itertext())
    assert svg.find(".//{*}polyline").get("points") == "52.0,228.0 304.0,28.0"


def test_the_report_has_every_row_and_both_figures(fugue, tmp_path):
    for place in CORPORA.values():
        (tmp_path / place).mkdir(parents=True)
        shutil.copy(fugue, tmp_path / place)
    for name in *TRAINED, "worst":
        (tmp_path / f"{name}.tsv").write_bytes(weights.write(PUBLISHED["ga1"]))
    command = [sys.executable, "-m", "tests.tools.paper", "--corpus", tmp_path, tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    report = (tmp_path / "results.md").read_text()
    assert report.count("| quartets | ") == 2 * 9 + 3 and "(92.59)" in report
    for figure in "figure-3.svg", "figure-4.svg":
        assert "SimIMS" in "".join(ElementTree.parse(tmp_path / figure).getroot().itertext())
