"""Checks that a game keeps the contract, since a broken snapshot would give a confident, wrong ceiling."""

import hashlib
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints, States
from valuebench.envs.interface import Forks, Games, Policy
from valuebench.envs.simulator import Simulator
from valuebench.errors import GameError, naming_games
from valuebench.nets.checks import encoding_checks

_QUICK_DECISIONS = 0.03  # Each pass over the probe games takes this share of a second's decisions.
_THOROUGH_FACTOR = 8
_LEAST_GAMES, _MOST_GAMES = 8, 128
_SCOUT_GAMES = 4
_MOST_CAPPED = 0.03
_MOST_PAUSES = 24  # After this many, a trace runs on to the end and compares only the return.

Trace = list[tuple[Hashable, ...]]


@dataclass(frozen=True)
class CheckOutcome:
    """Whether one check passed, and how many items it looked at."""

    name: str
    passed: bool | None  # None where it does not apply.
    items: int
    message: str = ""


@dataclass(frozen=True)
class CheckReport:
    """The outcome of each check, and what the probe games showed of the policy."""

    findings: tuple[CheckOutcome, ...]
    # How the policy played the probe games. A name cannot tell that a network's weights have changed.
    fingerprint: str
    typical_decisions: int  # Per game.
    seconds_per_game: float  # For telling the user only: a result never depends on the clock.

    @property
    def passed(self) -> bool:
        return all(finding.passed is not False for finding in self.findings)


class _NotApplicableError(Exception):
    pass


@dataclass
class _Stop:
    """The probe games, copied at one of the seat's prompts."""

    copies: Games
    rows: Ints
    snapshots: States
    seat_views: list[Hashable]
    oracle_views: list[Hashable]
    choices: NDArray[Any] | None


