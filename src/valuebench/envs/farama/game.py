"""An environment as a game. Its states are restored from a template, from a deep copy, or by replay."""

import copy
import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final, NamedTuple

import numpy as np
from gymnasium import spaces, wrappers
from numpy.typing import NDArray

from valuebench.engine.traits import SIGN_OUTCOMES, Traits
from valuebench.envs.actions import Box
from valuebench.envs.calling import takes_two_arguments
from valuebench.envs.farama import libraries, poker
from valuebench.envs.farama.chance import reseed_own, samples_spaces, shared_generators
from valuebench.envs.farama.drivers import Cycle, Moment, Parallel, Single, driver_for
from valuebench.envs.farama.libraries import layers_of
from valuebench.envs.farama.observations import flat_size, flatten, stack, unflatten
from valuebench.envs.farama.saving import SavedEnv, save
from valuebench.envs.farama.tabular import Table
from valuebench.envs.python.generators import reseed, seed_for
from valuebench.envs.python.settled import ChanceCheck
from valuebench.envs.python.stepwise import StepwiseGame, next_key
from valuebench.envs.python.templates import copier
from valuebench.errors import GameError, PlayError, ValuebenchError, describe
from valuebench.provenance.inputs import depend_on

_TRIALS: Final = range(3)
_TRIAL_STEPS: Final = 200  # A longer episode is cheaper to deep-copy than to replay.
_MOST_IDLE: Final = 512
_END_AT_THE_LIMIT: Final = "Pass --truncation end to make the limit the end of the game."


class _Deal(NamedTuple):
    """A redraw, or with a seat a resampling, as an entry in an episode's log."""

    key: int
    seat: int | None = None


@dataclass(slots=True)
class _Episode:
    seed: int
    key: int  # Of the generators that instances share, which are reseeded at every step.
    moment: Moment
    returns: list[float]
    env: Any = None  # None until it is needed. It is then restored from `saved`, or else from the log.
    log: list[Sequence[Any] | _Deal] = field(default_factory=list)  # Joint actions, and deals.
    is_truncated: bool = False
    steps_left: float = math.inf  # Until the discount has left next to no weight.
    saved: SavedEnv | None = None
    keeps_log: bool = True


