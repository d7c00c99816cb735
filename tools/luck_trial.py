"""Measures what `match --luck-adjusted` saves in games, and what it costs in CPU time.

    python tools/luck_trial.py GAME A B GAMES [CRITIC]

It prints how many times as many games pairing alone needs for the same interval, with a bootstrap interval
over the rounds: for the whole adjustment, and for the critic and the playouts alone. It also prints each kind
of luck's mean, which must be near zero.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import valuebench
from valuebench.arena.adjusting import luck_to_remove
from valuebench.stats.snapshots import Floats

SEED = 2027


def games_ratio(returns: Floats, luck: Floats) -> str:
    adjusted = returns - luck_to_remove(np.arange(len(returns)), returns, luck)
    picks = np.random.default_rng(0).integers(len(returns), size=(2000, len(returns)))
    low, high = np.quantile(returns[picks].var(1) / adjusted[picks].var(1), [0.025, 0.975])
    return f"{returns.var() / adjusted.var():.2f} [{low:.2f}, {high:.2f}]"


def main() -> None:
    game, a, b, count, *critic = sys.argv[1:]

    def timed(out: Path, games: int, *, adjusted: bool) -> float:
        started, weights = time.process_time(), critic[0] if critic and adjusted else None
        valuebench.match(
            game,
            a,
            b,
            games=games,
            luck_adjusted=adjusted,
            critic=weights,
            seed=SEED,
            workers=1,
            out=out,
            progress=False,
        )
        return (time.process_time() - started) / games

    with tempfile.TemporaryDirectory() as folder:
        timed(Path(folder, "loading"), 2, adjusted=True)
        plain = timed(Path(folder, "plain"), max(int(count) // 4, 32), adjusted=False)
        adjusted = timed(Path(folder, "adjusted"), int(count), adjusted=True)
        shards = [dict(np.load(path)) for path in sorted(Path(folder).glob("adjusted/shards/*.npz"))]
    games = {
        name: np.concatenate([each[name] for each in shards])
        for name in ("round", "return", "luck", "playouts")
    }
    returns, *kinds = (np.bincount(games["round"], each) for each in (games["return"], *games["luck"].T))
    luck, seats = np.stack(kinds, 1), len(games["round"]) / len(returns)
    for name, kept in (("Both", (1, 1)), ("The critic alone", (1, 0)), ("Playouts alone", (0, 1))):
        print(f"{name}: pairing needs {games_ratio(returns, luck * kept)} times the games.")
    for name, each in zip(("the critic", "playouts"), luck.T / seats, strict=True):
        print(f"Mean luck by {name}: {each.mean():+.3f} ± {1.96 * each.std() / len(each) ** 0.5:.3f}")
    print(f"A game took {1000 * plain:.1f} ms, and {1000 * adjusted:.1f} ms with its luck.")
    print(f"That was {games['playouts'].mean():.0f} playouts a game.")


if __name__ == "__main__":
    main()
