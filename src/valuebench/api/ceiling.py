"""`ceiling` plays a game, replays its snapshots, and measures how much of the return can be learned."""

from dataclasses import asdict, replace
from typing import Any

from valuebench.api.clusters import cluster_at, place_on_nodes
from valuebench.api.config.base import command
from valuebench.api.config.measuring import MAX_SNAPSHOTS, CeilingConfig
from valuebench.api.config.shared import MAX_GAMES
from valuebench.api.critics import load_blind_critic
from valuebench.api.decks import seat_decks
from valuebench.api.devices import check_device, place
from valuebench.api.episodes import corpus_for
from valuebench.api.invocation import invocation_of
from valuebench.api.lineups import against, probe_play
from valuebench.api.names import load_simulator, run_past_time_limits, trained_discount
from valuebench.api.options import whole_number, worker_count
from valuebench.api.pairings import pairing_column
from valuebench.api.result import CeilingResult, publish
from valuebench.errors import GameError, RunError, ValuebenchError
from valuebench.files import slug
from valuebench.measure.export import SNAPSHOTS_FILE, write_snapshots
from valuebench.measure.measurement import measure_table
from valuebench.measure.pilot import PILOT_GAMES, plan_for_precision
from valuebench.measure.plan import (
    PROTOCOL,
    Plan,
    ReplaySetup,
    horizon_for,
    snapshots_for_recorded,
    usual_plan,
    usual_steps,
)
from valuebench.measure.positions import Positions
from valuebench.measure.protocol import run_protocol
from valuebench.provenance.inputs import Inputs
from valuebench.runs.executor import Executor
from valuebench.runs.folder import settings_of
from valuebench.runs.progress import Progress

MAX_SNAPSHOTS_IN_ALL = 300_000_000
_PATIENCE_MINUTES = 5


