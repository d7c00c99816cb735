"""Writes a result for other programs, as JSON fields or as CSV. No estimate is clipped."""

import csv
import io
import json
from dataclasses import asdict, fields
from typing import Any

from valuebench.measure.measurement import Measurement
from valuebench.stats.estimate import Bracket

FORMAT = 1
_ORIGIN_FIELDS = (
    "decks",
    "game",
    "policy",
    "opponent",
    "blind_critic",
    "positions",
    "seat",
    "discount",
    "seed",
    "capped_games",
    "capped_replays",
    "truncated_share",
    "truncation",
)


def as_dict(result: Measurement) -> dict[str, Any]:
    about = {name: getattr(result.origin, name, None) for name in _ORIGIN_FIELDS}
    measured = fields_of(result, Measurement, without=("table", "origin"))
    return {"format": FORMAT, **about, **measured, "decisions": result.decisions}


def fields_of(result: Any, declared_by: type, without: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return a class's fields as JSON's types, with the names of its `Bracket` fields under `brackets`."""
    values = {
        each.name: getattr(result, each.name) for each in fields(declared_by) if each.name not in without
    }
    values["brackets"] = [name for name, value in values.items() if isinstance(value, Bracket)]
    plain: dict[str, Any] = json.loads(json.dumps(values, default=asdict, allow_nan=False))
    return plain


def plain_fields(result: Any) -> dict[str, Any]:
    """Return all of a result's fields as JSON's types, but for its time and its folder."""
    values = {name: value for name, value in asdict(result).items() if name not in ("seconds", "out")}
    plain: dict[str, Any] = json.loads(json.dumps({"format": FORMAT} | values, allow_nan=False))
    return plain


def decomposition_csv(result: Measurement) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["quantity", "symbol", "value", "low", "high", "fraction"])
    for quantity, symbol, estimate in (
        ("Total return variance", "Var(G)", result.total_variance),
        ("Irreducible noise", "E[Var(G|O)]", result.noise_variance),
        ("Explainable variance", "Var(E[G|O])", result.explainable_variance),
    ):
        fraction = estimate.value / result.total_variance.value
        writer.writerow([quantity, symbol, *asdict(estimate).values(), fraction])
    return text.getvalue()
