"""Formats figures as text, for the terminal and the HTML report. Negative estimates are shown as 0."""

from collections.abc import Callable
from typing import NamedTuple

from valuebench.measure.measurement import Measurement
from valuebench.stats.estimate import Bracket, Estimate
from valuebench.stats.regime import UNDECIDED

HEADINGS = ("Figure", "Value", "95% interval", "Meaning")
WITHIN_GROUPS = "Ceiling within groups"
HIDDEN_SHARE = "Hidden share"


class Row(NamedTuple):
    label: str
    value: str
    interval: str
    meaning: str


def percent(share: float) -> str:
    return f"{min(max(share, 0.0), 1.0):.1%}"


def amount(value: float) -> str:
    return f"{max(value, 0.0):,.0f}" if 1e3 <= value < 1e9 else f"{max(value, 0.0):#.4g}"


def span(estimate: Estimate, show: Callable[[float], str] = percent) -> str:
    return f"{show(estimate.low)} to {show(estimate.high)}"


def row(label: str, estimate: Estimate | None, show: Callable[[float], str], meaning: str) -> Row:
    if estimate is None:
        return Row(label, "n/a", "", meaning)
    interval = span(estimate, show) + (" (bracket)" if isinstance(estimate, Bracket) else "")
    return Row(label, show(estimate.value), interval, meaning)


def figure_rows(result: Measurement) -> list[Row]:
    return [
        row("Ceiling", result.ceiling, percent, "The best R² of a critic that sees every present card."),
        row("Player ceiling", result.player_ceiling, percent, "The best R² from the seat's own view."),
        row("Oracle gain", result.oracle_gain, percent, "The share of variance that hidden state explains."),
        row(HIDDEN_SHARE, result.hidden_share, percent, "Of what the seat cannot foresee. The rest is luck."),
        *_optional_rows(result),
        row(
            "Chance share", result.chance_share, percent, "Variance left when only future chance is redrawn."
        ),
        row("Total variance", result.total_variance, amount, "Of the return, over these positions."),
        row("Noise variance", result.noise_variance, amount, "Left when the whole present state is known."),
        row("Explainable variance", result.explainable_variance, amount, "Of the positions' true values."),
        row("RMSE floor", result.rmse_floor, amount, "No critic's error can be smaller."),
        row("Flip rate", result.flip_rate, percent, "How often two replays of a position end differently."),
        row(
            "Accuracy ceiling", result.accuracy_ceiling, percent, "The best accuracy in calling the outcome."
        ),
        row("Majority baseline", result.majority_accuracy, percent, "Always calling the commonest outcome."),
        row("Accuracy gain", result.accuracy_gain, percent, "What seeing hidden cards adds to accuracy."),
    ]


def _optional_rows(result: Measurement) -> list[Row]:
    """Return the rows that most tables have no columns for, and that are then left out."""
    fitted = result.fitted_r2 if isinstance(result.player_ceiling, Bracket) else None
    rows = (
        ("Fitted R²", fitted, "Of a regression on the seat's observations, fitted on other games."),
        ("Group share", result.group_share, "The share of variance that the group alone explains."),
        (WITHIN_GROUPS, result.ceiling_within_groups, "The best R² once each group's mean is subtracted."),
    )
    return [row(label, estimate, percent, meaning) for label, estimate, meaning in rows if estimate]


def phase_rows(result: Measurement) -> list[Row]:
    """Return a row for each phase, whose `meaning` is the phase's share of the positions."""
    return [row(phase.name, phase.ceiling, percent, percent(phase.share)) for phase in result.phases]


def game(result: Measurement) -> str:
    return result.origin.game if result.origin else result.table.name


def subject(result: Measurement) -> str:
    if (origin := result.origin) is None:
        return "Policy and positions as in the table"
    discount = f", discount {origin.discount:g}" if origin.discount != 1 else ""
    decks = f". Decks: {origin.decks}" if origin.decks else ""
    policy = f"{origin.policy} against {origin.opponent}" if origin.opponent else origin.policy
    played = f"Policy {policy}, seat {origin.seat}, {origin.positions}{discount}, seed {origin.seed}"
    return played + decks + (f". Blind critic: {origin.blind_critic}" if origin.blind_critic else "")


def sample(result: Measurement) -> str:
    decisions = f", {result.decisions:,} decisions" if result.decisions else ""
    return f"{result.games:,} games, {result.snapshots:,} snapshots, {result.replays:,} replays{decisions}"


def decks_line(decks: str | None) -> list[str]:
    return [f"Decks: {decks}"] if decks else []


def regime(result: Measurement) -> str:
    if result.regime == UNDECIDED:
        return f"{UNDECIDED} ({' or '.join(result.regime_candidates)})"
    return result.regime


def with_interval(estimate: Estimate | None, digits: str = ".3f") -> str:
    if estimate is None:
        return "n/a"
    return f"{estimate.value:{digits}} [{estimate.low:{digits}}, {estimate.high:{digits}}]"
