"""The options of the commands that measure a ceiling."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from valuebench.api.config.base import Config, Option
from valuebench.api.config.shared import (
    COMMON,
    MAX_GAMES,
    AnyGame,
    ClusterOptions,
    DecimalOptions,
    Decks,
    OutputOptions,
    ProgressOptions,
    RunOptions,
)
from valuebench.errors import ValuebenchError

MAX_SNAPSHOTS = 500
_MAX_REPLAYS = 10_000
_Outcomes = Literal["auto", "sign", "none"]
_Games = Annotated[
    int | None,
    Option("Sets how many games are played.", (2, MAX_GAMES), default="4000, or fewer of a slow game"),
]
_Replays = Annotated[
    int | None,
    Option(
        "Sets how many times each snapshot is played out with its hidden cards kept.",
        (2, _MAX_REPLAYS),
        default="16, or 8 for a slow game",
    ),
]


@dataclass(kw_only=True)
class InformationOptions(Config):
    perfect_information: Annotated[bool, Option("Declares that the game hides nothing from its players.")] = (
        False
    )


@dataclass(kw_only=True)
class PlayOptions(InformationOptions):
    policy: Annotated[
        Any,
        Option(
            "Chooses the agent in every seat: rules, random, a search such as puct:sims=48, or file.py:name.",
            default="rules if the game has it, and otherwise random",
            metavar="AGENT",
        ),
    ] = None
    decks: Decks = ()
    seat: Annotated[int, Option("Chooses the seat whose return is measured.")] = 0
    future_chance: Annotated[
        bool,
        Option(
            "Declares (with future_chance=False in Python) that no state has settled a later draw, as a "
            "deck that was shuffled at the start has.",
            flag="--no-future-chance",
        ),
    ] = True

    @property
    def declared_traits(self) -> dict[str, Any]:
        """The traits that the user vouches for, where the game cannot declare them itself."""
        return ({"perfect_information": True} if self.perfect_information else {}) | (
            {} if self.future_chance else {"future_chance": False}
        )


@dataclass(kw_only=True)
class ReplayOptions(Config):
    games: _Games = None
    replays: _Replays = None
    snapshots: Annotated[
        int | None,
        Option("Sets how many positions are taken from each game.", (1, MAX_SNAPSHOTS), default="3"),
    ] = None
    player_replays: Annotated[
        int | None,
        Option(
            "Sets how many times each snapshot is played out with its hidden cards dealt anew. 0 skips that.",
            (0, _MAX_REPLAYS),
            default="3 times --replays, up to 64",
        ),
    ] = None
    precision: Annotated[
        float | None,
        Option(
            "Asks for this half-width of the ceiling's 95% interval, such as 0.005. "
            "A pilot then sizes the run.",
        ),
    ] = None
    positions: Annotated[
        str,
        Option(
            "Selects which of the seat's decisions are measured, such as discard:1-3.", metavar="KIND[:RANGE]"
        ),
    ] = "all"
    turns: Annotated[
        str | None, Option("Takes positions only from these turns, such as 4-8 or 9-.", metavar="RANGE")
    ] = None
    episodes: Annotated[
        str | Path | None,
        Option(
            "Takes the positions of ptcg from this folder of Kaggle episodes, and plays no new games.",
            metavar="DIR",
        ),
    ] = None
    discount: Annotated[
        float, Option("Discounts rewards by this factor at each of the seat's decisions.")
    ] = 1.0
    truncation: Annotated[
        str,
        Option(
            "Says what an environment's time limit means. "
            "With auto, replays run past it if there is a discount. "
            "With end, it ends the game.",
            choices=("auto", "end"),
        ),
    ] = "auto"
    gain: Annotated[
        str,
        Option(
            "Chooses how the oracle gain is found: auto computes it exactly where it can, and bracket "
            "bounds it.",
            choices=("auto", "bracket"),
        ),
    ] = "auto"
    metropolis_steps: Annotated[
        int,
        Option(
            "Sets the length of the Metropolis chain that bounds the oracle gain from below. "
            "It must be even, and 0 skips that bound.",
            (0, 100_000),
        ),
    ] = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.precision is not None and (self.games, self.snapshots, self.replays) != (None, None, None):
            raise ValuebenchError(
                "--precision chooses --games, --snapshots and --replays itself. Give it or them."
            )
        if self.precision is not None and not 0.0002 <= self.precision <= 0.25:
            raise ValuebenchError(f"--precision is a half-width from 0.0002 to 0.25, not {self.precision}.")
        if self.player_replays == 1:
            raise ValuebenchError("--player-replays must be 0 or at least 2: a single replay shows no noise.")
        if not 0 < self.discount <= 1:
            raise ValuebenchError(f"--discount must be above 0 and at most 1, not {self.discount}.")
        if self.metropolis_steps % 2:
            raise ValuebenchError(
                "--metropolis-steps must be even: after an odd number, the bound need not hold."
            )


@dataclass(kw_only=True)
class TableOptions(InformationOptions, DecimalOptions):
    recorded = ("outcomes", "decimal", "perfect_information")

    outcomes: Annotated[
        _Outcomes,
        Option(
            "Chooses the classes by which accuracy is counted. "
            "With auto, they are the outcome column or up to "
            "three distinct returns. With sign, they are the returns' signs.",
            choices=get_args(_Outcomes),
        ),
    ] = "auto"


@dataclass(kw_only=True)
class SavingOptions(Config):
    save_snapshots: Annotated[bool, Option("Also writes the positions and their observations to a file.")] = (
        False
    )


@dataclass
class CeilingConfig(PlayOptions, ReplayOptions, SavingOptions, RunOptions, ClusterOptions):
    """Play a game, replay its positions, and measure the ceiling."""

    command = "ceiling"
    recorded = ("precision", "gain", "metropolis_steps", "seed")

    game: AnyGame


@dataclass
class AnalyzeConfig(TableOptions, OutputOptions):
    """Measure the ceiling from any simulator's replay table."""

    command = "analyze"
    ignored = COMMON

    table: Annotated[
        str | Path,
        Option(
            "The table is a CSV, TSV or Parquet file with the columns game, snapshot and return, or a "
            "run's folder."
        ),
    ]
    _: KW_ONLY
    deterministic: Annotated[bool, Option("Accepts a table whose replays of a snapshot never differ.")] = (
        False
    )


