"""Experiments that train critics, and hold them against the ceiling."""

from dataclasses import dataclass, replace
from hashlib import sha256
from math import ceil
from pathlib import Path
from typing import Final

from valuebench.engine.contract import BLIND, ORACLE, ORDER
from valuebench.errors import ValuebenchError
from valuebench.experiments.eval_set import EvalSet, limit_of, score_arm
from valuebench.files import slug
from valuebench.nets.dense.layers import HEAD_SIZE
from valuebench.nets.dense.reading import reading_of
from valuebench.nets.net import Net, Network
from valuebench.nets.shape import Shape
from valuebench.nets.stored import SUFFIX, save_net
from valuebench.stats.audit import Critic
from valuebench.training.context import Context
from valuebench.training.dataset import (
    REPLAYS,
    Demonstrations,
    read_dataset,
    shard_games_for,
    totals,
    typical_actions,
    value_unit,
)
from valuebench.training.dense_model import new_critic
from valuebench.training.keys import Stream
from valuebench.training.presets import Examined
from valuebench.training.results import Arm, Critics
from valuebench.training.supervised import Fit, fit_all

POSITIONS_A_GAME: Final = 8
DATA_RANGE: Final = 48
_DATA_STEPS: Final = (1, 4, 12)  # In 48ths.
_PILOT_GAMES: Final = 256
_SAMPLE_SHARDS: Final = 4  # They set the scale of each input.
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
    def __init__(self, context: Context, eval_set: EvalSet, size: Examined, sights: tuple[int, ...]) -> None:
        self.context, self.eval_set, self.size, self.sights = context, eval_set, size, sights
        self.rate = min(1.0, POSITIONS_A_GAME / typical_actions(context.simulator, context.blanks))
        self.held_out = self.record("held-out", Stream.HELD_OUT, min(_HELD_OUT_GAMES, size.games))

    def record(self, stage: str, stream: Stream, games: int, parts: int = 1, replays: int = 0) -> list[Path]:
        """The number of shards is a multiple of `parts`."""
        context = self.context
        shards = parts * ceil(games / parts / shard_games_for(context.simulator, games))
        each = ceil(games / shards)
        source = self._source(context.key(stream), each * shards, each, replays)
        return context.dataset(stage, f"Playing {source.games:,} games ({stage})", source)

    def _source(self, key: int, games: int, shard_games: int, replays: int) -> Demonstrations:
        sizes, context = (key, games, shard_games), self.context
        return Demonstrations(
            context.simulator, context.blanks, *sizes, True, self.sights, self.rate, True, replays
        )

    def actions_with_replays(self) -> float:
        """Return the actions that one game and its replays take, by a pilot."""
        return float(self._source(0, _PILOT_GAMES, _PILOT_GAMES, REPLAYS).play_shard(0)["actions"].mean())

    def _fit(self, plan: _Plan, epochs: int) -> Fit:
        context, key = self.context, self.context.key(Stream.FITTING)
        if (sample := read_dataset(plan.shards[:_SAMPLE_SHARDS])) is None:
            raise ValuebenchError("The games hold no position with an outcome to learn from.")
        unit, reading = value_unit(context.simulator.engine, context.blanks), reading_of(context.game, False)
        start = new_critic(reading, plan.shape, key, unit, plan.sight, sample.positions(plan.sight))
        return Fit(
            start, plan.shards, self.held_out, self.size.optimizer._replace(epochs=epochs), key, plan.target
        )

    def _networks(self, plans: list[_Plan]) -> list[tuple[Network, int]]:
        context = self.context
        names = [
            [f"{slug(plan.lever)}-{slug(plan.name)}/epochs{epochs}" for epochs in plan.epochs]
            for plan in plans
        ]
        fits = {
            name: self._fit(plan, epochs)
            for plan, tries in zip(plans, names, strict=True)
            for name, epochs in zip(tries, plan.epochs, strict=True)
        }
        fitted = fit_all(context, f"Training {len(fits)} critics", fits)
        chosen = [max(tries, key=lambda name: fitted[name].held_out or 0) for tries in names]
        for name in chosen:
            save_net(
                context.folder.path / f"{name.partition('/')[0]}{SUFFIX}",
                Net(context.game.name, critic=fitted[name].network),
            )
        return [(fitted[name].network, fits[name].optimizer.epochs) for name in chosen]

    def run(
        self, plans: list[_Plan], others: dict[str, Network], decks: str | None, *, looks_ahead: bool = False
    ) -> Critics:
        eval_set, networks, arms = self.eval_set, self._networks(plans), list[Arm]()
        fixed, order_limit = (
            eval_set.with_order_fixed() if ORDER in self.sights else (eval_set.snapshots, None)
        )
        control = eval_set.answers(networks[0][0])
        for plan, (network, epochs) in zip(plans, networks, strict=True):
            games, actions, _ = totals(plan.shards)
            arms.append(
                score_arm(
                    fixed if plan.sight == ORDER else eval_set.snapshots,
                    eval_set.answers(network),
                    control if arms else None,
                    lever=plan.lever,
                    name=plan.name,
                    games=games,
                    actions=actions,
                    parameters=network.parameters,
                    epochs=epochs,
                )
            )

        def untrained(lever: str, name: str, network: Network, answers: Critic) -> Arm:
            sizes = dict.fromkeys(("games", "actions", "epochs")) | {"parameters": network.parameters}
            return score_arm(eval_set.snapshots, answers, control, lever=lever, name=name, **sizes)

        arms += [untrained("given", name, each, eval_set.answers(each)) for name, each in others.items()]
        if looks_ahead:
            names, asked = ["", *(f"{name}, " for name in others)], [networks[0][0], *others.values()]
            # The folder may be used again with other `--weights`.
            digests = "".join(Net(self.context.game.name, critic=each).digest for each in asked)
            stage = f"lookahead-{sha256(digests.encode()).hexdigest()[:16]}"
            for name, network, ahead in zip(names, asked, eval_set.answers_ahead(stage, asked), strict=True):
                arms += [untrained("lookahead", name + turns, network, ahead[turns]) for turns in ahead]
        measured = eval_set.measured
        return Critics(
            game=self.context.game.name,
            policy=self.context.simulator.policy_name,
            decks=decks,
            snapshots=measured.snapshots,
            limit=limit_of(measured),
            order_limit=order_limit,
            player_ceiling=measured.player_ceiling,
            oracle_gain=measured.oracle_gain,
            accuracy_gain=measured.accuracy_gain,
            arms=tuple(arms),
            notes=(*measured.notes, *self.context.notes()),
        )


