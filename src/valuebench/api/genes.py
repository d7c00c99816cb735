"""The `critic_mode` and `genes` options."""

from collections.abc import Iterable, Mapping
from math import nan
from typing import Any, Final

from valuebench.api.options import one_of
from valuebench.errors import ValuebenchError
from valuebench.learn.ppo.genes import CRITIC_MODES, SPANS, is_read

_FLAGS: Final = {"true": 1, "yes": 1, "false": 0, "no": 0}

Given = Mapping[str, Any] | Iterable[str]


def _word(text: Any) -> str:
    return str(text).strip().lower().replace("-", "_")


def _value(name: str, given: Any) -> Any:
    if name == "critic_mode":
        one_of("critic-mode", _word(given), CRITIC_MODES)
        return _word(given)
    if name not in SPANS:
        raise ValuebenchError(f"There is no gene {name!r}. Write NAME=VALUE, with one of {', '.join(SPANS)}.")
    kind, (least, most, _) = type(SPANS[name].evolved[0]), SPANS[name]
    try:
        number = float(_FLAGS.get(_word(given), given) if kind is bool else given)
    except (TypeError, ValueError):
        number = nan
    if not (least <= number <= most and kind(number) == number):
        wanted = (
            "true or false"
            if kind is bool
            else f"a {'whole ' * (kind is int)}number from {least:,} to {most:,}"
        )
        raise ValuebenchError(f"The gene {name} must be {wanted}, not {given!r}.")
    return kind(number)


def given_genes(critic_mode: str | None, genes: Given) -> dict[str, Any]:
    """`genes` is a mapping, or texts such as `rate=0.001`."""
    genes = [genes] if isinstance(genes, str) else genes
    pairs = [*genes.items()] if isinstance(genes, Mapping) else [text.partition("=")[::2] for text in genes]
    found: dict[str, Any] = {}
    for name, value in pairs + ([] if critic_mode is None else [("critic_mode", critic_mode)]):
        if (name := _word(name)) in found:
            raise ValuebenchError(f"{name} is given twice.")
        found[name] = _value(name, value)
    if (mode := found.get("critic_mode")) and (idle := [name for name in found if not is_read(name, mode)]):
        raise ValuebenchError(f"The gene {idle[0]} does nothing with --critic-mode {mode}. Leave it out.")
    return found
