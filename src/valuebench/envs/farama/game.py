"""An environment as a game. Its states are restored by replaying from a seed, or by copying."""

import copy
import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final

import numpy as np
from gymnasium import spaces, wrappers
from numpy.typing import NDArray

from valuebench.engine.traits import SIGN_OUTCOMES, Traits
from valuebench.envs.farama import libraries
from valuebench.envs.farama.chance import reseed_own, shared_generators
from valuebench.envs.farama.drivers import Moment, Single, driver_for
from valuebench.envs.farama.libraries import layers_of
from valuebench.envs.farama.tabular import Table
from valuebench.envs.python.generators import reseed, seed_for
from valuebench.envs.python.settled import ChanceCheck
from valuebench.envs.python.stepwise import StepwiseGame, next_key, pick
from valuebench.errors import GameError, PlayError, ValuebenchError, describe
from valuebench.provenance.inputs import depend_on

_TRIALS: Final = range(3)
_TRIAL_STEPS: Final = 200  # A longer episode is cheaper to copy than to replay.
_MOST_IDLE: Final = 512
_END_AT_THE_LIMIT: Final = "Pass --truncation end to make the limit the end of the game."


@dataclass
class _Episode:
    seed: int
    key: int  # Of the generators that instances share, which are reseeded at every step.
    moment: Moment
    returns: list[float]
    env: Any = None  # None until it is needed, where episodes are replayed.
    log: list[dict[int, int] | int] = field(default_factory=list)  # Joint actions, and the keys of redraws.
    is_truncated: bool = False
    steps_left: float = math.inf  # Until the discount has left next to no weight.


