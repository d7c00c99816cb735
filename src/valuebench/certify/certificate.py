"""Sums a run's shards up: what was compared, what was covered, and what diverged, worst first."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from valuebench.engine.jit import names_in
from valuebench.files import write_text
from valuebench.games.ptcg.cards.assembler import Piece, program
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.opcodes import Code
from valuebench.games.ptcg.tables import MAX_OPS, MAX_PASSIVES
from valuebench.runs.folder import Shard


@dataclass(frozen=True)
class Cause:
    """The divergences that came after the same card and opcode."""

    card: str
    opcode: str
    games: int
    hit_rate: float  # Among the games with that card in a deck.
    trace: str  # The shortest, in the run's folder.
    decision: int
    differences: list[str]


@dataclass(frozen=True)
class Coverage:
    """In clean games. An effect is covered once each of its verbs has run, or its passive has applied."""

    cards: int
    effects: int
    covered: int
    not_covered: list[str]


@dataclass(frozen=True)
class Certificate:
    passed: bool
    games: int
    decisions: int
    divergences: int
    skipped: int  # Agreed as far as they went, but hit the length cap.
    coverage: Coverage
    triage: list[Cause]


def _card_name(card: int) -> str:
    return f"{pool()[card].name} #{card}" if card else "the rules"


def _opcode(last_op: int) -> str:
    """The last before any END, which would say nothing."""
    codes = program().tables["ops"]["code"][0]
    return names_in(Code)[codes[last_op - (codes[last_op] == Code.END)]] if last_op else "none"


def _coverage(cards: Iterable[int], ran: Any, applied: Any) -> Coverage:
    codes = program().tables["ops"]["code"][0]

    def is_covered(piece: Piece) -> bool:
        acts = [op for op in piece.ops if codes[op] == Code.END or codes[op] >= Code.DRAW]
        return bool(ran[acts].all() if piece.ops else applied[piece.passive])

    present = {0, *cards}
    effects = [piece for piece in program().pieces if piece.card in present]
    missed = [f"{_card_name(piece.card)}: {piece.name}" for piece in effects if not is_covered(piece)]
    return Coverage(len(present) - 1, len(effects), len(effects) - len(missed), missed)


def certify(shards: Iterable[Shard], folder: Path) -> Certificate:
    """Writes each divergence's trace into the folder."""
    ran, applied = np.zeros(MAX_OPS, np.int8), np.zeros(MAX_PASSIVES, np.int8)
    totals, with_card = Counter[str](), Counter[int]()
    by_cause: dict[tuple[int, str], list[dict[str, Any]]] = defaultdict(list)
    for shard in shards:
        ran, applied = ran | shard["ran"], applied | shard["applied"]
        for row in orjson.loads(shard["games"].tobytes()):
            totals.update(games=1, decisions=row["decisions"], skipped=int("skipped" in row))
            with_card.update(row["cards"])
            if divergence := row.get("divergence"):
                name = f"divergences/game-{row['game']:06}.json"
                (folder / name).parent.mkdir(exist_ok=True)
                write_text(folder / name, row["trace"])
                by_cause[divergence["card"], _opcode(divergence["last_op"])].append(
                    divergence | {"trace": name}
                )
    triage = []
    for (card, opcode), found in by_cause.items():
        shortest = min(found, key=lambda divergence: divergence["decision"])
        rate = len(found) / (with_card[card] or totals["games"])
        triage.append(
            Cause(
                _card_name(card),
                opcode,
                len(found),
                rate,
                shortest["trace"],
                shortest["decision"],
                shortest["differences"],
            )
        )
    triage.sort(key=lambda cause: (-cause.hit_rate, -cause.games))
    divergences = sum(cause.games for cause in triage)
    passed = totals["decisions"] > 0 and divergences == totals["skipped"] == 0
    coverage = _coverage(with_card, ran, applied)
    return Certificate(
        passed, totals["games"], totals["decisions"], divergences, totals["skipped"], coverage, triage
    )
