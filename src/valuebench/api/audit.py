"""`audit` compares a user's critic with the ceiling."""

import hashlib
import time
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from valuebench.api.analyze import table_path
from valuebench.api.ceiling import ceiling
from valuebench.api.config.base import command
from valuebench.api.config.measuring import AuditConfig, PlayOptions, ReplayOptions, TableOptions
from valuebench.api.config.shared import ClusterOptions, RunOptions
from valuebench.api.critics import given_flat, named_critic
from valuebench.api.files import short_name
from valuebench.api.lineups import against
from valuebench.api.names import load_compiled, load_simulator, run_past_time_limits
from valuebench.api.result import CeilingResult, Reported
from valuebench.api.weights import load_critic, weights_name
from valuebench.engine.compiler import Engine
from valuebench.engine.contract import BLIND
from valuebench.envs.calling import wants_raw
from valuebench.errors import ConstantReturnError, ValuebenchError
from valuebench.files import sha256_of, slug
from valuebench.measure.critics import critic_from_columns, critic_from_function, critic_from_tower
from valuebench.measure.export import load_snapshots
from valuebench.measure.logged import Logged, logged_in_training
from valuebench.measure.measurement import Measurement, measure_table
from valuebench.report.audit import audit_page
from valuebench.report.data import as_dict, fields_of
from valuebench.report.logged import with_logged
from valuebench.report.page import Page
from valuebench.runs.folder import DEFAULT_ROOT, open_run
from valuebench.runs.progress import Progress
from valuebench.stats.audit import Audit, audit_critic
from valuebench.stats.estimate import Estimate

_FOR_GAMES_ONLY = {
    name for group in (PlayOptions, ReplayOptions, ClusterOptions) for name in group.declared()
} - set(TableOptions.declared())


@dataclass(frozen=True, repr=False)
class AuditResult(Reported, Audit):
    """The critic's figures, such as `result.r2`. `result.measured` holds those of the ceiling."""

    measured: Measurement
    critic: str
    view: str
    seconds: float
    out: Path
    logged: Logged | None = None  # For a model that also played.

    @property
    def explained_variance(self) -> Estimate | None:
        """What a model's training would log for a typical rollout."""
        return self.logged.explained_variance if self.logged else None

    def _page(self) -> Page:
        page = audit_page(self, self.measured, self.critic, self.view)
        return with_logged(page, self.logged, self, self.measured) if self.logged else page

    def _fields(self) -> dict[str, Any]:
        measured, audited = as_dict(self.measured), fields_of(self, Audit)
        brackets = measured["brackets"] + audited["brackets"]
        logged = {"explained_variance": self.explained_variance and asdict(self.explained_variance)}
        about = {"critic": self.critic, "view": self.view}
        return measured | about | audited | (logged if self.logged else {}) | {"brackets": brackets}


