"""One hand of Japanese mahjong, on `riichienv`, and a tile-efficiency policy for it."""

import random
from collections import Counter
from collections.abc import Hashable, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray
from riichienv import ActionType, RiichiEnv, calculate_shanten

from valuebench.engine.traits import Traits
from valuebench.envs.python.stepwise import RANDOM, StatePolicy, StepwiseGame

_SEATS = 4
_STARTING_SCORE = 25_000
_POINTS_PER_UNIT = 1000
_FIRST_HONOUR = 27


class _Hand:
    __slots__ = ("env", "observations", "options")

    def __init__(self, env: Any, observations: dict[int, Any]) -> None:
        self.env = env
        self.show(observations)

    def show(self, observations: dict[int, Any]) -> None:
        """Copies of a tile share an action number. The last stands for them, and so a red five is kept."""
        self.observations = observations
        self.options = {
            seat: {
                action.encode(): action
                for action in sorted(seen.legal_actions(), key=lambda action: action.tile or 0)
            }
            for seat, seen in sorted(observations.items())
        }


class RiichiGame(StepwiseGame):
    traits = Traits(
        name="riichi",
        version=version("riichienv"),
        seats=_SEATS,
        actions=RiichiEnv().action_space_size,
        outcomes=("pay", "nothing", "gain"),
    )
    can_resample = True
    decisions_per_second = 2**14

    def __init__(self) -> None:
        self.policies = {"rules": StatePolicy("rules", _choose, 2**12), "random": RANDOM}

    def start(self, key: int) -> _Hand:
        env = RiichiEnv(seed=key, skip_mjai_logging=True)
        return _Hand(env, env.reset(oya=key % _SEATS))

    def copy(self, state: _Hand) -> _Hand:
        return _Hand(state.env.clone(), state.observations)

    def redraw(self, state: _Hand, key: int) -> None:
        state.env.wall = _refilled(state.env, _shuffled(_face_down(state.env), key))

    def resample(self, state: _Hand, seat: int, key: int) -> None:
        """A seat that has declared riichi gets a hand like any other, so this can only bound the gain."""
        env, hands = state.env, state.env.hands
        others = [other for other in range(_SEATS) if other != seat]
        pool = _shuffled(_face_down(env) + [tile for other in others for tile in hands[other]], key)
        for other in others:
            hands[other] = sorted(pool.pop() for _ in hands[other])
        env.hands, env.wall = hands, _refilled(env, pool)
        # The others' claims on the present discard, and their passed wins, came from their true hands.
        env.current_claims = {seat: env.current_claims[seat]} if seat in env.current_claims else {}
        env.active_players = [seat]
        env.missed_agari_doujun = [
            other == seat and missed for other, missed in enumerate(env.missed_agari_doujun)
        ]
        state.show(env.get_observations([seat]))

    def movers(self, state: _Hand) -> Sequence[int]:
        return list(state.options)

    def legal(self, state: _Hand, seat: int) -> Sequence[int]:
        return sorted(state.options[seat])

    def step(self, state: _Hand, actions: Sequence[int]) -> None:
        chosen = {
            seat: options[action]
            for (seat, options), action in zip(state.options.items(), actions, strict=True)
        }
        observations = state.env.step(chosen)
        state.show({} if state.env.done() else observations)

    def returns(self, state: _Hand, seat: int) -> float:
        return float(state.env.scores()[seat] - _STARTING_SCORE) / _POINTS_PER_UNIT

    def observe(self, state: _Hand, seat: int) -> NDArray[np.float32]:
        return np.frombuffer(state.env.get_observation(seat).encode(), np.float32)

    def view(self, state: _Hand, seat: int) -> Hashable:
        return repr(state.env.get_observation(seat).to_dict())

    def oracle_view(self, state: _Hand) -> Hashable:
        env = state.env
        return repr((env.hands, env.discards, env.dora_indicators, env.scores(), len(env.wall)))


def _face_down(env: Any) -> list[int]:
    shown = set(env.dora_indicators)
    return [tile for tile in env.wall if tile not in shown]


def _shuffled(tiles: list[int], key: int) -> list[int]:
    tiles.sort()
    random.Random(key).shuffle(tiles)
    return tiles


def _refilled(env: Any, tiles: list[int]) -> list[int]:
    """The wall with `tiles` in its face-down places. The revealed dora indicators stay put."""
    shown, rest = set(env.dora_indicators), iter(tiles)
    return [tile if tile in shown else next(rest) for tile in env.wall]


def _choose(state: _Hand, seat: int, legal: Sequence[int], key: int) -> int:
    """Wins and declares riichi when it can, claims nothing, and discards by shanten, then useful tiles."""
    by_type: dict[int, list[int]] = {}
    for number in legal:
        by_type.setdefault(int(state.options[seat][number].action_type), []).append(number)
    for wanted in (ActionType.TSUMO, ActionType.RON, ActionType.RIICHI, ActionType.PASS):
        if int(wanted) in by_type:
            return by_type[int(wanted)][0]
    discards = by_type[int(ActionType.DISCARD)]
    if len(discards) == 1:
        return discards[0]
    seen = state.observations[seat]
    hand = seen.hand
    rests = {
        number: [tile for tile in hand if tile != state.options[seat][number].tile] for number in discards
    }
    shanten = {number: calculate_shanten(rest) for number, rest in rests.items()}
    least = min(shanten.values())
    melded = [tile for melds in seen.melds for meld in melds for tile in meld.tiles]
    visible = Counter(tile // 4 for tile in {*hand, *seen.dora_indicators, *melded}.union(*seen.discards))
    near = {
        kind + step
        for kind in {tile // 4 for tile in hand}
        for step in (range(-min(2, kind % 9), min(3, 9 - kind % 9)) if kind < _FIRST_HONOUR else (0,))
        if visible[kind + step] < 4
    }

    def worth(number: int) -> tuple[int, int]:
        useful = sum(
            4 - visible[kind] for kind in near if calculate_shanten([*rests[number], 4 * kind]) < least
        )
        return useful, number  # Ties give up honours first.

    return max((number for number in discards if shanten[number] == least), key=worth)
