"""A result for other programs: JSON fields, and the variance decomposition as CSV. Nothing is clipped."""

import csv
import io
import json
from dataclasses import asdict
from typing import Any

from valuebench.measure.measurement import Measurement
from valuebench.stats.estimate import Bracket

FORMAT = 1
_ORIGIN_FIELDS = ("game", "policy", "positions", "seat", "discount", "seed", "capped_games", "capped_replays")


def as_dict(result: Measurement) -> dict[str, Any]:
    fields = {name: value for name, value in asdict(result).items() if name in _measured_fields()}
    about = {name: getattr(result.origin, name, None) for name in _ORIGIN_FIELDS}
    brackets = [name for name in fields if isinstance(getattr(result, name), Bracket)]
    whole = {"format": FORMAT, **about, **fields, "decisions": result.decisions, "brackets": brackets}
    with_lists: dict[str, Any] = json.loads(json.dumps(whole, allow_nan=False))
    return with_lists


def _measured_fields() -> set[str]:
    return Measurement.__dataclass_fields__.keys() - {"table", "origin"}


def decomposition_csv(result: Measurement) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["quantity", "symbol", "value", "low", "high", "fraction"])
    for quantity, symbol, estimate in (
        ("Total return variance", "Var(G)", result.total_variance),
        ("Irreducible noise", "E[Var(G|O)]", result.noise_variance),
        ("Explainable variance", "Var(E[G|O])", result.explainable_variance),
    ):
        writer.writerow(
            [quantity, symbol, *asdict(estimate).values(), estimate.value / result.total_variance.value]
        )
    return text.getvalue()
