"""`bundle` writes a Kaggle submission."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.api.config.base import command
from valuebench.api.config.ptcg import BUNDLE_FILE, BundleConfig
from valuebench.api.names import load_engine
from valuebench.api.searches import as_search, build_search, check_is_blind, known_lists, name_of
from valuebench.api.weights import load_weights, names_weights
from valuebench.errors import ValuebenchError
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.kaggle.bundle.submission import check_can_write, write_submission
from valuebench.report import terminal
from valuebench.report.data import FORMAT
from valuebench.search.config import Agent


@dataclass(frozen=True, repr=False)
class BundleResult:
    """A submission that was written, and that then played a trial game."""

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


@command(BundleConfig)
def bundle(config: BundleConfig) -> BundleResult:
    """Write a submission for Kaggle's cabt, and play a trial game with it."""
    out, agent = config.out, config.agent
    deck, search = load_deck(config.deck), as_search(agent)
    options = dict(search.options) if search else {}
    if config.weights is not None:
        if not search or "evaluator" in options:
            raise ValuebenchError("--weights is for a search that names no evaluator of its own.")
        if not names_weights(config.weights):
            raise ValuebenchError(
                f"{config.weights} is no .safetensors file, and no folder of a run with weights."
            )
        options["evaluator"] = config.weights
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
    path = Path(out) if str(out).endswith((".tar.gz", ".tgz")) else Path(out, BUNDLE_FILE)
    check_can_write(path)
    shown, known = config.shown, known_lists(search)
    engine, started = load_engine(GAME, shown), time.monotonic()
    options.pop("known", None)
    name = build_search(Agent(search.method, options), engine).name if search else "rules"
    if net:  # It finds its weights inside itself, so their name need not be one that can be parsed.
        options.pop("evaluator", None)
    inner = name_of(Agent(search.method, options)) if search else name
    shown.say("Packing the engine. The first time, that takes up to a minute.")
    with shown.waiting("Packing"):
        settings = {"agent": inner, "seed": config.seed, "known": known}
        rehearsed = write_submission(path, engine, deck.cards, settings, net)
    return BundleResult(path, path.stat().st_size, name, deck.name, rehearsed, time.monotonic() - started)
