"""The columns that a kind of table has, and the spellings by which they are known."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from valuebench.errors import TableError
from valuebench.tables.hazards import Hazard


def squeeze(text: str) -> str:
    """Drops what a typist varies: letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", text).casefold()


def listed(headings: Sequence[str]) -> str:
    return ", ".join(heading[:40] for heading in headings[:12])


def note_on_unused(headings: Sequence[str]) -> list[str]:
    return [f"These columns were not used: {listed(headings)}."] if headings else []


@dataclass(frozen=True)
class Schema:
    required: tuple[str, ...]
    spellings: Mapping[str, str]  # Squeezed, and the column's name.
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
        """From each column's name and its other spellings, with spaces between them."""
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
        """Say whether this is another heading than ours, whose column the reader wants to see."""
        return bool(
            self.keeps and not self.known_name(heading) and re.fullmatch(self.keeps, squeeze(heading))
        )

    def hazard(self, heading: str) -> Hazard | None:
        fitting = (each for each in self.hazards if each.fits(squeeze(heading)))
        return None if self.known_name(heading) else next(fitting, None)

    def others(self, headings: Sequence[str]) -> dict[int, str]:
        """By position. A saved pandas index, whose heading is empty or starts with `__`, is left out."""
        unknown = {
            position: each.strip() for position, each in enumerate(headings) if not self.known_name(each)
        }
        return {position: each for position, each in unknown.items() if each and not each.startswith("__")}

    def match(self, headings: Sequence[str]) -> dict[str, int]:
        """Where each of our columns stands among a file's headings."""
        found: dict[str, int] = {}
        others = {
            position: each
            for position, each in self.others(headings).items()
            if self.is_kept(each) or self.hazard(each)
        }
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
