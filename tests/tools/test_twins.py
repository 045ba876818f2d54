from tests.tools.counterpoint import compose
from tests.tools.twins import scores, twins


def test_a_transposed_piece_is_a_twin_and_another_piece_is_none(tmp_path):
    score = compose(1, 4, 200)
    higher = [(onset, duration, pitch + 3, part) for onset, duration, pitch, part in score.notes]
    texts = {"a.krn": score.kern(), "b.tsv": score.tsv(higher), "c.krn": compose(2, 4, 200).kern()}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    tested, *trained = (tmp_path / name for name in texts)
    assert list(twins(trained, [tested])) == [(tested, trained[0], 1)]


def test_no_test_chorale_or_fugue_is_among_those_for_training(corpus):
    def files(*folders):
        return [file for folder in folders for file in scores(corpus / folder)]

    training = files("train/chorales", "train/wtc-i", "train/inventions")
    assert list(twins(training, files("test/chorales", "test/wtc-ii"))) == []
