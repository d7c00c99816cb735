"""The model's layers, written once for NumPy and for the PyTorch that fits them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.layout import Records, dtype_of
from valuebench.games.ptcg.agent.summary import HAND_CARDS, PLACES, PokemonSummary, SideSummary
from valuebench.games.ptcg.terms import PRIZES, SEATS

WEIGHTS_FILE: Final = Path(__file__).with_name("weights.npz")
_SIDE: Final = dtype_of(SideSummary).itemsize // 2
_POKEMON: Final = dtype_of(PokemonSummary).itemsize // 2
_AT_ONCE: Final = 256  # Positions, so that their layers stay in the cache.


class Inputs(NamedTuple):
    pokemon_ids: Any  # [positions, SEATS, PLACES, 2]: the card and its Tool.
    pokemon: Any
    side_ids: Any  # [positions, SEATS, HAND_CARDS + 1]: the hand and the Stadium.
    sides: Any
    race: Any  # [positions]: both players' Prize cards, as one index.


def inputs_of(summaries: Records) -> Inputs:
    flat = summaries.view(np.int16).reshape(len(summaries), -1)[:, 1:]
    sides = flat[:, : SEATS * _SIDE].reshape(-1, SEATS, _SIDE)
    pokemon = flat[:, SEATS * _SIDE :].reshape(-1, SEATS, PLACES, _POKEMON)
    prizes = np.minimum(summaries["sides"]["prizes"], PRIZES).astype(np.intp)
    return Inputs(
        pokemon[..., :2].astype(np.intp),
        pokemon[..., 2:].astype(np.float32),
        sides[..., : HAND_CARDS + 1].astype(np.intp),
        sides[..., HAND_CARDS + 1 :].astype(np.float32),
        prizes[:, 0] * (PRIZES + 1) + prizes[:, 1],
    )


def _layer(inputs: Any, weights: Any) -> Any:
    """As one product of matrices, which is several times as quick as a stack of them."""
    return (inputs.reshape(-1, inputs.shape[-1]) @ weights).reshape(*inputs.shape[:-1], -1)


def log_odds(weights: Mapping[str, Any], inputs: Inputs) -> Any:
    """That the player whose turn it is wins."""
    cards, tools = inputs.pokemon_ids[..., 0], inputs.pokemon_ids[..., 1]
    each = _layer(inputs.pokemon, weights["pokemon"]) + weights["card"][cards] + weights["tool"][tools]
    each = each.clip(min=0)
    bench, held = each[:, :, 1], weights["held"][inputs.side_ids[..., 0]]
    for place in range(2, PLACES):
        bench = bench + each[:, :, place]
    for place in range(1, HAND_CARDS + 1):
        held = held + weights["held"][inputs.side_ids[..., place]]
    side = _layer(each[:, :, 0], weights["active"]) + _layer(bench, weights["bench"])
    side = (side + _layer(held, weights["hand"]) + _layer(inputs.sides, weights["side"])) + weights[
        "side_bias"
    ]
    both = side.clip(min=0).reshape(len(side), -1) @ weights["both"] + weights["race"][inputs.race]
    return both.clip(min=0) @ weights["out"] + weights["race_out"][inputs.race]


@cache
def _fitted() -> dict[str, NDArray[np.float32]]:
    with np.load(WEIGHTS_FILE, allow_pickle=False) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def appraise(summaries: Records) -> NDArray[np.floating]:
    """Each seat's expected return, [positions, SEATS]."""
    parts = (summaries[first : first + _AT_ONCE] for first in range(0, len(summaries), _AT_ONCE))
    movers = np.tanh(np.concatenate([log_odds(_fitted(), inputs_of(part)) for part in parts]) / 2)
    values: NDArray[np.floating] = movers[:, None] * np.where(summaries["mover"][:, None] == (0, 1), 1, -1)
    return values
