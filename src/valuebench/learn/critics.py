"""Experiments that train critics, and hold them against the ceiling."""

from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Final

import numpy as np

from valuebench.engine.contract import BLIND, ORACLE, ORDER
from valuebench.files import slug
from valuebench.learn.course import Course
from valuebench.learn.exam import Exam, limit_of, score_arm
from valuebench.learn.findings import Arm, Critics
from valuebench.learn.lessons import Teaching
from valuebench.learn.presets import Examined
from valuebench.learn.school import School
from valuebench.learn.watching import (
    POSITIONS_A_GAME,
    REPLAYS,
    Stream,
    Watching,
    shard_games_for,
    typical_actions,
)
from valuebench.nets.layers import HEAD_SIZE
from valuebench.nets.net import Design, Net, Tower
from valuebench.nets.shape import Shape
from valuebench.nets.stored import SUFFIX, save_net

DATA_RANGE: Final = 48
_DATA_STEPS: Final = (1, 4, 12)  # In 48ths.
_PILOT_GAMES: Final = 256
_HELD_OUT_GAMES: Final = 2000
_MORE_EPOCHS: Final = 3  # Times as many, for a small dataset.
SIGHTS: Final = ("blind", "hidden cards", "order")


@dataclass(frozen=True)
class _Plan:
    lever: str
    name: str
    shards: list[Path]
    shape: Shape
    epochs: tuple[int, ...]  # Each is tried, and held-out games choose.
    sight: int = ORACLE
    target: str = "td"


class _Experiment:
    def __init__(self, school: School, exam: Exam, size: Examined, sights: tuple[int, ...]) -> None:
        self.school, self.exam, self.size, self.sights = school, exam, size, sights
        self.rate = min(1.0, POSITIONS_A_GAME / typical_actions(school.simulator, school.blanks))
        self.held_out = self.watch("held-out", Stream.HELD_OUT, min(_HELD_OUT_GAMES, size.games))

    def watch(self, stage: str, stream: Stream, games: int, parts: int = 1, replays: int = 0) -> list[Path]:
        """The number of shards is a multiple of `parts`."""
        school = self.school
        shards = parts * ceil(games / parts / shard_games_for(school.simulator, games))
        each = ceil(games / shards)
        source = Watching(
            school.simulator,
            school.blanks,
            school.key(stream),
            each * shards,
            each,
            self.sights,
            self.rate,
            replays=replays,
        )
        return school.dataset(
            stage,
            f"Playing {source.games:,} games ({stage})",
            source,
            in_python=school.simulator.holds_the_gil,
        )

    def actions_with_replays(self) -> float:
        """Of one game, by a pilot."""
        school = self.school
        pilot = Watching(
            school.simulator, school.blanks, 0, _PILOT_GAMES, _PILOT_GAMES, (), self.rate, replays=REPLAYS
        )
        return int(pilot.play_shard(0)["actions"]) / _PILOT_GAMES

    def _towers(self, plans: list[_Plan]) -> list[tuple[Tower, int]]:
        school = self.school
        names = [
            [f"{slug(plan.lever)}-{slug(plan.name)}/epochs{epochs}" for epochs in plan.epochs]
            for plan in plans
        ]
        courses = {
            name: Course(
                school.game,
                Design(plan.shape, False, plan.sight),
                plan.shards,
                self.held_out,
                self.size.pace._replace(epochs=epochs),
                Teaching(plan.target),
                school.key(Stream.FITTING),
            )
            for plan, tries in zip(plans, names, strict=True)
            for name, epochs in zip(tries, plan.epochs, strict=True)
        }
        fitted = school.fit(f"Training {len(courses)} critics", courses)
        chosen = [max(tries, key=lambda name: fitted[name].held_out or 0) for tries in names]
        for name in chosen:
            save_net(
                school.folder.path / f"{name.partition('/')[0]}{SUFFIX}",
                Net(school.game.name, critic=fitted[name].tower),
            )
        return [(fitted[name].tower, courses[name].pace.epochs) for name in chosen]

    def run(self, plans: list[_Plan], others: dict[str, Tower], decks: str | None) -> Critics:
        exam, towers, arms = self.exam, self._towers(plans), list[Arm]()
        fixed, order_limit = exam.with_order_fixed() if ORDER in self.sights else (exam.snapshots, None)
        control = exam.answers(towers[0][0])
        for plan, (tower, epochs) in zip(plans, towers, strict=True):
            games, actions = _totals(plan.shards)
            arms.append(
                score_arm(
                    fixed if plan.sight == ORDER else exam.snapshots,
                    exam.answers(tower),
                    control if arms else None,
                    lever=plan.lever,
                    name=plan.name,
                    games=games,
                    actions=actions,
                    parameters=tower.parameters,
                    epochs=epochs,
                )
            )
        unknown = dict.fromkeys(("games", "actions", "epochs"))
        for name, tower in others.items():
            arms.append(
                score_arm(
                    exam.snapshots,
                    exam.answers(tower),
                    control,
                    lever="given",
                    name=name,
                    parameters=tower.parameters,
                    **unknown,
                )
            )
        measured = exam.measured
        return Critics(
            game=self.school.game.name,
            policy=self.school.simulator.policy_name,
            decks=decks,
            snapshots=measured.snapshots,
            limit=limit_of(measured),
            order_limit=order_limit,
            player_ceiling=measured.player_ceiling,
            oracle_gain=measured.oracle_gain,
            accuracy_gain=measured.accuracy_gain,
            arms=tuple(arms),
            notes=(*measured.notes, *self.school.notes()),
        )


