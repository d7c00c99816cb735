"""The part of an audit's page that sets a model's logged `explained_variance` beside its true R²."""

from dataclasses import replace

from valuebench.measure.logged import Logged
from valuebench.measure.measurement import Measurement
from valuebench.report.figures import percent, row
from valuebench.report.page import Finding, Page
from valuebench.stats.audit import Audit

_NOTABLE = 0.01


def with_logged(page: Page, logged: Logged, audit: Audit, measured: Measurement) -> Page:
    """Return the audit's page, with the logged figure in its table and a finding on why that differs."""
    table, *other_tables = page.tables
    r2, *other_rows = table.rows
    meaning = "What training would log for a typical rollout, against its own GAE targets."
    rows = [r2, row("explained_variance", logged.explained_variance, "{:.1%}".format, meaning), *other_rows]
    notes = [*page.notes]
    if logged.clipped_share:
        notes.append(
            f"VecNormalize clips {percent(logged.clipped_share)} of the rewards, so the critic was trained "
            "on another return than the environment's, on which it is scored here."
        )
    first, *other_findings = page.findings
    finding = Finding("What training logs", _reasons(logged, audit, measured))
    return replace(
        page,
        findings=[first, finding, *other_findings],
        tables=[table._replace(rows=rows), *other_tables],
        notes=notes,
    )


def _reasons(logged: Logged, audit: Audit, measured: Measurement) -> str:
    if logged.explained_variance is None:
        return "Training would log an explained_variance of NaN, since a rollout's targets do not vary."
    config = logged.config
    text = (
        f"Training would log an explained_variance of about {logged.explained_variance.value:.2f}, where "
        f"the true R² is {audit.r2.value:.2f}. "
    )
    if config.gae_lambda < 1 and (reach := 1 / (1 - config.gae_lambda)) < config.n_steps:
        text += (
            f"With gae_lambda {config.gae_lambda:g}, its target follows real rewards for about {reach:.0f}"
        )
    else:
        text += f"With n_steps {config.n_steps:,}, its target follows real rewards for at most that many"
    text += (
        " steps, and takes the rest from the critic itself. So the target leaves out later luck, and shares "
        "the critic's errors."
    )
    if (cost := audit.bias.value**2 / measured.total_variance.value) >= _NOTABLE:
        side = "high" if audit.bias.value > 0 else "low"
        text += (
            f" The logged figure also forgives a constant error. This critic is {abs(audit.bias.value):.3g} "
            f"too {side} on average, and without that its R² would be {audit.r2.value + cost:.2f}."
        )
    return text
