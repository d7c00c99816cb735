"""Fits ptcg's appraisal to games of `rules` against itself, and rewrites `appraisal/weights.npz`.

    python tools/fit_appraisal.py GAMES

The decks are those that we ship, variations of them, and generated ones. It needs PyTorch.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.batch import Batch
from valuebench.engine.compiler import engine_for
from valuebench.engine.layout import Records, join, take, zeros
from valuebench.engine.random import derive_keys
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.agent.summary import Summary
from valuebench.games.ptcg.appraisal.model import WEIGHTS_FILE, Inputs, inputs_of, log_odds
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.decks.deck import load_decks
from valuebench.games.ptcg.decks.generator import scripted_cards, whole_pool
from valuebench.games.ptcg.state import Ptcg
from valuebench.games.ptcg.terms import PRIZES, CardType

GAMES_A_ROUND = 2000
ROUNDS_KEPT = 16
STEPS_A_ROUND = 120
POSITIONS_A_STEP = 512
LONGEST_GAME = 40  # Turns.
SLIP = 0.25  # The chance of one random action in a turn, so that the model meets what a search will try.
TRACE = 0.7  # TD(lambda), from turn to turn.
POKEMON_WIDTH, HAND_WIDTH, SIDE_WIDTH, BOTH_WIDTH = 48, 16, 80, 48
Weights = dict[str, torch.Tensor]


def some_decks(count: int, rng: Random) -> NDArray[np.int16]:
    shipped = [list(deck.cards) for deck in load_decks(())]
    trainers = [
        id for deck in shipped for id in deck if CardType.POKEMON < pool()[id].type < CardType.BASIC_ENERGY
    ]
    strong = [id for id in scripted_cards() if "ex" in pool()[id].marks or "mega" in pool()[id].marks]

    def deck() -> list[int]:
        is_generated = rng.random() < 0.5
        cards = whole_pool().deck(rng, [rng.choice(strong)]) if is_generated else rng.choice(shipped).copy()
        for place, id in enumerate(cards):
            if CardType.POKEMON < pool()[id].type < CardType.BASIC_ENERGY and rng.random() < (
                0.7 if is_generated else 0.1
            ):
                new = rng.choice(trainers)
                cards[place] = new if cards.count(new) < 4 and "ace" not in pool()[new].marks else id
        return cards

    return np.array([deck() for _ in range(count)], np.int16)


def play(
    decks: NDArray[np.int16], seed: int
) -> tuple[list[tuple[NDArray[np.int64], Records]], NDArray[np.float64]]:
    """For each turn, the games that reach it and their summaries; and seat 0's scores."""
    engine, rng, blanks = engine_for(GAME), np.random.default_rng(seed), zeros(Ptcg, GAMES_A_ROUND)
    blanks["cards"]["id"] = decks[rng.integers(len(decks), size=(GAMES_A_ROUND, 2))].reshape(
        GAMES_A_ROUND, -1
    )
    keys = derive_keys(seed, np.arange(GAMES_A_ROUND))
    batch, turns = Batch.start_from(engine, blanks, keys, keys), []
    for turn in range(1, LONGEST_GAME):
        batch.lanes["last_turn"], rows = turn, batch.running()
        slipping = rows[rng.random(len(rows)) < SLIP]
        batch.advance_for(slipping, lane.EXPERT, rng.integers(1, 10, len(slipping)))
        batch.advance_for(slipping, lane.RANDOM, 1)
        batch.advance(batch.running(), lane.EXPERT)
        if not len(rows := batch.running()):
            break
        turns.append((rows, zeros(Summary, len(rows))))
        engine.launch("summarize_rows", batch.states, engine.tables, *turns[-1])
    return turns, (batch.returns()[:, 0] + 1) / 2


def as_tensors(summaries: Records, scales: Weights) -> Inputs:
    inputs = Inputs(*map(torch.from_numpy, inputs_of(summaries)))
    return inputs._replace(pokemon=inputs.pokemon / scales["pokemon"], sides=inputs.sides / scales["side"])