class EnvironmentGame(StepwiseGame):
    least_games_per_shard = 25
    has_time_limit = True
    oracle_sees_all = False  # Nothing says that the seats' observations add up to the state.

    def __init__(self, name: str, make: Callable[[], Any]) -> None:
        self._make, self._idle = make, [env := make()]
        self._driver, self._layers = driver_for(name, env), layers_of(env)
        self.gymnasium_spaces = self._driver.spaces
        self._spaces, given = zip(*self._driver.spaces, strict=True)
        self._size = max(map(flat_size, self._spaces))
        self._is_alike = all(space == self._spaces[0] for space in self._spaces[1:])
        self._columns = [range(space.width) for space in self._driver.action_spaces]
        if not all(isinstance(space, spaces.Discrete) for space in given):
            self.action_spaces = self._driver.action_spaces
        self._starts = [] if self.action_spaces else [int(space.start) for space in given]
        self._takes_indices = not (self.action_spaces or any(self._starts))
        self._draws_nothing = libraries.draws_nothing_in_play(self._layers)
        self._has_one_generator = (
            libraries.draws_from_np_random_alone(self._layers) and not self._draws_nothing
        )
        self.has_redraw = self._hook(self._layers, "redraw") is not None
        self.can_resample = self._hook(self._layers, "resample") is not None
        if libraries.is_quick(self._layers):
            self.decisions_per_second, self.batch_size, self.shard_seconds = 2**16, 2048, 4
            self.least_games_per_shard = 50
        else:
            self.decisions_per_second = 2**12
        spec, seats = getattr(env, "spec", None), len(self._driver.agents)
        depend_on(
            [*map(type, self._layers)], spec and (spec.entry_point, spec.kwargs, spec.max_episode_steps)
        )
        is_classic = type(env.unwrapped).__module__.startswith("pettingzoo.classic")
        is_poker = libraries.is_poker(self._layers) and libraries.is_transparent(self._layers)
        self.traits = Traits(
            name=name,
            seats=seats,
            actions=max(map(len, self._columns)),
            max_steps=max(Traits.max_steps, (libraries.time_limit(self._layers) or 0) + 1),
            outcomes=SIGN_OUTCOMES if is_classic and seats == 2 else (),
            only_wins_count=libraries.is_board_game(self._layers) or self._declared("only_wins_count", False),
            return_range=self._declared("return_range", None),
            perfect_information=libraries.hides_nothing(self._layers),
            future_chance=self._declared("future_chance", not libraries.settles_nothing(self._layers)),
            exact_under_random_play=self._declared("exact_under_random_play", is_poker),
        )
        self._horizon: int | None = None
        # The trials settle these.
        self._is_tried = self._by_template = self._by_copy = False
        self._seeds_everything = self._samples_spaces = False
        self._shared: list[Any] = []

    @staticmethod
    def _hook(layers: list[Any], name: str) -> Any:
        """Return the outermost `redraw` or `resample`, or else ours for a poker, or else None."""
        for layer in layers:
            # An environment may have a `resample` of its own, such as one that picks a new goal.
            if hasattr(type(layer), name) and (name == "redraw" or takes_two_arguments(getattr(layer, name))):
                return getattr(layer, name)
        if libraries.is_poker(layers) and (name == "redraw" or libraries.is_transparent(layers)):
            return getattr(poker.Dealer(layers[-1]), name)
        return None

    def _declared(self, name: str, default: Any) -> Any:
        return next((getattr(layer, name) for layer in self._layers if name in dir(layer)), default)

    def table(self) -> Table | None:
        """Return the transition table, where that tells all about the environment."""
        return Table.of(self._idle[0], self._make)

    def ignore_masks(self) -> None:
        self._driver.reads_masks = False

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
        twin = _Episode(
            state.seed,
            state.key,
            state.moment,
            state.returns.copy(),
            None,
            state.log.copy(),
            state.is_truncated,
            state.steps_left,
            state.saved,
        )
        if state.env is None:
            return twin
        if self._by_template:
            twin.saved = save(state.env, self._samples_spaces, self._has_one_generator, self._draws_nothing)
        if self._by_copy:
            tables = {id(table): table for table in libraries.transition_tables([state.env.unwrapped])}
            twin.env, twin.moment = copy.deepcopy((state.env, state.moment), tables)
        else:  # The environment may write its next observation into the same array.
            moment = state.moment
            seen, masks = copier([moment.observations, moment.masks])()
            twin.moment = Moment(moment.movers, (), seen, masks, moment.truncated)
        return twin

    def _live(self, state: _Episode, seed: int | None = None) -> Any:
        """Return the state's environment, first restoring it. `seed` may be given to its one generator."""
        if state.env is None and state.saved:
            state.env, state.saved = state.saved.restore(seed), None
            return state.env
        if state.env is None:
            again = self.start(state.seed)
            for entry in state.log:
                if not isinstance(entry, _Deal):
                    self._step(again, entry)
                elif entry.seat is None:
                    self.redraw(again, entry.key)
                else:
                    self.resample(again, entry.seat, entry.key)
            if self._appearance(again.moment) != self._appearance(state.moment):
                raise PlayError(0, 0, "replaying the episode from its seed led somewhere else")
            state.env = again.env
        if seed is not None:
            reseed(state.env.unwrapped.np_random, seed)
        return state.env

    def _appearance(self, moment: Moment) -> list[tuple[int, bytes]]:
        return [(seat, self._flat(seat, moment.observations[seat]).tobytes()) for seat in moment.movers]

    def redraw(self, state: _Episode, key: int) -> None:
        env = self._live(state, seed_for(key) if self._has_one_generator else None)
        if not (self._has_one_generator or self._draws_nothing):
            reseed_own(env, key, idle_spaces=self._seeds_everything)
        if self.has_redraw:
            self._deal(state, "redraw", key)
        state.key = key
        state.log.append(_Deal(key))
        if self._horizon and isinstance(self._driver, Single):
            state.steps_left = self._horizon

    def resample(self, state: _Episode, seat: int, key: int) -> None:
        reseed_own(self._live(state), key, idle_spaces=self._seeds_everything)  # The hook may draw from them.
        self._deal(state, "resample", key, seat)
        if isinstance(self._driver, Parallel):  # The other seats are about to act on what they now hold.
            state.moment = self._driver.observe_again(state.env, state.moment)
        state.log.append(_Deal(key, seat))

    def _deal(self, state: _Episode, hook: str, key: int, *seat: int) -> None:
        self._reseed_shared(key)
        self._hook(layers_of(state.env), hook)(*seat, random.Random(key))
        if isinstance(self._driver, Cycle):  # So the check can see whether the hook changed the seat's view.
            state.moment = self._driver.observe_again(state.env, state.moment)

    def movers(self, state: _Episode) -> Sequence[int]:
        return state.moment.movers

    def discard(self, state: _Episode) -> None:
        if state.env is not None and len(self._idle) < _MOST_IDLE:
            self._idle.append(state.env)
        state.env = None

    def forget(self, state: _Episode) -> None:
        state.keeps_log = False

    def is_truncated(self, state: _Episode) -> bool:
        return state.is_truncated

    def legal(self, state: _Episode, seat: int) -> Sequence[int]:
        if (masks := state.moment.masks) is None or (mask := masks.get(seat)) is None:
            return self._columns[seat]
        if self.action_spaces:
            if isinstance(self.action_spaces[seat], Box):
                return self._columns[seat]
            mask = np.hstack(mask) if isinstance(mask, tuple) else mask  # Gymnasium's has an array a part.
            if np.size(mask) != (width := len(self._columns[seat])):
                raise GameError(f"The action mask has {np.size(mask)} flags for {width} options.")
        legal: list[int] = np.asarray(mask).ravel().nonzero()[0].tolist()
        return legal

    def step(self, state: _Episode, actions: Sequence[Any]) -> None:
        if state.env is None:
            self._live(state)
        self._step(state, actions)
        if not state.moment.movers:
            self.discard(state)

    def _step(self, state: _Episode, actions: Sequence[Any]) -> None:
        if self._shared:
            state.key = next_key(state.key)
            self._reseed_shared(state.key)
        if state.keeps_log:
            state.log.append(actions)
        movers = state.moment.movers
        if self.action_spaces:
            actions = [action.copy() for action in actions]  # An environment may change them in place.
        elif not self._takes_indices:
            actions = [action + self._starts[seat] for seat, action in zip(movers, actions, strict=True)]
        try:
            state.moment = moment = self._driver.step(state.env, movers, actions)
        except Exception as error:
            if not state.is_truncated or isinstance(error, ValuebenchError):
                raise
            raise GameError(
                f"Past its time limit, {self.traits.name} raised {describe(error)}. {_END_AT_THE_LIMIT}"
            ) from error
        state.steps_left -= 1
        for seat, reward in moment.rewards:
            state.returns[seat] += float(reward)
        if moment.truncated and libraries.has_run_out(state.env.unwrapped):
            state.steps_left = 0
        elif moment.truncated and not state.is_truncated:
            self._reach_the_limit(state)
        if state.steps_left <= 0:
            moment.movers = ()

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

    def _rows(self, seat: int, seen: list[Any]) -> NDArray[np.float32]:
        flat = flatten(self._spaces[seat], seen)
        return (
            flat if flat.shape[1] == self._size else np.pad(flat, [(0, 0), (0, self._size - flat.shape[1])])
        )

    def _flat(self, seat: int, observation: Any) -> NDArray[np.float32]:
        return np.zeros(self._size, np.float32) if observation is None else self._rows(seat, [observation])[0]

    def _observation(self, state: _Episode, seat: int) -> Any:
        if seat in state.moment.observations:
            return state.moment.observations[seat]
        return self._driver.observation(self._live(state), seat)

    def observe(self, state: _Episode, seat: int) -> NDArray[np.float32]:
        return self._flat(seat, self._observation(state, seat))

    def observe_all(self, states: list[_Episode], seats: list[int]) -> NDArray[np.float32] | None:
        seen = [state.moment.observations[seat] for state, seat in zip(states, seats, strict=False)]
        return self._rows(0, seen) if self._is_alike else None

    def observe_raw(self, states: list[_Episode], seat: int) -> Any:
        return stack(self._spaces[seat], [self._observation(state, seat) for state in states])

    def unflatten(self, observations: NDArray[Any], seat: int) -> Any:
        return unflatten(self._spaces[seat], observations)

    def _play(self, state: _Episode, key: int, steps: int = _TRIAL_STEPS) -> list[tuple[Any, ...]]:
        """Play on at random, and return what was seen and earned at each step."""
        seen: list[tuple[Any, ...]] = []
        self._live(state)
        while state.moment.movers and len(seen) < steps:
            seen.append((self._appearance(state.moment), *state.returns))
            key = next_key(key)
            self._step(state, [self.random_action(state, seat, key) for seat in state.moment.movers])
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
        self._samples_spaces = self._seeds_everything or samples_spaces(used)
        self._by_template = not self._shared
        self._by_template = self._by_template and self._copies_work(expected)
        self._by_copy = not self._by_template and max(map(len, expected)) > _TRIAL_STEPS
        self._by_copy = self._by_copy and self._copies_work(expected)

    def _copies_work(self, trials: list[list[Any]]) -> bool:
        for key, trial in enumerate(trials):
            self._play(original := self.start(key), key, len(trial) // 2 - 1)
            try:
                twin = self.copy(original)
                copied = self._play(twin, key + 1) if twin.env is not None or twin.saved else None
            except Exception:  # Many cannot be copied, or come back as if never reset. They are replayed.
                return False
            if copied is None or copied != self._play(original, key + 1):
                return False
        return True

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
        if (
            self.can_resample
            and isinstance(self._driver, Parallel)
            and not hasattr(self._layers[0], "observe")
        ):
            raise GameError(
                f"{self.traits.name} has `resample`, after which the other agents see something else. So it "
                "also needs a method `observe(agent)`, which returns an agent's present observation."
            )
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
