"""The tables, in Markdown. `runs[corpus][policy]` has each piece's counts and connections."""

from contigtools.pipeline.policies import load_policy
from contigtools.separation.paper.features import FEATURES
from tests.tools.paper.protocols import mean_over_pieces, pooled
from tests.tools.paper.published import TABLE_2

_COLUMNS = {"CC": "cc", "TR-rec": "recall", "TR-prec": "precision", "S_o": "s_o", "S_u": "s_u"}


def table_1(policies):
    weights = [load_policy(policy).weights for policy in policies.values()]
    rows = [[f"`{name}`", *(f"{w[i]:.3f}" for w in weights)] for i, name in enumerate(FEATURES)]
    return _markdown(["Feature", *policies], rows, labels=1)


def table_2_blind(runs):
    columns = {**_COLUMNS, "F1": "f1", "Accuracy": "accuracy"}
    rows = [
        [corpus, policy, *(_figure(pooled(_counts(run)), m) for m in columns.values())]
        for corpus, policies in runs.items()
        for policy, run in policies.items()
    ]
    return _markdown(["Corpus", "Policy", *columns], rows, labels=2)


def table_2_beside_the_paper(runs):
    rows = []
    for corpus, policies in runs.items():
        for policy, run in policies.items():
            scores = mean_over_pieces(_counts(run))
            published = TABLE_2[corpus].get(policy, [None] * len(_COLUMNS))
            cells = [
                _figure(scores, measure) + ("" if theirs is None else f" ({theirs:.2f})")
                for measure, theirs in zip(_COLUMNS.values(), published)
            ]
            rows.append([corpus, policy, *cells])
    return _markdown(["Corpus", "Policy", *_COLUMNS], rows, labels=2)


def claims(blind_runs, ordered_runs):
    """GA1's lead in TR over the two older policies, and what stopping at 75% avoids."""
    rows = []
    for corpus, published in TABLE_2.items():
        figures = {policy: {"cc": row[0], "recall": row[1]} for policy, row in published.items()}
        avoided = 1 - 0.75 * (100 - figures["GA1-75%"]["cc"]) / (100 - figures["GA1"]["cc"])
        rows.append([corpus, "paper", *_leads(figures, 1), f"{avoided:.0%}"])
        for name, runs, summary in (
            ("spine order", ordered_runs, mean_over_pieces),
            ("blind", blind_runs, pooled),
        ):
            figures = {policy: summary(_counts(run)) for policy, run in runs[corpus].items()}
            stopped, whole = (
                sum(connections.count(False) for _, connections in runs[corpus][policy])
                for policy in ("GA1-75%", "GA1")
            )
            avoided = f"{1 - stopped / whole:.0%} ({whole - stopped} of {whole})" if whole else "-"
            rows.append([corpus, name, *_leads(figures, 100), avoided])
    header = ["Corpus", "Source", "GA1 - SimCW", "GA1 - SimIMS", "Bad connections avoided at 75%"]
    return _markdown(header, rows, labels=2)


def _leads(figures, scale):
    lead = figures["GA1"]["recall"]
    return [f"{scale * (lead - figures[other]['recall']):+.2f}" for other in ("SimCW", "SimIMS")]


def _counts(run):
    return [counts for counts, _ in run]


def _figure(scores, measure):
    score = scores[measure]
    return "-" if score is None else f"{score * (1 if measure in ('s_o', 's_u') else 100):.2f}"


def _markdown(header, rows, labels):
    rule = ["---"] * labels + ["---:"] * (len(header) - labels)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])
