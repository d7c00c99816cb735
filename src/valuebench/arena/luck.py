"""Measures the luck of games that have been played, as two control variates whose expectation is zero.

The luck of a chance event is V(what happened) less the mean of V over fresh draws of it. That has mean zero
for any V that was fixed before the games, as in backgammon's variance reduction and in the chance part of
AIVAT (Burch et al. 2018). The deal is such an event too. Two V's are used:

- **The critic's value.** It is asked about each event and `_DRAWS` fresh draws.
- **The mean return of playouts,** in which a quick stand-in plays each seat. Under this V, the value after a
  move that the stand-in would also make is the value before it. So the sum over all events telescopes to the
  return, less V before the deal, less the advantage of each move that the stand-in would not make, and only
  those need playouts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuebench.arena.transcripts import Transcript
from valuebench.engine.layout import join, take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Flags, Ints, States
from valuebench.envs.compiled.games import KernelPolicy
from valuebench.envs.interface import Env, Forks, Games, Policy
from valuebench.envs.policies import CompiledPolicy
from valuebench.envs.simulator import Simulator
from valuebench.runs.folder import Shard
from valuebench.search.policy import Search
from valuebench.stats.snapshots import Floats

# Starts games like the batch's games of those rows, with their decks, from keys for chance and the policies.
Starter = Callable[[Ints, Ints, Ints], Games]

_DRAWS: Final = 16
_PROBES: Final = 4  # A step is taken for a chance event if so many fresh draws of it do not all look alike.
_AT_ONCE: Final = 4096  # The number of states that are held or played at a time.
_NO_ACTION: Final = -1
_PROBING, _DRAWING, _CHOOSING, _PLAYING, _DEALING = range(-5, 0)  # The streams under a game's key.


def is_quick(policy: Policy | None) -> bool:
    """Say whether the policy plays inside a kernel, and so is its own stand-in."""
    return isinstance(policy, CompiledPolicy | KernelPolicy)


class _Steps(NamedTuple):
    """Every action of some games, one game after another."""

    games: Ints
    keys: Ints
    states: States  # Before the action.
    seats: Ints
    actions: Ints
    worth: Floats  # The action's reward, and the critic's value after it.
    can_fork: Flags  # A snapshot leaves out the choices of seats that move at once.


@dataclass(frozen=True)
class LuckMeter:
    critic: Simulator | None  # `argmax` of the critic's evaluator. Its policy stands in for slow agents.
    playouts: int  # For each value. Only a compiled game may have any.

    @property
    def settings(self) -> dict[str, Any]:
        """Its part of a run's manifest."""
        critic = self.critic.policy if self.critic else None
        return {
            "luck": {"critic": isinstance(critic, Search) and critic.fingerprint(), "playouts": self.playouts}
        }

    def measure(
        self,
        env: Env,
        lineup: Sequence[Policy | None],
        seat: int,
        start: Starter,
        keys: tuple[Ints, Ints],
        transcript: Transcript,
    ) -> Shard:
        """Return the seat's `luck`, [games, 2], by the critic and by playouts, and each game's `playouts`.

        `lineup` has None for a seat whose agent is no policy of ours.
        """
        counts = transcript.counts
        luck, playouts = np.zeros((len(counts), 2)), np.zeros(len(counts), np.int64)
        batches = (counts + _DRAWS).cumsum() // _AT_ONCE
        for batch in np.unique(batches[counts > 0]):
            rows = np.flatnonzero((batches == batch) & (counts > 0))
            own = Transcript(np.concatenate([transcript.game(row) for row in rows.tolist()]), counts[rows])
            measured = _Measurement(self, env, lineup, seat, start, rows, keys)
            luck[rows], playouts[rows] = measured.luck(own), measured.playouts
        return {"luck": luck, "playouts": playouts}


