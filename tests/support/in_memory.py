"""The real protocol and analysis without their files, quick enough to repeat a thousand times."""

from dataclasses import dataclass

from valuebench.measure.export import replay_rows
from valuebench.measure.plan import Plan, Subject
from valuebench.measure.positions import Positions
from valuebench.measure.replay import make_shard
from valuebench.measure.table.source import Source
from valuebench.measure.table.summary import summarize
from valuebench.stats.analysis import analyze_snapshots


@dataclass(frozen=True)
class LeanPlan(Plan):
    deep_share = 0.05


def analyse_frames(*frames):
    return analyze_snapshots(summarize(Source(iter(frames), list(frames[0].columns))).snapshots)


def simulate(engine, policy, seed, games, snapshots=2, replays=8):
    plan = LeanPlan(
        Subject(engine, policy, Positions.parse(engine.game), 0, 1.0, seed),
        games,
        snapshots,
        replays,
        replays,
    )
    return analyse_frames(
        *(replay_rows(plan, make_shard(plan, index)).to_pandas() for index in range(plan.shards))
    )
