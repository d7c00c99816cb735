"""Summarizes a run's shards: what was compared, what was covered, and what diverged, worst first."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.deferred import orjson
from valuebench.engine.jit import names_in
from valuebench.files import write_text
from valuebench.games.ptcg.cards.assembler import program
from valuebench.games.ptcg.interpreter.opcodes import Code
from valuebench.kaggle.parity.coverage import Coverage, card_name, coverage_of, no_marks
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
class Certificate:
    """The result of a `parity` run."""

    passed: bool
    games: int
    decisions: int
    divergences: int
    skipped: int  # Agreed as far as they went, but hit the length cap.
    aborted: int  # The official engine ended its process, so nothing was compared.
    coverage: Coverage
    triage: list[Cause]


def _opcode(last_op: int) -> str:
    """Return the name of the last opcode that ran, passing over an END, which would say nothing."""
    codes = program().tables["ops"]["code"][0]
    return names_in(Code)[codes[last_op - (codes[last_op] == Code.END)]] if last_op else "none"


def certify(shards: Iterable[Shard], folder: Path) -> Certificate:
    """Summarize the shards, and write each divergence's trace into the folder."""
    marks = no_marks()
    totals, with_card = Counter[str](), Counter[int]()
    by_cause: dict[tuple[int, str], list[dict[str, Any]]] = defaultdict(list)
    for shard in shards:
        marks |= shard["covered"]
        for row in orjson.loads(shard["games"].tobytes()):
            totals.update(games=1, decisions=row["decisions"])
            totals.update(row.keys() & {"skipped", "aborted"})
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
        example = shortest["trace"], shortest["decision"], shortest["differences"]
        triage.append(Cause(card_name(card), opcode, len(found), rate, *example))
    triage.sort(key=lambda cause: (-cause.hit_rate, -cause.games))
    divergences = sum(cause.games for cause in triage)
    games, decisions, skipped, aborted = (
        totals[name] for name in ("games", "decisions", "skipped", "aborted")
    )
    passed = decisions > 0 and divergences == skipped == aborted == 0
    coverage = coverage_of(with_card, marks)
    return Certificate(passed, games, decisions, divergences, skipped, aborted, coverage, triage)