class _Measurement:
    """The luck of a few games, whose steps are all worked on together."""

    def __init__(
        self,
        meter: LuckMeter,
        env: Env,
        lineup: Sequence[Policy | None],
        seat: int,
        start: Starter,
        rows: Ints,
        keys: tuple[Ints, Ints],
    ) -> None:
        self._meter, self._env, self._seat, self._start, self._rows = meter, env, seat, start, rows
        self._games, self._keys = start(rows, keys[0][rows], keys[1][rows]), derive_keys(*keys)[rows]
        critic = meter.critic.policy if meter.critic else None
        self._critic = critic.simulations.evaluator if isinstance(critic, Search) else None
        usual = critic if critic and is_quick(critic) else next(iter(env.policies.values()))
        self._stand_ins = [each if each and is_quick(each) else usual for each in lineup]
        self._is_slow, self._usual = np.array([not is_quick(each) for each in lineup]), usual
        self.playouts = np.zeros(len(rows), np.int64)

    def luck(self, transcript: Transcript) -> Floats:
        luck, count = np.zeros((len(self._rows), 2)), len(self._rows)
        if self._critic:
            luck[:, 0] = self._worth(self._games) - self._over_deals(_DRAWS, self._worth)
        steps = self._play_over(transcript)
        is_chance = self._find_chance(steps) if self._critic or self._is_slow.any() else steps.can_fork
        if self._critic:
            events = np.flatnonzero(is_chance)
            expected = _means(
                len(events), _DRAWS, lambda owners, copies: self._draw(steps, events[owners], copies)
            )
            luck[:, 0] += np.bincount(steps.games[events], steps.worth[events] - expected, count)
        if self._meter.playouts:
            luck[:, 1] = self._luck_by_playouts(steps, is_chance)
        return luck

    def _worth(self, games: Games) -> Floats:
        """Return the seat's rewards so far in each game, and the critic's value of the rest."""
        worth: Floats = games.returns()[:, self._seat].astype(np.float64)
        if self._critic and len(rows := games.running()):
            worth[rows] += self._critic.values(games, rows)[:, self._seat]
        return worth

    def _over_deals(self, copies: int, value: Callable[[Games], Floats]) -> Floats:
        """Return each game's mean value over fresh deals. A round's games get the same ones."""

        def dealt(owners: Ints, numbers: Ints) -> Floats:
            keys = (derive_keys(self._keys[owners], _DEALING, stream, numbers) for stream in range(2))
            return value(self._start(self._rows[owners], *keys))

        return _means(len(self._rows), copies, dealt)

    def _play_over(self, transcript: Transcript) -> _Steps:
        games, parts = self._games, []
        for step, (due, actions) in enumerate(transcript.steps()):
            if not len(rows := games.running(due)):
                break
            actions, earned = actions[np.isin(due, rows)], games.returns()[rows, self._seat]
            before = games.snapshots(rows), games.current_player(rows), ~games.is_mid_move(rows)
            games.step(rows, actions)
            worth = self._worth(games)[rows] - earned
            parts.append(
                _Steps(rows, derive_keys(self._keys[rows], step), *before[:2], actions, worth, before[2])
            )
        order = np.argsort(np.concatenate([part.games for part in parts]), kind="stable")
        return _Steps(*(_in_order(column, order) for column in zip(*parts, strict=True)))

    def _fork(self, steps: _Steps, owners: Ints, stream: int, copies: Ints | int) -> Games:
        keys = derive_keys(steps.keys[owners], stream, copies)
        return self._env.fork(Forks(steps.states, owners, keys, derive_keys(keys, -1), self._seat))

    def _find_chance(self, steps: _Steps) -> Flags:
        """Say which steps are chance events. It never looks at what happened, which would bias the luck."""
        is_chance, forkable = np.zeros(len(steps.games), np.bool_), np.flatnonzero(steps.can_fork)
        for part in np.array_split(forkable, 1 + len(forkable) // _AT_ONCE):
            first = self._outcomes(steps, part, 0)
            for probe in range(1, _PROBES):
                again = self._outcomes(steps, part, probe)
                is_chance[part] |= np.array(
                    [one != two for one, two in zip(first, again, strict=True)], np.bool_
                )
        return is_chance

    def _outcomes(self, steps: _Steps, owners: Ints, probe: int) -> list[tuple[float, Any]]:
        games = self._fork(steps, owners, _PROBING, probe)
        games.step(np.arange(len(owners)), steps.actions[owners])
        rows = games.running()
        views = dict(zip(rows.tolist(), games.views(rows, oracle=True) if len(rows) else (), strict=True))
        return [
            (earned, views.get(row)) for row, earned in enumerate(games.returns()[:, self._seat].tolist())
        ]

    def _draw(self, steps: _Steps, owners: Ints, copies: Ints) -> Floats:
        """Return the worth of fresh draws of those steps."""
        games = self._fork(steps, owners, _DRAWING, copies)
        earned = games.returns()[:, self._seat]
        games.step(np.arange(len(owners)), steps.actions[owners])
        worth: Floats = self._worth(games) - earned
        return worth

    def _luck_by_playouts(self, steps: _Steps, is_chance: Flags) -> Floats:
        games, standing = self._games, self._games.standing()
        last: Floats = games.returns()[:, self._seat].astype(np.float64)
        if len(cut := np.flatnonzero(standing.running | standing.capped)):
            last[cut] = self._value(games.snapshots(cut), cut, np.full(len(cut), _NO_ACTION))
        self.playouts += self._meter.playouts
        before = self._over_deals(self._meter.playouts, self._play_out)
        return last - before - self._advantages(steps, is_chance, last)

    def _advantages(self, steps: _Steps, is_chance: Flags, last: Floats) -> Floats:
        """Return what the slow agents' moves did to each game's value, beside their stand-in's.

        From a move that the stand-in would not make up to the next chance event, the advantages telescope
        too. So only the two ends of such a stretch are played out, and the order of its moves costs nothing.
        """
        usual = steps.actions.copy()
        if len(slow := np.flatnonzero(self._is_slow[steps.seats])):
            usual[slow] = self._usual.choose(self._fork(steps, slow, _CHOOSING, 0), np.arange(len(slow)))
        is_final = np.diff(steps.games, append=-1) != 0
        stretch_ends, differing = np.flatnonzero(is_chance | is_final), np.flatnonzero(usual != steps.actions)
        ends, firsts = np.unique(stretch_ends[stretch_ends.searchsorted(differing)], return_index=True)
        starts, after, drawn = differing[firsts], last[steps.games[ends]], ends[is_chance[ends]]
        after[is_chance[ends]] = self._value(
            take(steps.states, drawn), steps.games[drawn], steps.actions[drawn]
        )
        before = self._value(take(steps.states, starts), steps.games[starts], usual[starts])
        return np.bincount(steps.games[starts], after - before, len(last)).astype(np.float64)

    def _play_out(self, games: Games) -> Floats:
        games.play(self._stand_ins)
        returns: Floats = games.returns()[:, self._seat].astype(np.float64)
        return returns

    def _value(self, states: States, games: Ints, actions: Ints) -> Floats:
        """Return the mean return of playouts that begin with those actions. A game's all share their luck."""

        def played(owners: Ints, copies: Ints) -> Floats:
            keys = derive_keys(self._keys[games[owners]], _PLAYING, copies)
            worlds = self._env.fork(Forks(states, owners, keys, derive_keys(keys, -1), self._seat))
            rows = np.flatnonzero(actions[owners] != _NO_ACTION)
            worlds.step(rows, actions[owners][rows])
            return self._play_out(worlds)

        self.playouts += self._meter.playouts * np.bincount(games, minlength=len(self._rows))
        return _means(len(games), self._meter.playouts, played)


def _in_order(parts: Sequence[NDArray[Any]], order: Ints) -> NDArray[Any]:
    return take(join(parts), order) if parts[0].dtype.names else np.concatenate(parts)[order]


def _means(count: int, copies: int, values: Callable[[Ints, Ints], Floats]) -> Floats:
    """Return each of `count` means over `copies` values, which are made by index and copy, in batches."""
    sums = np.zeros(count)
    for first in range(0, count * copies, _AT_ONCE):
        owners, numbers = np.divmod(np.arange(first, min(first + _AT_ONCE, count * copies)), copies)
        sums += np.bincount(owners, values(owners, numbers), count)
    return sums / copies
