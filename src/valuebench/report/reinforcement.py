"""The pages of `ppo`, `compare-critics` and `evolve`."""

from functools import partial
from typing import Any

from valuebench.report.figures import decks_line, percent, span, with_interval
from valuebench.report.page import Finding, Page, Table
from valuebench.report.reinforcement_plots import comparison_plots, evolution_plots, ppo_plots
from valuebench.training.hyperparameters import as_flag, from_genes
from valuebench.training.results import CriticComparison, Evolved, Reinforced, Setting

_UNMOVED = "Its favourite moves gave the same results as at the start. Train it for longer."
_ALL_FELL = (
    "Every arm ended below the start, and so only did harm. Give more games, or a lower --learning-rate."
)


def _about(setting: Setting) -> list[str]:
    trained = f"From {setting.start}, trained against {' and '.join(setting.opponents)}"
    return [trained, *decks_line(setting.decks)]


def _options(genes: dict[str, Any]) -> str:
    return " ".join(as_flag(name, value) for name, value in from_genes(genes).items())


def ppo_page(run: Reinforced) -> Page:
    best = run.rounds[run.best_round]
    fall = "" if best is run.rounds[-1] else ", since later rounds were clearly weaker"
    rows = [(str(each.round), f"{each.games:,}", with_interval(each.strength)) for each in run.rounds]
    kept = f"best.safetensors in the run's folder is round {best.round}{fall}. "
    kept += "Play it as argmax:evaluator=FOLDER."
    return Page(
        title=f"PPO at {run.game}",
        headline=f"A {run.measure} of {best.strength.value:.3f}, from {run.rounds[0].strength.value:.3f}",
        about=[*_about(run), f"{run.games:,} games"],
        findings=[Finding("Weights", kept), Finding("Options", _options(run.genes))],
        notes=(*run.notes, *[_UNMOVED] * (run.rounds[-1].strength == run.rounds[0].strength)),
        tables=[Table(("Round", "Games", run.measure.capitalize()), rows)],
        plots=partial(ppo_plots, run),
        footer="Each round's policy plays its favourite moves, on the same seeds. Intervals are 95%.",
    )


def _leads(found: CriticComparison) -> str:
    leads = {arm.name: arm.lead for arm in found.arms if arm.lead}
    verdicts = {
        "Stronger than critic-free": [name for name, lead in leads.items() if lead.low > 0],
        "Weaker than critic-free": [name for name, lead in leads.items() if lead.high < 0],
        "Too close to it to tell": [name for name, lead in leads.items() if lead.low <= 0 <= lead.high],
    }
    return " ".join(f"{verdict}: {'; '.join(names)}." for verdict, names in verdicts.items() if names)


def comparison_page(found: CriticComparison) -> Page:
    best = max(found.arms, key=lambda arm: arm.strength.value)
    strengths = [
        (arm.name, f"{arm.games:,}", with_interval(arm.strength), with_interval(arm.lead, "+.3f"))
        for arm in found.arms
    ]
    variances = []
    for arm in found.arms:
        shares = arm.gradient_variance, arm.baseline_variance, arm.predicted_variance
        variances.append((arm.name, *(with_interval(each, ".2f") for each in shares)))
    bound = (
        f"It is {percent(found.ceiling.value)} ({span(found.ceiling)}) under the game's usual policy. "
        "A critic that is only a baseline can remove about that share of the variance. "
        "One that also stands in for the future, with λ below 1, "
        "is not bound by it, and nor are replays with the same luck."
    )
    return Page(
        title=f"PPO's critics at {found.game}",
        headline=f"{best.name} is highest, with {best.strength.value:.3f}",
        about=[
            *_about(found),
            f"{found.seeds} seeds, at equal cost. The start has {with_interval(found.first_strength)}",
        ],
        findings=[Finding("Strength", _leads(found)), Finding("The ceiling", bound)],
        notes=[_ALL_FELL] * (best.strength.value < found.first_strength.value),
        tables=[
            Table(("Critic", "Games", "Strength", "Lead over none"), strengths),
            Table(
                ("Critic", "As trained", "With λ = 1", "By the ceiling"),
                variances,
                title="The gradient's variance, as a share of that with a constant baseline",
            ),
        ],
        plots=partial(comparison_plots, found),
        footer=f"Strength is the {found.measure}. Intervals are 95%, over the seeds. "
        "Pretrained is standalone with the start's own critic, whose fitting is not counted as a cost.",
    )


def evolution_page(found: Evolved) -> Page:
    def number(fitness: float | None) -> str:
        return "diverged" if fitness is None else f"{fitness:.3f}"

    fresh = (
        f"On {found.seeds} fresh seeds it has {with_interval(found.fitness)}, and the defaults "
        f"{with_interval(found.default_fitness)}: a lead of {with_interval(found.lead, '+.3f')}. "
        f"In the search it had "
        f"{number(found.individuals[found.winner].fitness)}, which is flattered by its having been chosen."
    )
    rows = [(str(each.generation), number(each.fitness), _options(each.genes)) for each in found.individuals]
    return Page(
        title=f"Evolution at {found.game}",
        headline=f"A tail minimum of {found.fitness.value:.3f} on fresh seeds"
        if found.fitness
        else "The winner diverged on fresh seeds",
        about=[*_about(found), f"{len(found.individuals)} runs, at equal cost"],
        findings=[Finding("The winner, for ppo", _options(found.genes)), Finding("Its fitness", fresh)],
        notes=(),
        tables=[
            Table(("Generation", "Fitness", "Options"), rows, title="Every run of the search", is_folded=True)
        ],
        plots=partial(evolution_plots, found),
        footer=f"Fitness is the worst {found.measure} of a run's last {found.tail} evaluations. "
        "Intervals are 95%, over the seeds. best.safetensors is the winner's first fresh run.",
    )
