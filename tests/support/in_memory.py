"""The real protocol and analysis without their files, quick enough to repeat a thousand times."""

from dataclasses import dataclass

from valuebench.envs.simulator import CompiledSimulator
from valuebench.measure.export import replay_rows
from valuebench.measure.plan import Plan, ReplaySetup
from valuebench.measure.positions import Positions
from valuebench.measure.replay import make_shard
from valuebench.measure.table.columns import REPLAYS
from valuebench.measure.table.summary import summarize
from valuebench.stats.analysis import analyze_snapshots
from valuebench.tables.source import TableSource


@dataclass(frozen=True)
class LeanPlan(Plan):
    deep_share = 0.05


def analyse_frames(*frames):
    return analyze_snapshots(summarize(TableSource(iter(frames), list(frames[0].columns), REPLAYS)).snapshots)


def subject_of(engine, policy, seed=0, **options):
    return ReplaySetup(
        CompiledSimulator(engine, policy), Positions.parse(engine.game), 4, seed=seed, **options
    )


def simulated_rows(engine, policy, seed, games, **options):
    plan = LeanPlan(subject_of(engine, policy, seed, **options), games, 2, 8, 8)
    shards = [make_shard(plan, index) for index in range(plan.shards)]
    return [replay_rows(plan, shard).to_pandas() for shard in shards]


def simulate(*arguments, **options):
    return analyse_frames(*simulated_rows(*arguments, **options))
