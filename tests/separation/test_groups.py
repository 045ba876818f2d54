import random
from pathlib import Path

import pytest

import contigtools
from contigtools.errors import InputError
from contigtools.music.instruments import PROGRAM_NAMES, instrument_of
from contigtools.music.piece import Head, Note, Part, Piece
from contigtools.separation.groups import choose_groups
from tests.tools.shortcuts import piece_of
from tests.tools.textures import random_piece

BAND = Path(__file__).parents[1] / "cases" / "released" / "band.mid"
LINE, CHORDS, SUNG = "line", "chords", "sung"


def score(*parts, source="musicxml"):
    """From (part, what it plays), the top one first."""
    piece = Piece("test", 1, [], 4, source=source)
    for number, (part, kind) in enumerate(parts, 1):
        piece.parts[number] = part if isinstance(part, Part) else Part(part)
        heads = (Head(1, lyrics=("la",)),) if kind == SUNG else ()
        for onset in range(4):
            pitches = [90 - 9 * number + onset - 4 * below for below in range(1 + (kind == CHORDS))]
            piece.notes += [Note(onset, 1, pitch, number, heads=heads) for pitch in pitches]
    return piece


def shown(piece, names=(), merge=False):
    """As in "=1 23": part 1 is kept, and parts 2 and 3 are separated together."""
    groups = choose_groups(piece, names, merge)
    return " ".join("=" * kept + "".join(map(str, parts)) for parts, kept in groups)


PIANO = (Part("Piano"), LINE), (Part("Piano", staff=2), LINE)


@pytest.mark.parametrize(
    ("parts", "groups"),
    [
        (PIANO, ""),
        ([("", CHORDS), ("", LINE)], ""),
        ([("", SUNG), ("", CHORDS)], ""),
        ([("Piano RH", CHORDS), ("Piano LH", LINE)], ""),
        ([(Part("Piano", program=0), CHORDS), (Part("left", program=0), LINE)], ""),
        ([("Track 1", LINE), (Part("Track 2", program=0), LINE)], ""),
        ([(Part(program=48), LINE), (Part(program=48), LINE)], ""),
        ([("Soprano", SUNG), ("ALTVS", SUNG), ("T.", LINE), (Part("Bass", program=52), LINE)], ""),
        ([("S A", CHORDS), ("T/B", CHORDS)], ""),
        ([("Violin I", LINE), ("Violin II", LINE)], "=1 =2"),
        ([("Violin", LINE), ("Violin", LINE), ("Cello", CHORDS)], "=1 =2 3"),
        ([("Tenor", SUNG), *PIANO], "=1 23"),
        ([("", SUNG), *PIANO], "=1 23"),
        ([("", SUNG), ("", CHORDS), (Part(staff=2), LINE)], "=1 23"),
        ([("Women", CHORDS), ("Men", CHORDS), ("Organ", CHORDS)], "12 3"),
        ([*PIANO, *PIANO], "12 34"),
        ([("MELODY", LINE), ("BRIDGE", LINE), ("PIANO", CHORDS)], "=1 =2 3"),
        ([(Part("Alto", program=65), LINE), (Part("Bass", program=33), LINE)], "=1 =2"),
        ([(Part(program=25), CHORDS), (Part(program=25), CHORDS), ("Flute", LINE)], "1 2 =3"),
    ],
)
def test_default_groups(parts, groups):
    assert shown(score(*parts)) == groups


def test_kern_in_which_every_part_is_a_line_is_one_group():
    assert shown(score(("Violin", LINE), ("Cello", LINE), source="kern")) == ""
    assert shown(score(("Violin", LINE), ("Piano", CHORDS), source="kern")) == "=1 2"


@pytest.mark.parametrize(
    ("names", "merge", "groups"),
    [
        (["piano"], False, "=1 =2 34"),
        (["3"], False, "=1 =2 3 =4"),
        (["Violin"], False, "1 2 =3 =4"),
        (["violino ii"], False, "=1 2 =3 =4"),
        (["Violino I"], False, "1 =2 =3 =4"),
        (["1", "2"], True, "12 =3 =4"),
        ([], True, ""),
    ],
)
def test_part_chooses_and_merge_pools(names, merge, groups):
    assert shown(score(("Violino I", LINE), ("Violino II", LINE), *PIANO), names, merge) == groups


@pytest.mark.parametrize("name", ["Tuba", "4", ""])
def test_an_unknown_part_is_refused_with_the_list(name):
    with pytest.raises(InputError, match="the parts are: 1 Flute, 2 Piano, 3 Bass"):
        contigtools.separate(BAND, part=name)


@pytest.mark.parametrize(
    ("name", "program"),
    [("Alto Sax", 65), ("Contrabassoon", 70), ("Bass Clarinet in B♭", 71), ("English Horn", 69)],
)
def test_a_name_is_read_whole(name, program):
    assert instrument_of(Part(name)).program == program


def test_programs_have_general_midis_numbers():
    assert len(PROGRAM_NAMES) == 128
    named = [PROGRAM_NAMES[program] for program in (40, 56, 73, 104, 119)]
    assert named == ["Violin", "Trumpet", "Flute", "Sitar", "Reverse Cymbal"]