def _totals(shards: list[Path]) -> tuple[int, int]:
    games = actions = 0
    for path in shards:
        with np.load(path) as shard:
            games, actions = games + int(shard["games"]), actions + int(shard["actions"])
    return games, actions


def cross_validate(
    school: School, exam: Exam, size: Examined, others: dict[str, Tower], decks: str | None
) -> Critics:
    experiment = _Experiment(school, exam, size, (BLIND, ORACLE))
    oracle = _Plan(
        "control",
        "oracle",
        experiment.watch("games", Stream.WATCHED, size.games),
        size.shape,
        (size.pace.epochs,),
    )
    return experiment.run(
        [oracle, replace(oracle, lever="information", name=SIGHTS[BLIND], sight=BLIND)], others, decks
    )


def _scaled(shape: Shape, factor: float) -> Shape:
    width = HEAD_SIZE * max(1, round(shape.width * factor / HEAD_SIZE))
    return shape._replace(width=width, trunk=round(shape.trunk * factor))


def ablate(
    school: School, exam: Exam, size: Examined, others: dict[str, Tower], decks: str | None
) -> Critics:
    """Each arm differs from the control in one thing. A smaller dataset is the start of the control's."""
    sights = tuple(range(school.game.senses.best_sight + 1))
    experiment, epochs = _Experiment(school, exam, size, sights), size.pace.epochs
    shards = experiment.watch("games", Stream.WATCHED, size.games, DATA_RANGE)
    equal = ceil(_totals(shards)[1] / experiment.actions_with_replays())
    replayed = experiment.watch("replayed", Stream.REPLAYED, equal, replays=REPLAYS)
    control, longer = (
        _Plan("control", "control", shards, size.shape, (epochs,)),
        (epochs, _MORE_EPOCHS * epochs),
    )
    plans = [
        control,
        *(
            replace(
                control,
                lever="data",
                name=f"1/{DATA_RANGE // step}",
                shards=shards[: len(shards) * step // DATA_RANGE],
                epochs=longer,
            )
            for step in _DATA_STEPS
        ),
        replace(control, lever="capacity", name="narrow", shape=_scaled(size.shape, 1 / 3)),
        replace(control, lever="capacity", name="wide", shape=_scaled(size.shape, 3)),
        *(
            replace(control, lever="information", name=SIGHTS[sight], sight=sight)
            for sight in sights
            if sight != ORACLE
        ),
        replace(control, lever="target", name="outcome", target="outcome", epochs=(1, epochs)),
        replace(control, lever="target", name="replayed", target="replayed", shards=replayed, epochs=longer),
    ]
    return experiment.run(plans, others, decks)
