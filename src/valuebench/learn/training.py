"""Clones a teacher, and then improves on it by rounds of self-play."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import Any, Final

import numpy as np

from valuebench.arena.summary import MatchSummary
from valuebench.engine.contract import ORACLE
from valuebench.envs.policies import RANDOM, RULES, CompiledPolicy
from valuebench.errors import RunError
from valuebench.learn.course import Course
from valuebench.learn.findings import Round
from valuebench.learn.greedy import Greedy
from valuebench.learn.lessons import Teaching
from valuebench.learn.presets import Pace, Training
from valuebench.learn.school import School
from valuebench.learn.selfplay import SEARCH_RATE, SHARD_GAMES, SelfPlay, packed_states
from valuebench.learn.watching import (
    REPLAYS,
    Stream,
    Watching,
    position_rate,
    shard_games_for,
    typical_actions,
)
from valuebench.nets.net import Design, Net
from valuebench.nets.stored import BEST_FILE, SUFFIX, is_whole, load_net, save_net
from valuebench.search.evaluators import NetworkEvaluator

_CHOICES_A_GAME: Final = 16
_HINTED_CHOICES: Final = 200_000  # They are plenty, where a hint names the teacher's own choice.
_SLIPS: Final = 0.1
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 2000
_BUFFER_ROUNDS: Final = 4
_LEAST_STEPS, _MOST_EPOCHS = 100, 8  # Of a round. A small buffer is gone through several times.
_POOL: Final = 8  # The latest champions.
_POLICY_RATE, _CRITIC_RATE = 0.5, 0.03  # In self-play, as shares of the first fit's.
_YARDSTICK_SHARE: Final = 0.5  # Of a test's games.

Datasets = tuple[list[Path], list[Path]]  # To train on, and held out.


def watch_teacher(school: School, games: int, teaching: Teaching, hints: bool) -> Datasets:
    simulator, typical = school.simulator, typical_actions(school.simulator, school.blanks)
    is_quick = isinstance(simulator.policy, CompiledPolicy)
    choices = min(_CHOICES_A_GAME, _HINTED_CHOICES / games if hints and simulator.policy is RULES else np.inf)

    def watched(stage: str, title: str, stream: Stream, count: int) -> list[Path]:
        source = Watching(
            simulator,
            school.blanks,
            school.key(stream),
            count,
            shard_games_for(simulator, count),
            (ORACLE,),
            position_rate(school.simulator, school.blanks),
            choices / typical if is_quick else 1.0,
            at_turn_starts=school.game.senses.horizon > 0,
            slips=_SLIPS if school.game.senses.horizon else 0.0,
            replays=REPLAYS * (teaching.target == "replayed" and stream == Stream.WATCHED),
        )
        return school.dataset(stage, title, source, in_python=simulator.holds_the_gil)

    held_out = min(_MOST_HELD_OUT, ceil(games * _HELD_OUT_SHARE))
    return (
        watched("teacher", f"Watching {games:,} games of {simulator.policy_name}", Stream.WATCHED, games),
        watched("held-out", f"And {held_out:,} to hold out", Stream.HELD_OUT, held_out),
    )


def _kept(
    school: School, name: str, title: str, plan: Callable[[], dict[str, Course]], recipe: dict[str, Any]
) -> Net:
    """The network of that name, which is trained unless its file is there."""
    path = school.folder.path / f"{name}{SUFFIX}"
    if not is_whole(path):
        fitted = school.fit(title, {f"{name}/{tower}": course for tower, course in plan().items()})
        towers = {key.partition("/")[2]: each for key, each in fitted.items()}
        figures = {
            tower: {"examples": each.examples, "held_out": each.held_out} for tower, each in towers.items()
        }
        save_net(
            path,
            Net(
                school.game.name,
                towers["policy"].tower,
                towers["critic"].tower,
                recipe | {name.partition("-")[0]: figures},
            ),
        )
    for tower in ("policy", "critic"):
        school.checkpoint(f"{name}/{tower}").unlink(missing_ok=True)
    return load_net(school.game, path)


def clone(
    school: School,
    datasets: Callable[[], Datasets],
    size: Training,
    teaching: Teaching,
    hints: bool,
    recipe: dict[str, Any],
) -> Net:
    def plan() -> dict[str, Course]:
        shards, held_out = datasets()
        designs = {
            "policy": Design(size.policy, True, hints=hints),
            "critic": Design(size.critic, False, ORACLE),
        }
        key = school.key(Stream.FITTING)
        return {
            tower: Course(school.game, design, shards, held_out, size.pace, teaching, key)
            for tower, design in designs.items()
        }

    return _kept(school, "cloned", "Training the policy and the critic", plan, recipe)


def _sizes(shards: list[Path]) -> tuple[int, int]:
    """Their games, and their searched decisions."""
    games = records = 0
    for path in shards:
        with np.load(path) as shard:
            games, records = games + int(shard["games"]), records + len(shard.get("moves", ()))
    return games, records


@dataclass
class Loop:
    """The latest network always plays and learns on. Only one that wins its test becomes the champion."""

    school: School
    size: Training
    teaching: Teaching
    latest: Net
    champions: list[Net] = field(default_factory=list)
    _shards: list[list[Path]] = field(default_factory=list)

    def run(self) -> list[Round]:
        if (done := len([*self.school.folder.path.glob(f"round-*{SUFFIX}")])) > self.size.rounds:
            raise RunError(
                f"{self.school.folder.path} has come to round {done}. Give --rounds {done} or more."
            )
        rounds = [self._judge(0, None)]
        for number in range(1, self.size.rounds + 1):
            self._play(number)
            self._learn(number)
            rounds.append(self._judge(number, self._challenge(number)))
        return rounds

    def _play(self, number: int) -> None:
        school, games = self.school, self.size.round_games
        shards = 2 * ceil(games / 2 / SHARD_GAMES)
        leaving = self._shards[-_BUFFER_ROUNDS] if len(self._shards) >= _BUFFER_ROUNDS else []
        source = SelfPlay(
            school.simulator,
            school.blanks,
            school.key(Stream.SELF_PLAY, number),
            games,
            ceil(games / shards),
            self.latest,
            self.size.sims,
            SEARCH_RATE,
            position_rate(school.simulator, school.blanks),
            tuple(self.champions[-_POOL:]),
            tuple(packed_states(school.simulator, path) for path in leaving),
        )
        title = f"Round {number} of {self.size.rounds}: {games:,} games of self-play"
        self._shards.append(school.dataset(f"round{number:03}", title, source, in_python=True))

    def _learn(self, number: int) -> None:
        school, pace = self.school, self.size.pace
        buffer = [path for shards in self._shards[-_BUFFER_ROUNDS:] for path in shards]
        teaching = (
            self.teaching._replace(target="td") if self.teaching.target == "replayed" else self.teaching
        )

        def plan() -> dict[str, Course]:
            needed = min(_MOST_EPOCHS, ceil(_LEAST_STEPS * pace.batch / max(_sizes(buffer)[1], 1)))
            paces = {
                "policy": Pace(
                    max(needed, pace.epochs),
                    pace.rate * _POLICY_RATE,
                    pace.batch // 2,
                    weight_decay=0.01,
                    table_boost=15,
                ),
                "critic": pace._replace(epochs=needed, rate=pace.rate * _CRITIC_RATE),
            }
            key, starts = (
                school.key(Stream.FITTING, number),
                {name: getattr(self.latest, name) for name in paces},
            )
            return {
                name: Course(school.game, start.design, buffer, [], paces[name], teaching, key, start)
                for name, start in starts.items()
            }

        recipe = {**self.latest.recipe, "rounds": number}
        self.latest = _kept(school, f"round-{number:03}", "Training", plan, recipe)

    def _challenge(self, number: int) -> MatchSummary:
        sides = Greedy(NetworkEvaluator(self.latest)), Greedy(NetworkEvaluator(self.champions[-1]))
        key = self.school.key(Stream.TESTS, number)
        return self.school.test(
            f"test{number:03}", "Against the champion", *sides, self.size.test_games, key, sequential=True
        )

    def _judge(self, number: int, challenge: MatchSummary | None) -> Round:
        school = self.school
        rival, agent = (
            RULES if school.game.defines("expert") else RANDOM,
            Greedy(NetworkEvaluator(self.latest)),
        )
        yardstick = None
        if school.game.seats > 1:
            games, title = ceil(self.size.test_games * _YARDSTICK_SHARE), f"Against {rival.name}"
            summary = school.test(
                f"yardstick{number:03}",
                title,
                agent,
                rival,
                games,
                school.key(Stream.TESTS),
                sequential=False,
            )
            yardstick = summary.judged
        is_promoted = challenge is None or challenge.is_ahead
        if is_promoted:
            self.champions.append(self.latest)
        # A run that is carried on goes over its earlier rounds again, and must not put an old champion back.
        if not (school.folder.path / f"round-{number + 1:03}{SUFFIX}").exists():
            save_net(school.folder.path / BEST_FILE, self.champions[-1])
        games, records = _sizes(self._shards[-1] if number else [])
        found = Round(
            number,
            games,
            records,
            challenge.judged if challenge else None,
            challenge.games if challenge else 0,
            is_promoted,
            yardstick,
        )
        for name, estimate in (("champion", found.against_champion), (rival.name, yardstick)):
            if estimate:
                school.curves.add_scalar(f"against/{name}", estimate.value, number)
                school.shown.say(
                    f"Against {name}: {estimate.value:.3f} [{estimate.low:.3f}, {estimate.high:.3f}]"
                )
        return found
