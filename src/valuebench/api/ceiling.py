"""The main job: play a game, replay its snapshots, and measure the ceiling."""

from dataclasses import replace
from pathlib import Path

from valuebench.api.names import load_engine, load_game, load_policy
from valuebench.api.options import check_device, whole_number, worker_count
from valuebench.api.result import CeilingResult, publish
from valuebench.engine.contract import Game
from valuebench.engine.policy import PolicyFunction, fingerprint
from valuebench.engine.random import KEY_LIMIT
from valuebench.errors import ValuebenchError
from valuebench.measure.export import SNAPSHOTS_FILE, write_snapshots
from valuebench.measure.measurement import measure_table
from valuebench.measure.pilot import plan_for_precision
from valuebench.measure.plan import PROTOCOL, Plan, Subject, usual_player_replays
from valuebench.measure.positions import ALL, Positions
from valuebench.measure.protocol import run_protocol
from valuebench.runs.executor import Executor
from valuebench.runs.folder import open_run
from valuebench.runs.progress import Progress

DEFAULT_GAMES = 4000
DEFAULT_SNAPSHOTS = 3
DEFAULT_REPLAYS = 16
MAX_GAMES = 100_000_000
MAX_SNAPSHOTS = 500
MAX_REPLAYS = 10_000
MIN_PRECISION, MAX_PRECISION = 0.0002, 0.25


def ceiling(
    game: str | Game,
    *,
    policy: str | PolicyFunction = "rules",
    games: int | None = None,
    snapshots: int | None = None,
    replays: int | None = None,
    player_replays: int | None = None,
    precision: float | None = None,
    seat: int = 0,
    positions: str = ALL,
    turns: str | None = None,
    discount: float = 1.0,
    save_snapshots: bool = False,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> CeilingResult:
    """Measures how much of a seat's return any critic could learn, when every seat plays `policy`.

    Takes up to `snapshots` positions from each of `games` games, and replays each `replays` times.
    `precision`, the ceiling's 95% half-width, chooses those three itself. The work and the report go to
    the folder `out`, and the same call carries on an interrupted run. docs/usage.md has every option.
    """
    rules, player = load_game(game), load_policy(policy)
    chosen = Positions.parse(rules, positions, turns)
    seat, seed = whole_number("seat", seat, 0, rules.seats - 1), whole_number("seed", seed, 0, KEY_LIMIT - 1)
    if not 0 < discount <= 1:
        raise ValuebenchError(f"--discount must be above 0 and at most 1, not {discount}.")
    player_replays = _checked_player_replays(rules, player_replays)
    size = _checked_size(games, snapshots, replays, precision)
    if size and player_replays is None:
        player_replays = usual_player_replays(size["replays"])
    check_device(device)
    workers, shown = worker_count(workers), Progress(shown=progress)

    subject = Subject(load_engine(rules, shown), player, chosen, seat, float(discount), seed)
    settings = {
        "game": rules.name,
        "game_version": rules.version,
        "protocol": PROTOCOL,
        "policy": player.name,
        "play_fingerprint": fingerprint(subject.engine, player),
        "seat": seat,
        "positions": chosen.description,
        "discount": subject.discount,
        **size,
        "player_replays": player_replays,
        "precision": precision,
        "seed": seed,
    }
    with open_run(Path(out) if out else None, "ceiling", rules.name, settings) as folder:
        executor = Executor(folder, workers, shown)
        if precision is None:
            plan = Plan(subject, size["games"], size["snapshots"], size["replays"], player_replays or 0)
        else:
            plan = plan_for_precision(subject, precision, player_replays, executor)
            shown.say(
                f"For ±{precision:g}: {plan.games:,} games, with up to {plan.snapshots} snapshots each "
                f"and {plan.replays} replays of a snapshot."
            )
            whole_number("games", plan.games, 2, MAX_GAMES)
        measurement = measure_table(run_protocol(plan, executor))
        if precision is not None and (reached := measurement.ceiling.half_width) > precision:
            note = f"The pilot underrated the variance: the half-width is {reached:.2g}, not {precision:g}."
            measurement = replace(measurement, notes=(*measurement.notes, note))
        if save_snapshots:
            write_snapshots(folder.path / SNAPSHOTS_FILE, plan, folder.read_shards(plan.stage, plan.shards))
        return publish(measurement, folder.seconds, folder.path)


def _checked_player_replays(game: Game, player_replays: int | None) -> int | None:
    if player_replays == 1:
        raise ValuebenchError("--player-replays must be 0 or at least 2: a single replay shows no noise.")
    if game.perfect_information:
        return 0
    return None if player_replays is None else whole_number("player-replays", player_replays, 0, MAX_REPLAYS)


def _checked_size(
    games: int | None, snapshots: int | None, replays: int | None, precision: float | None
) -> dict[str, int]:
    """Empty where a pilot is to choose the size."""
    if precision is None:
        return {
            "games": whole_number("games", DEFAULT_GAMES if games is None else games, 2, MAX_GAMES),
            "snapshots": whole_number(
                "snapshots", DEFAULT_SNAPSHOTS if snapshots is None else snapshots, 1, MAX_SNAPSHOTS
            ),
            "replays": whole_number(
                "replays", DEFAULT_REPLAYS if replays is None else replays, 2, MAX_REPLAYS
            ),
        }
    if (games, snapshots, replays) != (None, None, None):
        raise ValuebenchError(
            "--precision chooses --games, --snapshots and --replays itself. Give it or them."
        )
    if not MIN_PRECISION <= precision <= MAX_PRECISION:
        raise ValuebenchError(
            f"--precision is a half-width from {MIN_PRECISION} to {MAX_PRECISION}, not {precision}."
        )
    return {}
