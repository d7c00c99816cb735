"""Plays searches of growing budgets against `rules` at ptcg, and writes docs/pictures/strength.csv.

    python tools/strength.py OUT [DECK]...

Each match keeps its games in a folder under OUT, and resumes from there. `make pictures` draws the figures.
"""

import sys
from dataclasses import asdict
from pathlib import Path

import pandas as pd

import valuebench
from valuebench.files import slug

FIGURES = Path(__file__).parents[1] / "docs" / "pictures" / "strength.csv"
SEED = 2028
# Each is a multiple of the 14 lists' pairings, so that all are played equally often.
GAMES = {"argmax": 11_760, "gumbel:sims=12": 392, "gumbel:sims=48": 392}


def main(out: Path, decks: list[str]) -> None:
    rows = []
    for agent, games in GAMES.items():
        result = valuebench.match(
            "ptcg", agent, "rules", games=games, decks=decks, seed=SEED, workers=1, out=out / slug(agent)
        )
        cost = 2000 * result.seconds / result.decisions  # Half of the decisions are the search's.
        print(f"{agent}: {result.score}, {cost:.3g} ms")
        rows.append({"agent": agent, "games": games, **asdict(result.score), "milliseconds": cost})
        pd.DataFrame(rows).to_csv(FIGURES, index=False, float_format="%.3f")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
