"""Figures 3 and 4, as SVG."""

from contigtools.pictures import chart, roll, svg
from tests.tools.shortcuts import separated

POLICIES = ("SimCW", "SimIMS", "GA1")


def figure_3(bwv_846):
    """In bar 15 the tenor falls a fifth, from D to G, just where a contig ends."""
    rolls = []
    for policy in POLICIES:
        piece = separated(bwv_846, policy.lower())
        rolls.append(roll.build(piece, piece.recorded, bars=(14, 16), title=f"BWV 846, {policy}"))
    return svg.draw(rolls, contigs=True, order=True)


def figure_4(runs):
    return chart.draw(
        [
            chart.Chart(
                corpus,
                "connections made (%)",
                "bad connections so far",
                {policy: errors_by_step(policies[policy]) for policy in POLICIES},
            )
            for corpus, policies in runs.items()
        ]
    )


def errors_by_step(run):
    """The bad connections in a corpus if every piece stopped at each percentage."""
    return [
        (percent, sum(made[: len(made) * percent // 100].count(False) for _, made in run))
        for percent in range(101)
    ]