@dataclass
class CheckConfig(PlayOptions, ProgressOptions):
    """Look for the faults that would give a wrong ceiling."""

    command = "check"
    ignored = COMMON

    game: AnyGame


@dataclass
class AuditConfig(TableOptions, PlayOptions, ReplayOptions, RunOptions, ClusterOptions):
    """Compare your own critic with the ceiling, on the same positions."""

    command = "audit"

    target: Annotated[Any, Option("The target is a game as for ceiling, a run's folder, or a replay table.")]
    critic: Annotated[
        Any,
        Option(
            "Names the critic: a function from a batch of observations to values, or weights from train.",
            flag="--critic",
            metavar="FILE.PY:NAME",
        ),
    ] = None
    _: KW_ONLY
    prediction: Annotated[
        str, Option("Names the table's column that is audited when no critic is given.", metavar="COLUMN")
    ] = "prediction"
    view: Annotated[
        str,
        Option(
            "Says what the critic sees: the seat's observation, or the oracle's with the hidden cards.",
            choices=("seat", "oracle"),
        ),
    ] = "seat"


@dataclass
class AtlasConfig(RunOptions):
    """Measure several games, and draw them on the regime map."""

    command = "atlas"
    recorded = ("games", "replays", "seed")

    entries: Annotated[
        Sequence[str],
        Option(
            "Each entry is a game, with or without the agent that plays it.",
            default="the twelve published games",
            metavar="[GAME[@AGENT]]...",
            repeated=True,
        ),
    ] = ()
    _: KW_ONLY
    games: _Games = None
    replays: _Replays = None
