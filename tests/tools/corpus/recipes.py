"""Which files of which repository go where."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from contigtools.formats.musicxml.writer import archive
from tests.tools.corpus.truth import score_table, truth_table

COMMITS = {
    "humdrum-tools/bach-wtc-fugues": "5095752e0503c63663f28f4b8d21a5b6ea081a08",
    "humdrum-tools/bach-wtc": "0b4f4d84b90b254615e7ac09730ec473c9611cb6",
    "humdrum-tools/inventions": "93183f6fdb9ab7aa1fa601e3aa200b40763469cf",
    "craigsapp/bach-370-chorales": "0fd9e00542445a522c6030c80c687b874aa569d5",
    "craigsapp/beethoven-piano-sonatas": "2d6627b8a2b085145b2be48e640fbb993771542b",
    "craigsapp/beethoven-string-quartets": "1b0a3d999ac32c69cdf03ebacf1f5d431e62c864",
    "craigsapp/joplin": "ad0840eb97e89fac7e89a94325a3d7526b0dc200",
    "craigsapp/mozart-piano-sonatas": "0f1f49d914494f8461709b2a2642153bb240c6da",
    "josquin-research-project/Jos": "2fdf3ec986654db48f1d8a6fe316c907db4b8a84",
    "musedata/humdrum-haydn-quartets": "3047e9958ad0b326890411d21c8b74e54c6a6b6c",
    "musedata/humdrum-mozart-quartets": "6ca62e845bc61971944106b9889fb4e81ca3166a",
    "OpenScore/StringQuartets": "2c723a5b7b4ea5420826116dfa912956c6a022c2",
    "fosfrancesco/piano_corpora_dcml": "aa732b635bc75c6583d86c6ac488e77b08b1b37e",
    "CPJKU/asap-dataset": "4097b45757bed854818cf87e77b92323ebf90615",
    "pl-wnifc/humdrum-polish-scores": "c0403623c0da3f75f1bcd6041dc85098e0cabe02",
}

# Works that are in test/quartets in another edition, and composers that are kept out of training.
HELD_OUT_QUARTETS = {"sq7103818", "sq7249986", "sq8853405", "sq9199617", "sq12113164", "sq15230467"}
HELD_OUT_COMPOSERS = {"arriaga", "borodin", "brahms", "dvorak", "schumann"}
HELD_OUT_CHORALES = {"chor126.krn", "chor349.krn", "chor358.krn"}  # they repeat test chorales
# Pieces by Debussy that are in neither set of piano scores.
UNUSED_PIANO = re.compile(r"debussy_corpus_(l000_soirs|l099|l111|l117-11)")
FIRST_BWV = 846


class Copy(NamedTuple):
    """The files of a repository that match some patterns, under their own names."""

    repository: str
    patterns: tuple[str, ...]
    prefix: str = ""

    def __call__(self, checkout):
        for path in checkout(self.repository, *self.patterns):
            yield self.prefix + path.name, path.read_bytes()


def kern(repository, names="*"):
    return Copy(repository, (f"kern/{names}.krn", "LICENSE.txt"))


def training_chorales(checkout):
    files = kern("craigsapp/bach-370-chorales", "chor??[1-9]")(checkout)
    return (file for file in files if file[0] not in HELD_OUT_CHORALES)


def paper_quartets(checkout):
    haydn = ("kern/op33n[1-6]-01.krn", "kern/op54n3-01.krn", "kern/op64n4-01.krn")
    mozart = ("kern/k080-01.krn", "kern/k15[5-7]-01.krn", "kern/k387-01.krn")
    yield from Copy("musedata/humdrum-haydn-quartets", haydn, "haydn-")(checkout)
    yield from Copy("musedata/humdrum-mozart-quartets", mozart, "mozart-")(checkout)
    for path in checkout("craigsapp/beethoven-string-quartets", "kern/quartet02-1.krn"):
        yield "beethoven-op18n2-01.krn", path.read_bytes()


def training_quartets(checkout):
    for path in checkout("OpenScore/StringQuartets", "scores/*/*/*.mxl"):
        surname = unicodedata.normalize("NFKD", path.parts[-3].split(",")[0])
        composer = re.sub(r"[^a-z-]", "", surname.lower())
        if path.stem not in HELD_OUT_QUARTETS and composer not in HELD_OUT_COMPOSERS:
            yield f"{composer}-{path.name}", path.read_bytes()


def played_fugues(checkout, book):
    """Each fugue of a book that was performed: its name, and its folder in the ASAP data set."""
    wanted = ("*.mid", "*.musicxml", "*/note_alignment.tsv")
    files = checkout("CPJKU/asap-dataset", *(f"Bach/Fugue/*/{pattern}" for pattern in wanted))
    for folder in (path.parent for path in files if path.name == "xml_score.musicxml"):
        books_before, index = divmod(int(folder.name.removeprefix("bwv_")) - FIRST_BWV, 24)
        if books_before + 1 == book:
            yield f"wtc{book}f{index + 1:02}", folder


def keyboard_fugues(checkout):
    for name, folder in played_fugues(checkout, 1):
        yield f"{name}.musicxml", (folder / "xml_score.musicxml").read_bytes()
        yield f"{name}.mid", (folder / "midi_score.mid").read_bytes()


class Performances(NamedTuple):
    book: int

    def __call__(self, checkout):
        fugues = {path.stem: path for path in checkout("humdrum-tools/bach-wtc-fugues", "kern/*")}
        for name, folder in played_fugues(checkout, self.book):
            takes = sorted(path for path in folder.glob("*.mid") if path.stem != "midi_score")
            for number, take in enumerate(takes, 1):
                alignment = folder / f"{take.stem}_note_alignments" / "note_alignment.tsv"
                if truth := truth_table(alignment, folder / "xml_score.musicxml", fugues[name]):
                    yield f"{name}-{number}.mid", take.read_bytes()
                    yield f"{name}-{number}.truth.tsv", truth.encode()


def listed(name):
    return Path(__file__).with_name(name).read_text().splitlines()


def aligned_takes(checkout, folders):
    """The performances in some folders of the ASAP data set that have a note alignment."""
    wanted = ("*.mid", "*.musicxml", "*/note_alignment.tsv")
    patterns = [f"{folder}/{pattern}" for folder in folders for pattern in wanted]
    for path in checkout("CPJKU/asap-dataset", *patterns):
        if path.name == "note_alignment.tsv":
            take = path.parent.name.removesuffix("_note_alignments")
            yield path.parent.with_name(f"{take}.mid"), path


def with_score_truth(name, take, alignment, ornaments):
    yield f"{name}.mid", take.read_bytes()
    truth = score_table(alignment, take.with_name("xml_score.musicxml"), ornaments)
    yield f"{name}.truth.tsv", truth.encode()


def played_piano_training(checkout):
    """Files are named WORK--TAKE, as in chopin-ballades-1--Ali01."""
    folders = listed("played-piano-train.txt")
    for take, alignment in aligned_takes(checkout, folders):
        folder = next(folder for folder in folders if take.parent.match(folder))
        work = re.sub(r"[^a-z0-9]+", "-", folder.lower())
        yield from with_score_truth(f"{work}--{take.stem}", take, alignment, ornaments=True)


def played_piano_test(checkout):
    sources = dict(line.split("\t") for line in listed("played-piano-test.txt"))
    folders = [source.rpartition("/")[0] for source in sources.values()]
    for take, alignment in aligned_takes(checkout, folders):
        for name in (name for name, source in sources.items() if take.match(source)):
            yield from with_score_truth(name, take, alignment, ornaments=False)


class PianoScores(NamedTuple):
    """The test set is that of Foscarin, Karystinaios, Nakamura and Widmer (ISMIR 2024)."""

    is_test: bool

    def __call__(self, checkout):
        test = listed("piano-test.txt")
        for path in checkout("fosfrancesco/piano_corpora_dcml", "scores/*/*.musicxml"):
            name = f"{path.parent.name}_{path.stem}"
            if (name in test) == self.is_test and not UNUSED_PIANO.match(name):
                yield f"{name}.mxl", archive(path.read_bytes())


class PolishScores(NamedTuple):
    """A list gives their shelfmarks. A file keeps its name up to the composer."""

    shelfmarks: str

    def __call__(self, checkout):
        patterns = (f"{mark.split('--')[0]}/kern/{mark}_*.krn" for mark in listed(self.shelfmarks))
        for path in checkout("pl-wnifc/humdrum-polish-scores", *patterns):
            shelfmark, work = path.stem.split("_", 1)
            yield f"{shelfmark}_{work.split('--')[0]}.krn", path.read_bytes()


# Each recipe takes a checkout function, and yields the names and contents of a folder's files.
RECIPES = {
    "train/wtc-i": Copy("humdrum-tools/bach-wtc-fugues", ("kern/wtc1f*.krn",)),
    "test/wtc-ii": Copy("humdrum-tools/bach-wtc-fugues", ("kern/wtc2f*.krn",)),
    "train/inventions": kern("humdrum-tools/inventions"),
    "train/chorales": training_chorales,
    "test/chorales": Copy("craigsapp/bach-370-chorales", ("kern/chor??0.krn",)),
    "train/josquin": Copy("josquin-research-project/Jos", ("*.krn",)),
    "train/quartets": training_quartets,
    "test/quartets": paper_quartets,
    "train/choirs": PolishScores("choirs-train.txt"),
    "test/choirs": PolishScores("choirs-test.txt"),
    "train/ensembles": PolishScores("ensembles-train.txt"),
    "test/ensembles": PolishScores("ensembles-test.txt"),
    "train/performed": Performances(1),
    "test/performed": Performances(2),
    "train/piano": PianoScores(is_test=False),
    "test/piano": PianoScores(is_test=True),
    "train/played-piano": played_piano_training,
    "test/played-piano": played_piano_test,
    "reading/keyboard-fugues": keyboard_fugues,
    "reading/mozart-sonatas": kern("craigsapp/mozart-piano-sonatas"),
    "reading/joplin": kern("craigsapp/joplin"),
    "reading/beethoven-sonatas": kern("craigsapp/beethoven-piano-sonatas"),
    "reading/wtc-preludes": kern("humdrum-tools/bach-wtc", "wtc?p*"),
}
