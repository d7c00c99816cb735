"""Seats an opponent beside a policy, and checks the game for any search among them."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial

from valuebench.envs.interface import Env, Policy
from valuebench.envs.lineup import Lineup, sides_of, with_sides
from valuebench.envs.simulator import Simulator
from valuebench.errors import GameError, ValuebenchError
from valuebench.measure.check import CheckReport, probe
from valuebench.search.stepped import SteppedSearch


def against(own: Simulator, rival: Simulator, seat: int) -> Simulator:
    """Give every seat of `own` but one to the rival's policy, and return it."""
    if own.traits.seats < 2:
        raise ValuebenchError(f"--opponent plays the other seats, and {own.traits.name} has only one.")
    if own.policy != rival.policy:
        own.policy = Lineup(own.policy, rival.policy, seat)
        own.exact_posterior = own.env.prepare_posterior(own.policy)
        own.recipe = partial(_loaded_against, own.recipe, rival.recipe, seat)
    return own


def _loaded_against(own: Callable[[], Simulator], rival: Callable[[], Simulator], seat: int) -> Simulator:
    return against(own(), rival(), seat)


def _playing(simulator: Simulator, env: Env, policy: Policy) -> Simulator:
    """Return a simulator to probe. A new one would put a posterior in place of the resampler."""
    twin = copy(simulator)
    twin.env, twin.policy = env, policy
    return twin


def check_search(simulator: Simulator, search: SteppedSearch) -> None:
    """Refuse a game in which the search would see hidden cards or future chance, or change the true state."""
    simulations = search.simulations
    probed = _playing(simulator, simulations.env, simulations.rollout)
    if not (report := probe(probed, 0, resampling=simulations.resamples)).passed:
        fault = report.findings[-1].message.partition(" Mend it, or measure")[0]
        raise GameError(f"A search cannot play {simulator.traits.name} fairly. {fault}")


def probe_play(simulator: Simulator, seat: int, *, resampling: bool) -> CheckReport:
    """Run the checks. At a game that is not compiled, a search is too slow, and its rollout stands in."""
    sides = sides_of(simulator.policy)
    if not (searches := [each for each in sides if isinstance(each, SteppedSearch)]):
        return probe(simulator, seat, resampling=resampling)
    for search in searches:
        check_search(simulator, search)
    stand_ins = [each.simulations.rollout if isinstance(each, SteppedSearch) else each for each in sides]
    quick = _playing(simulator, simulator.env, with_sides(simulator.policy, stand_ins))
    report = probe(quick, seat, resampling=resampling)
    # At each decision, each simulation plays about half a game.
    games_a_game = max(getattr(each.method, "sims", 0) for each in searches) * report.typical_decisions / 2
    return replace(
        report,
        fingerprint="-".join([report.fingerprint, *(each.fingerprint() for each in searches)]),
        seconds_per_game=report.seconds_per_game * max(1, games_a_game),
    )
