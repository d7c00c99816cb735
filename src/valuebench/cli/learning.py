"""The commands that train networks, and the experiments on them."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from valuebench.cli import options as o
from valuebench.cli.answering import answer

Compiled = Annotated[
    str, Argument(metavar="GAME", help="ptcg, mahjong, leduc, or a compiled game as file.py:GAME")
]
Preset = Annotated[
    Literal["quick", "paper"] | None, Option(help="Default: quick, for two CPU cores. paper is for a GPU.")
]
Target = Annotated[
    Literal["td", "outcome", "replayed"] | None, Option(help="What a critic is fitted to. Default: td.")
]
_WEIGHTS = "A safetensors file, the folder of a `train` run, or alphamon."
Start = Annotated[str | None, Option(metavar="WEIGHTS", help=f"Skip the cloning. {_WEIGHTS}")]
Variety = Annotated[float | None, Option(help="For ptcg: the share of decks that are made up. Default: 0.3.")]


def train(
    game: Compiled,
    preset: Preset = None,
    teacher: Annotated[
        str | None, Option(metavar="AGENT", help="The agent to clone. Default: rules, or else random.")
    ] = None,
    episodes: Annotated[
        Path | None, Option(metavar="DIR", help="For ptcg: clone the players of these Kaggle episodes.")
    ] = None,
    start: Start = None,
    games: Annotated[int | None, Option(help="Of the teacher.")] = None,
    rounds: Annotated[
        int | None, Option(help="Of self-play; 0 only clones. More extend a finished run.")
    ] = None,
    round_games: Annotated[int | None, Option(help="Of self-play, in each round.")] = None,
    sims: Annotated[int | None, Option(help="Of each search in self-play.")] = None,
    test_games: Annotated[int | None, Option(help="At most, in a test against the champion.")] = None,
    target: Target = None,
    hints: Annotated[bool, Option(help="Whether the policy is told what rules makes of each move.")] = True,
    decks: o.Decks = None,
    variety: Variety = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    ray: o.Ray = None,
    carry: o.Carry = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Train a policy and a critic: by cloning, and then by self-play."""
    answer("train", locals())


TrainingGames = Annotated[int | None, Option(help="To train on.")]
ExamGames = Annotated[int | None, Option(help="Of the ceiling, on whose positions the critics are scored.")]
OtherCritics = Annotated[
    list[str] | None, Option("--weights", metavar="WEIGHTS", help=f"Score this critic too. {_WEIGHTS}")
]


def crossvalidate(
    game: Compiled = "mahjong",
    preset: Preset = None,
    games: TrainingGames = None,
    exam_games: ExamGames = None,
    weights: OtherCritics = None,
    decks: o.Decks = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Train an oracle transformer critic and a blind one, and hold them against the ceiling."""
    answer("crossvalidate", locals())


def ablate(
    game: Compiled = "ptcg",
    preset: Preset = None,
    games: TrainingGames = None,
    exam_games: ExamGames = None,
    weights: OtherCritics = None,
    decks: o.Decks = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Vary a critic's data, capacity, information and targets, against the ceiling."""
    answer("ablate", locals())


def reanalyze(
    game: Compiled = "ptcg",
    weights: Annotated[
        str | None, Option("--weights", metavar="WEIGHTS", help=f"{_WEIGHTS} Default: alphamon.")
    ] = None,
    old: Annotated[
        str | None, Option(metavar="WEIGHTS", help="The critic to compare with. Default: rollouts alone.")
    ] = None,
    buffer: Annotated[
        Path | None, Option(metavar="DIR", help="Take the positions from this `train` run's self-play.")
    ] = None,
    preset: Preset = None,
    positions: Annotated[int | None, Option(help="About so many.")] = None,
    sims: Annotated[int | None, Option(help="Of each search.")] = None,
    decks: o.Decks = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Search positions again, and say whether a better critic changes the policy's targets."""
    answer("reanalyze", locals())


def search_ladder(
    game: Compiled = "ptcg",
    weights: Annotated[
        list[str] | None,
        Option("--weights", metavar="WEIGHTS", help=f"{_WEIGHTS} Default: two new clones of rules."),
    ] = None,
    preset: Preset = None,
    games: Annotated[int | None, Option(help="Of each rung.")] = None,
    clone_games: Annotated[int | None, Option(help="Of rules, to clone it from.")] = None,
    sims: Annotated[int | None, Option(help="Of puct. Default: 48.")] = None,
    mixes: Annotated[
        list[float] | None,
        Option("--mix", help="A lambda for oneply with the first weights, beside 0. Default: 0.5 and 1."),
    ] = None,
    decks: o.Decks = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Play one network against rules as argmax, oneply and puct."""
    answer("search_ladder", locals())
