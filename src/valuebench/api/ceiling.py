"""The main job: play a game, replay its snapshots, and measure the ceiling."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from valuebench.api.clusters import cluster_at, place_on_nodes
from valuebench.api.decks import seat_decks
from valuebench.api.devices import check_device, place
from valuebench.api.episodes import corpus_for
from valuebench.api.names import load_simulator
from valuebench.api.options import declarations, one_of, whole_number, worker_count
from valuebench.api.result import CeilingResult, publish
from valuebench.engine.random import KEY_LIMIT
from valuebench.errors import GameError, ValuebenchError
from valuebench.files import slug
from valuebench.measure.check import probe
from valuebench.measure.export import SNAPSHOTS_FILE, write_snapshots
from valuebench.measure.measurement import measure_table
from valuebench.measure.pilot import plan_for_precision
from valuebench.measure.plan import PROTOCOL, Plan, Subject, horizon_for, snapshots_for_recorded, usual_plan
from valuebench.measure.positions import ALL, Positions
from valuebench.measure.protocol import run_protocol
from valuebench.provenance.inputs import Inputs
from valuebench.runs.executor import Executor
from valuebench.runs.folder import open_run
from valuebench.runs.progress import Progress

DEFAULT_METROPOLIS_STEPS = 128
MAX_GAMES = 100_000_000
MAX_SNAPSHOTS = 500
MAX_SNAPSHOTS_IN_ALL = 300_000_000
MAX_REPLAYS = 10_000
MAX_METROPOLIS_STEPS = 100_000
MIN_PRECISION, MAX_PRECISION = 0.0002, 0.25
_PATIENCE_MINUTES = 5


def ceiling(
    game: Any,
    *,
    policy: Any = None,
    decks: Any = (),
    episodes: str | Path | None = None,
    games: int | None = None,
    snapshots: int | None = None,
    replays: int | None = None,
    player_replays: int | None = None,
    precision: float | None = None,
    seat: int = 0,
    positions: str = ALL,
    turns: str | None = None,
    discount: float = 1.0,
    truncation: str = "auto",
    gain: str = "auto",
    metropolis_steps: int = DEFAULT_METROPOLIS_STEPS,
    perfect_information: bool = False,
    future_chance: bool = True,
    save_snapshots: bool = False,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    carry: Any = (),
    out: str | Path | None = None,
    progress: bool = True,
) -> CeilingResult:
    """Measures how much of a seat's return any critic could learn, when every seat plays `policy`.

    `game` is a name, a class, a `Game` or an OpenSpiel game, and `policy` a name or a batched function.
    Takes up to `snapshots` positions from each of `games` games, and replays each `replays` times.
    `precision`, the ceiling's 95% half-width, chooses those three itself. The work and the report go to
    the folder `out`, and the same call carries on an interrupted run. `episodes`, a folder of Kaggle's
    Pokémon TCG episodes, gives the positions in place of new games. docs/usage.md has every option.
    """
    games, snapshots, replays = _checked_size(games, snapshots, replays, precision)
    _check_options(player_replays, discount, gain, metropolis_steps)
    cluster = cluster_at(ray, carry, device)
    check_device(device, cluster)
    seed, cores, shown = (
        whole_number("seed", seed, 0, KEY_LIMIT - 1),
        worker_count(workers),
        Progress(shown=progress),
    )

    corpus = (
        None if episodes is None else corpus_for(game, Path(episodes), decks, precision, out, cores, shown)
    )
    declared = declarations(perfect_information, future_chance)
    one_of("truncation", truncation, ("auto", "end"))
    horizon = horizon_for(discount) if discount < 1 and truncation == "auto" else None
    simulator = load_simulator(game, policy, declared, shown, decks, horizon)
    traits = simulator.traits
    chosen, seat = Positions.parse(traits, positions, turns), whole_number("seat", seat, 0, traits.seats - 1)
    if traits.perfect_information or not simulator.can_resample:
        player_replays = 0
    probed = probe(simulator, seat, resampling=player_replays != 0)
    if not probed.passed:
        raise GameError(f"{traits.name} fails its check. {probed.findings[-1].message}")
    if cluster:
        cluster = replace(cluster, gpu_shards=place_on_nodes(simulator, device))
    workers = worker_count(workers, None if cluster else place(simulator, device, shown))

    if corpus:
        games = min(games or MAX_GAMES, len(corpus.games))
        snapshots = snapshots or min(snapshots_for_recorded(games), MAX_SNAPSHOTS)
        chosen = replace(chosen, description=f"{chosen.description} of {games:,} games from episodes")
        simulator.decks = "those of the episodes"
    subject = Subject(
        simulator,
        chosen,
        probed.typical_decisions,
        seat,
        float(discount),
        seed,
        gain == "bracket",
        int(metropolis_steps),
        corpus.states if corpus else None,
        "continue" if horizon else "end",
    )
    plan = usual_plan(subject, games, snapshots, replays, player_replays)
    if plan.games * plan.snapshots > MAX_SNAPSHOTS_IN_ALL:
        raise ValuebenchError(
            f"That is over {MAX_SNAPSHOTS_IN_ALL:,} snapshots. Lower --games or --snapshots."
        )
    sized = ("games", "snapshots", "replays", "player_replays")
    settings = {
        "game": traits.name,
        "game_version": traits.version,
        "declared": declared,
        "protocol": PROTOCOL,
        "policy": simulator.policy_name,
        **({"decks": seating.digest} if (seating := seat_decks(game, decks)) else {}),
        **({"episodes": corpus.digest} if corpus else {}),
        "play_fingerprint": probed.fingerprint,
        "seat": seat,
        "positions": chosen.description,
        "discount": subject.discount,
        **({"truncation": truncation} if discount < 1 and not horizon else {}),
        **(
            {"player_replays": player_replays}
            if precision
            else {name: int(getattr(plan, name)) for name in sized}
        ),
        "precision": precision,
        "gain": gain,
        "metropolis_steps": subject.metropolis_steps,
        "seed": seed,
    }
    inputs = Inputs([simulator.source])
    with open_run(
        Path(out) if out else None, "ceiling", slug(traits.name), settings, inputs=inputs
    ) as folder:
        executor = Executor(folder, workers, shown, simulator.holds_the_gil, cluster=cluster)
        if precision:
            plan = plan_for_precision(subject, precision, player_replays, executor)
            shown.say(
                f"For ±{precision:g}: {plan.games:,} games, with up to {plan.snapshots} snapshots each "
                f"and {plan.replays} replays of a snapshot."
            )
            whole_number("games", plan.games, 2, MAX_GAMES)
        if simulator.holds_the_gil and not cluster:  # Batched engines cannot be timed on a few probe games.
            _warn_if_slow(plan, probed.seconds_per_game, workers, shown)
        measurement = measure_table(run_protocol(plan, executor), named=False)[0]
        if precision and (reached := measurement.ceiling.half_width) > precision:
            note = f"The pilot underrated the variance: the half-width is {reached:.2g}, not {precision:g}."
            measurement = replace(measurement, notes=(*measurement.notes, note))
        if corpus:
            measurement = replace(measurement, notes=(*measurement.notes, *corpus.notes))
        if save_snapshots:
            write_snapshots(folder.path / SNAPSHOTS_FILE, plan, folder.read_shards(plan.stage, plan.shards))
        return publish(measurement, folder.seconds, folder.path)


def _warn_if_slow(plan: Plan, seconds_per_game: float, workers: int, shown: Progress) -> None:
    minutes = plan.games * plan.playouts_per_game * seconds_per_game / 2 / workers / 60  # Half a game each.
    if minutes > _PATIENCE_MINUTES:
        shown.say(
            f"A game takes {seconds_per_game:.2g} s, so replaying {plan.games:,} will take about "
            f"{minutes:,.0f} minutes. For a quicker answer, lower --games."
        )


def _check_options(player_replays: int | None, discount: float, gain: str, metropolis_steps: int) -> None:
    if player_replays is not None and whole_number("player-replays", player_replays, 0, MAX_REPLAYS) == 1:
        raise ValuebenchError("--player-replays must be 0 or at least 2: a single replay shows no noise.")
    if not 0 < discount <= 1:
        raise ValuebenchError(f"--discount must be above 0 and at most 1, not {discount}.")
    one_of("gain", gain, ("auto", "bracket"))
    if whole_number("metropolis-steps", metropolis_steps, 0, MAX_METROPOLIS_STEPS) % 2:
        raise ValuebenchError(
            "--metropolis-steps must be even: after an odd number, the bound need not hold."
        )


def _checked_size(
    games: int | None, snapshots: int | None, replays: int | None, precision: float | None
) -> list[int | None]:
    if precision is not None and (games, snapshots, replays) != (None, None, None):
        raise ValuebenchError(
            "--precision chooses --games, --snapshots and --replays itself. Give it or them."
        )
    if precision is not None and not MIN_PRECISION <= precision <= MAX_PRECISION:
        raise ValuebenchError(
            f"--precision is a half-width from {MIN_PRECISION} to {MAX_PRECISION}, not {precision}."
        )
    limits = (
        ("games", games, 2, MAX_GAMES),
        ("snapshots", snapshots, 1, MAX_SNAPSHOTS),
        ("replays", replays, 2, MAX_REPLAYS),
    )
    return [
        None if value is None else whole_number(name, value, least, most)
        for name, value, least, most in limits
    ]
