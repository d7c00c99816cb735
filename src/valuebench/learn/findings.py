"""What the experiments find. Reports read these without PyTorch."""

from dataclasses import dataclass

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