def cross_validate(
    context: Context, eval_set: EvalSet, size: Examined, others: dict[str, Network], decks: str | None
) -> Critics:
    experiment = _Experiment(context, eval_set, size, (BLIND, ORACLE))
    oracle = _Plan(
        "control",
        "oracle",
        experiment.record("games", Stream.DEMONSTRATIONS, size.games),
        size.shape,
        (size.optimizer.epochs,),
    )
    return experiment.run(
        [oracle, replace(oracle, lever="information", name=SIGHTS[BLIND], sight=BLIND)], others, decks
    )


def _scaled(shape: Shape, factor: float) -> Shape:
    width = HEAD_SIZE * max(1, round(shape.width * factor / HEAD_SIZE))
    return shape._replace(width=width, trunk=round(shape.trunk * factor))


def ablate(
    context: Context, eval_set: EvalSet, size: Examined, others: dict[str, Network], decks: str | None
) -> Critics:
    """Each arm differs from the control in one thing. A smaller dataset is the start of the control's."""
    sights = tuple(range(context.game.senses.best_sight + 1))
    experiment, epochs = _Experiment(context, eval_set, size, sights), size.optimizer.epochs
    shards = experiment.record("games", Stream.DEMONSTRATIONS, size.games, DATA_RANGE)
    equal = ceil(totals(shards)[1] / experiment.actions_with_replays())
    replayed = experiment.record("replayed", Stream.REPLAYED, equal, replays=REPLAYS)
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
    return experiment.run(plans, others, decks, looks_ahead=True)
