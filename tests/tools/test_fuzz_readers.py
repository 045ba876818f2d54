from tests.tools.fuzz_readers import damaged, try_input


def test_damaged_input_is_refused_or_reads_back():
    accepted = [try_input(*damaged(seed)) for seed in range(600)]
    assert 50 < sum(accepted) < 550