@command(AuditConfig)
def audit(config: AuditConfig) -> AuditResult:
    """Say how much of the ceiling a critic reaches, whether more training can pay, and whether it leaks.

    A `target` that is a game is first measured, with the options that `ceiling` takes.
    A `critic` that is a Stable-Baselines3 model brings its own policy and discount.
    """
    target, critic, view, shown = config.target, config.critic, config.view, config.shown
    function, model, is_ours = named_critic(critic)
    if wants_raw(function) and view != "seat":
        raise ValuebenchError(f"{short_name(critic)} reads the seat's own observations. Leave out --view.")
    seconds, folder, root = 0.0, config.out_path, DEFAULT_ROOT
    game = None if _is_table(target) else target
    if is_ours and game is not None:
        load_critic(_engine(game, shown).game, critic)  # Before any game is played.
    if game is not None:
        if critic is None:
            raise ValuebenchError(
                f"{short_name(target)} is no file. To audit on a game, give --critic file.py:name."
            )
        played = _measure(config, model)
        # The audit's folder goes inside the run's, so that several critics share its replays.
        target, seconds, folder, root = played.table, played.seconds, None, played.out
    elif wants_raw(function):
        raise ValuebenchError(
            f"{short_name(critic)} reads observations as the environment gives them, and {target} keeps them "
            "flattened. Name the environment instead; a run that is already played is used again."
        )
    elif misplaced := config.given & _FOR_GAMES_ONLY:
        raise ValuebenchError(
            f"--{min(misplaced).replace('_', '-')} applies to a game, but {target} is already played."
        )

    path, started = table_path(target), time.monotonic()
    logged = _logged(config, model) if model and config.policy is None else None
    if wants_raw(function):
        function = given_flat(function, load_simulator(game, decks=config.decks).env, config.seat)
    saved = load_snapshots(path.parent) if critic is not None else None
    measured, summary = measure_table(
        path, prediction=None if saved else config.prediction, **config.keywords(TableOptions)
    )
    origin = measured.origin
    sees_all = measured.perfect_information or (view == "oracle" and (not origin or origin.oracle_sees_all))
    if saved and is_ours:
        if measured.origin is None or measured.origin.discount != 1:
            raise ValuebenchError("Our critics are for compiled games, with no --discount.")
        engine = _engine(measured.origin.game if game is None else game, shown)
        tower = load_critic(engine.game, critic)
        name, scored = weights_name(critic), critic_from_tower(summary, saved, engine, tower)
        view = "seat" if tower.sight == BLIND else "oracle"
    elif saved:
        name, scored = (
            short_name(critic),
            critic_from_function(
                summary, saved, function, oracle=view == "oracle", sees_hidden_cards=sees_all
            ),
        )
    else:
        name, scored = config.prediction, critic_from_columns(summary, sees_hidden_cards=sees_all)
    audited = audit_critic(summary.snapshots, scored)

    answers = scored.value.tobytes() + (b"" if scored.called is None else scored.called.tobytes())
    settings = {
        "table_sha256": sha256_of(path),
        "critic": name,
        "predictions_sha256": hashlib.sha256(answers).hexdigest(),
        "view": view,
    }
    with open_run(folder, "audit", slug(name), settings | config.settings, root) as opened:
        seconds += time.monotonic() - started
        return AuditResult(
            **vars(audited),
            measured=measured,
            critic=name,
            view=view,
            seconds=seconds,
            out=opened.path,
            logged=logged,
        ).write_files()


def _measure(config: AuditConfig, model: Any) -> CeilingResult:
    """Play the game, under the model's policy and with its discount unless others are given."""
    options = config.keywords(PlayOptions, ReplayOptions, RunOptions, ClusterOptions)
    if "metropolis_steps" not in config.given:
        del options["metropolis_steps"]
    if "discount" not in config.given:
        del options["discount"]
        options |= {"discount": model.rollouts.gamma} if model else {}
    try:
        policy = model if config.policy is None else config.policy
        return ceiling(config.target, save_snapshots=True, **options | {"policy": policy})
    except ConstantReturnError as error:
        if not model:
            raise
        raise ConstantReturnError(
            f"{error} A critic has only that number to learn, so its explained_variance means nothing here."
        ) from None


def _logged(config: AuditConfig, model: Any) -> Logged:
    load = partial(load_simulator, config.target, declared=config.declared_traits, decks=config.decks)
    simulator = load(model)
    if config.opponent is not None:
        simulator = against(simulator, load(config.opponent), config.seat)
    if simulator.traits.seats == 1:
        run_past_time_limits(simulator, 1)  # For the last observation, from which training bootstraps.
    return logged_in_training(simulator, model, config.seat, config.seed)


def _engine(game: Any, shown: Progress) -> Engine:
    return load_compiled(game, "A critic from `valuebench train`", shown).engine


def _is_table(target: Any) -> bool:
    """Say whether the target is a table or a run. A folder that merely shares a game's name is neither."""
    if not isinstance(target, str):
        return isinstance(target, Path)
    return Path(target).is_file() or Path(target, "manifest.json").is_file()
