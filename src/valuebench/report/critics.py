"""The page of `crossvalidate` and `ablate`, which sets trained critics beside the ceiling."""

from functools import partial

from valuebench.report.figures import decks_line, span, with_interval
from valuebench.report.page import Finding, Page, Plot, Table
from valuebench.stats.estimate import Estimate
from valuebench.training.results import Arm, Critics

_ORDER_NOTE = "The critic that sees the order is scored on replays with the order fixed."


def _share(arm: Arm) -> str:
    return with_interval(arm.share_of_ceiling, ".0%")


def _opposite(gain: Estimate | None) -> Estimate | None:
    return gain and Estimate(-gain.value, -gain.high, -gain.low)


def _against_the_ceiling(found: Critics) -> Finding:
    control = found.arms[0]
    text = f"The {control.name} critic has an R² of {with_interval(control.r2)}"
    text += f", which is {_share(control)} of the ceiling." if control.share_of_ceiling else "."
    if control.accuracy and found.limit.accuracy:
        short = 100 * (found.limit.accuracy.value - control.accuracy.value)
        text += f" Its accuracy is {short:.1f} points under the middle of the direct bracket."
    above = [arm.name for arm in found.arms if arm.is_above_ceiling]
    verdict = "No critic is significantly above its ceiling."
    if above:
        verdict = f"Significantly above their ceiling: {', '.join(above)}."
    return Finding("The ceiling", f"{text} {verdict}")


def _hidden_cards(found: Critics) -> Finding:
    blind = next(arm for arm in found.arms if arm.name == "blind")
    text = f"Seeing them adds {with_interval(_opposite(blind.r2_gain))} to a trained critic's R²"
    if blind.accuracy_gain:
        text += f", and {with_interval(_opposite(blind.accuracy_gain))} to its accuracy"
    if found.oracle_gain:
        text += f". Without training, the oracle gain is {span(found.oracle_gain, '{:.3f}'.format)}"
    if found.accuracy_gain and blind.accuracy_gain:
        text += f", and in accuracy {span(found.accuracy_gain, '{:.3f}'.format)}"
    return Finding("Hidden cards", f"{text}.")


def _levers(found: Critics) -> list[Finding]:
    def changes(lever: str) -> str:
        arms = (arm for arm in found.arms if arm.lever == lever)
        return "; ".join(f"{arm.name}, {with_interval(arm.r2_gain, '+.3f')}" for arm in arms)

    leads = {
        "data": ("Data", "On part of the control's games, R² changes by"),
        "capacity": ("Capacity", "With a third of the width, or three times it, R² changes by"),
        "target": ("Targets", "In place of TD(λ), at the same cost in simulation, R² changes by"),
        "lookahead": ("Lookahead", "If the policy first plays on, R² differs from the control's by"),
    }
    return [
        Finding(heading, f"{lead}: {changes(lever)}.")
        for lever, (heading, lead) in leads.items()
        if changes(lever)
    ]


def _plots(found: Critics) -> list[Plot]:
    from valuebench.report.learning_plots import critic_plots

    return critic_plots(found)


def critics_page(found: Critics) -> Page:
    def count(number: int | None) -> str:
        return "n/a" if number is None else f"{number:,}"

    def name(arm: Arm) -> str:
        return arm.name if arm.lever == "control" else f"{arm.lever}: {arm.name}"

    control = found.arms[0]
    scores = [
        (name(arm), with_interval(arm.r2), with_interval(arm.accuracy), _share(arm)) for arm in found.arms
    ]
    for label, limit in (("the ceiling", found.limit), ("with order fixed", found.order_limit)):
        if limit:
            accuracy = limit.accuracy if control.accuracy else None
            scores.append((label, with_interval(limit.ceiling), with_interval(accuracy), ""))
    size_headings = ("Critic", "Games", "Actions simulated", "Parameters", "Epochs")
    sizes = [
        (name(arm), *map(count, (arm.games, arm.actions, arm.parameters, arm.epochs))) for arm in found.arms
    ]
    return Page(
        title=f"Trained critics against the ceiling of {found.game}",
        headline=f"R² {control.r2.value:.3f}; the ceiling is {found.limit.ceiling.value:.3f}",
        about=[f"{found.snapshots:,} positions, under {found.policy}", *decks_line(found.decks)],
        findings=[_against_the_ceiling(found), _hidden_cards(found), *_levers(found)],
        notes=[*found.notes, *[_ORDER_NOTE] * bool(found.order_limit)],
        tables=[
            Table(("Critic", "R²", "Accuracy", "Share of its ceiling"), scores, essential=3),
            Table(size_headings, sizes, title="Sizes", is_folded=True),
        ],
        plots=partial(_plots, found),
        footer="Intervals are 95%, and resample the ceiling's games. Changes are paired by position. "
        "Each critic is trained once, so they leave out the luck of training.",
    )
