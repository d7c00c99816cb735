"""Plays searches of growing budgets against `rules` at ptcg, and writes docs/pictures/strength.csv.

    python tools/strength.py OUT [DECK]...

Each match keeps its games in a folder under OUT, and resumes from there. `make pictures` draws the figures.
"""

import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import valuebench
from valuebench.files import slug

FIGURES = Path(__file__).parents[1] / "docs" / "pictures" / "strength.csv"
SEED = 2028
# The games that are scored, and those that are timed. Taking the luck out takes time too, so a short plain
# match gives the cost.
GAMES = {
    "argmax": (11_760, 980),
    "gumbel:sims=12": (392, 33),
    "gumbel:sims=48": (392, 33),
    "gumbel:sims=192": (196, 16),
}


def measure(agent: str, out: Path, decks: list[str]) -> dict[str, Any]:
    (games, timed_games), searches = GAMES[agent], agent != "argmax"
    play = partial(valuebench.match, "ptcg", agent, "rules", decks=decks, seed=SEED)
    timed = play(games=timed_games, workers=1, out=out / "timed")
    played = play(games=games, luck_adjusted=searches, out=out / "scored")
    score = played.adjusted_score if searches else played.score
    cost = 2000 * timed.seconds / timed.decisions  # Half of the decisions are the search's.
    print(f"{agent}: {score}, or {played.score} with its luck, {cost:.3g} ms")
    return {"agent": agent, "games": games, **asdict(score), "milliseconds": cost}


def main(out: Path, decks: list[str]) -> None:
    rows = [measure(agent, out / slug(agent), decks) for agent in GAMES]
    pd.DataFrame(rows).to_csv(FIGURES, index=False, float_format="%.3f")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
