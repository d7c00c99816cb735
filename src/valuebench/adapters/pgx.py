"""pgx games. States are kept as NumPy records, and each wave steps them in batches through JAX."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import jax
import numpy as np
import pgx
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.layout import Records, copy, take, zeros
from valuebench.engine.policy import UNIFORM, BatchedPolicy
from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.simulator import SIGN_OUTCOMES, Flags, Games, Ints, Simulator, Standing, States, Traits
from valuebench.errors import GameError, PlayError, ValuebenchError

_BATCH_SIZES = (32, 512)  # JAX compiles once for each.
_HIDDEN = ("kuhn_poker", "leduc_holdem", "sparrow_mahjong", "bridge_bidding", "minatar")
# The poker games keep their cards in `_cards`: one for each seat, and in Leduc the public card to come.
_DECKS = {"kuhn_poker": np.array([1, 1, 1]), "leduc_holdem": np.array([2, 2, 2])}


class _Functions:
    """A game's functions over arrays of records."""

    def __init__(self, env: Any) -> None:
        leaves, self._tree = jax.tree_util.tree_flatten_with_path(
            jax.eval_shape(env.init, jax.random.PRNGKey(0))
        )
        self._names = [jax.tree_util.keystr(path).lstrip(".") for path, _ in leaves]
        self.dtype = np.dtype(
            [(name, leaf.dtype, leaf.shape) for name, (_, leaf) in zip(self._names, leaves, strict=True)]
        )
        self._init = jax.jit(jax.vmap(env.init))
        self._step = jax.jit(jax.vmap(env.step))
        self._observe = jax.jit(jax.vmap(lambda state, seat: env.observe(state.replace(current_player=seat))))

    def _batched(
        self, function: Callable[..., Any], out: NDArray[Any], *arrays: NDArray[Any]
    ) -> NDArray[Any]:
        for first in range(0, len(out), _BATCH_SIZES[-1]):
            count = min(len(out) - first, _BATCH_SIZES[-1])
            rows = first + np.arange(next(size for size in _BATCH_SIZES if size >= count)) % count
            result = function(
                *(self._as_tree(take(array, rows)) if array.dtype.names else array[rows] for array in arrays)
            )
            for name, leaf in zip(out.dtype.names or [...], jax.tree_util.tree_leaves(result), strict=True):
                out[name][first : first + count] = np.asarray(leaf)[:count]  # type: ignore[call-overload]
        return out

    def _as_tree(self, states: Records) -> Any:
        return jax.tree_util.tree_unflatten(
            self._tree, [np.ascontiguousarray(states[name]) for name in self._names]
        )

    def init(self, keys: Ints) -> Records:
        return self._batched(self._init, np.zeros(len(keys), self.dtype), _jax_keys(keys))

    def step(self, states: Records, actions: Ints, keys: Ints) -> Records:
        return self._batched(
            self._step, np.zeros_like(states), states, actions.astype(np.int32), _jax_keys(keys)
        )

    def observe(self, states: Records, seat: int) -> NDArray[Any]:
        return self._batched(
            self._observe, np.zeros_like(states["observation"]), states, np.full(len(states), seat, np.int32)
        )


def _jax_keys(keys: Ints) -> NDArray[np.uint32]:
    return np.stack([keys >> 32, keys], axis=1).astype(np.uint32)


def _flat(observations: NDArray[Any]) -> NDArray[Any]:
    return observations.reshape(len(observations), np.prod(observations.shape[1:], dtype=int))


