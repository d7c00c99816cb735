"""A compiled game as an environment, whose playouts run inside its kernels on the CPU or a GPU."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from valuebench.engine import lane
from valuebench.engine.contract import Game
from valuebench.engine.layout import Records, copy, take
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.engine.traits import Ints, States
from valuebench.envs.compiled.games import CompiledGames, KernelPolicy, standing_of, step_params
from valuebench.envs.compiled.playouts import Playouts
from valuebench.envs.compiled.pooled import play_pooled
from valuebench.envs.interface import GUESSES, Env, Forks, Guess, Policy, Standing
from valuebench.envs.lineup import lineup_of
from valuebench.envs.policies import PLAIN, RANDOM, RULES, CompiledPolicy

_COUNTER_BITS = 30


def play_out(
    engine: Runner, games: Playouts, lineup: Sequence[Policy], *, seat: int = 0, discount: float = 1.0
) -> Records:
    """Play the games with a policy for each seat, and return their lanes."""
    choosers = [policy.chooser for policy in lineup if isinstance(policy, CompiledPolicy)]
    if engine.fuses_playouts and len(choosers) == len(lineup):
        lanes, params = lane.new_lanes(games.policy_keys), step_params(engine.game, choosers, seat, discount)
        engine.play_out(games.origins, games.owners, games.opening, games.chance_keys, lanes, params)
        lane.raise_faults(lanes, np.arange(len(lanes)))
        return lanes
    play = partial(_play_held, engine, lineup, seat, discount)
    if engine.on_cpu is not engine and all(
        isinstance(each, CompiledPolicy | KernelPolicy) for each in lineup
    ):
        return play_pooled((engine, *map(id, lineup), seat, discount), games, play)
    return play(games)


def _play_held(
    engine: Runner, lineup: Sequence[Policy], seat: int, discount: float, games: Playouts
) -> Records:
    origins, owners, opening, *keys = games
    if opening == lane.START:
        batch = CompiledGames.start_from(engine, take(origins, owners), *keys, seat=seat)
    else:
        resample = opening == lane.RESAMPLE
        batch = CompiledGames.reopen(engine, origins, *keys, owners=owners, seat=seat, resample=resample)
    replace(batch, discount=discount).play(lineup)
    return batch.lanes


def policies_of(game: Game) -> dict[str, Policy]:
    """Return the game's own policies by name, with the default first."""
    offered = {RULES: game.defines("expert"), RANDOM: True, PLAIN: game.defines("plain")}
    return {policy.name: policy for policy, is_offered in offered.items() if is_offered}


class CompiledEnv(Env):
    def __init__(self, engine: Runner) -> None:
        game = engine.game
        self.engine, self.traits = engine, game
        self.device = engine  # It plays whole games, and may be a GPU's.
        self.decisions_per_second = game.decisions_per_second
        self.can_resample, self.can_perturb, self.has_redraw = map(
            game.defines, ("resample", "perturb", "redraw")
        )
        self.has_independent_proposals = game.independent_proposals
        self.policies = policies_of(game)

    @cached_property
    def blanks(self) -> Records:  # type: ignore[override]
        return self.engine.game.blank_states()

    @property
    def is_on_gpu(self) -> bool:  # type: ignore[override]
        return self.device is not self.engine

    def reset(self, chance_keys: Ints, policy_keys: Ints, *, seat: int = 0) -> CompiledGames:
        return CompiledGames.start(self.engine, chance_keys, policy_keys, seat=seat, blanks=self.blanks)

    def fork(self, forks: Forks) -> CompiledGames:
        snapshots, owners, *keys, seat, resample, discount = forks
        return CompiledGames.reopen(
            self.engine, snapshots, *keys, owners=owners, seat=seat, resample=resample, discount=discount
        )

    def determinize(
        self,
        snapshots: States,
        owners: Ints,
        keys: Ints,
        guess: Guess | None = None,
        *,
        resample: bool = True,
        is_imagined: bool = False,
    ) -> CompiledGames:
        """The host makes only each state's variants. Their worlds are dealt where the kernels run."""
        made, places = np.unique(owners * GUESSES + (keys % GUESSES if guess else 0), return_inverse=True)
        sources, variants = np.divmod(made, GUESSES)
        origins = take(snapshots, sources)
        origins["is_imagined"] = is_imagined
        if guess:
            guess(snapshots, sources, variants, origins)
        return CompiledGames.reopen(self.engine, origins, keys, keys, owners=places, resample=resample)

    def perturb(
        self, origins: States, presents: States, keys: Ints, policy_keys: Ints, reseeds: Ints, *, seat: int
    ) -> CompiledGames:
        engine, lanes = self.engine, lane.new_lanes(policy_keys)
        engine.launch("perturb_rows", origins := copy(origins), presents, lanes, engine.tables, keys, seat)
        # A seat's policy key goes by its count of actions, so moving that count gives it new keys.
        lanes["picks"] = (reseeds >> (63 - _COUNTER_BITS))[:, None]
        lanes["picks"][:, seat] = 0
        return CompiledGames(engine, origins, lanes, seat)

    def play_games(
        self,
        lineup: Sequence[Policy],
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int = 0,
        setups: tuple[States, Ints] | None = None,
    ) -> Standing:
        setups = setups or (self.blanks, derive_keys(chance_keys, -1) % len(self.blanks))
        games = Playouts(*setups, lane.START, chance_keys, policy_keys)
        return standing_of(play_out(self.device, games, lineup, seat=seat))

    def replay(self, policy: Policy, forks: Forks) -> Standing:
        opening, lineup = (
            lane.RESAMPLE if forks.resample else lane.REDRAW,
            lineup_of(policy, self.traits.seats),
        )
        games = Playouts(forks.snapshots, forks.owners, opening, forks.chance_keys, forks.policy_keys)
        return standing_of(play_out(self.device, games, lineup, seat=forks.seat, discount=forks.discount))

    def rate_under(self, policy: Policy) -> int:
        return max(1, self.decisions_per_second // policy.cost)

    # The checks are imported late, since they need the compiler, which a Kaggle bundle lacks.

    def vet(self, policy: Policy, *, thorough: bool) -> int:
        from valuebench.envs.compiled.checks import plays_as_python_does

        return plays_as_python_does(self, policy, thorough=thorough)

    def check_chance(self) -> int:
        from valuebench.envs.settled import check_compiled

        return 1 if self.has_redraw else check_compiled(self) if self.traits.future_chance else 0

    def feature_checks(self) -> dict[str, Callable[[States], int]]:
        from valuebench.envs.compiled.checks import feature_checks

        return feature_checks(self.engine)
