"""Finds decks of new archetypes that are strong enough to be worth training on.

    python tools/breed_decks.py OUT COUNT DECK...

Most generated decks are hopeless against real lists. So thousands play those lists, with `rules` in both
seats, and ever fewer play ever more games. The best of each main attacker go to the folder OUT. None is led
by a Pokémon of the given lists, and none holds the main attacker of a list that we keep out of training.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np

from valuebench.api.names import load_simulator
from valuebench.api.options import worker_count
from valuebench.engine.random import derive_keys
from valuebench.envs.policies import RULES
from valuebench.envs.simulator import CompiledSimulator
from valuebench.files import slug
from valuebench.games.ptcg.cards.kinds import RULE_BOX
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.decks.builder import Builder
from valuebench.games.ptcg.decks.deck import Deck, blanks_for, load_decks
from valuebench.training.collector import start_games

KEPT_OUT = Path(__file__).parents[1] / "docs" / "reference" / "new_archetypes"
SEED = 11
ENTRANTS = 250  # For each deck that is wanted.
HEATS = ((10, 50), (24, 10), (96, 1))  # Each entrant's games, and the survivors for each deck that is wanted.


def candidates(known: Sequence[Deck], count: int) -> list[Deck]:
    builder, decks = Builder(known, Random(SEED)), list[Deck]()
    played = {id for deck in known for id in deck.cards}
    copies = (each for deck in load_decks([KEPT_OUT]) for each in Counter(deck.cards).items())
    barred = {id for id, count in copies if count > 2 and id in RULE_BOX}
    while len(decks) < count:
        cards = builder.deck()
        if cards[0] not in played and barred.isdisjoint(cards):
            decks.append(Deck(slug(pool()[cards[0]].name.lower()), tuple(cards)))
    return decks


def win_rates(decks: Sequence[Deck], known: Sequence[Deck], games: int, key: int) -> list[float]:
    """Return each deck's share of wins. All of them meet the same lists, with the same seeds."""
    simulator, keys = load_simulator("ptcg", None), derive_keys(key, np.arange(games))
    assert isinstance(simulator, CompiledSimulator)
    rivals = Random(key).choices(known, k=games)

    def win_rate(deck: Deck) -> float:
        blanks = blanks_for([(deck, rival) for rival in rivals])
        played = start_games(simulator.engine, blanks, keys, np.arange(games))
        RULES.play(played)
        return float(np.mean(played.returns()[:, 0] > 0))

    with ThreadPoolExecutor(worker_count(None)) as threads:
        return list(threads.map(win_rate, decks))


def best(decks: Sequence[Deck], rates: Sequence[float], count: int, most_alike: int) -> list[Deck]:
    """Return the decks with the highest rates, of which at most `most_alike` have the same main attacker."""
    kept, alike = list[Deck](), Counter[str]()
    for deck, _ in sorted(zip(decks, rates, strict=True), key=lambda each: -each[1]):
        alike[deck.name] += 1
        if alike[deck.name] <= most_alike and len(kept) < count:
            kept.append(deck)
    return kept


def main(out: Path, count: int, sources: list[str]) -> None:
    known = load_decks(sources)
    out.mkdir(parents=True)
    decks = candidates(known, ENTRANTS * count)
    for heat, (games, survivors) in enumerate(HEATS):
        print(f"{len(decks):,} decks play {games} games each.", flush=True)
        decks = best(decks, win_rates(decks, known, games, SEED + heat), survivors * count, survivors)
    for deck in decks:
        lines = (f"{copies} {pool()[id].name} #{id}\n" for id, copies in Counter(deck.cards).items())
        (out / f"{deck.name}.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
