"""The options of `train`, and of the experiments on the networks that it makes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from valuebench.api.config.base import Config, Option
from valuebench.api.config.shared import MAX_GAMES, ClusterOptions, Decks, RunOptions
from valuebench.errors import ValuebenchError
from valuebench.learn import presets

MAX_ROUNDS = 999
USUAL_VARIETY = 0.3
WEAKER_CLONE = 16  # The search ladder's weaker clone learns from this many times fewer games.
_MAX_SIMS = 10_000
_WEIGHTS = "Weights are a safetensors file, the folder of a train run, or alphamon."

CompiledGame = Annotated[
    Any, Option("The game is ptcg, mahjong, leduc, or your own compiled game as file.py:GAME.")
]
Start = Annotated[
    str | Path | None,
    Option(f"Starts from these weights, and skips the cloning. {_WEIGHTS}", metavar="WEIGHTS"),
]


@dataclass
class NetworkOptions(RunOptions):
    """The options of every command that trains or plays our networks. A preset supplies the sizes."""

    sizes: ClassVar[Mapping[str, Any]]  # By preset.

    game: CompiledGame
    _: KW_ONLY
    preset: Annotated[
        str,
        Option(
            "Chooses the default sizes: quick is for two CPU cores, and paper is for a GPU.",
            choices=("quick", "paper"),
        ),
    ] = "quick"
    decks: Decks = ()

    @property
    def size(self) -> Any:
        """The preset's sizes, with each one that an option sets replaced."""
        preset = self.sizes[self.preset]
        given = {name: getattr(self, name, None) for name in preset._fields}
        return preset._replace(**{name: value for name, value in given.items() if value is not None})

    @classmethod
    def default_in_words(cls, name: str) -> str | None:
        if name not in cls.sizes["quick"]._fields:
            return super().default_in_words(name)
        quick, paper = (getattr(cls.sizes[preset], name) for preset in ("quick", "paper"))
        return str(quick) if quick == paper else f"{quick}, or {paper} with --preset paper"


@dataclass(kw_only=True)
class VarietyOptions(Config):
    variety: Annotated[
        float | None,
        Option(
            "Sets the share of ptcg's training decks that are generated.", (0, 1), default=str(USUAL_VARIETY)
        ),
    ] = None


@dataclass(kw_only=True)
class TrainConfig(VarietyOptions, NetworkOptions, ClusterOptions):
    """Train a policy and a critic, by behaviour cloning and then by self-play."""

    command = "train"
    sizes = presets.TRAINING

    teacher: Annotated[
        Any,
        Option(
            "Chooses the agent to clone.",
            default="rules if the game has it, and otherwise random",
            metavar="AGENT",
        ),
    ] = None
    episodes: Annotated[
        str | Path | None,
        Option("Clones the players of this folder of Kaggle's ptcg episodes.", metavar="DIR"),
    ] = None
    start: Start = None
    games: Annotated[
        int | None, Option("Sets how many of the teacher's games are cloned.", (2, MAX_GAMES))
    ] = None
    rounds: Annotated[
        int | None,
        Option(
            "Sets how many rounds of self-play follow. "
            "0 only clones, and a higher number extends a finished run.",
            (0, MAX_ROUNDS),
        ),
    ] = None
    round_games: Annotated[
        int | None, Option("Sets how many games a round of self-play has.", (2, MAX_GAMES))
    ] = None
    sims: Annotated[
        int | None, Option("Sets how many simulations each search in self-play runs.", (2, _MAX_SIMS))
    ] = None
    test_games: Annotated[
        int | None,
        Option("Limits how many games a new network plays against the best one so far.", (16, MAX_GAMES)),
    ] = None
    target: Annotated[
        str,
        Option(
            "Chooses what the critic is fitted to: TD(λ) returns, each game's outcome, or the mean of "
            "replays.",
            choices=("td", "outcome", "replayed"),
        ),
    ] = "td"
    hints: Annotated[
        bool,
        Option(
            "Tells the policy how the rules agent rates each move.",
            default="to do so",
            flag="--hints/--no-hints",
        ),
    ] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(each is not None for each in (self.teacher, self.episodes, self.start)) > 1:
            raise ValuebenchError("Give one of --teacher, --episodes and --start.")
        if (self.episodes, self.start) != (None, None) and (self.games or self.target == "replayed"):
            raise ValuebenchError(
                "--games and --target replayed are for a teacher's games, not --episodes or --start."
            )


