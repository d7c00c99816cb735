"""The one interface to a game, however it is implemented. Measuring, matches and search use only this.

An `Env` starts batches of `Games`, which are stepped with explicit actions. Neither holds a policy.
Playing on under a `Policy` has a general form here, which a compiled game overrides with its kernel.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import BLIND
from valuebench.engine.lane import ACTOR, ActionInfo
from valuebench.engine.layout import Records, zeros
from valuebench.engine.traits import Flags, Ints, States, Traits
from valuebench.envs.actions import ActionSpace

# Writes into each world what the acting seat's opponents might have brought to the game, such as deck lists.
# It is given the true states, each world's index among them, its variant, and the worlds.
Guess = Callable[[Records, Ints, Ints, Records], None]
GUESSES: Final = 16  # A guess has so many variants for each state.
# Indices of actions. In a game with `action_spaces`, they are objects, each an array that the game takes.
Actions = NDArray[Any]


class Standing(NamedTuple):
    """Where each game of a batch stands, for the seat that is watched."""

    running: Flags
    at_prompt: Flags  # The seat is about to begin a decision.
    capped: Flags  # The game was stopped at its length cap.
    total: NDArray[np.float64]  # The seat's discounted reward since the batch began.
    outcome: NDArray[Any]  # An index into the game's outcome classes, once it is over.
    prompts: NDArray[Any]  # The decisions that all seats have made.
    truncated: Flags | None = None  # The game has reached its time limit. None if it can have none.


class Forks(NamedTuple):
    """Games that are to go on from snapshots, each with a pair of keys for its own future."""

    snapshots: States
    owners: Ints  # For each game, the index of its snapshot.
    chance_keys: Ints
    policy_keys: Ints
    seat: int = 0  # The one to watch.
    resample: bool = False  # Whether to deal anew what the seat that is to decide has not seen.
    discount: float = 1.0


class Policy(ABC):
    """Chooses actions for many games at once."""

    name: str
    cost = 8  # The rough cost of a decision at a compiled game, where the kernel's own policies cost 1.
    decisions_per_second = 2**15  # The rough rate at any other game.
    holds_the_gil = False
    offers_likelihoods = False

    @abstractmethod
    def choose(self, games: Any, rows: Ints) -> Actions:
        """Return an action for the current player of each of those games."""

    def play(self, games: "Games", *, pause: bool = False) -> None:
        """Play every seat of the games. See `Games.play`."""
        games.play([self] * games.traits.seats, pause=pause)

    def likelihoods(self, games: Any, rows: Ints, actions: Ints) -> NDArray[np.float64]:
        """Return the chance that `choose` gives each of the actions, if the policy `offers_likelihoods`.

        Such a policy sees only what the current player may.
        """
        raise NotImplementedError

    def preferences(self, games: Any, rows: Ints) -> NDArray[Any] | None:
        """Return what it would do for the watched seat, as numbers to compare. None if it has no memory."""
        return None

    def vet(self) -> int:
        """Raise for a fault that only this kind of policy can have. Return how many items were checked."""
        return 0


class Games(ABC):
    """A batch of games in play. One seat is watched: its rewards are added up, and play can pause for it.

    `rows` are indices into the batch. Where several seats move at once, they are the current player in
    turn, and none is shown the others' actions.
    """

    seat: int
    action_spaces: Sequence[ActionSpace] | None = None  # As in `Env`.

    @property
    def action_dtype(self) -> type:
        return np.int64 if self.action_spaces is None else object

    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @abstractmethod
    def standing(self) -> Standing: ...

    @abstractmethod
    def running(self, rows: Ints | None = None) -> Ints:
        """Return the rows, of those given or of all, whose games go on."""

    @abstractmethod
    def prompted(self, rows: Ints) -> Flags:
        """Say in which of the games the watched seat is about to begin a decision."""

    @abstractmethod
    def current_player(self, rows: Ints) -> Ints: ...

    @abstractmethod
    def observe(self, rows: Ints, *, oracle: bool = False, seat: int = ACTOR) -> tuple[NDArray[Any], Flags]:
        """Return observations [rows, size] and legal-action masks [rows, actions].

        They are the current player's, unless a seat is given. An oracle also sees what is hidden from it.
        """

    @abstractmethod
    def step(self, rows: Ints, actions: Actions) -> None:
        """Apply the current player's action in each of the games, and then any chance."""

    @abstractmethod
    def returns(self) -> NDArray[Any]:
        """Return every seat's undiscounted rewards so far, [games, seats]."""

    @abstractmethod
    def locate(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return each game's turn, and the kind of its pending decision."""

    @abstractmethod
    def decision_keys(self, rows: Ints) -> Ints:
        """Return the random key that a policy is to use for each pending decision."""

    @abstractmethod
    def snapshots(self, rows: Ints) -> States:
        """Return copies of the games' states, which `Env.fork` takes."""

    def handed_over(self) -> States:
        """Return all the states for the same environment's `fork`. The games must not be played on."""
        return self.snapshots(np.arange(len(self.standing().running)))

    @abstractmethod
    def clone(self) -> "Games":
        """Return copies that have the very same future, dice and policy keys included."""

    @abstractmethod
    def stop(self, rows: Ints) -> None:
        """End the games where they stand."""

    def is_mid_move(self, rows: Ints) -> Flags:
        """Say in which of the games some of the seats that move at once have chosen already."""
        return np.zeros(len(rows), np.bool_)

    def observe_raw(self, rows: Ints, *, seat: int = ACTOR) -> tuple[Any, Flags]:
        """Return what `observe` does, in the game's own shapes and types. It must all be one seat's."""
        return self.observe(rows, seat=seat)

    def legal(self, rows: Ints) -> Flags:
        """Return the current players' legal-action masks, [rows, actions]."""
        return self.observe(rows)[1]

    def views(self, rows: Ints, *, oracle: bool = False) -> list[Hashable]:
        """Return all that the watched seat, or an oracle, can tell of each game, in a form to compare."""
        seen, masks = self.observe(rows, oracle=oracle)
        return [one.tobytes() + mask.tobytes() for one, mask in zip(seen, masks, strict=True)]

    def ask(
        self, function: Callable[[Any, Flags], NDArray[Any]], rows: Ints, *, raw: bool = False
    ) -> NDArray[Any]:
        """Return what a function with no memory makes of the current players' observations and masks."""
        return function(*(self.observe_raw(rows) if raw else self.observe(rows)))

    def play(self, lineup: Sequence[Policy], *, pause: bool = False) -> None:
        """Play on with a policy for each seat, to the end or, with `pause`, to the watched seat's move."""
        rows, policies = self.running(), {id(policy): policy for policy in lineup}
        plays = {name: np.array([each is policy for each in lineup]) for name, policy in policies.items()}
        while len(rows):
            if len(policies) == 1:
                actions = lineup[0].choose(self, rows)
            else:
                actions, seats = np.empty(len(rows), self.action_dtype), self.current_player(rows)
                for name, policy in policies.items():
                    if (own := plays[name][seats]).any():
                        actions[own] = policy.choose(self, rows[own])
            self.step(rows, actions)
            rows = self.running(rows)
            if pause:
                rows = rows[~self.prompted(rows)]

    def roll_out(self, policy: Policy) -> NDArray[Any]:
        """Play every seat to the end, and return `returns`. The batch is of no further use."""
        policy.play(self)
        return self.returns()

    def play_for(self, policy: Policy, rows: Ints, actions: Ints) -> None:
        """Play so many actions in each of the games."""
        for made in range(actions.max(initial=0)):
            if len(due := self.running(rows[actions > made])):
                self.step(due, policy.choose(self, due))

    def play_through(self, policy: Policy, last_turns: Ints) -> None:
        """Play each game until its turn of that number is over."""
        rows = self.running()
        while len(rows := rows[self.locate(rows)[0] <= last_turns[rows]]):
            self.step(rows, policy.choose(self, rows))
            rows = self.running(rows)

    def list_actions(self, rows: Ints, keys: Ints) -> tuple[Ints, Records]:
        """Return every legal action as a `ActionInfo`, each with its game's place in `rows`.

        A compiled game adds which actions are one move, and what its expert, with `keys`, makes of them.
        """
        owners, actions = np.nonzero(self.legal(rows))
        choices = zeros(ActionInfo, len(actions))
        choices["action"] = choices["move_key"] = actions
        return owners, choices

    def summarize(self, rows: Ints, sight: int) -> NDArray[Any]:
        """Return what our networks read of each position, from the current player's side."""
        return self.observe(rows, oracle=sight != BLIND)[0]

    def describe(self, rows: Ints, actions: Ints) -> NDArray[Any]:
        """Return the features of one legal action in each of the rows, which may repeat."""
        return actions[:, None]


class Env(ABC):
    """A game, from which batches are started. A seed is a pair of keys, for chance and for the policies."""

    traits: Traits
    policies: dict[str, Policy]  # The game's own, with the default first.
    # About a second's work. It sizes shards and default runs, and is a constant so that seeds carry over.
    decisions_per_second: int
    batch_size = 4096
    least_games_per_shard = 1  # A shard's games are a batch, and a call of a policy on few rows is wasteful.
    shard_seconds = 1  # A shard's work, at the declared rate.
    holds_the_gil = False  # Then workers are processes.
    is_on_gpu = False
    blanks: States | None = None  # The states that a compiled game starts from. They hold any decks.
    decks: str | None = None  # In words, for a game that has them.

    # Each seat's, or None if every action is an index. `traits.actions` is then the widest mask's width.
    action_spaces: Sequence[ActionSpace] | None = None
    gymnasium_spaces: Sequence[tuple[Any, Any]] | None = None  # Each seat's, of observations and of actions.

    can_resample = False  # Whether `fork` can deal anew what a seat has not seen.
    is_enumerated = False  # Then the resampler is ours, and may rightly return the true world.
    can_perturb = False
    has_independent_proposals = False  # Whether `perturb` deals the hidden cards without reading them.
    has_redraw = True  # False for a user's game that relies on reseeding alone.
    oracle_sees_all = True  # Whether an oracle's observation holds the whole present state.
    hides_the_clock = False  # A time limit ends the return, and the seat is known not to see the time.

    @property
    def has_resampler(self) -> bool:
        """Whether the game has a resampler of its own, which needs no enumeration under one policy."""
        return self.can_resample

    @abstractmethod
    def reset(self, chance_keys: Ints, policy_keys: Ints, *, seat: int = 0) -> Games:
        """Start a new game for each pair of keys, and watch that seat."""

    @abstractmethod
    def fork(self, forks: Forks) -> Games:
        """Continue each of the snapshots with a new future."""

    def determinize(
        self,
        snapshots: States,
        owners: Ints,
        keys: Ints,
        guess: Guess | None = None,
        *,
        resample: bool = True,
        is_imagined: bool = False,
    ) -> Games:
        """Sample a world from the current player's information set, for each of `owners`, which ascend.

        A compiled game also takes a `guess`, and may deal in ways that suit a search where `is_imagined`.
        """
        return self.fork(Forks(snapshots, owners, keys, keys, resample=resample))

    def perturb(
        self, origins: States, presents: States, keys: Ints, policy_keys: Ints, reseeds: Ints, *, seat: int
    ) -> Games:
        """Restart games from `origins`, with a change to cards that the seat has not seen in `presents`.

        The seat keeps its policy keys. Each game's key in `reseeds` gives the other seats new ones, unless it
        is 0. Only a game that `can_perturb` does so.
        """
        raise NotImplementedError

    def play_games(
        self,
        lineup: Sequence[Policy],
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int = 0,
        setups: tuple[States, Ints] | None = None,
    ) -> Standing:
        """Play new games to their ends. `setups` are blank states that hold decks, and each game's index."""
        games = self.reset(chance_keys, policy_keys, seat=seat)
        games.play(lineup)
        return games.standing()

    def replay(self, policy: Policy, forks: Forks) -> Standing:
        """Fork the snapshots, and play them to their ends."""
        games = self.fork(forks)
        policy.play(games)
        return games.standing()

    def rate_under(self, policy: Policy) -> int:
        """Return roughly how many decisions a second it makes with that policy."""
        return min(self.decisions_per_second, policy.decisions_per_second)

    def prepare_posterior(self, policy: Policy) -> bool:
        """Make `fork` resample from the true posterior under that policy if it can. Say whether it does."""
        return self.traits.exact_under_random_play and policy is self.policies["random"]

    def unflatten(self, observations: NDArray[Any], seat: int) -> Any:
        """Turn the seat's rows from `Games.observe` into what `Games.observe_raw` gives."""
        return observations

    def ignore_masks(self) -> None:  # noqa: B027
        """Make every action legal where masks are only advice, for a policy that was trained without them."""

    def run_past_time_limits(self, horizon: int) -> None:  # noqa: B027
        """Let games run `horizon` decisions past any time limit, and end replays after as many."""

    def vet(self, policy: Policy, *, thorough: bool) -> int:
        """Raise for a fault that only this kind of game can have. Return how many items were checked."""
        return 0

    def check_chance(self) -> int:
        """Raise if chance is settled ahead and would not be redrawn. Return how many states were tested."""
        return 0

    def feature_checks(self) -> dict[str, Callable[[States], int]]:
        """Return, by title, the checks of what a network is shown. Each takes snapshots, and counts them."""
        return {}
