"""The featurizer, its gates, and the faults that they must catch."""

from pathlib import Path

import numpy as np
import orjson
import pytest

import valuebench
from support.positions import keys
from support.ptcg_play import every_state
from valuebench.engine import features, lane
from valuebench.engine.features import Allocator, featurize
from valuebench.engine.layout import copy
from valuebench.envs.compiled import checks as check_features
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.features.options import Kind
from valuebench.kaggle.formats import battle
from valuebench.kaggle.parity.lockstep import lockstep
from valuebench.kaggle.parity.trace import load_trace

TRACES = Path(__file__).parents[1] / "games/ptcg/traces"


def of(engine, states):
    return featurize(Allocator(engine), states, np.arange(len(states)), oracle=True)


@pytest.mark.parametrize("name", ["mahjong", "ptcg"])
def test_a_seats_features_stay_when_hidden_cards_are_dealt_anew(name, request):
    engine = request.getfixturevalue(name)
    states = every_state(engine, lane.EXPERT, 40)
    dealt = CompiledGames.reopen(
        engine, copy(states), keys(2, len(states)), keys(3, len(states)), resample=True
    ).states
    before, after = of(engine, states), of(engine, dealt)
    assert len(states) > 1000
    for part in ("view", "mask", "options"):
        assert np.array_equal(getattr(before, part), getattr(after, part))
    assert (before.oracle != after.oracle).any(axis=1).mean() > 0.8


def test_mahjong_options_say_what_the_action_then_does(mahjong):
    states = every_state(mahjong, lane.EXPERT, 60)
    found, game = of(mahjong, states), mahjong.game
    move = {name: found.options[:, :, column] for column, name in enumerate(game.option_fields)}
    is_legal, held = move["action"] >= 0, game.unpack(found.view).seats[:, 0].concealed
    assert set(move["kind"][is_legal].tolist()) == set(range(7))
    assert (np.take_along_axis(held, move["tile"], axis=1) == move["held"])[is_legal].all()
    # A hand that may win lacks nothing, and so lacks just one tile after any discard.
    may_win = ((move["kind"] == 5) & is_legal).any(axis=1, keepdims=True)
    after_discards = move["distance"][may_win & is_legal & (move["kind"] == 0)]
    assert len(after_discards) > 20
    assert set(after_discards.tolist()) == {1}


def test_ptcg_masks_and_options_are_the_official_ones(ptcg):
    result = valuebench.parity("ptcg", replay=TRACES, features=True, workers=1, progress=False)
    assert (result.triage, result.passed) == ([], True)
    assert result.decisions > 500


def spoil(monkeypatch, module, change):
    def faulty(memory, states, rows):
        found = features.featurize(memory, states, rows)
        change(found, states)
        return found

    monkeypatch.setattr(module, "featurize", faulty)


def extra_action(found, states):
    found.mask[np.arange(len(states)), found.mask.argmin(axis=1)] = True


def wrong_card(found, states):
    found.options[:, :, 2] += 1


def peek(found, states):
    found.options[:, 0, -1] = states["cards"]["area"][:, 70]


@pytest.mark.parametrize(
    ("change", "message"), [(extra_action, "in our mask"), (wrong_card, ".card: official")]
)
def test_a_planted_fault_differs_from_the_official_options(ptcg, monkeypatch, change, message):
    spoil(monkeypatch, battle, change)
    trace = load_trace(TRACES / "burn-then-its-coin.json.zst")
    assert message in lockstep(ptcg, trace, features=True).divergence.differences[0]


@pytest.mark.parametrize(
    ("gate", "change", "message"),
    [
        (check_features.masks_are_legality, extra_action, "mask"),
        (check_features.options_do_not_peek, peek, "cannot see"),
    ],
)
def test_the_gates_pass_and_catch_a_planted_fault(ptcg, monkeypatch, gate, change, message):
    states = every_state(ptcg, lane.RANDOM, 1)
    assert gate(ptcg, states) > 10
    spoil(monkeypatch, check_features, change)
    with pytest.raises(valuebench.GameError, match=message):
        gate(ptcg, states)


def test_a_gate_that_discards_all_its_samples_fails(monkeypatch):
    assert valuebench.check("leduc", progress=False).checks[-2].items > 100
    monkeypatch.setattr("valuebench.envs.compiled.checks.masks_are_legality", lambda engine, states: 0)
    result = valuebench.check("leduc", progress=False)
    assert not result.passed
    assert result.checks[-1].name.startswith("Masks")


def test_a_plain_attacks_expected_damage_is_what_it_then_does():
    compared, rng, columns = 0, np.random.default_rng(0), valuebench.load_game("ptcg").option_fields
    scripted = {(id, attack.name) for id, script in SCRIPTS.items() for attack in script.attacks}
    plain = {
        each.id for id, card in pool().items() for each in card.attacks if (id, each.name) not in scripted
    }
    for seed in range(12):
        game = valuebench.battle("lucario", "starmie", seed=seed)
        while game.result is None:
            select = game.observation()["select"]
            moves = [dict(zip(columns, row, strict=True)) for row in game.features().options[0].tolist()]
            hits = [move for move in moves if move["kind"] == Kind.ATTACK and move["attack"] in plain]
            if not hits:
                game.select(rng.permutation(len(select["option"]))[: select["maxCount"]].tolist())
                continue
            game.select([[each.get("attackId") for each in select["option"]].index(hits[0]["attack"])])
            logs = orjson.loads(game.frame_json())["logs"]
            assert -next(log["value"] for log in logs if "value" in log) == hits[0]["number"]
            compared += 1
    assert compared > 5