def fresh_weights(sample: Inputs) -> Weights:
    ids, races = max(pool()) + 1, (PRIZES + 1) ** 2
    layers = {
        "pokemon": (sample.pokemon.shape[-1], POKEMON_WIDTH),
        "active": (POKEMON_WIDTH, SIDE_WIDTH),
        "bench": (POKEMON_WIDTH, SIDE_WIDTH),
        "hand": (HAND_WIDTH, SIDE_WIDTH),
        "side": (sample.sides.shape[-1], SIDE_WIDTH),
        "both": (2 * SIDE_WIDTH, BOTH_WIDTH),
        "out": (BOTH_WIDTH,),
    }
    tables = {
        "card": (ids, POKEMON_WIDTH),
        "tool": (ids, POKEMON_WIDTH),
        "held": (ids, HAND_WIDTH),
        "side_bias": (SIDE_WIDTH,),
        "race": (races, BOTH_WIDTH),
        "race_out": (races,),
    }
    weights = {name: torch.randn(shape) * 0.5 / shape[0] ** 0.5 for name, shape in layers.items()}
    weights |= {name: torch.zeros(shape) for name, shape in tables.items()}
    return {name: each.requires_grad_() for name, each in weights.items()}


def rounds(count: int) -> Iterator[tuple[list[tuple[NDArray[np.int64], Records]], NDArray[np.float64]]]:
    """The next is played while this one is learnt from."""
    decks = some_decks(6000, Random(0))
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(play, decks, 0)
        for seed in range(1, count + 1):
            played, coming = coming.result(), thread.submit(play, decks, seed)
            yield played


def main(games: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    count, rng, kept = games // GAMES_A_ROUND, np.random.default_rng(0), []
    for number, (turns, scores) in enumerate(rounds(count)):
        summaries = join([each for _, each in turns])
        if number == 0:
            sample = inputs_of(summaries)
            parts = {"pokemon": sample.pokemon, "side": sample.sides}
            scales = {
                n: torch.from_numpy(x.reshape(-1, x.shape[-1]) ** 2).mean(0).sqrt() + 0.2
                for n, x in parts.items()
            }
            weights = fresh_weights(sample)
            optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.02, fused=True)
            pace = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, count * STEPS_A_ROUND, pct_start=0.03)
        targets, ahead, errors = [], scores.copy(), []
        for rows, part in reversed(turns):
            with torch.no_grad():
                said = log_odds(weights, as_tensors(part, scales)).sigmoid().numpy()
            flipped = part["mover"] == 1
            said = np.where(flipped, 1 - said, said)
            errors.append((said - scores[rows]) ** 2)
            targets.append(np.where(flipped, 1 - ahead[rows], ahead[rows]))
            ahead[rows] = TRACE * ahead[rows] + (1 - TRACE) * said
        if number % 10 == 0 or number == count - 1:
            print(f"round {number}: R² on new games {1 - 4 * np.concatenate(errors).mean():.4f}", flush=True)
        kept = [*kept[1 - ROUNDS_KEPT :], (summaries, np.concatenate(targets[::-1]).astype(np.float32))]
        positions, labels = join([each for each, _ in kept]), np.concatenate([each for _, each in kept])
        for rows in rng.integers(len(labels), size=(STEPS_A_ROUND, POSITIONS_A_STEP)):
            said = log_odds(weights, as_tensors(take(positions, rows), scales))
            optimizer.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(
                said, torch.from_numpy(labels[rows])
            ).backward()
            optimizer.step()
            pace.step()
    unscaled = weights | {name: weights[name] / scale[:, None] for name, scale in scales.items()}
    np.savez_compressed(
        WEIGHTS_FILE, **{name: each.detach().half().numpy() for name, each in unscaled.items()}
    )


if __name__ == "__main__":
    main(int(sys.argv[1]))
