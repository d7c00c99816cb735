"""What training and the experiments find. Reports read these without PyTorch."""

from dataclasses import dataclass
from typing import Any

from valuebench.stats.estimate import Estimate


@dataclass(frozen=True)
class Round:
    """Round 0 is the clone. Estimates are scores where only wins count, and else mean returns."""

    number: int
    games: int
    records: int  # Searched decisions.
    against_champion: Estimate | None
    test_games: int
    promoted: bool
    against_yardstick: Estimate | None  # `rules`, or else `random`.


@dataclass(frozen=True, repr=False)
class Trained:
    game: str
    teacher: str
    decks: str | None
    yardstick: str
    judged_by: str
    agreement: float | None  # The clone's with its teacher, on held-out games.
    r2: float | None  # Its critic's, on their outcomes.
    parameters: int
    best_round: int
    rounds: tuple[Round, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Limit:
    """What any critic could reach on an exam's positions."""

    ceiling: Estimate
    accuracy: Estimate | None  # The direct bracket.
    flip_rate: Estimate | None


@dataclass(frozen=True)
class Arm:
    """One critic, on the ceiling's positions. The gains are paired, over the experiment's control."""

    lever: str
    name: str
    games: int | None  # That it was trained on,
    actions: int | None  # and what simulating them took.
    parameters: int
    epochs: int | None
    r2: Estimate
    share_of_ceiling: Estimate | None
    is_above_ceiling: bool  # Significantly.
    leaks: bool | None
    accuracy: Estimate | None
    r2_gain: Estimate | None
    accuracy_gain: Estimate | None


@dataclass(frozen=True, repr=False)
class Critics:
    game: str
    policy: str
    decks: str | None
    snapshots: int
    limit: Limit
    order_limit: Limit | None  # From replays with the order of the undrawn cards fixed.
    player_ceiling: Estimate | None
    oracle_gain: Estimate | None  # Without training, like the next.
    accuracy_gain: Estimate | None
    arms: tuple[Arm, ...]  # The control is the first.
    notes: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Reanalysis:
    """A target changes if its favourite move does."""

    game: str
    weights: str
    old: str | None
    sims: int
    positions: int
    branching: Estimate  # Legal actions.
    distinct_moves: Estimate
    all_visited: Estimate
    changed_by_completion: Estimate  # Leaves are rollouts, and a critic only stands in for unvisited moves.
    changed_at_leaves: Estimate
    changed_by_luck: Estimate  # The same critic, on other simulations.


@dataclass(frozen=True)
class Rung:
    weights: str
    sha256: str
    agent: str
    mix: float | None  # None where nothing is simulated.
    games: int
    score: Estimate | None  # Or the mean return, where not only wins count.


@dataclass(frozen=True, repr=False)
class SearchLadder:
    game: str
    decks: str | None
    judged_by: str
    rungs: tuple[Rung, ...]


@dataclass(frozen=True)
class Look:
    """An evaluation of PPO's policy, with no search. Round 0 is its start."""

    round: int
    games: int  # Trained on so far.
    strength: Estimate  # The score where only wins count, and else the mean return.


@dataclass(frozen=True, repr=False)
class Setting:
    """What some runs of PPO had in common."""

    game: str
    decks: str | None
    start: str
    opponents: tuple[str, ...]
    yardsticks: tuple[str, ...]
    judged_by: str

    @property
    def measure(self) -> str:
        return f"{self.judged_by.replace('_', ' ')} against {' and '.join(self.yardsticks)}"


@dataclass(frozen=True, repr=False)
class Reinforced(Setting):
    genes: dict[str, Any]
    best_round: int
    rounds: tuple[Look, ...]
    games: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class CriticArm:
    """Intervals are over the seeds. A variance is a share of that with a constant baseline."""

    name: str
    games: int
    strength: Estimate
    lead: Estimate | None  # Over the critic-free arm, on the same seeds.
    gradient_variance: Estimate | None
    baseline_variance: Estimate | None  # With lambda at 1, where a critic is only a baseline.
    predicted_variance: Estimate | None  # What the ceiling leaves to a perfect such baseline.


@dataclass(frozen=True, repr=False)
class CriticComparison(Setting):
    seeds: int
    first_strength: Estimate
    ceiling: Estimate
    arms: tuple[CriticArm, ...]


@dataclass(frozen=True)
class Individual:
    generation: int
    genes: dict[str, Any]  # Those that its mode reads.
    strengths: tuple[float, ...]  # After each round.
    fitness: float | None  # None if it diverged.


@dataclass(frozen=True, repr=False)
class Evolved(Setting):
    """`fitness` and the two after it are on fresh seeds, and None if a run diverged there."""

    tail: int
    seeds: int
    genes: dict[str, Any]
    fitness: Estimate | None
    default_fitness: Estimate | None
    lead: Estimate | None
    winner: int  # Among the individuals, where its fitness is flattered by having been chosen.
    individuals: tuple[Individual, ...]
