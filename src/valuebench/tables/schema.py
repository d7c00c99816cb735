"""The columns that a kind of table has, and the spellings by which they are known."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from valuebench.errors import TableError
from valuebench.tables.hazards import Hazard


def squeeze(text: str) -> str:
    """Normalize a heading by dropping its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", text).casefold()


def listed(headings: Sequence[str]) -> str:
    return ", ".join(heading[:40] for heading in headings[:12])


def note_on_unused(headings: Sequence[str]) -> list[str]:
    return [f"These columns were not used: {listed(headings)}."] if headings else []


@dataclass(frozen=True)
class Schema:
    """Maps a file's headings to our columns, and says which other columns are read or refused."""

    required: tuple[str, ...]
    spellings: Mapping[str, str]  # It maps each squeezed spelling to its column's name.
    keeps: str = ""  # A pattern for the other headings, once squeezed, whose columns are read as well.
    hazards: Sequence[Hazard] = ()

    @classmethod
    def of(
        cls,
        required: Mapping[str, str],
        optional: Mapping[str, str],
        *,
        keeps: str = "",
        hazards: Sequence[Hazard] = (),
    ) -> "Schema":
        """Build a schema from each column's name and its other spellings, which are separated by spaces."""
        columns = {**required, **optional}
        spellings = {
            squeeze(word) + ending: name
            for name, others in columns.items()
            for word in (name, *others.split())
            for ending in ("", "s")
        }
        return cls(tuple(required), spellings, keeps, hazards)

    def known_name(self, heading: str) -> str | None:
        return self.spellings.get(squeeze(heading))

    def is_kept(self, heading: str) -> bool:
        """Say whether the heading names none of our columns, and yet the reader wants its column."""
        is_other = not self.known_name(heading)
        return bool(self.keeps and is_other and re.fullmatch(self.keeps, squeeze(heading)))

    def hazard(self, heading: str) -> Hazard | None:
        fitting = (each for each in self.hazards if each.fits(squeeze(heading)))
        return None if self.known_name(heading) else next(fitting, None)

    def others(self, headings: Sequence[str]) -> dict[int, str]:
        """Return the unknown headings by position, but not a saved pandas index (empty, or starting `__`)."""
        unknown = ((place, each.strip()) for place, each in enumerate(headings) if not self.known_name(each))
        return {place: each for place, each in unknown if each and not each.startswith("__")}

    def match(self, headings: Sequence[str]) -> dict[str, int]:
        """Return the position, among a file's headings, of each column that is to be read."""
        found: dict[str, int] = {}
        others = self.others(headings)
        others = {place: each for place, each in others.items() if self.is_kept(each) or self.hazard(each)}
        for position, heading in enumerate(headings):
            if name := self.known_name(heading) or others.get(position):
                if name in found:
                    raise TableError(
                        f"Both {headings[found[name]]!r} and {heading!r} could be the `{name}` column. "
                        "Keep one."
                    )
                found[name] = position
        if missing := [name for name in self.required if name not in found]:
            raise self.lacking(missing, headings)
        return found

    @staticmethod
    def lacking(missing: Sequence[str], headings: Sequence[str]) -> TableError:
        shown = ", ".join(repr(heading[:40]) for heading in headings[:12]) or "none"
        return TableError(
            f"The table is missing the column {' and the column '.join(f'`{name}`' for name in missing)}. "
            f"Its headings are: {shown}."
        )
