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
    Option(
        help="Sets how many games are played.", limits=(2, MAX_GAMES), default="4000, or fewer of a slow game"
    ),
]
_Replays = Annotated[
    int | None,
    Option(
        help="Sets how many times each snapshot is played out with its hidden cards kept.",
        limits=(2, _MAX_REPLAYS),
        default="16, or 8 for a slow game",
    ),
]


@dataclass(kw_only=True)
class InformationOptions(Config):
    perfect_information: bool = False
    """Declares that the game hides nothing from its players."""


@dataclass(kw_only=True)
class DeclaredOptions(InformationOptions):
    future_chance: Annotated[bool, Option(flag="--no-future-chance")] = True
    """Declares (with future_chance=False in Python) that no state has settled a later draw, as a deck that
    was shuffled at the start has."""

    @property
    def declared_traits(self) -> dict[str, Any]:
        """The traits that the user vouches for, where the game cannot declare them itself."""
        return ({"perfect_information": True} if self.perfect_information else {}) | (
            {} if self.future_chance else {"future_chance": False}
        )


@dataclass(kw_only=True)
class PlayOptions(DeclaredOptions):
    policy: Annotated[Any, Option(metavar="AGENT")] = None
    """Chooses the agent in every seat: rules, random, a search such as puct:sims=48, or file.py:name. The
    default is rules if the game has it, and otherwise random."""
    decks: Decks = ()
    seat: int = 0
    """Chooses the seat whose return is measured."""


@dataclass(kw_only=True)
class ReplayOptions(Config):
    opponent: Annotated[Any, Option(metavar="AGENT")] = None
    """Chooses the agent in the other seats, and leaves --policy only the one that is measured."""
    games: _Games = None
    replays: _Replays = None
    snapshots: Annotated[int | None, Option(limits=(1, MAX_SNAPSHOTS))] = None
    """Sets how many positions are taken from each game. The default is 3."""
    player_replays: Annotated[int | None, Option(limits=(0, _MAX_REPLAYS))] = None
    """Sets how many times each snapshot is played out with its hidden cards dealt anew. 0 skips that. The
    default is 3 times --replays, up to 64."""
    precision: float | None = None
    """Asks for this half-width of the ceiling's 95% interval, such as 0.005. A pilot then sizes the run."""
    positions: Annotated[str, Option(metavar="KIND[:RANGE]")] = "all"
    """Selects which of the seat's decisions are measured, such as discard:1-3."""
    turns: Annotated[str | None, Option(metavar="RANGE")] = None
    """Takes positions only from these turns, such as 4-8 or 9-."""
    episodes: Annotated[str | Path | None, Option(metavar="DIR")] = None
    """Takes the positions of ptcg from this folder of Kaggle episodes, and plays no new games."""
    discount: float = 1.0
    """Discounts rewards by this factor at each of the seat's decisions. A Stable-Baselines3 model as the
    policy brings its own gamma, unless this is given."""
    truncation: Annotated[str, Option(choices=("auto", "end"))] = "auto"
    """Says what an environment's time limit means. With auto, replays run past it if there is a discount.
    With end, it ends the game."""
    gain: Annotated[str, Option(choices=("auto", "bracket"))] = "auto"
    """Chooses how the oracle gain is found: auto computes it exactly where it can, and bracket bounds it."""
    blind_critic: Annotated[Any, Option(metavar="CRITIC")] = "auto"
    """Names a critic of the seat's view, trained on other games, which tightens the oracle gain's bound from
    above: weights from train, file.py:name, or none. With auto, it is the one that we ship, if any."""
    metropolis_steps: Annotated[
        int, Option(limits=(0, 100_000), default="128, or up to 1024 in a large run of a quick game")
    ] = 128
    """Sets the length of the Metropolis chain that bounds the oracle gain from below. It must be even, and 0
    skips that bound."""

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

    outcomes: Annotated[_Outcomes, Option(choices=get_args(_Outcomes))] = "auto"
    """Chooses the classes by which accuracy is counted. With auto, they are the outcome column or up to three
    distinct returns. With sign, they are the returns' signs."""


@dataclass(kw_only=True)
class SavingOptions(Config):
    save_snapshots: bool = False
    """Also writes the positions and their observations to a file."""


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

    table: str | Path
    """The table is a CSV, TSV or Parquet file with the columns game, snapshot and return, or a run's
    folder."""
    _: KW_ONLY
    deterministic: bool = False
    """Accepts a table whose replays of a snapshot never differ."""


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

    target: Any
    """The target is a game as for ceiling, a run's folder, or a replay table."""
    critic: Annotated[Any, Option(flag="--critic", metavar="FILE.PY:NAME")] = None
    """Names the critic: a function from a batch of observations to values, or weights from train."""
    _: KW_ONLY
    prediction: Annotated[str, Option(metavar="COLUMN")] = "prediction"
    """Names the table's column that is audited when no critic is given."""
    view: Annotated[str, Option(choices=("seat", "oracle"))] = "seat"
    """Says what the critic sees: the seat's observation, or the oracle's with the hidden cards."""


@dataclass
class AtlasConfig(RunOptions):
    """Measure several games, and draw them on the regime map."""

    command = "atlas"
    recorded = ("games", "replays", "seed")

    entries: Annotated[Sequence[str], Option(metavar="[GAME[@AGENT]]...", repeated=True)] = ()
    """Each entry is a game, with or without the agent that plays it. The default is the twelve published
    games."""
    _: KW_ONLY
    games: _Games = None
    replays: _Replays = None
