"""pgx games. States are kept as NumPy records, and each wave steps them in batches through JAX."""

from collections.abc import Callable
from functools import cache
from typing import Any

import jax
import numpy as np
import pgx
from numpy.typing import NDArray

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.lane import ACTOR
from valuebench.engine.layout import Records, take
from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.traits import SIGN_OUTCOMES, Flags, Ints, States, Traits
from valuebench.envs.interface import Env, Forks, Games, Policy
from valuebench.envs.policies import UNIFORM
from valuebench.envs.stepping import Floats, SteppedGames, Turn
from valuebench.errors import ValuebenchError

_BATCH_SIZES = (32, 512)  # JAX compiles once for each.
_HIDDEN = ("kuhn_poker", "leduc_holdem", "sparrow_mahjong", "bridge_bidding", "minatar")
_STAKES = {"backgammon": 3, "kuhn_poker": 2, "leduc_holdem": 13}  # The most that is won, where that is not 1.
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

    def unflatten(self, observations: NDArray[Any]) -> NDArray[Any]:
        field = self.dtype["observation"]
        return observations.reshape(len(observations), *field.shape).astype(field.base)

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


class _PgxGames(SteppedGames):
    def __init__(
        self, env: "PgxEnv", states: Records, chance_keys: Ints, policy_keys: Ints, seat: int, discount: float
    ) -> None:
        self._functions, self._states, self._chance_keys = env.functions, states, chance_keys
        self._rewards = np.zeros((len(states), env.traits.seats))
        super().__init__(env.traits, policy_keys, seat, discount)

    def _apply(self, rows: Ints, actions: Ints) -> None:
        keys = derive_keys(self._chance_keys[rows], self.steps[rows])
        self._states[rows] = stepped = self._functions.step(take(self._states, rows), actions, keys)
        self._rewards[rows] += stepped["rewards"]

    def _turn(self, rows: Ints) -> Turn:
        is_over = self._states["terminated"][rows] | self._states["truncated"][rows]
        players = np.where(is_over, GAME_OVER, self._states["current_player"][rows]).astype(np.int64)
        return Turn(players, players == self.seat)

    def _earned(self, rows: Ints, seat: int) -> Floats:
        earned: Floats = self._rewards[rows, seat]
        return earned

    def snapshots(self, rows: Ints) -> States:
        return take(self._states, rows)

    def observe(self, rows: Ints, *, oracle: bool = False, seat: int = ACTOR) -> tuple[NDArray[Any], Flags]:
        seats = range(self.traits.seats) if oracle and not self.traits.perfect_information else [seat]
        if len(seats) == 1 and (seat == ACTOR or (self.current_player(rows) == seat).all()):
            seen = _flat(self._states["observation"][rows])
        else:
            seen = np.hstack([_flat(self._functions.observe(self.snapshots(rows), each)) for each in seats])
        return seen.astype(np.float32), self._states["legal_action_mask"][rows]

    def observe_raw(self, rows: Ints, *, seat: int = ACTOR) -> tuple[Any, Flags]:
        seen, masks = self.observe(rows, seat=seat)
        return self._functions.unflatten(seen), masks


@cache
def _load(name: str) -> tuple[Any, _Functions]:
    if name not in pgx.available_envs():
        raise ValuebenchError(f"pgx has no game {name!r}. It has {', '.join(pgx.available_envs())}.")
    env = pgx.make(name)
    return env, _Functions(env)


class PgxEnv(Env):
    policies: dict[str, Policy] = {"random": UNIFORM}  # noqa: RUF012
    decisions_per_second = 2**15

    def __init__(self, name: str) -> None:
        env, self.functions = _load(name)
        self._deck, hidden = _DECKS.get(name), name.startswith(_HIDDEN)
        self.can_resample = self._deck is not None
        self.traits = Traits(
            name=f"pgx:{name}",
            version=f"{pgx.__version__} {env.version}",
            seats=env.num_players,
            actions=env.num_actions,
            outcomes=SIGN_OUTCOMES if env.num_players == 2 else (),
            only_wins_count=env.num_players == 2 and name not in _STAKES,
            return_range=(-_STAKES[name], _STAKES[name]) if name in _STAKES else None,
            perfect_information=not hidden,
            future_chance=hidden and name != "kuhn_poker",  # Elsewhere the first key only picks who begins.
            exact_under_random_play=self.can_resample,
        )

    def unflatten(self, observations: NDArray[Any], seat: int) -> Any:
        return self.functions.unflatten(observations)

    def reset(self, chance_keys: Ints, policy_keys: Ints, *, seat: int = 0) -> Games:
        return _PgxGames(self, self.functions.init(chance_keys), chance_keys, policy_keys, seat, 1.0)

    def fork(self, forks: Forks) -> Games:
        snapshots, owners, chance_keys, policy_keys, seat, resample, discount = forks
        states = take(snapshots, owners)
        if self._deck is not None:
            _deal_anew(states, self._deck, chance_keys, resample=resample)
        if self.traits.name == "pgx:sparrow_mahjong":
            _shuffle_the_wall(states, chance_keys)
        return _PgxGames(self, states, chance_keys, policy_keys, seat, discount)


def _shuffle_the_wall(states: Records, keys: Ints) -> None:
    """Shuffle the tiles that are still to be drawn. The wall's last tile is the dora, which all can see."""
    wall = states["_wall"][:, :-1]
    places = np.arange(wall.shape[1])
    # Tiles that are drawn already sort first, in their own order.
    is_drawn = places < states["_draw_ix"][:, None]
    order = np.where(is_drawn, places - len(places), derive_keys(keys[:, None], -1, wall)).argsort(axis=1)
    wall[:] = np.take_along_axis(wall, order, axis=1)


def _deal_anew(states: Records, deck: Ints, keys: Ints, *, resample: bool) -> None:
    """Leduc deals its public card in advance, so a new key alone would change nothing."""
    cards, public = states["_cards"], 2
    unknown = np.zeros(cards.shape, np.bool_)
    if cards.shape[1] > public:
        unknown[:, public] = states["_round"] == 0
    unknown[np.arange(len(states)), 1 - states["current_player"]] = resample
    for place in range(cards.shape[1]):
        rows = np.flatnonzero(unknown[:, place])
        left = (
            deck - ((cards[rows, :, None] == np.arange(len(deck))) & ~unknown[rows, :, None]).sum(axis=1)
        ).cumsum(axis=1)
        cards[rows, place] = (
            left <= uniforms(derive_keys(keys[rows], -1, place))[:, None] * left[:, -1:]
        ).sum(axis=1)
        unknown[:, place] = False
