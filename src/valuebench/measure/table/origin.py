"""The metadata in which a table written by `ceiling` records how it was made."""

import json
from dataclasses import dataclass
from typing import Any

from valuebench.errors import TableError

FORMAT = 4
METADATA_KEY = "valuebench"


@dataclass(frozen=True)
class Origin:
    game: str
    policy: str
    positions: str
    seat: int
    discount: float
    seed: int
    games: int  # Those that gave no snapshot count too.
    decisions: int
    capped_games: int
    capped_replays: int
    perfect_information: bool
    decks: str | None = None
    # Version 2 adds these four. The first two are None for a game that can have no time limit.
    truncated_share: float | None = None  # The share of games that reached a time limit.
    truncation: str | None = None  # "continue" or "end".
    hidden_clock: bool = False  # A time limit ended some returns, and the seat does not see the time.
    oracle_sees_all: bool = True  # Whether the oracle's observation holds the whole present state.
    # Version 3 adds these two.
    opponent: str | None = None  # The policy of the other seats, where it is not `policy`.
    invocation: dict[str, Any] | None = None  # How the game and agents were named, and what the game allows.
    blind_critic: str | None = None  # Version 4 adds the critic behind `player_prediction`, if there is one.
    format: int = FORMAT

    @classmethod
    def parse(cls, metadata: bytes) -> "Origin":
        try:
            fields = json.loads(metadata)
            if fields["format"] > FORMAT:
                raise TableError("The table was written by a newer valuebench. Upgrade to read it.")
            return cls(**fields)
        except (ValueError, KeyError, TypeError):
            raise TableError("The table's valuebench metadata is damaged.") from None
