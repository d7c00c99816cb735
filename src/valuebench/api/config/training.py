"""The options of `train`, and of the experiments on the networks that it makes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from valuebench.api.config.base import Config, Option
from valuebench.api.config.shared import MAX_GAMES, ClusterOptions, Decks, RunOptions
from valuebench.errors import ValuebenchError
from valuebench.training import presets

MAX_ROUNDS = 999
USUAL_VARIETY = 0.3
WEAKER_CLONE = 16  # The search ladder's weaker clone learns from this many times fewer games.
_MAX_SIMS = 10_000

CompiledGame = Annotated[
    Any, Option(help="The game is ptcg, mahjong, leduc, or your own compiled game as file.py:GAME.")
]
Start = Annotated[
    str | Path | None,
    Option(
        help="Skips the cloning, and starts from a safetensors file, a run's folder, or alphamon.",
        metavar="WEIGHTS",
    ),
]


@dataclass
class NetworkOptions(RunOptions):
    """The options of every command that trains or plays our networks. A preset supplies the sizes."""

    sizes: ClassVar[Mapping[str, Any]]  # By preset.

    game: CompiledGame
    _: KW_ONLY
    preset: Annotated[str, Option(choices=("quick", "paper"))] = "quick"
    """Chooses the default sizes: quick is for two CPU cores, and paper is for a GPU."""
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
    variety: Annotated[float | None, Option(limits=(0, 1), default=f"{USUAL_VARIETY}, or 0 with --deck")] = (
        None
    )
    """Sets the share of ptcg's training decks that are generated."""


@dataclass(kw_only=True)
class TrainConfig(VarietyOptions, NetworkOptions, ClusterOptions):
    """Train a policy and a critic, by behaviour cloning and then by self-play."""

    command = "train"
    sizes = presets.TRAINING

    teacher: Annotated[Any, Option(metavar="AGENT")] = None
    """Chooses the agent to clone. The default is rules if the game has it, and otherwise random."""
    episodes: Annotated[str | Path | None, Option(metavar="DIR")] = None
    """Clones the players of this folder of Kaggle's ptcg episodes."""
    start: Start = None
    games: Annotated[int | None, Option(limits=(2, MAX_GAMES))] = None
    """Sets how many of the teacher's games are cloned."""
    rounds: Annotated[int | None, Option(limits=(0, MAX_ROUNDS))] = None
    """Sets how many rounds of self-play follow. 0 only clones, and a higher number extends a finished run."""
    round_games: Annotated[int | None, Option(limits=(2, MAX_GAMES))] = None
    """Sets how many games a round of self-play has."""
    sims: Annotated[int | None, Option(limits=(2, _MAX_SIMS))] = None
    """Sets how many simulations each search in self-play runs."""
    test_games: Annotated[int | None, Option(limits=(16, MAX_GAMES))] = None
    """Limits how many games a new network plays against the best one so far."""
    target: Annotated[str, Option(choices=("td", "outcome", "replayed"))] = "td"
    """Chooses what the critic is fitted to: TD(λ) returns, each game's outcome, or the mean of replays."""
    hints: Annotated[bool, Option(flag="--hints/--no-hints")] = False
    """Is always off, since no new policy is told how the rules agent rates a move."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hints:
            raise ValuebenchError("A policy no longer takes hints from rules. Leave out --hints.")
        if sum(each is not None for each in (self.teacher, self.episodes, self.start)) > 1:
            raise ValuebenchError("Give one of --teacher, --episodes and --start.")
        if (self.episodes, self.start) != (None, None) and (self.games or self.target == "replayed"):
            raise ValuebenchError(
                "--games and --target replayed are for a teacher's games, not --episodes or --start."
            )


@dataclass(kw_only=True)
class CriticOptions(NetworkOptions):
    policy: Annotated[Any, Option(metavar="AGENT")] = None
    """Chooses the agent whose games the critics predict, such as argmax for the weights that we ship. The
    default is rules if the game has it, and otherwise random."""
    games: Annotated[int | None, Option(limits=(96, MAX_GAMES))] = None
    """Sets how many games the critics are trained on."""
    exam_games: Annotated[int | None, Option(limits=(96, MAX_GAMES))] = None
    """Sets how many games measure the ceiling, on whose positions the critics are scored."""
    epochs: Annotated[int | None, Option(limits=(1, 100))] = None
    """Sets how many passes the control makes over its games."""
    weights: Annotated[Any, Option(metavar="WEIGHTS", repeated=True)] = ()
    """Also scores the critic of these weights. Weights are a safetensors file, the folder of a train run, or
    alphamon."""

    @property
    def size(self) -> Any:
        size = super().size
        return size._replace(optimizer=size.optimizer._replace(epochs=self.epochs or size.optimizer.epochs))

    @classmethod
    def default_in_words(cls, name: str) -> str | None:
        return (
            str(cls.sizes["quick"].optimizer.epochs) if name == "epochs" else super().default_in_words(name)
        )


@dataclass
class CrossvalidateConfig(CriticOptions):
    """Train an oracle transformer critic and a blind one, and compare them with the ceiling."""

    command = "crossvalidate"
    sizes = presets.CROSS_VALIDATION

    game: CompiledGame = "mahjong"


@dataclass
class AblateConfig(CriticOptions):
    """Vary a critic's data, capacity, information, targets and lookahead, against the ceiling."""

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
    weights: Annotated[str | Path | None, Option(metavar="WEIGHTS")] = None
    """Chooses the policy and the critic that search. Weights are a safetensors file, the folder of a train
    run, or alphamon. The default is alphamon."""
    old: Annotated[str | Path | None, Option(metavar="WEIGHTS")] = None
    """Chooses the critic to compare with. The default is to compare with rollouts alone."""
    buffer: Annotated[str | Path | None, Option(metavar="DIR")] = None
    """Takes the positions from the self-play of this train run, and plays no new games."""
    positions: Annotated[int | None, Option(limits=(16, 100_000))] = None
    """Sets about how many positions are searched."""
    sims: Annotated[int | None, Option(limits=(2, _MAX_SIMS))] = None
    """Sets how many simulations each search runs."""


@dataclass
class SearchLadderConfig(NetworkOptions):
    """Play one network against rules as argmax, oneply and puct."""

    command = "search-ladder"
    sizes = presets.SEARCH_LADDER

    game: CompiledGame = "ptcg"
    _: KW_ONLY
    weights: Annotated[Any, Option(metavar="WEIGHTS", repeated=True)] = ()
    """Chooses the networks that play. Weights are a safetensors file, the folder of a train run, or alphamon.
    The default is two new clones of rules."""
    games: Annotated[int | None, Option(limits=(2, MAX_GAMES))] = None
    """Sets how many games each kind of search plays."""
    clone_games: Annotated[int | None, Option(limits=(2 * WEAKER_CLONE, MAX_GAMES))] = None
    """Sets how many games of rules the stronger clone learns from."""
    sims: Annotated[int | None, Option(limits=(1, _MAX_SIMS))] = None
    """Sets how many simulations each puct search runs."""
    mixes: Annotated[Sequence[float], Option(flag="--mix", repeated=True)] = (0.5, 1.0)
    """Also plays the first network as oneply with this share of a leaf's value taken from a rollout. The
    default is 0.5 and 1."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weights and self.clone_games is not None:
            raise ValuebenchError("Give --weights or --clone-games, not both.")