def test_new_voices_are_named_after_their_instrument():
    names = contigtools.separate(BAND).names
    assert names == dict(enumerate(["Flute", "Piano 1", "Piano 2", "Piano 3", "Bass"], 1))
    assert contigtools.separate(BAND, merge=True).names[1] == "Voice 1"
    assert contigtools.separate(BAND, part=[2, 3], merge=True).names[2] == "Voice 1"


def test_instruments_of_one_name_number_their_voices_through():
    duo = score((Part("Keys", program=4), CHORDS), (Part("Keys", program=16), CHORDS))
    assert list(contigtools.separate(duo).names.values()) == [f"Keys {n}" for n in (1, 2, 3, 4)]


@pytest.mark.parametrize("options", [{}, {"policy": "ga1", "stop": 0.5}, {"double": True}])
@pytest.mark.parametrize("seed", range(4))
def test_each_instrument_is_separated_as_it_would_be_alone(seed, options):
    chance = random.Random(seed)
    alone = [random_piece(chance, voices=3, notes=12) for _ in range(2)]
    notes = [Note(n.onset, n.duration, n.pitch, p) for p in (1, 2) for n in alone[p - 1].notes]
    for note in (note for piece in alone for note in piece.notes):
        note.part = 1  # `double` heeds the staves
    both = Piece("duo", 1, notes, 99, parts={1: Part("Harp"), 2: Part("Organ")})
    found, before = contigtools.separate(both, **options).notes, 0
    for part, piece in enumerate(alone, 1):
        own = contigtools.separate(piece, **options)
        assert [note.voice - before for note in found if note.part == part] == own.voices
        before += max(own.voices)


@pytest.mark.parametrize("options", ["", "--merge", "--part Bass"])
def test_the_groups_travel_down_a_pipeline(run, options):
    def voices(command):
        return run(f"{command} --to tsv | cut -f 2-6,8,11,12").stdout

    direct = voices(f"connect {BAND} {options}")
    for format in "table", "tsv":
        assert voices(f"contigs {BAND} {options} --to {format} | connect") == direct


def test_a_stopped_run_is_resumed_in_every_group():
    duo = random_piece(random.Random(1), voices=4, notes=15)
    for note in duo.notes:
        note.part = 1 + note.part % 2
    duo.parts = {1: Part("Harp"), 2: Part("Organ")}
    stopped = contigtools.separate(duo, policy="ga1", stop=0.5).to_bytes("table")
    whole = contigtools.separate(duo, policy="ga1")
    assert len(whole.separation.groups) == 2
    assert contigtools.separate(stopped, policy="ga1").separation == whole.separation


def test_a_pin_counts_the_voices_of_the_whole_piece():
    (piece,) = contigtools.read(BAND)
    note = next(note for note in piece.notes if note.part == 2)
    note.pin = 3
    assert contigtools.separate(piece).voices[piece.notes.index(note)] == 3
    note.pin = 1
    with pytest.raises(InputError, match="another instrument's"):
        contigtools.separate(piece)


@pytest.mark.parametrize("format", ["kern", "table", "tsv"])
def test_groups_that_gave_the_answer_away_are_not_scored(format):
    with pytest.raises(InputError, match="--merge"):
        contigtools.evaluate(contigtools.separate(BAND).to_bytes(format))
    assert contigtools.evaluate(contigtools.separate(BAND, merge=True).to_bytes(format)).notes


@pytest.mark.parametrize("format", ["midi", "musicxml"])
def test_nor_are_they_scored_against_a_reference_in_any_format(format):
    grouped = contigtools.separate(BAND).to_bytes(format)
    with pytest.raises(InputError, match="--merge"):
        contigtools.evaluate(grouped, BAND)
    assert contigtools.evaluate(
        contigtools.separate(grouped, merge=True).to_bytes(format), BAND
    ).notes


def test_a_bass_from_midi_is_written_an_octave_up_and_a_piano_has_no_tenors_clef():
    back = piece_of(contigtools.separate(BAND).to_bytes("musicxml"), "musicxml")
    assert (back.parts[5].name, back.parts[5].transposition) == ("Bass", (-7, -12))
    middle = b"**kern\n*Ipiano\n4D\n4g\n*-\n"
    assert b"*clefGv2" not in contigtools.separate(middle).to_bytes("kern")


@pytest.mark.parametrize("format", ["kern", "table", "musicxml"])
def test_a_part_passes_through_with_its_instrument_and_transposition(format):
    kern = (
        '**kern\t**kern\t**dynam\n*Ipiano\t*Iclars\t*\n*\t*I"Solo\t*\n*\t*ITrd1c2\t*\n'
        "*k[b-]\t*k[b-]\t*\n*M2/4\t*M2/4\t*\n4F 4A\t4b-\tp\n4E 4G\t4cc\t.\n*-\t*-\t*-\n"
    )
    data = contigtools.separate(kern.encode()).to_bytes(format)
    back = piece_of(data, format)
    solo = back.parts[1]
    assert (solo.name, instrument_of(solo).name, solo.transposition) == (
        "Solo",
        "Clarinet",
        (-1, -2),
    )
    assert [note.pitch for note in back.notes if note.part == 1] == [70, 72]
    assert [(each.text, each.parts) for each in back.directions] == [("p", (1,))]
    if format == "musicxml":
        assert b"<fifths>1</fifths>" in data and b"<step>D</step><octave>5</octave>" in data
