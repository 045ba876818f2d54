import pytest

from contigtools.errors import InputError
from contigtools.music.pitch import transposition_of


def test_a_transposition_keeps_its_spelling_but_not_stray_octaves():
    assert transposition_of(-14) == transposition_of(-14, -1) == (-8, -14)
    assert transposition_of(6, 3) == (3, 6) != transposition_of(6, 4)
    assert abs(transposition_of(-2, 99999)[0]) < 7
    with pytest.raises(InputError, match="more than eight octaves"):
        transposition_of(9999)
