"""Loads the agents of a match, and schedules their games."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import product
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from valuebench.api.clusters import place_on_nodes
from valuebench.api.config.arena import LUCK_PLAYOUTS, ArenaOptions
from valuebench.api.decks import has_decks
from valuebench.api.devices import check_cpu_only, check_device, place
from valuebench.api.lineups import check_search
from valuebench.api.names import load_game, load_simulator
from valuebench.api.options import worker_count
from valuebench.api.searches import as_search, check_is_blind
from valuebench.arena.fixtures import Fixture, Side, distinct_names
from valuebench.arena.luck import LuckMeter
from valuebench.arena.match import Match, Schedule
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.policies import CompiledPolicy
from valuebench.envs.simulator import Simulator
from valuebench.errors import ValuebenchError
from valuebench.kaggle.official.library import wheel_version
from valuebench.measure.check import fingerprint_of
from valuebench.provenance.inputs import Inputs, Source
from valuebench.runs.cluster import Cluster
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder
from valuebench.search.config import SHIPPED, Agent
from valuebench.search.evaluators import FunctionEvaluator, NetworkEvaluator
from valuebench.search.policy import Search
from valuebench.search.stepped import SteppedSearch

if TYPE_CHECKING:
    from valuebench.games.ptcg.decks.deck import Deck
    from valuebench.kaggle.hosting.folder import AgentFolder

OPENED_GAMES: Final = ("ptcg", "mahjong")  # `review` shows these, so their runs keep what it needs.
_OUR_POLICIES: Final = ("rules", "plain", "random")
_SLOW_COST: Final = 1024  # A search of 16 simulations. From there on, measuring luck saves time.
_OFFICIAL_SHARDS: Final = 200  # Then a worker is replaced, since the official engine may leak.


@dataclass(frozen=True)
class Contestant:
    """An agent in a match: one of our policies, or the folder of a Kaggle agent."""

    name: str
    player: "Simulator | AgentFolder"
    fingerprint: str  # A hash of its play, since a name cannot tell that a network has changed.

    @property
    def is_slow(self) -> bool:
        """Whether its games take so long that measuring their luck is quicker than playing more."""
        return not isinstance(self.player, Simulator) or self.player.policy.cost >= _SLOW_COST

    def as_side(self, decks: "Sequence[Deck]") -> Side:
        if not isinstance(self.player, Simulator):
            return Side(self.name, None)
        own_policy = self.name if isinstance(self.player.policy, CompiledPolicy) else None
        names = distinct_names(deck.name for deck in decks)
        return Side(self.name, own_policy, tuple(names), tuple(deck.cards for deck in decks))


class MatchSetup:
    """A game, and the engine and device that it is played on."""

    def __init__(self, game: Any, options: ArenaOptions, cluster: Cluster | None = None) -> None:
        engine, bank, device = options.engine, options.bank, options.device
        check_device(device, cluster)
        if not (isinstance(bank, int | float) and isfinite(bank) and 0 < bank <= 86_400):
            raise ValuebenchError(f"--bank must be a number of seconds, up to a day's, not {bank!r}.")
        self._game, self._bank, self._device, self._workers = game, bank, device, options.workers
        self._declared, self._shown = options.declared_traits, options.shown
        self._is_official, self._is_ptcg = engine == "official", has_decks(game)
        if self._is_official and not self._is_ptcg:
            raise ValuebenchError("--engine official is for ptcg only.")
        self._engine_name = f"official {wheel_version()}" if self._is_official else engine
        self._sources: list[Source] = []
        self.env = self._simulator(None).env
        self.traits = self.env.traits
        self._cluster = cluster
        self._contestants: list[Contestant] = []
        self._usual_workers: list[int | None] = []

    def _simulator(self, policy: Any) -> Simulator:
        simulator = load_simulator(self._game, policy, self._declared, self._shown)
        if simulator.traits.seats < 2:
            raise ValuebenchError(
                f"A match takes a game with two or more seats, and {simulator.traits.name} has one."
            )
        self._sources.append(simulator.source)
        return simulator

    def _folder(self, given: Any) -> "AgentFolder | None":
        is_ours = isinstance(given, str) and given.lower() in _OUR_POLICIES
        if not self._is_ptcg or as_search(given) or is_ours:
            return None
        from valuebench.kaggle.hosting.folder import AgentFolder

        return AgentFolder.find(given)

    def admit(self, given: Any) -> Contestant:
        """Load an agent, check it and place it on its device."""
        if folder := self._folder(given):
            check_cpu_only(self._device, "A match with a Kaggle agent")
            fingerprint = folder.fingerprint()
            folder.check(self._bank, self._is_official)
            self._contestants.append(Contestant(folder.path.name, folder, fingerprint))
            return self._contestants[-1]
        simulator = self._simulator(str(given) if isinstance(given, Path) else given)
        policy = simulator.policy
        if isinstance(policy, SteppedSearch):
            check_search(simulator, policy)
        fingerprint = policy.fingerprint() if isinstance(policy, Search) else fingerprint_of(simulator)
        if self._is_official:
            check_cpu_only(self._device, "The official engine")
            check_is_blind(as_search(given))
        elif self._cluster:
            self._usual_workers.append(place_on_nodes(simulator, self._device))
        else:
            self._usual_workers.append(place(simulator, self._device, self._shown))
        self._contestants.append(Contestant(simulator.policy_name, simulator, fingerprint))
        return self._contestants[-1]

    @property
    def has_shipped_critic(self) -> bool:
        """Whether we ship a critic that can measure these games' luck."""
        return self.opens_games and not self._is_official and load_game(self.traits.name).weights is not None

    def luck_meter(self, critic: Any, playouts: int | None) -> LuckMeter:
        """Load what measures the games' luck. Without a critic, it is the shipped one if there is one."""
        is_compiled = isinstance(self.env, CompiledEnv)
        if self._is_official:
            raise ValuebenchError(
                "--luck-adjusted draws each chance event afresh, which only our engine can do. Leave out "
                "--engine official."
            )
        if self.env.action_spaces is not None:
            raise ValuebenchError(
                f"--luck-adjusted takes Discrete actions, and those of {self.traits.name} are not."
            )
        if playouts and not is_compiled:
            raise ValuebenchError(f"--luck-playouts is for compiled games, and {self.traits.name} is none.")
        playouts = LUCK_PLAYOUTS * is_compiled if playouts is None else playouts
        if critic is not None or getattr(self.traits, "weights", None):
            return LuckMeter(self._critic(critic), playouts)
        if not playouts:
            raise ValuebenchError(f"We ship no critic for {self.traits.name}. Give one with --critic.")
        return LuckMeter(None, playouts)

    def _critic(self, given: Any) -> Simulator:
        # A critic deals nothing anew, and with `sees` the game needs no resampler.
        player = Agent("argmax", {"evaluator": SHIPPED if given is None else given, "sees": "all"})
        loaded = load_simulator(self._game, player, self._declared, self._shown)
        if given is not None:  # The shipped one is no input, so a gauntlet that gains it still resumes.
            self._sources.append(loaded.source)
        assert isinstance(loaded.policy, Search)
        found = loaded.policy.simulations.evaluator
        if isinstance(found, FunctionEvaluator) or (isinstance(found, NetworkEvaluator) and found.net.critic):
            return loaded
        raise ValuebenchError(f"The critic {given} gives no values. Give weights, or file.py:name.")

    @property
    def opens_games(self) -> bool:
        """Whether `review` can open the games."""
        env = self.env
        return (
            self.traits.name in OPENED_GAMES
            and isinstance(env, CompiledEnv)
            and env.engine.game is load_game(self.traits.name)
        )

    @property
    def _simulators(self) -> list[Simulator]:
        return [each.player for each in self._contestants if isinstance(each.player, Simulator)]

    @property
    def _folders(self) -> "list[AgentFolder]":
        return [each.player for each in self._contestants if not isinstance(each.player, Simulator)]

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "game": self.traits.name,
            "game_version": self.traits.version,
            **({"declared": self._declared} if self._declared else {}),
            "engine": self._engine_name,
            "bank": self._bank if self._folders else None,
            "play_fingerprints": [each.fingerprint for each in self._contestants],
        }

    @property
    def inputs(self) -> Inputs:
        return Inputs(self._sources)

    def keeping_records(self, run: RunFolder) -> AbstractContextManager[None]:
        """Record what Kaggle agents print and read while the run's games are played."""
        if not self._folders:
            return nullcontext()
        from valuebench.kaggle.hosting.records import keeping_records

        return keeping_records(run, self._folders, self._shown)

    def executor(self, folder: RunFolder) -> Executor:
        usual = self._usual_workers
        workers = worker_count(self._workers, usual[0] if usual and all(usual) else None)
        searches = [each.holds_the_gil for each in self._simulators if isinstance(each.policy, Search)]
        lifetime = _OFFICIAL_SHARDS if self._is_official else None
        gpu_shards = 0 if self._folders else min(filter(None, usual), default=0)
        cluster = self._cluster and replace(self._cluster, gpu_shards=gpu_shards)
        holds_the_gil = self.env.holds_the_gil or (bool(searches) and all(searches))
        return Executor(folder, workers, self._shown, holds_the_gil, lifetime, cluster)

    def schedule(
        self,
        a: Contestant,
        b: Contestant,
        decks: "Sequence[Sequence[Deck]] | None",
        games: int,
        seed: int,
        luck: LuckMeter | None = None,
    ) -> tuple[Schedule, Fixture]:
        """Return the match of `a` against `b`. `decks` holds those that each of the two takes in turn."""
        own, other = decks or ((), ())
        sides = a.as_side(own), b.as_side(other)
        ours = [each.player for each in (a, b) if isinstance(each.player, Simulator)]
        # Where both have the same decks, only the agents change seats, and so each gets the other's luck.
        is_mirror, pairings = len(ours) == 2 and own == other, list(product(own, other))
        seated = [pairings, pairings if is_mirror else [(two, one) for one, two in pairings]]
        # Games between the game's own policies can be played again from their keys.
        keeps_actions = self.opens_games and not all(each.own_policy for each in sides)
        planned: Schedule
        if decks is None:
            blanks = None if self.env.blanks is None else [self.env.blanks] * self.traits.seats
            planned = Match(games, seed, ours[0], ours[1], blanks, keeps_actions=keeps_actions, luck=luck)
        elif len(ours) == 2 and not self._is_official:
            from valuebench.games.ptcg.decks.deck import blanks_for
            from valuebench.games.ptcg.endings import describe_ends

            blanks = [blanks_for(each) for each in seated]
            planned = Match(games, seed, ours[0], ours[1], blanks, 0, keeps_actions, describe_ends, luck)
        else:
            from valuebench.kaggle.hosting.match import HostedMatch

            cards = [[(one.cards, two.cards) for one, two in each] for each in seated]
            planned = HostedMatch(games, seed, a.player, b.player, cards, self._is_official, self._bank, luck)
        shares_deals = is_mirror and not self._is_official
        return planned, Fixture(
            sides, games, seed, planned.seats, planned.shard_rounds, is_mirror, shares_deals
        )
