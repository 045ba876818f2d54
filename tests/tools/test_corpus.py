"""`make corpus`, against local git repositories."""

import subprocess

import pytest

from tests.tools.corpus.fetching import build
from tests.tools.corpus.recipes import RECIPES, listed

FUGUE = "**kern\t**kern\n4C\t4e\n4D\t4f\n4E\t4g\n4c\t4c\n4F\t4a\n" + "4G\t4r\n" * 5 + "*-\t*-\n"
UPPER, LOWER = (64, 65, 67, 60, 69), (48, 50, 52, 60, 53, 55, 55, 55, 55, 55)


@pytest.fixture
def host(tmp_path):
    """Makes repositories. Each has a later commit too, which must not be the one fetched."""
    commits = {}

    def add(repository, files):
        tree = tmp_path / "host" / repository
        git = ["git", "-C", tree, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for contents in (files, dict.fromkeys(files, "changed later")):
            for name, text in contents.items():
                (tree / name).parent.mkdir(parents=True, exist_ok=True)
                (tree / name).write_text(text)
            for command in (["init"], ["add", "."], ["commit", "-m", "scores"]):
                subprocess.run(git + command, check=True, capture_output=True)
            head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)
            commits.setdefault(repository, head.strip())

    def fetch(*folders):
        corpus = tmp_path / "corpus"
        build(
            corpus, (tmp_path / "host").as_uri(), {name: RECIPES[name] for name in folders}, commits
        )
        files = (path for path in corpus.rglob("*") if path.is_file())
        return {str(path.relative_to(corpus)): path.read_text("latin-1") for path in files}

    return add, fetch


def test_files_come_from_the_pinned_commit_into_their_folders(host):
    add, fetch = host
    add("craigsapp/bach-370-chorales", {"kern/chor009.krn": "9", "kern/chor010.krn": "10", "x": ""})
    quartets = {
        "scores/Bartók,_Béla/No.1/sq1.mxl": "b",
        "scores/Mozart,_W/K.387/sq7103818.mxl": "m",
    }
    add("OpenScore/StringQuartets", quartets)
    assert fetch("train/chorales", "test/chorales", "train/quartets") == {
        "train/chorales/chor009.krn": "9",
        "test/chorales/chor010.krn": "10",
        "train/quartets/bartok-sq1.mxl": "b",
    }


def test_a_failure_leaves_no_folder_and_an_existing_one_is_not_fetched(host, tmp_path):
    add, fetch = host
    add("craigsapp/joplin", {"kern/rag.krn": "rag"})
    (tmp_path / "host").rename(tmp_path / "away")
    with pytest.raises(SystemExit, match="cannot get .*craigsapp/joplin"):
        fetch("reading/joplin")
    assert not list((tmp_path / "corpus").iterdir())
    (tmp_path / "corpus/reading/joplin").mkdir(parents=True)
    assert fetch("reading/joplin") == {}


def test_truth_leads_from_played_notes_to_spines(host):
    def line(name, pitches):
        return "".join(
            f'<note id="{name}{index}"><duration>2</duration></note>'
            for index in range(len(pitches))
        )

    musicxml = (
        "<score-partwise><part><measure><attributes><divisions>2</divisions></attributes>"
        f"{line('u', UPPER)}<backup><duration>10</duration></backup>{line('l', LOWER)}"
        "</measure></part></score-partwise>"
    )
    header = "xml_id\tmidi_id\tpitch\tonset\n"
    played = "".join(
        f"{name}{index}-1\tn\t{pitch}\t{index / 2}\n"
        for name, pitches in (("u", UPPER), ("l", LOWER))
        for index, pitch in enumerate(pitches)
    )
    add, fetch = host
    add("humdrum-tools/bach-wtc-fugues", {"kern/wtc2f02.krn": FUGUE})
    files = {
        "xml_score.musicxml": musicxml,
        "Astray.mid": "",
        "Astray_note_alignments/note_alignment.tsv": header + played + "insertion\tn\t1\t9\n" * 3,
        "Good.mid": "midi",
        "Good_note_alignments/note_alignment.tsv": header + played + "u9-1\tdeletion\t\t\n",
    }
    add("CPJKU/asap-dataset", {f"Bach/Fugue/bwv_871/{name}": text for name, text in files.items()})
    corpus = fetch("test/performed")
    assert set(corpus) == {"test/performed/wtc2f02-2.mid", "test/performed/wtc2f02-2.truth.tsv"}
    rows = corpus["test/performed/wtc2f02-2.truth.tsv"].splitlines()
    assert rows[:3] == ["onset\tpitch\tpart", "0.0000\t48\t1", "0.0000\t64\t2"]
    assert rows[6:8] == [
        "1.0000\t67\t2",
        "2.0000\t53\t1",
    ]  # the unison between them has no one spine


def test_a_performance_gets_its_written_notes_with_ties_merged_and_no_ornaments(host):
    add, fetch = host
    c = "<pitch><step>C</step><octave>4</octave></pitch>"
    score = (
        "<score-partwise><part><measure><attributes><divisions>2</divisions>"
        "<time><beats>3</beats><beat-type>4</beat-type></time></attributes>"
        f'<note id="a">{c}<duration>1</duration><tie type="start"/></note></measure><measure>'
        f'<note id="b">{c}<duration>2</duration><tie type="stop"/></note>'
        f'<note id="c"><grace/>{c}</note><note id="d">{c}<duration>4</duration></note>'
        "</measure></part></score-partwise>"
    )
    alignment = "xml_id\tmidi_id\tpitch\tonset\na-1\t0\t60\t1\nc-1\t1\t60\t1.9\nd-1\t2\t60\t2\n"
    folder = "Schumann/Toccata"
    files = {
        f"{folder}/xml_score.musicxml": score,
        f"{folder}/BENABD04.mid": "take",
        f"{folder}/BENABD04_note_alignments/note_alignment.tsv": alignment,
    }
    add("CPJKU/asap-dataset", files)
    truth = fetch("test/played-piano")["test/played-piano/schumann-toccata.truth.tsv"]
    assert [line.split() for line in truth.splitlines()[1:]] == [
        ["1.0000", "60", "1", "1", "0", "3/2", "0", "3/4", "1/2"],
        ["2.0000", "60", "1", "1", "3/2", "2", "1", "3/4", "3"],
    ]


def test_piano_scores_are_split_as_published(host):
    add, fetch = host
    names = ("mozart_sonatas/K545-1", "mozart_sonatas/K545-2", "debussy_corpus/l099_cahier")
    add("fosfrancesco/piano_corpora_dcml", {f"scores/{name}.musicxml": name for name in names})
    corpus = fetch("train/piano", "test/piano")
    assert set(corpus) == {
        "test/piano/mozart_sonatas_K545-1.mxl",
        "train/piano/mozart_sonatas_K545-2.mxl",
    }


def test_polish_scores_are_those_listed_and_lose_their_titles(host):
    add, fetch = host
    mark = listed("choirs-test.txt")[0]
    folder = f"{mark.split('--')[0]}/kern"
    files = {f"{mark}_stabile-annibale--kyrie.krn": "listed", f"{mark}0_anonim--kyrie.krn": ""}
    add("pl-wnifc/humdrum-polish-scores", {f"{folder}/{name}": files[name] for name in files})
    assert fetch("test/choirs") == {f"test/choirs/{mark}_stabile-annibale.krn": "listed"}