class EnvironmentGame(StepwiseGame):
    decisions_per_second = 2**12
    has_time_limit = True
    oracle_sees_all = False  # Nothing says that the seats' observations add up to the state.

    def __init__(self, name: str, make: Callable[[], Any]) -> None:
        self._make, self._idle = make, [env := make()]
        self._driver, self._layers = driver_for(name, env), layers_of(env)
        self._size = max(spaces.flatdim(space) for space in self._driver.spaces)
        self._starts = [int(space.start) for space in self._driver.action_spaces]
        self._redrawers = [
            depth for depth, layer in enumerate(self._layers) if hasattr(type(layer), "redraw")
        ]
        self._has_one_generator = libraries.draws_from_np_random_alone(self._layers)
        self.has_redraw = bool(self._redrawers)
        spec, seats = getattr(env, "spec", None), len(self._driver.agents)
        depend_on(
            [*map(type, self._layers)], spec and (spec.entry_point, spec.kwargs, spec.max_episode_steps)
        )
        is_classic = type(env.unwrapped).__module__.startswith("pettingzoo.classic")
        self.traits = Traits(
            name=name,
            seats=seats,
            actions=max(int(space.n) for space in self._driver.action_spaces),
            max_steps=max(Traits.max_steps, (libraries.time_limit(self._layers) or 0) + 1),
            outcomes=SIGN_OUTCOMES if is_classic and seats == 2 else (),
            only_wins_count=libraries.is_board_game(self._layers) or self._declared("only_wins_count", False),
            return_range=self._declared("return_range", None),
            perfect_information=libraries.hides_nothing(self._layers),
            future_chance=self._declared("future_chance", not libraries.settles_nothing(self._layers)),
        )
        self._horizon: int | None = None
        # The trials settle these four.
        self._is_tried = self._by_copy = self._seeds_everything = False
        self._shared: list[Any] = []

    def _declared(self, name: str, default: Any) -> Any:
        return next((getattr(layer, name) for layer in self._layers if name in dir(layer)), default)

    def table(self) -> Table | None:
        """Return the transition table, where that tells all about the environment."""
        return Table.of(self._idle[0], self._make)

    def run_past_time_limits(self, horizon: int) -> None:
        self._horizon = horizon
        self.traits = replace(self.traits, max_steps=self.traits.max_steps + horizon)

    def start(self, key: int) -> _Episode:
        if not self._is_tried:
            self._try_out()
        return self._reset(self._idle.pop() if self._idle else self._make(), key)

    def _reset(self, env: Any, key: int) -> _Episode:
        self._reseed_shared(key)
        if self._seeds_everything:
            reseed_own(env, seed_for(key, "before"), idle_spaces=True)
        moment = self._driver.reset(env, key % 2**31)  # Some environments take no larger seed.
        if self._seeds_everything:
            reseed_own(env, seed_for(key, "after"), idle_spaces=True)
        return _Episode(key, key, moment, [0.0] * self.traits.seats, env)

    def _reseed_shared(self, key: int) -> None:
        for number, generator in enumerate(self._shared):
            reseed(generator, seed_for(key, "shared", number))

    def copy(self, state: _Episode) -> _Episode:
        env, moment = state.env if self._by_copy else None, state.moment
        if state.env is not None:  # It may write its next observation into the same array.
            tables = {id(table): table for table in libraries.transition_tables([state.env.unwrapped])}
            env, moment = copy.deepcopy((env, moment), tables)
        return replace(state, moment=moment, returns=list(state.returns), env=env, log=list(state.log))

    def _live(self, state: _Episode) -> Any:
        """Return the state's environment, first replaying the episode if it has none."""
        if state.env is None:
            again = self.start(state.seed)
            for entry in state.log:
                if isinstance(entry, int):
                    self.redraw(again, entry)
                else:
                    self._step(again, entry)
            if self._appearance(again.moment) != self._appearance(state.moment):
                raise PlayError(0, 0, "replaying the episode from its seed led somewhere else")
            state.env = again.env
        return state.env

    def _appearance(self, moment: Moment) -> list[tuple[int, bytes]]:
        return [(seat, self._flat(seat, moment.observations[seat]).tobytes()) for seat in moment.movers]

    def redraw(self, state: _Episode, key: int) -> None:
        env = self._live(state)
        if self._has_one_generator:
            reseed(env.unwrapped.np_random, seed_for(key))
        else:
            reseed_own(env, key, idle_spaces=self._seeds_everything)
        if self._redrawers:
            self._reseed_shared(key)
            layers_of(env)[self._redrawers[0]].redraw(random.Random(key))
        state.key = key
        state.log.append(key)
        if self._horizon and isinstance(self._driver, Single):
            state.steps_left = self._horizon

    def movers(self, state: _Episode) -> Sequence[int]:
        return state.moment.movers

    def discard(self, state: _Episode) -> None:
        if state.env is not None and len(self._idle) < _MOST_IDLE:
            self._idle.append(state.env)
        state.env = None

    def is_truncated(self, state: _Episode) -> bool:
        return state.is_truncated

    def legal(self, state: _Episode, seat: int) -> Sequence[int]:
        if (mask := state.moment.mask(seat)) is None:
            return range(self._driver.action_spaces[seat].n)
        legal: list[int] = np.asarray(mask).ravel().nonzero()[0].tolist()
        return legal

    def step(self, state: _Episode, actions: Sequence[int]) -> None:
        self._live(state)
        pairs = zip(state.moment.movers, actions, strict=True)
        self._step(state, {seat: action + self._starts[seat] for seat, action in pairs})
        if not state.moment.movers:
            self.discard(state)

    def _step(self, state: _Episode, joint: dict[int, int]) -> None:
        if self._shared:
            state.key = next_key(state.key)
            self._reseed_shared(state.key)
        try:
            state.moment = moment = self._driver.step(state.env, joint)
        except Exception as error:
            if not state.is_truncated or isinstance(error, ValuebenchError):
                raise
            raise GameError(
                f"Past its time limit, {self.traits.name} raised {describe(error)}. {_END_AT_THE_LIMIT}"
            ) from error
        state.log.append(joint)
        state.steps_left -= 1
        for seat, reward in moment.rewards.items():
            state.returns[seat] += float(reward)
        if moment.truncated and not state.is_truncated:
            self._reach_the_limit(state)
        if state.steps_left <= 0:
            moment.movers = []

    def _reach_the_limit(self, state: _Episode) -> None:
        state.is_truncated = True
        if not self._horizon:
            state.steps_left = 0 if isinstance(self._driver, Single) else math.inf
            return
        if not isinstance(self._driver, Single) or libraries.has_wrapper(self._layers, "Autoreset"):
            cause = "its Autoreset wrapper" if isinstance(self._driver, Single) else "PettingZoo"
            raise GameError(
                f"{self.traits.name} reached a time limit. With a discount, replays must run past it, which "
                f"{cause} does not allow. {_END_AT_THE_LIMIT}"
            )
        state.steps_left = min(state.steps_left, self._horizon)
        for layer in layers_of(state.env):
            if isinstance(layer, wrappers.TimeLimit):  # Wrappers around it must not hear of the limit again.
                vars(layer)["_elapsed_steps"] = -math.inf

    def returns(self, state: _Episode, seat: int) -> float:
        return state.returns[seat]

    def _flat(self, seat: int, observation: Any) -> NDArray[np.float32]:
        padded = np.zeros(self._size, np.float32)
        if observation is not None:
            flat = np.asarray(spaces.flatten(self._driver.spaces[seat], observation))
            padded[: len(flat)] = flat
        return padded

    def observe(self, state: _Episode, seat: int) -> NDArray[np.float32]:
        if seat in state.moment.observations:
            return self._flat(seat, state.moment.observations[seat])
        return self._flat(seat, self._driver.observation(self._live(state), state.moment, seat))

    def _play(self, state: _Episode, key: int, steps: int = _TRIAL_STEPS) -> list[tuple[Any, ...]]:
        """Play on at random, and return what was seen and earned at each step."""
        seen: list[tuple[Any, ...]] = []
        while state.moment.movers and len(seen) < steps:
            seen.append((self._appearance(state.moment), *state.returns))
            key = next_key(key)
            movers = state.moment.movers
            self._step(
                state, {seat: pick(self.legal(state, seat), key) + self._starts[seat] for seat in movers}
            )
        return [*seen, (None, repr(state.returns))]

    def _trials(self, env: Any, keys: Iterable[int] = _TRIALS) -> list[list[tuple[Any, ...]]]:
        return [self._play(self._reset(env, key), key) for key in keys]

    def _try_out(self) -> None:
        """Find out, on a few episodes, what must be seeded and how a state is best restored."""
        used, other = self._idle[0], self._make()
        # A generator may be made on first use. Another seed shows one that every reset seeds.
        self._trials(used, [len(_TRIALS)])
        self._shared = shared_generators(used, other, lambda: self._trials(used))
        for seeds_everything in (False, True):
            self._seeds_everything = seeds_everything
            expected = self._trials(fresh := self._make())
            if self._trials(used) == expected == self._trials(fresh):
                break
        else:
            raise self._why_it_never_repeats(used, expected)
        self._is_tried = True
        looks = [[repr(step[0]) for step in trial[:-1]] for trial in expected]
        is_unseen = libraries.core_settles_nothing(self._layers) or any(
            len({*each}) < len(each) for each in looks
        )
        is_shown = libraries.has_wrapper(self._layers, "TimeAwareObservation")
        self.hides_the_clock = is_unseen and not (is_shown or self._horizon)
        self._by_copy = max(map(len, expected)) > _TRIAL_STEPS
        self._by_copy = self._by_copy and all(
            self._copies_work(key, len(each) // 2) for key, each in enumerate(expected)
        )

    def _copies_work(self, key: int, steps: int) -> bool:
        self._play(original := self.start(key), key, steps - 1)
        try:
            copied = self._play(self.copy(original), key + 1)
        except Exception:  # Many cannot be copied, or come back as if never reset. They are replayed.
            return False
        return copied == self._play(original, key + 1)

    def _why_it_never_repeats(self, used: Any, expected: list[Any]) -> GameError:
        name = self.traits.name
        if self._trials(self._make()) != expected:
            return GameError(
                f"{name} cannot be restored: the same seed gave different episodes, with every generator "
                "that we can reach seeded. It draws from another, such as the clock's, the system's or a "
                "compiled library's. Or its constructor samples something. Draw from `self.np_random`, "
                "which `super().reset(seed=seed)` seeds."
            )
        for depth, layer in reversed([*enumerate(layers := layers_of(used))]):
            kept = {
                key: value for key, value in vars(layer).items() if not any(value is each for each in layers)
            }
            vars(layers_of(fresh := self._make())[depth]).update(kept)
            if self._trials(fresh) != expected:
                name = f"{'The wrapper ' * (layer is not layers[-1])}{type(layer).__name__}, in {name},"
                break
        return GameError(
            f"{name} keeps statistics or other state across episodes, so an episode depends on those before "
            "it, and cannot be replayed. Leave it out or freeze it: for Gymnasium's NormalizeObservation and "
            "NormalizeReward, set `update_running_mean = False`."
        )

    def check_own_faults(self) -> int:
        if (frozen := libraries.frozen_chance(self._layers)) and not self.has_redraw:
            raise GameError(f"{self.traits.name} {frozen}.")
        self.discard(self.start(0))
        return len(_TRIALS)

    def check_own_chance(self) -> int:
        if not self.traits.future_chance:
            return 0
        is_trusted = libraries.core_settles_nothing(self._layers)
        check = ChanceCheck(
            self,
            lambda state: layers_of(self._live(state)),
            len(self._layers) - 1 if is_trusted else None,
            lambda state: libraries.transition_tables(layers_of(state.env)),
        )
        return (
            check.check_setup(has_redraw=True)
            if self.has_redraw
            else check.check_setup() + check.check_play()
        )
