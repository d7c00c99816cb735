"""The options that commands share. Those of a run default to None, which leaves the function's default."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Game = Annotated[
    str,
    Argument(
        metavar="GAME",
        help="mahjong, ptcg, leduc, riichi, openspiel:NAME, pgx:NAME, pettingzoo:NAME, gymnasium:ID "
        "or file.py:Name",
    ),
]
Policy = Annotated[
    str | None,
    Option(
        metavar="AGENT",
        help="For every seat: rules, random, a search or file.py:name. Default: rules, if the game has it.",
    ),
]
Decks = Annotated[
    list[str] | None,
    Option("--deck", metavar="DECK", help="For ptcg: a file, a folder or a name. Repeat it for more."),
]
Games = Annotated[int | None, Option(help="Games to play. Default: 4000, or fewer of a slow game.")]
Snapshots = Annotated[int | None, Option(help="Snapshots from each game. Default: 3.")]
Replays = Annotated[
    int | None, Option(help="Oracle replays of each snapshot. Default: 16, or 8 for a slow game.")
]
PlayerReplays = Annotated[
    int | None,
    Option(help="Replays with hidden cards dealt anew; 0 for none. Default: 3 times --replays, up to 64."),
]
Precision = Annotated[
    float | None, Option(help="The ceiling's 95% half-width, such as 0.005. A pilot then sizes the run.")
]
Seat = Annotated[int | None, Option(help="The seat whose return is measured. Default: 0.")]
Positions = Annotated[
    str | None,
    Option(metavar="KIND[:RANGE]", help="Which of its decisions, such as discard:1-3. Default: all."),
]
Turns = Annotated[str | None, Option(metavar="RANGE", help="Only in these turns, such as 4-8 or 9-.")]
Discount = Annotated[float | None, Option(help="Applied at each of the seat's decisions. Default: 1.")]
Truncation = Annotated[
    Literal["auto", "end"] | None,
    Option(
        help="What an environment's time limit means. By default, replays run past it if there is a "
        "discount. end makes it the end of the game."
    ),
]
Gain = Annotated[
    Literal["auto", "bracket"] | None, Option(help="auto finds the oracle gain exactly where it can.")
]
MetropolisSteps = Annotated[
    int | None, Option(help="For the gain's bound from below; even, and 0 for none. Default: 128.")
]
PerfectInformation = Annotated[
    bool, Option("--perfect-information", help="Vouch that the game hides nothing.")
]
NoFutureChance = Annotated[
    bool,
    Option(
        "--no-future-chance",
        help="Vouch that nothing waits to be drawn, as a deck that was shuffled at the start does.",
    ),
]
Outcomes = Annotated[
    Literal["auto", "sign", "none"],
    Option(help="Classes for accuracy. auto: an outcome column, or up to three distinct returns."),
]
Decimal = Annotated[
    str | None, Option(metavar="MARK", help="The decimal mark, where a table's numbers leave it open.")
]
Seed = Annotated[int | None, Option(help="Fixes the result, on any number of workers. Default: 0.")]
Workers = Annotated[int | None, Option(help="Default: all cores.")]
Device = Annotated[
    Literal["auto", "cpu", "cuda"] | None,
    Option(help="Default: auto, a GPU if there is one that passes its check."),
]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Spread the work over the Ray cluster at HOST:PORT.")
]
Carry = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="With --ray: a file or folder that your own code opens. Repeatable."),
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The run's folder. Default: one under valuebench-runs/.")
]
AsJson = Annotated[bool, Option("--json", help="Write one JSON object to stdout.")]

# Scripts pass the common options to every command, also where the answer depends on none of them.
UnusedSeed = Annotated[int | None, Option("--seed", hidden=True)]
UnusedWorkers = Annotated[int | None, Option("--workers", hidden=True)]
UnusedDevice = Annotated[Literal["auto", "cpu"] | None, Option("--device", hidden=True)]