@command(CeilingConfig)
def ceiling(config: CeilingConfig) -> CeilingResult:
    """Measure how much of a seat's return any critic could learn, when every seat plays `policy`.

    With an `opponent`, only the measured seat does.
    In Python, `game` may also be a class, a `Game` or an OpenSpiel game, and `policy` a batched function.
    The same call resumes an interrupted run. docs/reference/ceiling.md describes the result.
    """
    game, decks, device, shown = config.game, config.decks, config.device, config.shown
    games, snapshots, player_replays = config.games, config.snapshots, config.player_replays
    precision, declared = config.precision, config.declared_traits
    cluster = cluster_at(config.ray, config.carry, device)
    check_device(device, cluster)
    corpus = None if config.episodes is None else corpus_for(game, config.episodes, config, decks, precision)
    simulator = load_simulator(game, config.policy, declared, shown, decks)
    if "discount" not in config.given:
        config.discount = trained_discount(simulator)
    discount = config.discount
    horizon = horizon_for(discount) if discount < 1 and config.truncation == "auto" else None
    run_past_time_limits(simulator, horizon)
    traits = simulator.traits
    chosen = Positions.parse(traits, config.positions, config.turns)
    seat = whole_number("seat", config.seat, 0, traits.seats - 1)
    sources, opposed = [simulator.source], {}
    if config.opponent is not None:
        rival = load_simulator(game, config.opponent, declared, shown, decks, horizon)
        simulator, opposed = against(simulator, rival, seat), {"opponent": rival.policy_name}
        sources.append(rival.source)
    if traits.perfect_information or not simulator.env.can_resample:
        player_replays = 0
    critic = load_blind_critic(config.blind_critic, simulator.env, seat)
    probed = probe_play(simulator, seat, resampling=player_replays != 0)
    if not probed.passed:
        raise GameError(f"{traits.name} fails its check. {probed.findings[-1].message}")
    if cluster:
        cluster = replace(cluster, gpu_shards=place_on_nodes(simulator, device))
    workers = worker_count(config.workers, None if cluster else place(simulator, device, shown))

    if corpus:
        games = min(games or MAX_GAMES, len(corpus.games))
        snapshots = snapshots or min(snapshots_for_recorded(games), MAX_SNAPSHOTS)
        chosen = replace(chosen, description=f"{chosen.description} of {games:,} games from episodes")
        simulator.env.decks = "those of the episodes"
    setup = ReplaySetup(
        simulator,
        chosen,
        probed.typical_decisions,
        seat,
        float(discount),
        config.seed,
        config.gain == "bracket",
        config.metropolis_steps,
        corpus.states if corpus else None,
        "continue" if horizon else "end",
        corpus.first_games if corpus else None,
    )
    plan = usual_plan(setup, games, snapshots, config.replays, player_replays)
    if plan.games * plan.snapshots > MAX_SNAPSHOTS_IN_ALL:
        raise ValuebenchError(
            f"That is over {MAX_SNAPSHOTS_IN_ALL:,} snapshots. Lower --games or --snapshots."
        )
    # Release 0.1.0 had another default for the chain's length, and another pilot. Its runs resume with those.
    stored = _stored_settings(config)
    has_released_pilot = bool(stored.get("precision")) and "pilot_games" not in stored
    if plan.twin_games and "metropolis_steps" not in config.given:
        if stored.get("metropolis_steps") != config.metropolis_steps:
            config.metropolis_steps = usual_steps(plan)
        setup = replace(setup, metropolis_steps=config.metropolis_steps)
        plan = replace(plan, setup=setup)
    sized = ("games", "snapshots", "replays", "player_replays")
    shard_size = [simulator.env.shard_seconds, simulator.env.least_games_per_shard]
    settings = {
        "game": traits.name,
        "game_version": traits.version,
        "declared": declared,
        "protocol": PROTOCOL,
        "policy": simulator.policy_name,
        **opposed,
        **({"decks": seating.digest} if (seating := seat_decks(game, decks)) else {}),
        **({"episodes": corpus.digest} if corpus else {}),
        "play_fingerprint": probed.fingerprint,
        **({"shard_size": shard_size} if shard_size != [1, 1] else {}),
        "seat": seat,
        "positions": chosen.description,
        "discount": setup.discount,
        **({"truncation": config.truncation} if discount < 1 and not horizon else {}),
        **({"pilot_games": PILOT_GAMES} if precision and not has_released_pilot else {}),
        **(
            {"player_replays": player_replays}
            if precision
            else {name: int(getattr(plan, name)) for name in sized}
        ),
    }
    with config.open_run(slug(traits.name), settings, Inputs(sources)) as folder:
        executor = Executor(folder, workers, shown, simulator.holds_the_gil, cluster=cluster)
        if precision:
            plan = plan_for_precision(setup, precision, player_replays, executor, has_released_pilot)
            shown.say(
                f"For ±{precision:g}: {plan.games:,} games, {plan.replays} replays of each snapshot, and "
                f"snapshots per game up to {plan.snapshots}."
            )
            whole_number("games", plan.games, 2, MAX_GAMES)
        if simulator.holds_the_gil and not cluster:  # Batched engines cannot be timed on a few probe games.
            _warn_if_slow(plan, probed.seconds_per_game, workers, shown)
        invocation = asdict(invocation_of(config, simulator, probed.typical_decisions))
        pairing = pairing_column(seating, from_episodes=corpus is not None)
        measurement = measure_table(run_protocol(plan, executor, invocation, pairing, critic), named=False)[0]
        if precision and (reached := measurement.ceiling.half_width) > precision:
            note = f"The pilot underrated the variance: the half-width is {reached:.2g}, not {precision:g}."
            measurement = replace(measurement, notes=(*measurement.notes, note))
        if corpus:
            measurement = replace(measurement, notes=(*measurement.notes, *corpus.notes))
        if config.save_snapshots:
            write_snapshots(folder.path / SNAPSHOTS_FILE, plan, folder.read_shards(plan.stage, plan.shards))
        return publish(measurement, folder.seconds, folder.path)


def _stored_settings(config: CeilingConfig) -> dict[str, Any]:
    """Return the settings of the run that the command resumes, if it resumes one."""
    try:
        return settings_of(config.out_path, config.command) if config.out_path else {}
    except RunError:  # The folder is new, or opening it will say what it holds.
        return {}


def _warn_if_slow(plan: Plan, seconds_per_game: float, workers: int, shown: Progress) -> None:
    minutes = plan.games * plan.playouts_per_game * seconds_per_game / 2 / workers / 60  # Half a game each.
    if minutes > _PATIENCE_MINUTES:
        shown.say(
            f"A game takes {seconds_per_game:.2g} s, so replaying {plan.games:,} will take about "
            f"{minutes:,.0f} minutes. For a quicker answer, lower --games."
        )
