"""The gate against the official engine, and the faults that it must catch."""

import gc
import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import valuebench
from support.ptcg_play import deck_of, needs_official
from valuebench.cli.main import app
from valuebench.engine.layout import copy
from valuebench.games.ptcg.cards.assembler import assemble
from valuebench.games.ptcg.cards.expressions import ALWAYS
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.games.ptcg.interpreter.opcodes import Flag, Gate
from valuebench.games.ptcg.interpreter.tables import Chance
from valuebench.kaggle.formats.battle import Draw
from valuebench.kaggle.parity import gate
from valuebench.kaggle.parity.apart import call_apart
from valuebench.kaggle.parity.certificate import certify
from valuebench.kaggle.parity.drivers import at_random
from valuebench.kaggle.parity.gate import EveryPairing, FreshGames, RecordedGames, check_games
from valuebench.kaggle.parity.lockstep import lockstep
from valuebench.kaggle.parity.pool_table import pool_tables
from valuebench.kaggle.parity.trace import load_trace
from valuebench.report.parity import parity_page

TRACES = Path(__file__).with_name("traces")
RIOLU, LUNATONE, ULTRA_BALL = 677, 675, 1121


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    games = FreshGames(EveryPairing([load_deck("lucario")]), 12, 0, folder)
    for game in range(games.count):
        games.trace(game)
    return RecordedGames(sorted(folder.iterdir()))


def certificate(engine, source):
    return certify([check_games(engine, source, range(source.count))], Path())


def wrong_hp(tables):
    tables["facts"]["hp"][0, RIOLU] += 10
    return tables


def always_true(tables):
    script = SCRIPTS[LUNATONE]
    return assemble(SCRIPTS | {LUNATONE: replace(script, effect=script.effect.needing(ALWAYS))}).tables


def missing_option(tables):
    tables["facts"]["play_gates"][0, ULTRA_BALL] |= Gate.NEVER
    return tables


def hides_a_revealed_card(tables):
    tables["ops"]["flags_set"] &= ~Flag.REVEAL
    return tables


@needs_official
@pytest.mark.slow
def test_a_live_sample_agrees_over_every_pairing_of_our_decks(ptcg):
    done = CliRunner().invoke(app, ["parity", "ptcg", "--games", "64", "--record", "kept", "--json"])
    result = json.loads(done.stdout)
    assert (result["triage"], done.exit_code) == ([], 0)
    assert (result["games"], result["divergences"], result["skipped"], result["passed"]) == (64, 0, 0, True)
    assert result["decisions"] > 64 * 50
    assert result["coverage"]["covered"] > result["coverage"]["effects"] / 2
    assert result["versions"]["official_engine"] == "2"
    assert len({tuple(load_trace(path).ids) for path in Path("kept").iterdir()}) == 64


@needs_official
def test_cards_that_our_decks_lack_agree_too(ptcg):
    decks = [
        deck_of({92: 4, 93: 4, 1245: 4, 468: 4, 1235: 4, 1152: 4, 1120: 4}, energy=1),
        deck_of({77: 4, 935: 4, 791: 2, 65: 4, 860: 3, 104: 3, 1186: 2, 1223: 4}, energy=2),
        deck_of({108: 4, 721: 4, 722: 4, 723: 4, 1250: 3, 1126: 1, 1116: 4}, energy=3),
    ]
    assert certificate(ptcg, FreshGames(EveryPairing(decks), 18, 0)).triage == []


@needs_official
@pytest.mark.parametrize(
    ("plant", "field"),
    [
        (wrong_hp, "hp"),
        (always_true, "frame.select.option"),
        (missing_option, "frame.select.option"),
        (hides_a_revealed_card, "observation.logs"),
    ],
)
def test_a_planted_fault_is_caught_and_its_trace_replays(ptcg, recorded, plant, field):
    faulty = ptcg.with_tables(plant(copy(ptcg.tables)))
    found = certificate(faulty, recorded)
    assert not found.passed
    assert found.divergences == sum(cause.games for cause in found.triage) > 0
    assert [cause.hit_rate for cause in found.triage] == sorted(
        (c.hit_rate for c in found.triage), reverse=True
    )
    cause = found.triage[0]
    assert field in cause.differences[0]
    small = load_trace(Path(cause.trace))
    assert Path(cause.trace).stat().st_size < 200_000
    assert lockstep(faulty, small).divergence.differences == cause.differences
    assert lockstep(ptcg, small).divergence is None


@needs_official
def test_recorded_games_pass_without_a_fault(ptcg, recorded):
    assert certificate(ptcg, recorded).passed


@needs_official
def test_a_game_that_does_not_end_is_no_pass(ptcg):
    found = certificate(ptcg, FreshGames(EveryPairing([load_deck("starmie")]), 2, 0, most_decisions=5))
    assert (found.decisions, found.divergences, found.skipped, found.passed) == (10, 0, 2, False)


