"""Amounts of Energy, packed into one integer: four bits for each type, and the total above them."""

from typing import Final

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.rules.terms import ENERGY_TYPES, Energy

_BITS: Final = 4
_MOST: Final = 15  # Of one type. No cost comes near it, and the total is exact.
_TOTAL: Final = _BITS * ENERGY_TYPES


@compiled
def units_of(packed: int, energy: int) -> int:
    return (packed >> _BITS * energy) & _MOST


@compiled
def total_of(packed: int) -> int:
    return packed >> _TOTAL


@compiled
def with_units(packed: int, energy: int, units: int) -> int:
    return packed + (min(units, _MOST - units_of(packed, energy)) << _BITS * energy) + (units << _TOTAL)


@compiled
def counts_as(provides: int, energy: int) -> bool:
    if provides == Energy.TEAM_ROCKET:
        return energy in (Energy.PSYCHIC, Energy.DARKNESS)
    return provides in (energy, Energy.RAINBOW)


@compiled
def has_type(packed: int, energy: int) -> bool:
    either = units_of(packed, Energy.TEAM_ROCKET) if counts_as(Energy.TEAM_ROCKET, energy) else 0
    return units_of(packed, energy) + units_of(packed, Energy.RAINBOW) + either > 0


@compiled
def shortfall(supply: int, cost: int, extra: int) -> int:
    """Return how many more units it takes to pay a cost that has `extra` more Colorless."""
    if cost == 0 or supply == 0:
        return max(
            total_of(cost) - units_of(cost, Energy.COLORLESS), total_of(cost) + extra - total_of(supply)
        )
    missing, either = 0, units_of(supply, Energy.TEAM_ROCKET)
    typed = (cost & ((1 << _TOTAL) - 1)) >> _BITS
    energy = 1
    while typed:
        lacking = max(0, (typed & _MOST) - units_of(supply, energy))
        if lacking and counts_as(Energy.TEAM_ROCKET, energy):
            covered = min(lacking, either)
            lacking, either = lacking - covered, either - covered
        missing += lacking
        typed, energy = typed >> _BITS, energy + 1
    return max(0, missing - units_of(supply, Energy.RAINBOW), total_of(cost) + extra - total_of(supply))
