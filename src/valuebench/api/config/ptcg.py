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

    deck: Annotated[Any, Option(flag="--deck", metavar="FILE")] = "lucario"
    """Chooses the deck, as a file or the name of one that we ship."""
    _: KW_ONLY
    agent: Any = "gumbel:seconds=1"
    """Chooses the agent, which is rules or a search."""
    weights: Annotated[str | Path | None, Option(metavar="RUN", default="the weights that we ship")] = None
    """Chooses the search's network, as the folder of a `ppo` or `train` run or a file of weights."""
    seed: Annotated[int, Option(limits=SEEDS)] = 0
    """Seeds the agent's own random choices."""
    out: Annotated[str | Path, Option(metavar="PATH")] = BUNDLE_FILE
    """Names the .tar.gz file to write, or a folder to write it in."""


@dataclass
class ParityConfig(RunOptions):
    """Compare our Pokémon TCG engine with Kaggle's official one, or a GPU with the CPU, at every decision."""

    command = "parity"

    game: Any = "ptcg"
    """The game is ptcg or, with --device cuda, any compiled game."""
    _: KW_ONLY
    games: Annotated[int | None, Option(limits=(1, 10_000_000), default=str(PARITY_GAMES))] = None
    """Sets how many games are compared."""
    decks: Decks = ()
    pool: bool = False
    """Generates new decks for each game, from the whole card pool."""
    cards: Annotated[Sequence[int], Option(flag="--card", metavar="ID", repeated=True)] = ()
    """Generates decks around the card with this ID."""
    features: bool = False
    """Also compares the featurizer's masks and options with the official ones."""
    record: Annotated[str | Path | None, Option(metavar="DIR")] = None
    """Keeps a trace of every game in this folder."""
    replay: Annotated[str | Path | None, Option(metavar="PATH")] = None
    """Checks a recorded trace, or a folder of them, and plays no new game."""
    seed: Annotated[int, Option(limits=SEEDS)] = 0
    """Seeds the players' choices. The official engine's luck takes no seed."""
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
    """Step through a Kaggle episode or a match's game on a board, with its luck and its errors."""

    command = "review"
    recorded = ("replays", "top", "seed")

    episode: str | Path
    """The episode is a Kaggle replay of cabt, or the folder of a match or a gauntlet."""
    _: KW_ONLY
    game: Annotated[int | None, Option(limits=(0, 2**62), metavar="N")] = None
    """Chooses the game of a match or a gauntlet, by the number that its report gives."""
    save_episode: Annotated[str | Path | None, Option(metavar="FILE")] = None
    """Also writes that game to this .json file, as a Kaggle episode."""
    judge: Annotated[Any, Option(metavar="AGENT", default="alphamon")] = None
    """Chooses the agent by whose play positions are valued. It may also be a network's weights."""
    replays: Annotated[int, Option(limits=(2, 20_000))] = 1000
    """Sets how many replays measure each costly decision. The other stages grow with it."""
    top: Annotated[int, Option(limits=(0, 50))] = 3
    """Sets how many of each seat's costliest decisions are measured again on fresh replays."""


@dataclass
class CardsConfig(Config):
    """Look up Pokémon TCG cards."""

    command = "cards"

    query: Annotated[str, Option(metavar="[TEXT]")] = ""
    """The text is an ID, a printing, or part of the name of a card, an attack or an Ability. The default is
    to list every card."""


@dataclass
class DecksConfig(Config):
    """Check Pokémon TCG deck lists, and print them."""

    command = "decks"

    sources: Annotated[Any, Option(metavar="[DECK]...", repeated=True)] = ()
    """Each deck is a file, a folder of files, or a name. The default is all the decks that we ship."""