@dataclass(frozen=True)
class _Games(Games):
    simulator: "PgxSimulator"
    states: Records
    lanes: Records
    chance_keys: Ints
    seat: int
    discount: float = 1.0

    def update(self, rows: Ints) -> "_Games":
        states, lanes = self.states, self.lanes
        over = states["terminated"][rows] | states["truncated"][rows]
        capped = lanes["steps"][rows] >= self.simulator.traits.max_steps
        lanes["status"][rows] = np.where(over, lane.FINISHED, np.where(capped, lane.CAPPED, lane.RUNNING))
        lanes["at_prompt"][rows] = ~over & (states["current_player"][rows] == self.seat)
        return self

    def standing(self) -> Standing:
        return lane.standing(self.lanes)

    def play(self, *, pause: bool = False) -> None:
        states, lanes = self.states, self.lanes
        rows = np.flatnonzero(lanes["status"] == lane.RUNNING)
        while len(rows):
            movers = states["current_player"][rows]
            keys = derive_keys(lanes["policy_key"][rows], movers, lanes["picks"][rows, movers])
            actions = self.simulator.policy.sample(*self.observe(rows), keys)
            stepped = self.simulator.functions.step(
                take(states, rows), actions, derive_keys(self.chance_keys[rows], lanes["steps"][rows])
            )
            states[rows], rewards = stepped, stepped["rewards"][:, self.seat]
            if not np.isfinite(rewards).all():
                row = rows[np.isfinite(rewards).argmin()]
                raise PlayError(
                    int(row), int(lanes["steps"][row]), f"seat {self.seat}'s reward is NaN or infinite"
                )
            lanes["picks"][rows, movers] += 1
            lanes["steps"][rows] += 1
            lanes["prompts"][rows] += 1
            lanes["total"][rows] += lanes["factor"][rows] * rewards
            lanes["outcome"][rows] = 1 + np.sign(rewards)  # Two-seat games pay only at the end.
            self.update(rows)
            prompted = lanes["at_prompt"][rows] == 1
            lanes["factor"][rows[prompted]] *= self.discount
            rows = rows[(lanes["status"][rows] == lane.RUNNING) & ~(pause & prompted)]

    def locate(self, rows: Ints) -> tuple[Ints, Ints]:
        return self.lanes["picks"][rows, self.seat].astype(np.int64) + 1, np.zeros_like(rows)

    def snapshots(self, rows: Ints) -> States:
        return take(self.states, rows)

    def observe(self, rows: Ints, *, oracle: bool = False) -> tuple[NDArray[Any], Flags]:
        traits, seen = self.simulator.traits, _flat(self.states["observation"][rows])
        if oracle and not traits.perfect_information:
            states = take(self.states, rows)
            seen = np.hstack(
                [_flat(self.simulator.functions.observe(states, seat)) for seat in range(traits.seats)]
            )
        return seen.astype(np.float32), self.states["legal_action_mask"][rows]

    def choices(self, rows: Ints) -> NDArray[Any] | None:
        return self.simulator.policy.probabilities(*self.observe(rows))

    def clone(self) -> "_Games":
        return replace(self, states=copy(self.states), lanes=copy(self.lanes))


@cache
def _load(name: str) -> tuple[Any, _Functions]:
    if name not in pgx.available_envs():
        raise ValuebenchError(f"pgx has no game {name!r}. It has {', '.join(pgx.available_envs())}.")
    env = pgx.make(name)
    return env, _Functions(env)


class PgxSimulator(Simulator):
    decisions_per_second = 2**15

    def __init__(self, name: str, policy: BatchedPolicy) -> None:
        env, self.functions = _load(name)
        self.policy, self.policy_name, self._deck = policy, policy.name, _DECKS.get(name)
        hidden = name.startswith(_HIDDEN)
        self.traits = Traits(
            name=f"pgx:{name}",
            version=f"{pgx.__version__} {env.version}",
            seats=env.num_players,
            actions=env.num_actions,
            outcomes=SIGN_OUTCOMES if env.num_players == 2 else (),
            perfect_information=not hidden,
            future_chance=hidden and name != "kuhn_poker",  # Elsewhere the first key only picks who begins.
        )
        self.can_resample = self._deck is not None
        self.exact_posterior = self.can_resample and policy is UNIFORM

    def vet(self, *, thorough: bool) -> int:
        if self.traits.name == "pgx:sparrow_mahjong":
            raise GameError(
                "pgx:sparrow_mahjong shuffles its wall at the start, and we cannot redraw it. With a deck "
                "that is dealt in advance, every replay would get the same tiles."
            )
        return 0

    def _games(
        self, states: Records, chance_keys: Ints, policy_keys: Ints, seat: int, discount: float = 1.0
    ) -> _Games:
        lanes = zeros(lane.Lane, len(states))
        lanes["policy_key"], lanes["factor"] = policy_keys, 1.0
        return _Games(self, states, lanes, chance_keys, seat, discount).update(np.arange(len(states)))

    def start(self, chance_keys: Ints, policy_keys: Ints, *, seat: int) -> _Games:
        return self._games(self.functions.init(chance_keys), chance_keys, policy_keys, seat)

    def reopen(
        self,
        snapshots: States,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int,
        resample: bool = False,
        discount: float = 1.0,
    ) -> _Games:
        states = copy(snapshots)
        if self._deck is not None:
            _deal_anew(states, self._deck, chance_keys, 1 - seat if resample else None)
        return self._games(states, chance_keys, policy_keys, seat, discount)


def _deal_anew(states: Records, deck: Ints, keys: Ints, hidden_seat: int | None) -> None:
    """Leduc deals its public card in advance, so a new key alone would change nothing."""
    cards, public = states["_cards"], 2
    unknown = np.zeros(cards.shape, np.bool_)
    if cards.shape[1] > public:
        unknown[:, public] = states["_round"] == 0
    if hidden_seat is not None:
        unknown[:, hidden_seat] = True
    for place in range(cards.shape[1]):
        rows = np.flatnonzero(unknown[:, place])
        left = (
            deck - ((cards[rows, :, None] == np.arange(len(deck))) & ~unknown[rows, :, None]).sum(axis=1)
        ).cumsum(axis=1)
        cards[rows, place] = (
            left <= uniforms(derive_keys(keys[rows], -1, place))[:, None] * left[:, -1:]
        ).sum(axis=1)
        unknown[:, place] = False
