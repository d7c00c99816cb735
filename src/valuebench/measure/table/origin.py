"""What a table written by `ceiling` records of its own making."""

import json
from dataclasses import dataclass

from valuebench.errors import TableError

FORMAT = 1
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
