"""The page of `parity` for a GPU against the CPU."""

from collections.abc import Sequence

from valuebench.report.page import Finding, Page, Table


def device_page(
    game: str, about: Sequence[str], passed: bool, counts: dict[str, int], differences: Sequence[str]
) -> Page:
    verdict = "Passed. Every state agrees, byte for byte." if passed else "FAILED."
    if not passed:
        verdict += " The GPU must not be trusted." if differences else " No decision was compared."
    return Page(
        title=f"{game} on the GPU against the CPU",
        headline="Passed" if passed else "Failed",
        about=list(about),
        findings=[Finding("Verdict", verdict), *(Finding("Divergence", each) for each in differences)],
        notes=[],
        tables=[Table(("Certificate", "Value"), [(name, f"{count:,}") for name, count in counts.items()])],
        plots=list,
        footer="A game counts up to its first divergence.",
    )
