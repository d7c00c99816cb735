import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import valuebench
from support import leduc_exact
from support.in_memory import LeanPlan, subject_of
from support.leduc_policy import exact_critic
from support.running import assert_close, ceiling
from valuebench import Bracket, ValuebenchError
from valuebench.cli.main import app
from valuebench.envs.policies import RANDOM
from valuebench.measure.critics import critic_from_columns
from valuebench.measure.export import replay_rows
from valuebench.measure.replay import expand_counts, make_shard
from valuebench.measure.table.columns import REPLAYS
from valuebench.measure.table.summary import summarize
from valuebench.stats.audit import audit_critic
from valuebench.tables.source import TableSource

EXACT = leduc_exact.exact_values()
ORACLE, SEAT = exact_critic(sees_opponent=True), exact_critic(sees_opponent=False)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return ceiling(
        "leduc", policy="random", games=8000, save_snapshots=True, out=tmp_path_factory.mktemp("run")
    ).out


def table_with(run, **columns):
    saved = valuebench.load_snapshots(run)
    added = pd.DataFrame(
        {"game": saved.game, "snapshot": saved.snapshot}
        | {name: make(saved) for name, make in columns.items()}
    )
    return pd.read_parquet(run / "replays.parquet").merge(added)


def test_the_exact_oracle_reaches_the_ceiling(run):
    result = valuebench.audit(run, ORACLE, view="oracle")
    assert_close(result.r2, EXACT["ceiling"])
    assert_close(result.share_of_ceiling, 1)
    assert_close(result.learnable_error, 0)
    assert_close(result.calibration_slope, 1)
    assert (result.training_can_pay, result.leaks, result.accuracy) == (False, False, None)


def test_the_exact_seat_critic_is_not_blamed_for_hidden_cards(run):
    result = valuebench.audit(run, SEAT)
    assert_close(result.r2, EXACT["player_ceiling"])
    assert_close(result.learnable_error, EXACT["oracle_gain"] * EXACT["total_variance"])
    assert_close(result.left_to_gain, 0)
    assert result.training_can_pay is False


def test_without_an_exact_posterior_it_is_not_blamed_either(run):
    table = table_with(run, prediction=lambda saved: SEAT(saved.observation))
    for kept in (
        table.assign(kind=table["kind"].astype(str).replace("posterior", "player")),
        table.query("kind == 'oracle'"),
    ):
        kept.to_parquet("table.parquet")
        result = valuebench.audit("table.parquet")
        assert isinstance(result.left_to_gain, Bracket)
        assert result.training_can_pay is None


def test_a_timid_critic_is_told_how_much_is_left(run):
    result = valuebench.audit(
        run, lambda seen: 0.5 * (ORACLE(seen) + EXACT["mean_return"])[:, None], view="oracle"
    )
    assert_close(result.left_to_gain, EXACT["ceiling"] / 4)
    assert_close(result.calibration_slope, 2)
    assert result.training_can_pay
    assert "underconfident" in str(result)


def test_the_phase_where_most_is_left_comes_first(run):
    def lazy_at_first(seen):
        return ORACLE(seen) * valuebench.load_game("leduc").unpack(seen).public.any(axis=1)

    first, second = valuebench.audit(run, lazy_at_first, view="oracle").gaps_by_phase
    assert (first.name, second.name) == ("round 1", "round 2")
    assert first.left_to_gain.low > 0.02
    assert_close(second.left_to_gain, 0)


def test_a_critic_that_has_seen_its_games_outcomes_leaks(run):
    table = table_with(
        run, **{"My Net": lambda saved: 0.95 * ORACLE(saved.oracle_observation) + 0.05 * saved.source_return}
    )
    table.query("kind == 'oracle'").to_csv("table.csv", index=False)
    result = valuebench.audit("table.csv", prediction="my net", view="oracle")
    assert result.leaks
    assert_close(result.leakage, 0.05)
    assert "Mend the leak" in str(result)