@dataclass(kw_only=True)
class CriticOptions(NetworkOptions):
    games: Annotated[
        int | None, Option("Sets how many games the critics are trained on.", (96, MAX_GAMES))
    ] = None
    exam_games: Annotated[
        int | None,
        Option(
            "Sets how many games measure the ceiling, on whose positions the critics are scored.",
            (96, MAX_GAMES),
        ),
    ] = None
    weights: Annotated[
        Any, Option(f"Also scores the critic of these weights. {_WEIGHTS}", metavar="WEIGHTS", repeated=True)
    ] = ()


@dataclass
class CrossvalidateConfig(CriticOptions):
    """Train an oracle transformer critic and a blind one, and compare them with the ceiling."""

    command = "crossvalidate"
    sizes = presets.CROSS_VALIDATION

    game: CompiledGame = "mahjong"


@dataclass
class AblateConfig(CriticOptions):
    """Vary a critic's data, capacity, information and targets, and compare each with the ceiling."""

    command = "ablate"
    sizes = presets.ABLATION

    game: CompiledGame = "ptcg"


@dataclass
class ReanalyzeConfig(NetworkOptions):
    """Search positions again, and say whether a better critic changes the policy's targets."""

    command = "reanalyze"
    sizes = presets.REANALYSIS

    game: CompiledGame = "ptcg"
    _: KW_ONLY
    weights: Annotated[
        str | Path | None,
        Option(
            f"Chooses the policy and the critic that search. {_WEIGHTS}",
            default="alphamon",
            metavar="WEIGHTS",
        ),
    ] = None
    old: Annotated[
        str | Path | None,
        Option(
            "Chooses the critic to compare with.", default="to compare with rollouts alone", metavar="WEIGHTS"
        ),
    ] = None
    buffer: Annotated[
        str | Path | None,
        Option(
            "Takes the positions from the self-play of this train run, and plays no new games.", metavar="DIR"
        ),
    ] = None
    positions: Annotated[int | None, Option("Sets about how many positions are searched.", (16, 100_000))] = (
        None
    )
    sims: Annotated[int | None, Option("Sets how many simulations each search runs.", (2, _MAX_SIMS))] = None


@dataclass
class SearchLadderConfig(NetworkOptions):
    """Play one network against rules as argmax, oneply and puct."""

    command = "search-ladder"
    sizes = presets.SEARCH_LADDER

    game: CompiledGame = "ptcg"
    _: KW_ONLY
    weights: Annotated[
        Any,
        Option(
            f"Chooses the networks that play. {_WEIGHTS}",
            default="two new clones of rules",
            metavar="WEIGHTS",
            repeated=True,
        ),
    ] = ()
    games: Annotated[int | None, Option("Sets how many games each kind of search plays.", (2, MAX_GAMES))] = (
        None
    )
    clone_games: Annotated[
        int | None,
        Option("Sets how many games of rules the stronger clone learns from.", (2 * WEAKER_CLONE, MAX_GAMES)),
    ] = None
    sims: Annotated[
        int | None, Option("Sets how many simulations each puct search runs.", (1, _MAX_SIMS))
    ] = None
    mixes: Annotated[
        Sequence[float],
        Option(
            "Also plays the first network as oneply with this share of a leaf's value taken from a rollout.",
            default="0.5 and 1",
            flag="--mix",
            repeated=True,
        ),
    ] = (0.5, 1.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weights and self.clone_games is not None:
            raise ValuebenchError("Give --weights or --clone-games, not both.")
