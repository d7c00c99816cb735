"""`check` tests whether a game keeps the contract."""

from dataclasses import asdict, dataclass
from typing import Any

from rich.console import Group

from valuebench.api.config.base import command
from valuebench.api.config.measuring import CheckConfig
from valuebench.api.names import load_simulator
from valuebench.api.options import whole_number
from valuebench.measure.check import CheckOutcome, probe
from valuebench.report import terminal

_VERDICTS = {True: "passed", False: "FAILED", None: "n/a"}


@dataclass(frozen=True, repr=False)
class CheckResult:
    """The outcome of each check, and whether the game passed them all."""

    game: str
    policy: str
    passed: bool
    checks: tuple[CheckOutcome, ...]  # Up to the first that failed.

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


@command(CheckConfig)
def check(config: CheckConfig) -> CheckResult:
    """Look for the faults that would give a wrong ceiling. `ceiling` runs a quicker form of this itself."""
    simulator = load_simulator(config.game, config.policy, config.declared_traits, config.shown, config.decks)
    found = probe(simulator, whole_number("seat", config.seat, 0, simulator.traits.seats - 1), thorough=True)
    return CheckResult(simulator.traits.name, simulator.policy_name, found.passed, found.findings)
