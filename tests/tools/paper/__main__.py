"""Measure the published and the trained weights, and write results.md and the figures."""

from argparse import ArgumentParser
from pathlib import Path

from contigtools.music.mono import reduce_to_mono
from contigtools.streams.cutting import sources
from tests.tools.paper import figures, tables
from tests.tools.paper.protocols import blind, unisons_in_spine_order

CORPORA = {"wtc-i": "train/wtc-i", "wtc-ii": "test/wtc-ii", "quartets": "test/quartets"}
TRAINED = ("seed-1", "seed-2", "seed-3")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("folder", type=Path, help="holds the trained weights; takes the results")
    arguments = parser.parse_args()
    folder = arguments.folder

    corpora = {}
    for name, place in CORPORA.items():
        paths = sorted(map(str, (arguments.corpus / place).glob("*.krn")))
        if not paths:
            parser.error(f"no kern file in {arguments.corpus / place}; see `make corpus`")
        corpora[name] = [reduce_to_mono(source.read()) for source in sources(paths)]

    trained = {name: str(folder / f"{name}.tsv") for name in (*TRAINED, "worst")}
    rows = {
        "no connection": ("ga1", 0),
        "GA1-75%": ("ga1", 0.75),
        "GA1": ("ga1", 1),
        "worst": (trained["worst"], 1),
        "SimCW": ("simcw", 1),
        "SimIMS": ("simims", 1),
        **{name: (trained[name], 1) for name in TRAINED},
    }
    blind_runs, ordered_runs = (
        {
            corpus: {
                name: [protocol(piece, *row) for piece in pieces] for name, row in rows.items()
            }
            for corpus, pieces in corpora.items()
        }
        for protocol in (blind, unisons_in_spine_order)
    )
    sections = {
        "Table 1": tables.table_1({"GA1": "ga1", **trained, "SimCW": "simcw", "SimIMS": "simims"}),
        "Table 2, blind": tables.table_2_blind(blind_runs),
        "Table 2, unisons in spine order": tables.table_2_beside_the_paper(ordered_runs),
        "The paper's claims": tables.claims(blind_runs, ordered_runs),
    }
    files = {
        "results.md": "\n".join(f"## {title}\n\n{table}" for title, table in sections.items()),
        "figure-3.svg": figures.figure_3(corpora["wtc-i"][0]),
        "figure-4.svg": figures.figure_4(blind_runs),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
        print(folder / name)


if __name__ == "__main__":
    main()
