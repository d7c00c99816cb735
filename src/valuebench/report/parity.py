"""The page of `parity` for our engine against the official one."""

from valuebench.kaggle.parity.certificate import Certificate
from valuebench.report.page import Finding, Page, Table

_MOST_CAUSES = 10
_MOST_UNCOVERED = 12


def _verdict(certificate: Certificate) -> str:
    if certificate.passed:
        return f"Passed. The two engines agree at all {certificate.decisions:,} decisions."
    if certificate.divergences:
        return f"FAILED. {certificate.divergences:,} of {certificate.games:,} games diverged."
    if certificate.aborted:
        return f"FAILED. The official engine aborted in {certificate.aborted:,} of the games."
    cause = "A game that did not end is no pass." if certificate.skipped else "No decision was compared."
    return f"FAILED. {cause}"


def parity_page(certificate: Certificate, versions: dict[str, str], source: str) -> Page:
    coverage, causes = certificate.coverage, certificate.triage[:_MOST_CAUSES]
    counts = [
        ("Games", f"{certificate.games:,}"),
        ("Decisions that agree", f"{certificate.decisions:,}"),
        ("Divergences", f"{certificate.divergences:,}"),
        ("Skipped", f"{certificate.skipped:,}"),
        ("Aborted by the official engine", f"{certificate.aborted:,}"),
        ("Cards in the decks", f"{coverage.cards:,}"),
        ("Effects covered", f"{coverage.covered:,} of {coverage.effects:,}"),
        ("Branches gone both ways", f"{coverage.both_ways:,} of {coverage.branches:,}"),
    ]
    tables, findings = [Table(("Certificate", "Value"), counts)], [Finding("Verdict", _verdict(certificate))]
    if causes:
        rows = [
            (each.card, f"{each.hit_rate:.2%}", f"{each.games:,}", each.opcode, each.trace) for each in causes
        ]
        tables.append(Table(("Card", "Hit rate", "Games", "Opcode", "Shortest trace"), rows))
        findings += [
            Finding(f"{each.card}, decision {each.decision}", "; ".join(each.differences[:3]))
            for each in causes
        ]
    if missed := coverage.not_covered:
        left_out = len(missed) - _MOST_UNCOVERED
        more = f"; and {left_out} more, in result.json" if left_out > 0 else ""
        findings.append(Finding("Not covered", "; ".join(missed[:_MOST_UNCOVERED]) + more + "."))
    return Page(
        title="ptcg against the official engine",
        headline="Passed" if certificate.passed else "Failed",
        about=[
            source,
            ", ".join(f"{name.replace('_', ' ')} {version}" for name, version in versions.items()),
        ],
        findings=findings,
        notes=[],
        tables=tables,
        plots=list,
        footer="A game counts up to its first divergence. Coverage counts clean games only.",
    )
