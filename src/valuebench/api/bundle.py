"""A Kaggle submission."""

import platform
import sys
import tarfile
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final

from valuebench.agents.settings import Agent
from valuebench.api.names import load_engine
from valuebench.api.options import whole_number
from valuebench.api.searches import as_search, build_search, check_is_blind, known_lists, name_of
from valuebench.api.weights import load_weights, names_weights
from valuebench.engine.random import KEY_LIMIT
from valuebench.errors import ValuebenchError
from valuebench.files import atomic_file
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.deck import DeckSource, load_deck
from valuebench.kaggle.archive import MOST_BYTES, write_archive
from valuebench.kaggle.rehearsal import rehearse
from valuebench.report import terminal
from valuebench.report.data import FORMAT
from valuebench.runs.progress import Progress

USUAL_AGENT: Final = "gumbel:seconds=1"
FILE_NAME: Final = "submission.tar.gz"


@dataclass(frozen=True, repr=False)
class BundleResult:
    path: Path
    bytes: int
    agent: str
    deck: str
    rehearsed: int  # Decisions that the unpacked bundle made on track.
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT} | vars(self) | {"path": str(self.path)}

    def __repr__(self) -> str:
        return (
            f"Wrote {self.path}, {self.bytes / 2**20:.1f} MiB: {self.agent} with the deck {self.deck}. "
            f"Unpacked, it made {self.rehearsed} decisions in a trial game."
        )

    def __rich__(self) -> Any:
        return terminal.plain(repr(self))


def _is_ours(path: Path) -> bool:
    try:
        with tarfile.open(path) as archive:
            return [member.name for member, _ in zip(archive, range(3), strict=False)] == [
                "main.py",
                "deck.csv",
                "agent.json",
            ]
    except tarfile.TarError:
        return False


def bundle(
    deck: DeckSource = "lucario",
    *,
    agent: Any = USUAL_AGENT,
    seed: int = 0,
    out: str | Path = FILE_NAME,
    progress: bool = True,
) -> BundleResult:
    """Writes a submission for cabt, and plays a game with it. `out` is a `.tar.gz` file, or a folder."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise ValuebenchError(
            "A bundle holds machine code. Make it on x86-64 Linux, as in a Kaggle notebook."
        )
    seed, listed, search = whole_number("seed", seed, 0, KEY_LIMIT - 1), load_deck(deck), as_search(agent)
    options = dict(search.options) if search else {}
    source = options.get("evaluator", GAME.weights if search else "rules")
    if not (search or str(agent).lower() == "rules") or not (
        source in ("rules", "uniform") or names_weights(source)
    ):
        raise ValuebenchError(
            "A bundle takes rules, or a search whose evaluator is alphamon, rules, uniform, "
            "or weights from `valuebench train`."
        )
    net = load_weights(GAME, source) if names_weights(source) else None
    check_is_blind(search)
    path = Path(out) if str(out).endswith((".tar.gz", ".tgz")) else Path(out, FILE_NAME)
    if path.exists() and not _is_ours(path):
        raise ValuebenchError(
            f"{path} is there already, and valuebench did not write it. Give another --out."
        )
    shown, known = Progress(shown=progress), known_lists(search)
    engine, started = load_engine(GAME, shown), time.monotonic()
    options.pop("known", None)
    name = build_search(Agent(search.method, options), engine).name if search else "rules"
    if net:  # It finds its weights inside itself, so their name need not be one that can be parsed.
        options.pop("evaluator", None)
    inner = name_of(Agent(search.method, options)) if search else name
    path.parent.mkdir(parents=True, exist_ok=True)
    shown.say("Packing the engine. The first time, that takes up to a minute.")
    with shown.waiting("Packing"), atomic_file(path) as file, TemporaryDirectory() as folder:
        write_archive(file, engine, listed.cards, {"agent": inner, "seed": seed, "known": known}, net)
        file.flush()
        if (size := file.tell()) > MOST_BYTES:
            raise ValuebenchError(f"The bundle has {size:,} bytes, which is over Kaggle's {MOST_BYTES:,}.")
        with tarfile.open(file.name) as archive:
            archive.extractall(folder, filter="data")
        rehearsed = rehearse(engine, Path(folder), listed.cards)
    return BundleResult(path, size, name, listed.name, rehearsed, time.monotonic() - started)
