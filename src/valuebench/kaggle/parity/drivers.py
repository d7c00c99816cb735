"""Policies that play on the official engine. They differ so that, between them, games reach every stage."""

from collections.abc import Callable
from functools import partial
from random import Random

from valuebench.games.ptcg.cards.pool import ENERGY_LETTERS, pool
from valuebench.games.ptcg.rules.terms import Area
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import AREAS, OptionType, SelectType

# Some Abilities can be used without end, and some keep a deck from running out.
_LONG_TURN = 25  # Prompts.
_ENDLESS_TURN = 100
_LONG_GAME = 80  # Turns.

Driver = Callable[[Json, Random], list[int]]


def at_random(observation: Json, rng: Random) -> list[int]:
    """Play as the official random agent does, except to leave an effect that would never end."""
    select, is_endless = observation["select"], observation["current"]["turnActionCount"] > _ENDLESS_TURN
    return rng.sample(range(len(select["option"])), select["minCount" if is_endless else "maxCount"])


def _fit(card: Json, pokemon: Json) -> float:
    """Weigh an attachment: most for a type that an attack still lacks, and least if nothing is lacking."""
    costs, attached = [attack.cost for attack in pool()[pokemon["id"]].attacks], pokemon["energies"]
    energy = pool()[card["id"]].energy
    if energy and any(cost.count(ENERGY_LETTERS[energy]) > attached.count(energy) for cost in costs):
        return 2
    return 0.5 if any(len(cost) > len(attached) for cost in costs) else 0.1


def _weight(option: Json, player: Json, patience: float, reserve: int) -> float:
    kind = option["type"]
    if kind == OptionType.ATTACH:
        is_active = option["inPlayArea"] == AREAS[Area.ACTIVE]
        pokemon = player["active" if is_active else "bench"][option["inPlayIndex"]]
        return (4 if is_active else 1) * _fit(player["hand"][option["index"]], pokemon)
    if kind == OptionType.ATTACK:
        return 1 / patience
    if kind in (OptionType.RETREAT, OptionType.END):
        return 0.02 if kind == OptionType.RETREAT else 0.01
    if kind == OptionType.EVOLVE:
        return 4
    return 1 if player["deckCount"] >= reserve else 0.01  # Most cards and Abilities draw.


def _purposeful(patience: float, reserve: int, observation: Json, rng: Random) -> list[int]:
    """Build up the board. With more `patience`, attacks come later and less often.

    It all but stops playing cards once its deck is down to `reserve`.
    """
    select, current = observation["select"], observation["current"]
    options, player = select["option"], current["players"][current["yourIndex"]]
    if select["type"] == SelectType.MAIN:
        weights = [_weight(option, player, patience, reserve) for option in options]
        if current["turnActionCount"] > _LONG_TURN or current["turn"] > _LONG_GAME:
            weights = [
                0 if option["type"] == OptionType.ABILITY else weight
                for option, weight in zip(options, weights, strict=True)
            ]
        return rng.choices(range(len(options)), weights)
    if select["type"] == SelectType.YES_NO:
        return [int(rng.random() < 0.25)]
    are_benched = all(each.get("area") == AREAS[Area.BENCH] for each in options)
    if select["maxCount"] == 1 and are_benched and rng.random() < 0.5:
        benches = [side["bench"] for side in current["players"]]
        charged = [len(benches[each["playerIndex"]][each["index"]]["energies"]) for each in options]
        return [charged.index(max(charged))]
    eagerness = 0.3 if select["type"] == SelectType.ENERGY else 0.8  # A cost that is met may be overpaid.
    least, most = select["minCount"], select["maxCount"]
    count = most if rng.random() < eagerness else rng.randint(least, most)
    return rng.sample(range(len(options)), count)


DRIVERS: dict[str, Driver] = {
    "random": at_random,
    "eager": partial(_purposeful, 1, 12),
    "thorough": partial(_purposeful, 10, 12),
    "patient": partial(_purposeful, 150, 12),
    "reckless": partial(_purposeful, 30, 0),
}
