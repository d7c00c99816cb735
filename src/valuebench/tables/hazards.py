"""Columns that a reader does not use, but whose headings say that they would change its answer."""

import re
from dataclasses import dataclass
from typing import Final

# Each is a pattern for a whole heading, in lower case and without spaces or punctuation.
_THINGS: Final = "(game|match|matche|episode|replay|rollout|sample|trial|row)s"
COUNTS: Final = (
    f"n|num|counts?|freq|frequency|times|played|repeats|repetitions|multiplicity|{_THINGS}(played)?"
    f"|(n|no|nb|num|number|total)(of)?{_THINGS}|{_THINGS}?count"
)
WEIGHTS: Final = "wt|.*w(ei|ie)g(ht|th)s?|prob|probability|importance"
UNFINISHED: Final = "(is|was)?(capped|truncated|timeout|timedout|unfinished|aborted|invalid|excluded)"


@dataclass(frozen=True)
class Hazard:
    """A kind of column that is refused, with advice, unless all its values are harmless."""

    headings: str  # A regular expression for the squeezed heading.
    advice: str
    harmless: str = "0 false no"  # The values with which the column changes nothing, besides an empty one.

    def fits(self, squeezed: str) -> bool:
        return re.fullmatch(self.headings, squeezed) is not None

    def is_harmful(self, cell: str) -> bool:
        return bool(cell) and cell.casefold() not in self.harmless.split()
