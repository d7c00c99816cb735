"""The page of `train`."""

from functools import partial

from valuebench.report.figures import decks_line, with_interval
from valuebench.report.page import Finding, Page, Plot, Table
from valuebench.training.results import Trained


def _plots(run: Trained) -> list[Plot]:
    from valuebench.report.learning_plots import rounds_plot

    return [rounds_plot(run.rounds, run.yardstick, run.judged_by)] if run.rounds[0].against_yardstick else []


def training_page(run: Trained) -> Page:
    best, judged = run.rounds[run.best_round], run.judged_by.replace("_", " ")
    which = f"Round {best.number}" if best.number else "The network from before self-play"
    weights = f"{which} is the champion. It is best.safetensors in the run's folder. "
    weights += "Play it as argmax:evaluator=FOLDER, or as gumbel:evaluator=FOLDER."
    findings = [Finding("Weights", weights)]
    if run.agreement is not None:
        critic = "" if run.r2 is None else f", and its critic has an R² of {run.r2:.3f} on their outcomes"
        text = f"In held-out games, the clone makes {run.agreement:.1%} of the teacher's choices{critic}."
        findings.append(Finding("Cloning", text))
    rows = [
        (
            str(each.number),
            f"{each.records:,}",
            with_interval(each.against_yardstick),
            with_interval(each.against_champion),
            "yes" if each.promoted else "no",
            f"{each.test_games:,}",
        )
        for each in run.rounds
    ]
    headings = ("Round", "Searches", f"Against {run.yardstick}", "Against champion", "Promoted", "Test games")
    strength = best.against_yardstick
    return Page(
        title=f"Training at {run.game}, from {run.teacher}",
        headline=f"{judged.capitalize()} {strength.value:.3f} against {run.yardstick}, with no search"
        if strength
        else "Cloned",
        about=[f"{run.parameters:,} parameters", *decks_line(run.decks)],
        findings=findings,
        notes=run.notes,
        tables=[Table(headings, rows, essential=5)],
        plots=partial(_plots, run),
        footer=f"Figures are the {judged} of the policy alone, with 95% intervals. "
        "Those against the champion hold wherever the test stops.",
    )
