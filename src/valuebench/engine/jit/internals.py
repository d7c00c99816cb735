"""Checks that the private parts of Numba that we override are as they are in the versions that we test."""

import inspect
import logging
from pkgutil import resolve_name
from typing import NamedTuple


class Internal(NamedTuple):
    """A private function or property of a library, and what we assume of it."""

    path: str  # As "package.module:Class.method".
    parameters: str | None = None  # Their names, in order. None if any will do.
    uses: str = ""  # Attributes that its code names.

    def is_as_assumed(self) -> bool:
        try:
            found = resolve_name(self.path)
            function = inspect.unwrap(getattr(found, "fget", found))
            names = function.__code__.co_names
        except (ImportError, AttributeError):
            return False
        parameters = " ".join(inspect.signature(function).parameters)
        return self.parameters in (None, parameters) and set(self.uses.split()) <= set(names)


def can_override(*internals: Internal) -> bool:
    """Return whether all are as assumed. If not, say so, since the stock pipeline is much slower."""
    changed = [each.path for each in internals if not each.is_as_assumed()]
    if changed:
        logging.getLogger(__name__).warning(
            "%s differs from the version that valuebench is tested with. "
            "Compiling uses Numba's stock pipeline, which takes longer.",
            changed[0].replace(":", "."),
        )
    return not changed