@needs_official
def test_a_game_that_ends_its_process_is_counted_and_the_others_are_played(ptcg, monkeypatch):
    once = Path("once").resolve()
    once.touch()

    def dies_once(observation, rng):
        if once.exists():
            once.unlink()
            os._exit(134)
        return at_random(observation, rng)

    monkeypatch.setattr(gate, "DRIVERS", {"fatal": dies_once})
    found = certificate(ptcg, FreshGames(EveryPairing([load_deck("starmie")]), 3, 0))
    assert (found.games, found.aborted, found.divergences, found.passed) == (3, 1, 0, False)
    assert found.decisions > 0
    assert "aborted in 1 of the games" in parity_page(found, {}, "").findings[0].text


def test_an_error_in_the_official_engines_process_is_raised_and_is_no_abort():
    with pytest.raises(ZeroDivisionError):
        call_apart(divmod, 1, 0)
    assert call_apart(os.getpid) != os.getpid()


def test_zero_decisions_is_a_failure(ptcg):
    assert not certificate(ptcg, RecordedGames([])).passed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda draws: [*draws, Draw(Chance.COIN, 0, 1)], "had used 3 chance outcomes, and ours 2"),
        (lambda draws: [Draw(Chance.COIN, 0, 1), *draws], "TAPE_WRONG_KIND"),
        (lambda draws: draws[::-1], "TAPE_WRONG_KIND"),
        (lambda draws: [draws[0]._replace(top=draws[0].top[::-1]), draws[1]], "SHA-1 differs"),
    ],
)
def test_a_tape_that_does_not_fit_is_a_divergence(ptcg, change, message):
    trace = load_trace(TRACES / "burn-then-its-coin.json.zst")
    divergence = lockstep(ptcg, replace(trace, tape=[change(trace.tape[0]), *trace.tape[1:]])).divergence
    assert divergence.decision == 0
    assert message in divergence.differences[0]


def test_a_game_may_have_more_chance_outcomes_than_the_journal_holds(ptcg, monkeypatch):
    traces = map(load_trace, sorted((TRACES / "pool").glob("*.zst")))
    trace = max(traces, key=lambda each: sum(map(len, each.tape)))
    room = 2 * max(map(len, trace.tape))
    assert sum(map(len, trace.tape)) > 2 * room
    monkeypatch.setattr("valuebench.kaggle.formats.battle.MAX_TAPE", room)
    assert lockstep(ptcg, trace).divergence is None


@pytest.mark.parametrize("folder", [TRACES, TRACES / "pool"], ids=["named", "pool"])
def test_past_divergences_stay_mended(ptcg, folder):
    """Those in `pool` are whole games on generated decks, each of which once diverged."""
    result = valuebench.parity("ptcg", replay=folder, workers=1)
    assert (result.triage, result.games, result.passed) == ([], len(list(folder.glob("*.zst"))), True)


def test_a_compared_game_leaves_no_cycles(ptcg):
    """Workers run with the collector off."""
    trace = load_trace(TRACES / "burn-then-its-coin.json.zst")

    def ours_alive():
        return Counter(type(each) for each in gc.get_objects() if ".cabt." in repr(type(each)))

    gc.disable()
    try:
        before = ours_alive()
        lockstep(ptcg, trace)
        assert ours_alive() == before
    finally:
        gc.enable()


def test_coverage_counts_only_what_resolved(ptcg):
    """The trace ends with Heat Burn's first use, and the coin that follows it."""
    coverage = certificate(ptcg, RecordedGames([TRACES / "burn-then-its-coin.json.zst"])).coverage
    logs = json.loads(load_trace(TRACES / "burn-then-its-coin.json.zst").shown.popitem()[1][0])["logs"]
    assert "Burned" in {log["type"] for log in logs}
    assert "Fuecoco #935: Heat Burn" not in coverage.not_covered
    assert "the rules: Too many Tools" in coverage.not_covered
    assert 0 < coverage.covered < coverage.effects
    assert coverage.both_ways < coverage.branches


def test_a_divergence_fails_the_command_and_says_where(ptcg):
    trace = load_trace(TRACES / "burn-then-its-coin.json.zst")
    last = len(trace.choices)
    frame, seen = trace.shown[last]
    trace.shown[last] = frame.replace(b'"turn":', b'"turn":1'), seen
    trace.digests[last] = ("0" * 40, "0" * 40)
    Path("changed.json").write_bytes(trace.to_json())
    done = CliRunner().invoke(app, ["parity", "ptcg", "--replay", "changed.json", "--workers", "1"])
    assert done.exit_code == 1
    assert "FAILED" in done.stdout
    assert "frame.current.turn" in done.stdout


@pytest.mark.parametrize("content", [b"", b"[]", b'{"format": 3}', b'{"format": 2, "ids": []}'])
def test_a_damaged_trace_is_named(content):
    Path("bad.json").write_bytes(content)
    with pytest.raises(valuebench.ValuebenchError, match=r"bad\.json is no trace"):
        load_trace(Path("bad.json"))


@needs_official
def test_the_committed_pool_is_the_official_one():
    for path, table in pool_tables().items():
        assert path.read_text(encoding="utf-8") == table
