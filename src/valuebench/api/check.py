"""Does a game keep the contract?"""

from dataclasses import asdict, dataclass
from typing import Any

from rich.console import Group

from valuebench.api.names import load_simulator
from valuebench.api.options import declarations, whole_number
from valuebench.measure.check import Finding, probe
from valuebench.report import terminal
from valuebench.runs.progress import Progress

_VERDICTS = {True: "passed", False: "FAILED", None: "n/a"}


@dataclass(frozen=True, repr=False)
class CheckResult:
    game: str
    policy: str
    passed: bool
    checks: tuple[Finding, ...]  # Up to the first that failed.

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"checks": [asdict(finding) for finding in self.checks]}

    def __rich__(self) -> Group:
        rows = [
            (each.name, _VERDICTS[each.passed], f"{each.items:,}" if each.items else "")
            for each in self.checks
        ]
        verdict = "keeps" if self.passed else "does not keep"
        return Group(
            terminal.table(("Check", "Result", "Items"), [*rows]),
            *(terminal.plain(each.message) for each in self.checks if each.message),
            terminal.plain(f"{self.game}, with the policy {self.policy}, {verdict} the contract.", "bold"),
        )

    def __repr__(self) -> str:
        return terminal.as_text(self)


def check(
    game: Any,
    *,
    policy: Any = None,
    decks: Any = (),
    seat: int = 0,
    perfect_information: bool = False,
    future_chance: bool = True,
    progress: bool = True,
) -> CheckResult:
    """Looks for the faults that would give a wrong ceiling. `ceiling` runs a quicker form of this itself."""
    simulator = load_simulator(
        game, policy, declarations(perfect_information, future_chance), Progress(shown=progress), decks
    )
    found = probe(simulator, whole_number("seat", seat, 0, simulator.traits.seats - 1), thorough=True)
    return CheckResult(simulator.traits.name, simulator.policy_name, found.passed, found.findings)
