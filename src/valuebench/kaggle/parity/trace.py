"""Traces, which hold all that it takes to check our engine against an official game offline."""

import hashlib
from dataclasses import dataclass, replace
from operator import index
from pathlib import Path
from typing import Final

import pyarrow as pa

from valuebench.deferred import orjson
from valuebench.engine.jit import names_in
from valuebench.errors import DeckError, ValuebenchError
from valuebench.files import atomic_file
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.games.ptcg.interpreter.tables import Chance
from valuebench.games.ptcg.rules.terms import CARDS, DECK_SIZE, SEATS
from valuebench.kaggle.formats.battle import Draw
from valuebench.kaggle.parity.recording import Recording
from valuebench.kaggle.parity.tape import LazyFrame, tape_of

FORMAT: Final = 2
SUFFIXES: Final = (".json", ".zst")
MAX_BYTES: Final = 2**27


def digest(serialized: bytes) -> str:
    return hashlib.sha1(serialized, usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Trace:
    """One game. `tape` and `digests` have an entry for each decision, and one for what follows the last."""

    ids: list[int]
    choices: list[list[int]]
    tape: list[list[Draw]]
    digests: list[tuple[str, str]]  # Of the frame, and of the acting seat's observation.
    shown: dict[int, tuple[bytes, bytes]]  # Those two in full, where they are kept.
    is_excerpt: bool = False  # It stops at a divergence, on purpose.

    @classmethod
    def of(cls, recording: Recording) -> "Trace":
        shown = list(zip(recording.frames, recording.observations, strict=True))
        digests = [(digest(frame), digest(seen)) for frame, seen in shown]
        return cls(
            recording.ids,
            recording.choices,
            tape_of([LazyFrame(frame) for frame in recording.frames], recording.choices),
            digests,
            dict(enumerate(shown)),
        )

    def up_to(self, decision: int) -> "Trace":
        """Return an excerpt that ends at that decision."""
        return replace(
            self,
            choices=self.choices[:decision],
            tape=self.tape[: decision + 1],
            digests=self.digests[: decision + 1],
            shown={decision: self.shown[decision]} if decision in self.shown else {},
            is_excerpt=True,
        )

    def to_json(self) -> bytes:
        shown = {decision: [*map(orjson.Fragment, pair)] for decision, pair in self.shown.items()}
        fields = vars(self) | {"shown": shown, "format": FORMAT}
        return orjson.dumps(fields, default=list, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE)

    @classmethod
    def from_json(cls, text: bytes) -> "Trace":
        fields = orjson.loads(text)
        if fields["format"] != FORMAT:
            raise ValueError("it was written by another version of valuebench")
        trace = cls(
            fields["ids"],
            fields["choices"],
            [[Draw(*draw) for draw in draws] for draws in fields["tape"]],
            [(frame, seen) for frame, seen in fields["digests"]],
            {
                int(decision): (orjson.dumps(frame), orjson.dumps(seen))
                for decision, (frame, seen) in fields["shown"].items()
            },
            fields["is_excerpt"],
        )
        if len(trace.ids) != CARDS or not len(trace.tape) == len(trace.digests) == len(trace.choices) + 1:
            raise ValueError("its parts differ in length")
        if not all(is_sound(draw) for draws in trace.tape for draw in draws):
            raise ValueError("its tape is damaged")
        return trace

    def save_by_content(self, folder: Path) -> None:
        """Save the trace under its digest, so that a folder can collect the games of many runs."""
        folder.mkdir(parents=True, exist_ok=True)
        with atomic_file(folder / f"{self.digests[-1][0][:20]}.json.zst") as file:
            file.write(pa.compress(self.to_json(), "zstd", asbytes=True))


def is_sound(draw: Draw) -> bool:
    """Return whether an outcome is in range. The engine checks no bounds, so a tape must be checked here."""
    owners = {index(card) // DECK_SIZE for card in draw.top}
    is_typed = draw.kind in names_in(Chance) and draw.seat in range(SEATS) and draw.value in range(CARDS)
    return is_typed and owners <= {draw.seat} and len(set(draw.top)) == len(draw.top)


def load_trace(path: Path) -> Trace:
    try:
        with (
            path.open("rb") as file,
            pa.input_stream(file, "zstd" if path.suffix == ".zst" else None) as stream,
        ):
            trace = Trace.from_json(stream.read(MAX_BYTES))
        for first in range(0, CARDS, DECK_SIZE):
            load_deck(trace.ids[first : first + DECK_SIZE])
    except (ValueError, KeyError, TypeError, AttributeError, OSError, DeckError) as error:
        raise ValuebenchError(f"{path} is no trace that can be replayed: {error}") from None
    return trace
