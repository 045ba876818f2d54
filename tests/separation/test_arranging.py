import contigtools

HYMN = b"""**kern\t**kern\t**text
*M4/4\t*M4/4\t*
=1\t=1\t=1
4G 4B\t4d 4g\tSing
4D 4A\t4d 4f#\tto
4E 4G\t4B 4e\tthe
4BB 4F#\t4B 4d\tday
==\t==\t==
*-\t*-\t*-
"""


def test_every_part_of_a_hymn_gets_the_words_and_a_singers_clef():
    kern = contigtools.separate(HYMN, voices=4, double=True).to_bytes().decode()
    records = [line.split("\t") for line in kern.splitlines()]
    assert ["4G", "Sing", "4B", "Sing", "4d", "Sing", "4g", "Sing"] in records
    clefs = next(record for record in records if record[0].startswith("*clef"))
    assert clefs[::2] == ["*clefF4", "*clefF4", "*clefG2", "*clefG2"]


def test_words_stay_on_their_staff_without_double():
    assert contigtools.separate(HYMN, voices=4).to_bytes().count(b"Sing") == 2
