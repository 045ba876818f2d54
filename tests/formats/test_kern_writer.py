import random
import shutil
from fractions import Fraction
from operator import attrgetter

import pytest

from contigtools.errors import InputError
from contigtools.formats.kern.reader import read
from contigtools.formats.kern.record import was_edited
from contigtools.music.piece import Barline, Sign
from contigtools.notation.palette import VOICE_COLORS
from contigtools.streams.cutting import sources
from tests.formats.test_kern_reader import CASES
from tests.tools.check_kern_corpus import outside_faults
from tests.tools.random_pieces import kern, random_piece, values
from tests.tools.shortcuts import in_contigs, output_of, separated, text_of, with_voices

LABELS = ("spelling", "voice", "part", "pin", "step", "confidence")


def music(text):
    """The records that hold notes, barlines and comments within the spines."""
    lines = [line.replace("\t", "  ") for line in text.splitlines()]
    return [line for line in lines if not line.startswith(("*", "!!!"))]


def rewritten(*records):
    return music(text_of(read(kern(*records), "test")))


def by_pitch(*records):
    """Separated so that middle C and above is voice 1, and the rest voice 2."""
    piece = read(kern(*records), "test")
    return with_voices(piece, (1 if note.pitch >= 60 else 2 for note in piece.notes), policy="ga1")


@pytest.mark.parametrize("seed", range(200))
def test_a_separation_reads_back(seed):
    piece = random_piece(seed, streams=seed % 2 == 1, voices=40 if seed < 4 else None)
    text = text_of(piece, color=True)
    back = read(text.encode(), "back")
    assert values(back, *LABELS) == values(piece, *LABELS)
    assert all(
        getattr(back.recorded, key) == getattr(piece.recorded, key)
        for key in ("policy", "streams", "order")
    )
    assert not {"ties with one end", "slurs with one end"} & set(back.left_out)
    assert text.replace("\t", "").replace("\n", "").isprintable()


@pytest.mark.parametrize("seed", range(30))
def test_the_order_of_the_notes_changes_nothing(seed):
    piece = random_piece(seed, streams=seed % 2 == 1)
    text = text_of(piece)
    for column in piece.notes, *attrgetter("voices", "steps", "confidences")(piece.recorded):
        random.Random(seed).shuffle(column)
    assert text_of(piece) == text


@pytest.mark.parametrize("seed", range(12))
def test_outside_readers_take_random_pieces(seed):
    assert not list(outside_faults(text_of(random_piece(seed, streams=seed % 2 == 1))))


@pytest.mark.parametrize("path", sorted(CASES.glob("valid/*.krn")), ids=lambda path: path.stem)
def test_outside_readers_take_the_cases(path):
    for source in sources([str(path)]):
        piece = source.read()
        piece = separated(piece, "ga1")
        data = output_of(piece).data
        assert values(read(data, "back")) == values(piece)
        assert not list(outside_faults(data.decode(errors="replace")))


@pytest.mark.parametrize("seed", range(20))
def test_split_gives_each_stream_a_segment_of_one_spine(seed):
    piece = random_piece(seed, streams=True)
    segments = text_of(piece, split=True).split("!!!!SEGMENT")[1:]
    voices = sorted(set(piece.recorded.voices))
    for voice, segment in zip(voices, segments, strict=True):
        assert "\n**kern\n" in segment and f"*stream:{voice}\n" in segment.replace("\t", "\n")
        back = read(f"!!!!SEGMENT{segment}".encode(), "back")
        expected = [row[1:3] for row in values(piece, "voice") if row[3] == voice]
        assert [row[1:] for row in values(back)] == expected


def test_fragments_are_written_as_streams_and_keep_their_parts(fugue):
    piece = read(fugue.read_bytes(), "fugue")
    piece = in_contigs(piece)
    back = read(text_of(piece).encode(), "back")
    assert values(back, "part", "voice") == values(piece, "part", "voice")
    assert not back.recorded.is_connected and not was_edited(back)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("4e", "4f"),
        ("4e", "4r"),
        ("2C", "[2C"),
        ("parts: 1*2 2", "parts: 2*2 1"),
        ("!!!vsep", "!!x"),
    ],
)
def test_an_edit_is_noticed_and_leaves_an_ordinary_score(old, new):
    text = text_of(by_pitch("**kern  **kern", "2C  4e", ".  4g"))
    edited = read(text.replace(old, new).encode(), "edited")
    notes_or_record_changed = new != "[2C"
    assert was_edited(edited) == notes_or_record_changed
    assert (edited.recorded is None) == notes_or_record_changed
    edited = separated(edited)
    assert not was_edited(read(text_of(edited).encode(), "again"))


def test_vsep_eval_refuses_edited_kern_that_connect_still_takes(run, fugue):
    run(f"connect --policy ga1 {fugue} | sed 's/^1D;/1E;/' > edited.krn")
    assert not run("vsep-eval edited.krn", status=1).stdout
    assert "tr_f1" in run("connect --policy ga1 edited.krn | vsep-eval --to tsv").stdout


def test_notes_and_rests_are_cut_at_barlines():
    records = "**kern  **kern", "*M2/4  *M2/4", "=1  =1", "1r  2c", "=2  =2", ".  2d"
    assert rewritten(*records, "=3  =3", "4r  2e", "2C  .", "=4  =4", ".  4r")[1:] == [
        *["2r  2c", "=2  =2", "2r  2d", "=3  =3"],
        *["4r  2e", "[4C  .", "=4  =4", "4C]  4r"],
    ]


def test_overlaps_become_chords_or_sub_spines():
    records = "**kern", "=1", "[4c 4e", "4c] 4f", "=2", "4g 2c", "4a"
    assert rewritten(*records) == ["=1", "4e [4c", "4f 4c]", "=2", "4g/  2c\\", "4a/  ."]


