from random import Random

import pytest

from contigtools.errors import InputError
from contigtools.formats.weights import write
from contigtools.pipeline.policies import load_policy
from contigtools.separation.paper.features import FEATURES
from contigtools.separation.paper.weights import PUBLISHED


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "weights.tsv").write_bytes(text.encode())
        return load_policy(str(tmp_path / "weights.tsv")).weights

    return read


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_weights_add_up_to_one(name):
    assert sum(PUBLISHED[name]) == pytest.approx(1)


def test_a_file_reads_back_exactly_even_if_it_replaces_another(read):
    for seed in range(3):
        random = Random(seed)
        weights = tuple(random.random() ** 9 for _ in FEATURES)
        assert read(write(weights).decode()) == weights


@pytest.mark.parametrize(
    "text",
    [
        "feature\tweight\nmaximal_voices\t0.5\nno_crossed_voices\t0.25\nextreme_pitch\t.25\n",
        "\ufeffMine\r\n\r\nFeature;Weight\r\nmaximal_voices(i);0,5\r\n;\r\n"
        "no_crossed_voices(C);0,25\r\nExtreme_pitch;25%\r\n",
        "# typed\nweight feature\n0.5  maximal_voices\n0.25 no_crossed_voices\n0.25 extreme_pitch",
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text) == PUBLISHED["simcw"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "columns feature and weight"),
        ("avg_pitch\t1\n", "columns feature and weight"),
        ("feature\tweight\npitch\t1\n", r"weights.tsv:2: unknown feature 'pitch'.*avg_pitch"),
        ("feature\tweight\navg_pitch\t1\navg_pitch\t1\n", ":3: avg_pitch is given twice"),
        ("feature\tweight\navg_pitch\t-1\n", ":2: .* a number from 0 to"),
        ("feature\tweight\navg_pitch\tnan\n", "a number from 0 to"),
        ("feature\tweight\navg_pitch\t\n", "a number from 0 to"),
        ("feature\tweight\navg_pitch\t0\n", "no weight is above 0"),
        ("feature\tweight\tformat\navg_pitch\t1\t2\n", "this release reads 1"),
        ("#" * 70_000, "too large"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_file_says_what_is_allowed(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_unknown_name_lists_the_policies():
    with pytest.raises(InputError, match="neural, ga1, simcw, simims"):
        load_policy("ga2")