@dataclass
class _Prober:
    """Plays the probe games. Each check returns the number of items that it looked at, or raises."""

    simulator: Simulator
    seat: int
    thorough: bool
    resampling: bool
    games: int = _SCOUT_GAMES
    typical_decisions: int = 1
    seconds_per_game: float = 0.0
    stops: list[_Stop] = field(default_factory=list)
    trace: Trace = field(default_factory=list)

    @property
    def policy(self) -> Policy:
        return self.simulator.policy

    def record(self, games: Games) -> Trace:
        """Play the games out, and return what an oracle saw on the way."""
        trace: Trace = []
        while len(games.running()):
            trace.append(tuple(games.views(_prompted(games), oracle=True)))
            self.policy.play(games, pause=len(trace) < _MOST_PAUSES)
        standing = games.standing()
        return [*trace, tuple(standing.total.tolist()), tuple(standing.prompts.tolist())]

    def start(self, chance: int = 0) -> Games:
        return self.simulator.env.reset(_keys(chance, self.games), _keys(100, self.games), seat=self.seat)

    def reopen(self, stop: _Stop, chance: int, *, resample: bool = False) -> Games:
        count, env = len(stop.rows), self.simulator.env
        keys = _keys(chance, count), _keys(101, count)
        return env.fork(Forks(stop.snapshots, np.arange(count), *keys, seat=self.seat, resample=resample))

    def ends(self) -> int:
        def play() -> NDArray[Any]:
            games = self.start()
            self.policy.play(games)
            if (capped := games.standing().capped).sum() > max(1, _MOST_CAPPED * self.games):
                raise GameError(
                    f"The game never ends: {capped.sum()} of {self.games} probe games were still going after "
                    f"{self.simulator.traits.max_steps:,} actions."
                )
            return games.standing().prompts

        affordable = _QUICK_DECISIONS * self.simulator.decisions_per_second / max(1.0, play().mean())
        factor = _THOROUGH_FACTOR if self.thorough else 1
        self.games = factor * int(np.clip(affordable, _LEAST_GAMES, _MOST_GAMES))
        started = time.perf_counter()
        self.typical_decisions = max(1, round(play().mean()))
        self.seconds_per_game = (time.perf_counter() - started) / self.games
        return self.games

    def own_checks(self) -> int:
        if items := self.simulator.vet(thorough=self.thorough):
            return items
        raise _NotApplicableError

    def no_chance_is_frozen(self) -> int:
        if items := self.simulator.env.check_chance():
            return items
        raise _NotApplicableError

    def copies_faithfully(self) -> int:
        games, pauses = self.start(), 0
        while games.standing().running.any():
            rows = _prompted(games)
            pauses += len(rows) > 0
            if len(rows) and (pauses.bit_count() == 1 or pauses == 3):
                views, oracle_views = games.views(rows), games.views(rows, oracle=True)
                try:
                    copies, snapshots = games.clone(), games.snapshots(rows)
                    choices = self.policy.preferences(games, rows)
                    stop = _Stop(copies, rows, snapshots, views, oracle_views, choices)
                    alike = stop.copies.views(rows, oracle=True) == oracle_views
                except GameError as error:
                    raise GameError(
                        f"A copy of a state comes back empty, or cannot be made. {error}"
                    ) from error
                if not alike:
                    raise GameError(
                        "A copy of a state comes back reset or empty: it does not look like its original."
                    )
                self.stops.append(stop)
            self.policy.play(games, pause=True)
        return self.positions

    @property
    def positions(self) -> int:
        return sum(len(stop.rows) for stop in self.stops)

    def copies_are_apart(self) -> int:
        """Check that the copies are unchanged, now that every original has been played to its end."""
        for stop in self.stops:
            try:
                apart = stop.copies.views(stop.rows, oracle=True) == stop.oracle_views
                if apart:
                    self.record(stop.copies.clone())
                    apart = stop.copies.views(stop.rows, oracle=True) == stop.oracle_views
            except GameError:
                apart = False
            if not apart:
                raise GameError(
                    "A copy shares state with its original: playing one of them changed the other."
                )
        return self.positions

    def policy_has_no_memory(self) -> int:
        for stop in reversed(self.stops):
            if stop.choices is None:
                raise _NotApplicableError
            again = self.policy.preferences(stop.copies, stop.rows[::-1].copy())
            if again is None or not np.allclose(again[::-1], stop.choices, atol=1e-4):
                raise GameError(
                    "The policy has hidden memory, or draws its own random numbers: asked again about the "
                    "same positions, it answered differently. A snapshot cannot hold that."
                )
        return self.positions

    def seed_fixes_the_games(self) -> int:
        self.trace = self.record(self.start())
        if self.record(self.start()) != self.trace:
            raise GameError(
                "The same seed gave different games, and copies diverge under the same actions. A random "
                "generator lives outside the state, in the game object or a global, where workers would "
                "repeat each other's games."
            )
        return self.games

    def copies_play_alike(self) -> int:
        for pauses in (1, 3):
            games = self.start()
            for _ in range(pauses):
                self.policy.play(games, pause=True)
            if self.record(games.clone()) != self.record(games):
                raise GameError(
                    "A copy diverges from its original under the same actions and the same seed. It lost "
                    "part of the state or was reset, or a random generator lives in the game object, "
                    "outside the state."
                )
        return self.games

    def redraw_keeps_the_present(self) -> int:
        for stop in self.stops:
            if self.reopen(stop, 1).views(np.arange(len(stop.rows)), oracle=True) != stop.oracle_views:
                raise GameError(
                    "Redrawing the future changed the present: some seat sees something else afterwards."
                )
        return self.positions

    def new_seed_gives_a_new_future(self) -> int:
        if any(self.record(self.reopen(stop, 1)) != self.record(self.reopen(stop, 2)) for stop in self.stops):
            return self.positions
        # Without a `redraw`, the check for settled chance has already shown that none waits to be drawn.
        could_be_frozen = self.simulator.traits.future_chance and self.simulator.env.has_redraw
        if not could_be_frozen or self.record(self.start(chance=1)) == self.trace:
            raise _NotApplicableError("The game has no future chance.")
        raise GameError(
            "A new seed changes nothing after a snapshot, although the game has chance. Either a deck is "
            "dealt in advance and `redraw` does not reshuffle it, or a random generator is copied with the "
            "state; every replay would be the same. A game in which nothing waits to be drawn needs no "
            "`redraw`."
        )

    def resampler_keeps_the_view(self) -> int:
        if not self.resampling:
            raise _NotApplicableError("There are no player replays.")
        for stop in self.stops:
            if self.reopen(stop, 3, resample=True).views(np.arange(len(stop.rows))) != stop.seat_views:
                raise GameError(f"The resampler changes what the seat has seen. {_WITHOUT_RESAMPLER}")
        return self.positions

    def resampler_changes_the_world(self) -> int:
        if not self.resampling or self.simulator.env.is_enumerated:
            raise _NotApplicableError
        for stop in self.stops:
            resampled = self.reopen(stop, 3, resample=True)
            if resampled.views(np.arange(len(stop.rows)), oracle=True) != stop.oracle_views:
                return self.positions
        # Where no observation shows what is hidden, it can be told only from what follows.
        if not self.simulator.env.oracle_sees_all and any(
            self.record(self.reopen(stop, 3, resample=True)) != self.record(self.reopen(stop, 3))
            for stop in self.stops
        ):
            return self.positions
        raise GameError(
            "The resampler returns the true world every time, though the game does not declare perfect "
            f"information. {_WITHOUT_RESAMPLER} If this seat sees everything, pass --perfect-information."
        )

    def feature_gate(self, gate: Callable[[States], int]) -> int:
        return sum(gate(stop.snapshots) for stop in self.stops)

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(self.trace).encode())
        for stop in self.stops:
            if stop.choices is not None:
                digest.update(stop.choices.round(4).tobytes())
        return digest.hexdigest()[:16]