@pytest.mark.parametrize(
    ("meter", "rhythms", "beams"),
    [
        ("4/4", "8 8 8 8 8. 16 16 8 16", ["L", "", "", "J", "L", "Jk", "LK", "", "Jk"]),
        ("3/4", "8 8 8 8 4", ["L", "J", "L", "J", ""]),
        ("6/8", "8 8 8 4 16 16", ["L", "", "J", "", "LL", "JJ"]),
        ("2/4", "12 12 12 4", ["L", "", "J", ""]),
    ],
)
def test_beams_follow_the_beat(meter, rhythms, beams):
    tokens = rewritten("**kern", f"*M{meter}", *(f"{rhythm}cL" for rhythm in rhythms.split()))
    assert [token.partition("c")[2] for token in tokens] == beams


def test_a_slur_from_one_voice_s_last_note_to_another_s_first_is_counted():
    piece = by_pitch("**kern", "(4c", "4d)", "(4e", "4G)")
    assert music(text_of(piece)) == ["2r  (4c", ".  4d)", "4r  4e", "4G  4r"]
    assert output_of(piece).report.left_out == {"slurs between voices": 1}


def test_a_slur_between_voices_is_drawn_in_each_of_them():
    piece = by_pitch("**kern", "4g", "(4e", "4d", "4c", "4G", "4F)", "4E")
    tokens = " ".join(music(text_of(piece))).split()
    assert [token for token in tokens if set(token) & set("()")] == ["(4e", "4c)", "(4G", "4F)"]
    assert not output_of(piece).report.left_out


def test_dynamics_and_lyrics_of_a_shared_staff_go_to_each_voice():
    piece = by_pitch("**kern  **dynam  **text", "4C 4e  p <  Ky-", "4D 4f  [ f  -rie")
    assert music(text_of(piece)) == ["4C  p <  Ky-  4e  p <  Ky-", "4D  [ f  -rie  4f  [ f  -rie"]


def test_a_resting_voice_takes_the_dynamic_level_when_it_enters():
    piece = by_pitch("**kern  **dynam", "4e  f", "4f  p", "4C 4g  .")
    assert music(text_of(piece)) == ["2r  .  4e  f", ".  .  4f  p", "4C  p  4g  ."]


def test_harmony_stays_aligned_where_no_note_starts():
    piece = by_pitch("**kern  **kern  **harm", "1C  2.r  I", ".  4r  V7", "4D  4r  vi")
    back = read(text_of(piece).encode(), "back")
    (harmony,) = back.annotations
    times = [(Fraction(time, back.ticks_per_quarter), text) for time, text in harmony.tokens]
    assert times == [(0, "I"), (3, "V7"), (4, "vi")]


def test_signs_barlines_and_references_are_kept():
    piece = by_pitch(
        *["!!!OTL: Title", "!!!OMD: Grave", "**kern", "*>[A,A,B]", "*>A", "*k[b-]", "*d:dor"],
        *["*M2/4", "*met(c|)", "*MM72", "=1-", "4c", "!LO:TX:t=a&colon; b", "4d", "=2:|!"],
        *["!!!OMD: Vivo", "*>B", "*M1/4", "4r;", "==", "!!!YEC: Terms"],
    )
    back = read(text_of(piece).encode(), "back")
    assert sorted(back.signs) == sorted(piece.signs) and len(piece.signs) == 11
    for field in "barlines", "directions", "references":
        assert getattr(back, field) == getattr(piece, field)


def test_endings_without_sections_are_written_as_sections():
    piece = by_pitch("**kern", "4c", "4d", "4e", "4f")
    piece.signs = [Sign(4, "ending", "1"), Sign(8, "ending", "2"), Sign(12, "ending", "")]
    back = read(text_of(piece).encode(), "back")
    assert [sign for sign in back.signs if sign.kind == "ending"] == piece.signs


def test_clefs_fit_the_voices():
    text = text_of(read(kern("**kern  **kern  **kern", "4FF  4D  4c", "4C  4g  4gg"), "test"))
    assert "*clefF4\t*clefGv2\t*clefG2\n" in text


def test_verovio_draws_the_colours():
    import verovio

    toolkit = verovio.toolkit()
    toolkit.loadData(text_of(by_pitch("**kern", "4C 4e"), color=True))
    assert all(color in toolkit.getMEI() for color in VOICE_COLORS[:2])


@pytest.mark.skipif(not shutil.which("humdrum"), reason="needs the Humdrum Toolkit on the PATH")
@pytest.mark.parametrize("stage", ["contigs", "contigs --to kern", "connect", "connect --stop 0.5"])
def test_the_humdrum_toolkit_is_silent(run, fugue, stage):
    result = run(f"{stage} {fugue} | humdrum")
    assert result.stdout + result.stderr == ""


def test_a_score_with_too_many_bars_on_all_its_staves_is_refused():
    piece = random_piece(0, voices=40)
    piece.length = 30_000 * 60
    piece.barlines = [Barline(time) for time in range(0, piece.length, 60)]
    with pytest.raises(InputError, match="too large"):
        text_of(piece)


def test_a_voice_has_one_hairpin_at_a_time():
    records = "4c  <  4r  .", "4r  .  4e  >", "4d  [  4r  .", "4r  .  4f  ]"
    piece = by_pitch("**kern  **dynam  **kern  **dynam", *records)
    assert music(text_of(piece)) == ["4c  <", "4e  .", "4d  [", "4f  ."]
    assert output_of(piece).report.left_out == {"hairpin ends that no voice can take": 2}
