"""Plays searches of growing budgets against `rules` at ptcg, and draws docs/strength.png.

    python tools/strength.py OUT [DECK]...

Each match keeps its games in a folder under OUT, and carries on from there.
"""

import sys
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter

import valuebench
from valuebench.files import slug
from valuebench.report.canvas import BLUE, INK, ORANGE, whiskers

PLOT = Path(__file__).parents[1] / "docs" / "strength.png"
# Each line's colour, and its agents with their games.
LINES = {
    "gumbel": (BLUE, {"gumbel:sims=12": 392, "gumbel:sims=48": 400}),
    "puct": (ORANGE, {"puct:sims=48": 400}),
    "oneply": (INK, {"oneply:worlds=4": 392}),
    "argmax": ("#2e8b57", {"argmax": 3920}),
}


def main(out: Path, decks: list[str]) -> None:
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", xlabel="Core-milliseconds a decision", ylabel="Score against rules"
    )
    for name, (colour, agents) in LINES.items():
        results = [
            valuebench.match(
                "ptcg", agent, "rules", games=games, decks=decks, workers=1, out=out / slug(agent)
            )
            for agent, games in agents.items()
        ]
        costs = [2000 * each.seconds / each.decisions for each in results]  # Half of them are the search's.
        axes.errorbar(
            costs, *whiskers([each.score for each in results]), fmt="o-", color=colour, capsize=3, label=name
        )
        for each, cost in zip(results, costs, strict=True):
            print(f"{each.a}: {each.score}, {cost:.1f} ms, pairing removed {each.variance_removed:.0%}")
    axes.axhline(0.5, color=INK, linestyle="--", linewidth=0.8)
    axes.set_ylim(0.45, 1)
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(PLOT, dpi=110)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
