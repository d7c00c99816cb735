"""Tunes the weights of ptcg's `rules` policy by self-play, with simultaneous perturbation (SPSA).

    python tools/tune_rules.py ROUNDS [DECK]...

It rewrites `weights.json` only if the new weights beat the old ones, on seeds that the tuning never used.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.compiler import engine_for
from valuebench.engine.layout import Records, copy
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RULES
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.cards.assembler import WEIGHTS_FILE
from valuebench.games.ptcg.decks.deck import all_pairings, blanks_for, load_decks
from valuebench.runs.executor import available_cores
from valuebench.stats.score import score_estimate

PAIRS_PER_TRIAL = 24
TRIALS_PER_ROUND = 32
PAIRS_TO_CONFIRM = 20_000
STEP = 0.07
Floats = NDArray[np.float64]


def duel(blanks: Records, names: list[str], sides: list[Floats], pairs: int, seed: int) -> Floats:
    """The first side's points in each pair of games."""
    engine, games, points = engine_for(GAME), np.arange(pairs), np.zeros(pairs)
    for seat in range(2):
        tables = copy(engine.tables)
        for name, *values in zip(names, *sides, strict=True):
            tables["weights"][name][0, [seat, 1 - seat]] = np.round(values)
        keys = (derive_keys(seed, stream, games) for stream in range(2))
        batch = CompiledGames.start(engine.with_tables(tables), *keys, seat=seat, blanks=blanks)
        RULES.play(batch)
        points += (batch.lanes["total"] + 1) / 2
    return points


def main(rounds: int, decks: list[str]) -> None:
    blanks, stored = blanks_for(all_pairings(load_decks(decks))), json.loads(WEIGHTS_FILE.read_bytes())
    names, old = list(stored), np.array(list(stored.values()), np.float64)
    weights, recent, rng = old.copy(), [], np.random.default_rng()
    engine_for(GAME)

    def slope(nudge: Floats, seed: int) -> Floats:
        points = duel(blanks, names, [weights + nudge, weights - nudge], PAIRS_PER_TRIAL, seed)
        return (points.mean() - 1) * nudge

    with ThreadPoolExecutor(available_cores()) as pool:
        for _ in range(rounds):
            nudges = rng.choice([-1, 1], (TRIALS_PER_ROUND, len(names))) * (3 + np.abs(weights) / 5)
            weights = weights + STEP * sum(pool.map(slope, nudges, rng.integers(1, 2**62, TRIALS_PER_ROUND)))
            recent.append(weights)
    new = np.mean(recent[-1 - rounds // 2 :], axis=0)
    score = score_estimate(duel(blanks, names, [new, old], PAIRS_TO_CONFIRM, 0), np.full(PAIRS_TO_CONFIRM, 2))
    print(f"New against old: {score.value:.3f} [{score.low:.3f}, {score.high:.3f}]")
    if score.low > 0.5:
        WEIGHTS_FILE.write_text(json.dumps(dict(zip(names, map(round, new), strict=True)), indent=2) + "\n")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
