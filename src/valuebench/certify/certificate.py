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
from valuebench.games.ptcg.opcodes import Code, Flag
from valuebench.games.ptcg.tables import MAX_OPS, MAX_PASSIVES, Ran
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
    """In clean games. An effect is covered once each verb has done something, or its passive has applied."""

    cards: int
    effects: int
    covered: int
    not_covered: list[str]
    branches: int  # Coin flips, answers and conditions.
    both_ways: int
    one_way: list[str]  # The effects with a branch that has not gone both ways.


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
    ops = program().tables["ops"][0]
    codes = ops["code"]
    acts = (codes >= Code.MOVE) | (codes == Code.DRAW)
    is_done = np.where(acts, ran & Ran.YES, np.where(codes >= Code.DRAW, ran & Ran.AT_ALL, 1)) != 0
    is_branch = (codes == Code.FLIP) & (ops["flags_set"] & Flag.AGAIN == 0) | (codes == Code.JUMP) & (
        ops["check"] > 0
    )
    is_lopsided = is_branch & (ran & (Ran.YES | Ran.NO) != Ran.YES | Ran.NO)

    def is_covered(piece: Piece) -> bool:
        return bool(ran[piece.ops[0]] and is_done[piece.ops].all() if piece.ops else applied[piece.passive])

    def names(pieces: Iterable[Piece]) -> list[str]:
        return [f"{_card_name(piece.card)}: {piece.name}" for piece in pieces]

    present = {0, *cards}
    effects = [piece for piece in program().pieces if piece.card in present]
    missed, steps = (
        names(piece for piece in effects if not is_covered(piece)),
        [op for piece in effects for op in piece.ops],
    )
    return Coverage(
        len(present) - 1,
        len(effects),
        len(effects) - len(missed),
        missed,
        int(is_branch[steps].sum()),
        int((is_branch & ~is_lopsided)[steps].sum()),
        names(piece for piece in effects if piece.ops and is_lopsided[piece.ops].any()),
    )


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