@pytest.mark.slow
def test_an_exact_value_function_is_accused_in_at_most_five_runs_of_a_hundred(leduc):
    accused = []
    for seed in range(600):
        plan = LeanPlan(subject_of(leduc, RANDOM, seed), 400, 2, 8, 0)
        shard = make_shard(plan, 0)
        rows = replay_rows(plan, shard).to_pandas()
        rows["prediction"] = ORACLE(shard["oracle_observation"])[expand_counts(shard["counts"])[0]]
        summary = summarize(TableSource(iter([rows]), list(rows.columns), REPLAYS))
        found = audit_critic(summary.snapshots, critic_from_columns(summary, sees_hidden_cards=True))
        accused.append(found.leaks or bool(found.training_can_pay))
    assert 0 < np.mean(accused) <= 0.05


def test_accuracy_comes_from_predicted_classes(run):
    def always_loss(seen):
        return np.zeros(len(seen)), np.tile([1, 0, 0], (len(seen), 1))

    by_function = valuebench.audit(run, always_loss)
    table_with(run, prediction=lambda saved: 0, predicted_outcome=lambda saved: "Loss").to_parquet(
        "table.parquet"
    )
    assert (
        by_function.accuracy
        == by_function.measured.majority_accuracy
        == valuebench.audit("table.parquet").accuracy
    )


@pytest.mark.parametrize("lose", [-1, 0])
def test_with_two_classes_the_value_will_do(lose):
    rng = np.random.default_rng(0)
    chance = rng.uniform(size=3000).repeat(4)
    wins = rng.uniform(size=len(chance)) < chance
    columns = {"game": np.arange(len(chance)) // 4, "snapshot": 0, "return": np.where(wins, 1, lose)}
    pd.DataFrame(columns | {"prediction": lose + (1 - lose) * chance}).to_csv("table.csv", index=False)
    result = valuebench.audit("table.csv", perfect_information=True)
    assert_close(result.accuracy, 0.75)
    assert result.leaks is None


def test_a_pytorch_module_is_called_in_evaluation_mode_and_left_as_it_was(run):
    torch = pytest.importorskip("torch")
    module = torch.nn.Sequential(torch.nn.Dropout(0.5), torch.nn.Linear(20, 1))
    weight, bias = (parameter.detach().numpy() for parameter in module.parameters())
    expected = valuebench.audit(run, lambda seen: seen @ weight.T + bias).r2.value
    assert valuebench.audit(run, module).r2.value == pytest.approx(expected, rel=1e-4)
    assert module.training


def test_critics_on_a_game_share_its_replays_and_keep_their_own_reports():
    Path("net.py").write_text(
        "def zero(seen):\n    return 0 * seen[:, 0]\ndef one(seen):\n    return 1 + zero(seen)\n"
    )
    results = [
        CliRunner().invoke(
            app,
            f"audit openspiel:kuhn_poker --critic net.py:{name} --games 200 --out run --json".split(),
        )
        for name in ("zero", "one")
    ]
    assert ["Replaying" in result.stderr for result in results] == [True, False]
    zero, one = (json.loads(result.stdout) for result in results)
    assert zero["ceiling"] == one["ceiling"]
    assert one["bias"]["value"] - zero["bias"]["value"] == pytest.approx(1)
    assert len(list(Path("run").glob("audit-*/report.html"))) == 2


@pytest.mark.parametrize(
    ("critic", "options", "message"),
    [
        (None, {}, "missing the column `prediction`"),
        (lambda seen: seen, {}, "values of shape"),
        (lambda seen: seen[:, 0] * np.nan, {}, "NaN"),
        (lambda seen: seen[:, 99], {}, "raised IndexError"),
        (lambda seen: (seen[:, 0], seen), {}, "class scores"),
        ("net", {}, "file.py:name"),
        (SEAT, {"games": 5}, "--games applies to a game"),
    ],
)
def test_a_mistake_is_named(run, critic, options, message):
    with pytest.raises(ValuebenchError, match=message):
        valuebench.audit(run, critic, **options)
