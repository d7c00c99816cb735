"""The commands that run PPO."""

from typing import Annotated

from typer import Option

from valuebench.cli import options as o
from valuebench.cli.answering import answer
from valuebench.cli.learning import Compiled, Preset, Start, Variety

_MODES = "none, reward_predictor or standalone."
Genes = Annotated[
    list[str] | None,
    Option(
        "--gene",
        metavar="NAME=VALUE",
        help="Set rate, clip, entropy, epochs, update_games, batch, exploring, replays, trace, "
        "value_weight or oracle. Repeatable.",
    ),
]
CloneGames = Annotated[int | None, Option(help="Of rules, to clone it from first; 0 for random weights.")]
Opponents = Annotated[
    list[str] | None,
    Option("--opponent", metavar="AGENT", help="To train against. Repeatable. Default: self."),
]
Yardsticks = Annotated[
    list[str] | None,
    Option(
        "--yardstick",
        metavar="AGENT",
        help="To be evaluated against. Repeatable. Default: rules, or else random.",
    ),
]
Rounds = Annotated[int | None, Option(help="Of a run. Each ends with an evaluation.")]
RoundGames = Annotated[int | None, Option(help="To train on, in each round.")]
TestGames = Annotated[int | None, Option(help="Of each evaluation.")]


def ppo(
    game: Compiled,
    critic_mode: Annotated[str | None, Option(metavar="MODE", help=f"{_MODES} Default: standalone.")] = None,
    genes: Genes = None,
    preset: Preset = None,
    start: Start = None,
    clone_games: CloneGames = None,
    opponents: Opponents = None,
    yardsticks: Yardsticks = None,
    rounds: Rounds = None,
    round_games: RoundGames = None,
    test_games: TestGames = None,
    decks: o.Decks = None,
    variety: Variety = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Train a policy by PPO, with a choice of critic."""
    answer("ppo", locals())


def compare_critics(
    game: Compiled,
    seeds: Annotated[int | None, Option(help="Runs of each kind.")] = None,
    genes: Genes = None,
    preset: Preset = None,
    start: Start = None,
    clone_games: CloneGames = None,
    opponents: Opponents = None,
    yardsticks: Yardsticks = None,
    rounds: Rounds = None,
    round_games: RoundGames = None,
    test_games: TestGames = None,
    decks: o.Decks = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    ray: o.Ray = None,
    carry: o.Carry = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Compare PPO's kinds of critic at equal cost, beside the ceiling."""
    answer("compare_critics", locals())


def evolve(
    game: Compiled,
    population: Annotated[int | None, Option(help="Runs in each generation.")] = None,
    generations: Annotated[int | None, Option(help="More extend a finished search.")] = None,
    tail: Annotated[int | None, Option(help="Fitness is the worst of so many last evaluations.")] = None,
    seeds: Annotated[int | None, Option(help="Fresh ones, on which the winner is scored.")] = None,
    critic_mode: Annotated[str | None, Option(metavar="MODE", help=f"Pin it to {_MODES}")] = None,
    genes: Genes = None,
    preset: Preset = None,
    start: Start = None,
    clone_games: CloneGames = None,
    opponents: Opponents = None,
    yardsticks: Yardsticks = None,
    rounds: Rounds = None,
    round_games: RoundGames = None,
    test_games: TestGames = None,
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
    """Search genetically for PPO's best critic and settings."""
    answer("evolve", locals())
