import pytest

from tests.tools.fuzz.trial import DAMAGE, own_samples, try_seed


@pytest.mark.parametrize("format", DAMAGE)
def test_damaged_input_is_refused_or_reads_back(format):
    samples = own_samples(format)
    assert 10 < sum(try_seed(format, samples, seed) for seed in range(150)) < 150