_WITHOUT_RESAMPLER = "Mend it, or measure without it by --player-replays 0."


def _keys(stream: int, count: int) -> Ints:
    return derive_keys(stream, np.arange(count))


def _prompted(games: Games) -> Ints:
    standing = games.standing()
    return np.flatnonzero(standing.running & standing.at_prompt)


def fingerprint_of(simulator: Simulator) -> str:
    """Hash how the policy plays a few games, whether or not the game would pass its checks."""
    prober = _Prober(simulator, 0, thorough=False, resampling=False, games=_LEAST_GAMES)
    with naming_games(lambda row: f"probe game {row}"):
        simulator.vet(thorough=False)
        games = prober.start()
        prober.policy.play(games, pause=True)
        if len(rows := _prompted(games)) and (choices := prober.policy.preferences(games, rows)) is not None:
            prober.trace.append((choices.round(4).tobytes(),))
        prober.trace += prober.record(games)
    return prober.fingerprint()


def probe(simulator: Simulator, seat: int, *, thorough: bool = False, resampling: bool = True) -> CheckReport:
    """Run the checks in order. It stops at the first fault, since later checks rest on earlier ones."""
    can_resample = resampling and simulator.env.can_resample and not simulator.traits.perfect_information
    prober = _Prober(simulator, seat, thorough, can_resample)
    checks: dict[str, Callable[[], int]] = {
        "The adapter's own checks": prober.own_checks,
        "Games end, with finite returns": prober.ends,
        "A copy looks like its original": prober.copies_faithfully,
        "A copy shares nothing with it": prober.copies_are_apart,
        "The policy has no hidden memory": prober.policy_has_no_memory,
        "A seed fixes the games": prober.seed_fixes_the_games,
        "A copy plays like its original": prober.copies_play_alike,
        "No chance is settled ahead, or it is redrawn": prober.no_chance_is_frozen,
        "A redraw keeps the present": prober.redraw_keeps_the_present,
        "A new seed gives a new future": prober.new_seed_gives_a_new_future,
        "Resampling keeps the seat's view": prober.resampler_keeps_the_view,
        "Resampling changes what is hidden": prober.resampler_changes_the_world,
    }
    if thorough:
        for title, gate in (simulator.env.feature_checks() | encoding_checks(simulator.env)).items():
            checks[title] = partial(prober.feature_gate, gate)
    findings = []
    for name, check in checks.items():
        try:
            with naming_games(lambda row: f"probe game {row}"):
                items = check()
            if items == 0:
                raise GameError(
                    f"Seat {seat} never had a decision in {prober.games} games, so nothing could be checked."
                )
            findings.append(CheckOutcome(name, True, items))
        except _NotApplicableError as reason:
            findings.append(CheckOutcome(name, None, 0, str(reason)))
        except GameError as fault:
            findings.append(CheckOutcome(name, False, 0, str(fault)))
            break
    return CheckReport(
        tuple(findings), prober.fingerprint(), prober.typical_decisions, prober.seconds_per_game
    )
