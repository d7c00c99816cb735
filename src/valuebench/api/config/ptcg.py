"""The options of the commands for the Pokémon TCG and Kaggle."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from valuebench.api.config.base import Config, Option
from valuebench.api.config.shared import SEEDS, Decks, ProgressOptions, Ray, RunOptions
from valuebench.errors import ValuebenchError

BUNDLE_FILE = "submission.tar.gz"
PARITY_GAMES = 200


@dataclass
class BundleConfig(ProgressOptions):
    """Write a Kaggle submission for the Pokémon TCG."""

    command = "bundle"
    ignored = ("workers", "device")

    deck: Annotated[
        Any,
        Option("Chooses the deck, as a file or the name of one that we ship.", flag="--deck", metavar="FILE"),
    ] = "lucario"
    _: KW_ONLY
    agent: Annotated[Any, Option("Chooses the agent, which is rules or a search.")] = "gumbel:seconds=1"
    seed: Annotated[int, Option("Seeds the agent's own random choices.", SEEDS)] = 0
    out: Annotated[
        str | Path, Option("Names the .tar.gz file to write, or a folder to write it in.", metavar="PATH")
    ] = BUNDLE_FILE


@dataclass
class ParityConfig(RunOptions):
    """Compare our Pokémon TCG engine with Kaggle's official one, or a GPU with the CPU, at every decision."""

    command = "parity"

    game: Annotated[Any, Option("The game is ptcg or, with --device cuda, any compiled game.")] = "ptcg"
    _: KW_ONLY
    games: Annotated[
        int | None, Option("Sets how many games are compared.", (1, 10_000_000), default=str(PARITY_GAMES))
    ] = None
    decks: Decks = ()
    pool: Annotated[bool, Option("Generates new decks for each game, from the whole card pool.")] = False
    cards: Annotated[
        Sequence[int],
        Option("Generates decks around the card with this ID.", flag="--card", metavar="ID", repeated=True),
    ] = ()
    features: Annotated[
        bool, Option("Also compares the featurizer's masks and options with the official ones.")
    ] = False
    record: Annotated[
        str | Path | None, Option("Keeps a trace of every game in this folder.", metavar="DIR")
    ] = None
    replay: Annotated[
        str | Path | None,
        Option("Checks a recorded trace, or a folder of them, and plays no new game.", metavar="PATH"),
    ] = None
    seed: Annotated[
        int, Option("Seeds the players' choices. The official engine's luck takes no seed.", SEEDS)
    ] = 0
    ray: Ray = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ray is not None and (self.device == "cuda" or self.record is not None):
            raise ValuebenchError(
                "--device cuda checks this machine's GPU, and --record writes to its disk. Leave out --ray."
            )
        if self.device == "cuda" and (self.record, self.replay) != (None, None):
            raise ValuebenchError("Traces are of the official engine. Leave out --record and --replay.")
        if self.replay is not None and (self.games or self.decks or self.pool or self.cards or self.record):
            raise ValuebenchError(
                "--replay takes its games from the traces. "
                "Leave out --games, --deck, --pool, --card and --record."
            )
        if self.decks and (self.pool or self.cards):
            raise ValuebenchError("--pool and --card generate their own decks. Leave out --deck.")


@dataclass
class ReviewConfig(RunOptions):
    """Review a Pokémon TCG episode: win probability, luck, and the costliest decisions."""

    command = "review"
    recorded = ("replays", "top", "seed")

    episode: Annotated[str | Path, Option("The episode is a Kaggle replay of cabt, as it was downloaded.")]
    _: KW_ONLY
    replays: Annotated[int, Option("Sets how many times each position is played out.", (2, 20_000))] = 1000
    top: Annotated[int, Option("Sets how many of each seat's costliest decisions are named.", (0, 50))] = 3


@dataclass
class CardsConfig(Config):
    """Look up Pokémon TCG cards."""

    command = "cards"

    query: Annotated[
        str,
        Option(
            "The text is an ID, a printing, or part of the name of a card, an attack or an Ability.",
            default="to list every card",
            metavar="[TEXT]",
        ),
    ] = ""


@dataclass
class DecksConfig(Config):
    """Check Pokémon TCG deck lists, and print them."""

    command = "decks"

    sources: Annotated[
        Any,
        Option(
            "Each deck is a file, a folder of files, or a name.",
            default="all the decks that we ship",
            metavar="[DECK]...",
            repeated=True,
        ),
    ] = ()
