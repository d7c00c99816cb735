"""The network inside the kernel, against PyTorch's own operations and against the general forms of play."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import valuebench
from support import nim
from support.networks import QUIET, SMALL_SPARSE, dense_net, midgame, random_net, random_sparse
from support.positions import reopened, started
from support.ptcg_play import deck_of, every_state
from valuebench.contract import I16, Encoding, Flag, OneOf, Option, Record, Senses, UpTo, compiled
from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.engine.contract import ORACLE
from valuebench.engine.layout import take
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.interface import Games
from valuebench.envs.policies import RULES
from valuebench.games.leduc import rules as leduc_rules
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.decks.deck import blanks_for, load_decks
from valuebench.games.ptcg.encoding.attributes import card_attributes
from valuebench.games.ptcg.encoding.records import Blow, Intent, pokemon_at, token_of
from valuebench.games.ptcg.rules.terms import ATTACK, RETREAT, Area, Context
from valuebench.nets.checks import encoding_does_not_peek
from valuebench.nets.compiled.forward import sample, step_of
from valuebench.nets.compiled.records import NEGATIVE_STEPS, POSITIVE_STEPS
from valuebench.nets.features import feature_map
from valuebench.nets.inference import CompiledNetwork
from valuebench.nets.net import Net
from valuebench.nets.policy import NetworkPolicy
from valuebench.nets.shape import SparseShape
from valuebench.nets.sparse import SparseNetwork
from valuebench.search.moves import list_moves
from valuebench.training.embedding import Inputs
from valuebench.training.growth import widened
from valuebench.training.models import SparseModel, new_network
from valuebench.training.presets import OptimizerConfig
from valuebench.training.trainer import Trainer


def inputs_of(found):
    owners = np.arange(len(found.decisions)).repeat(found.decisions["count"])
    return Inputs(*map(torch.from_numpy, (found.position_fields, found.move_fields, owners)))


@pytest.mark.parametrize("name", ["leduc", "mahjong", "ptcg"])
def test_the_kernel_and_the_compiled_gradient_compute_what_pytorch_does(request, name):
    engine = request.getfixturevalue(name)
    (games, rows), network = midgame(engine), random_sparse(engine.game, shape=SparseShape(64, 96, 3))
    found, gradients = network.compiled.evaluate(engine, games.states, rows), []
    assert found.logits.std() > 0.1
    for is_compiled in (False, True):
        model = SparseModel(network, is_compiled=is_compiled)
        for _ in range(2):  # The second gradient must owe nothing to the first.
            logits, outputs = model(inputs_of(found))
            gradient = torch.autograd.grad(logits.sin().sum() + outputs.square().sum(), model.table)[0]
        assert found.logits == pytest.approx(logits.detach().numpy(), abs=2e-4)
        assert found.outputs == pytest.approx(outputs.detach().numpy(), abs=2e-4)
        gradients.append(gradient.numpy())
    assert abs(gradients[0] - gradients[1]).max() < 1e-3 * abs(gradients[0]).max()


def test_products_in_bfloat16_give_nearly_the_same_gradient(mahjong):
    (games, rows), network = midgame(mahjong), random_sparse(mahjong.game, shape=SparseShape(64, 96, 2))
    model, gradients = SparseModel(network, is_compiled=True), []
    inputs = inputs_of(network.compiled.evaluate(mahjong, games.states, rows))
    for dtype in (torch.float32, torch.bfloat16):
        logits, outputs = model(inputs, dtype)
        gradients.append(torch.autograd.grad(logits.sin().sum() + outputs.square().sum(), model.table)[0])
    assert 0 < (gradients[0] - gradients[1]).norm() < 0.1 * gradients[0].norm()


def test_what_is_kept_from_the_last_decision_changes_no_bit(ptcg):
    states, network = every_state(ptcg, lane.EXPERT, 1), random_sparse(ptcg.game).compiled
    in_order = network.evaluate(ptcg, states, np.arange(len(states)))
    alone = [network.evaluate(ptcg, states, np.array([row])) for row in range(len(states))]
    assert in_order.logits.tobytes() == b"".join(each.logits.tobytes() for each in alone)
    assert in_order.outputs.tobytes() == b"".join(each.outputs.tobytes() for each in alone)


def test_a_widened_network_plays_as_before_and_all_of_it_can_learn(mahjong):
    (games, rows), small = midgame(mahjong), random_sparse(mahjong.game, shape=SparseShape(32, 64, 2))
    large = widened(small, SparseShape(64, 96, 2), 1)
    before, after = (each.compiled.evaluate(mahjong, games.states, rows) for each in (small, large))
    assert after.logits == pytest.approx(before.logits, abs=0.02 * float(before.logits.std()))
    assert after.outputs == pytest.approx(before.outputs, abs=0.02 * float(before.outputs.std()))
    trainer = Trainer(large, OptimizerConfig(weight_decay=0), "cpu")
    for _ in range(3):
        logits, outputs = trainer.model(inputs_of(after))
        (logits.sin().sum() + outputs.sum()).backward()
        trainer.step(1)
    moved = {name: each != large.weights[name] for name, each in trainer.model.arrays().items()}
    assert moved["table"].any(0).all()
    assert min(moved[name].mean() for name in moved if name.endswith("weight")) > 0.5
    with pytest.raises(valuebench.ValuebenchError, match="cannot shrink"):
        widened(large, small.shape, 1)


def test_no_shape_in_the_model_depends_on_a_value(mahjong):
    """The meta device has shapes and no values, so it fails wherever a GPU would wait for the host."""
    (games, rows), network = midgame(mahjong, 8), random_sparse(mahjong.game)
    found = network.compiled.evaluate(mahjong, games.states, rows)
    model = SparseModel(network, is_compiled=False).to("meta")
    logits, outputs = model(Inputs(*(each.to("meta") for each in inputs_of(found))))
    assert (logits.shape, outputs.shape) == (found.logits.shape, found.outputs.shape)


def test_plain_python_plays_the_same_games_bit_for_bit(leduc):
    network, results = random_sparse(leduc.game).compiled, []
    for engine in (leduc, Engine(leduc.game, interpreted=True)):
        games = started(engine, 12)
        logits = network.evaluate(engine, games.states, games.running()).logits
        NetworkPolicy(network, samples=True).play(games)
        results.append((logits.tobytes(), games.states.tobytes()))
    assert results[0] == results[1]


@pytest.mark.parametrize("name", ["mahjong", "ptcg"])
@pytest.mark.parametrize("pause", [False, True])
def test_whole_games_in_the_kernel_are_those_played_step_by_step(request, name, pause):
    engine = request.getfixturevalue(name)
    one, other = (NetworkPolicy(random_sparse(engine.game, seed).compiled, samples=True) for seed in range(2))
    for lineup in ([one, one], [RULES, one], [one, other]):
        lineup = lineup * (engine.game.seats // 2)
        fast, slow = (replace(started(engine, 4), discount=0.9) for _ in range(2))
        fast.play(lineup, pause=pause)
        Games.play(slow, lineup, pause=pause)
        assert fast.lanes.tobytes() == slow.lanes.tobytes()
        assert fast.lanes["steps"].all()


def test_argmax_plays_the_move_that_a_search_takes_for_the_priors_best(ptcg):
    games, rows = midgame(ptcg)
    search = valuebench.agent("argmax", evaluator=None).build(
        "argmax", ptcg, lambda _: Net("ptcg", random_sparse(ptcg.game)), None
    )
    columns = list_moves(games, rows, rows).columns_by_action(ptcg.game.actions)
    searched = search.decide(games.snapshots(rows), rows).actions
    logits, places = search.simulations.moves(games, rows, rows)[1], np.arange(len(rows))
    # Two like Pokémon are different moves with the same logit.
    ours, theirs = (logits[places, columns[places, each]] for each in (search.choose(games, rows), searched))
    assert (ours == theirs).all()
    assert (ours == logits.max(1)).all()


@pytest.mark.parametrize("make", [random_net, dense_net])
def test_sample_draws_each_move_as_often_as_the_prior_says(leduc, make):
    games, rows = midgame(leduc, 1)
    search = valuebench.agent("sample", evaluator=None).build(
        "sample", leduc, lambda _: make(leduc.game), None
    )
    found = search.decide(games.snapshots(rows), rows)
    games = games.copies(np.zeros(4000, int))
    games.lanes["policy_key"] = np.arange(4000)
    shares = (search.choose(games, np.arange(4000))[:, None] == found.moves[0]).mean(0)
    assert shares == pytest.approx(found.policy[0], abs=0.025)
    assert shares.min() > 0.05


@given(st.lists(st.floats(-30, 30), min_size=2, max_size=6), st.integers(0, 2**63 - 1))
def test_a_key_picks_the_move_at_its_quantile_of_the_softmax(logits, key):
    shares = np.exp(logits) / np.exp(logits).sum()
    move, probability = sample([99, *logits], 1, len(logits), key)
    assert probability == pytest.approx(shares[move], rel=1e-5)
    assert shares[:move].sum() - 1e-6 <= key / 2**63 <= shares[: move + 1].sum() + 1e-6


def test_steps_keep_the_order_of_all_numbers_and_tell_small_ones_apart():
    rising, falling = [*map(step_of, range(2**15))], [step_of(-each) for each in range(1, 2**15 + 1)]
    assert rising[:33] == [*range(33)]
    assert {*np.diff(rising)} == {*np.diff(falling)} == {0, 1}
    assert rising[-1] == POSITIVE_STEPS == falling[0] - 1
    assert falling[-1] <= POSITIVE_STEPS + NEGATIVE_STEPS


@pytest.mark.parametrize("name", ["mahjong", "ptcg"])
def test_the_encoding_cannot_peek_and_a_planted_peek_is_caught(request, monkeypatch, name):
    engine = request.getfixturevalue(name)
    games, rows = midgame(engine)
    states = every_state(engine, lane.RANDOM, 60) if name == "ptcg" else take(games.states, rows)
    assert encoding_does_not_peek(engine, states) > 150
    recorder = CompiledNetwork.recorder
    monkeypatch.setattr(CompiledNetwork, "recorder", lambda features, sight: recorder(features, ORACLE))
    with pytest.raises(valuebench.GameError, match="cannot see"):
        encoding_does_not_peek(engine, states)


def encoded(engine, states):
    found = CompiledNetwork.recorder(feature_map(engine.game)).evaluate(
        engine, states, np.arange(len(states))
    )
    return found, np.arange(len(states)).repeat(found.decisions["count"])


def test_ptcgs_features_say_what_the_engine_then_does(ptcg):
    states = every_state(ptcg, lane.EXPERT, 60)
    found, owners = encoded(ptcg, states)
    attacks = np.flatnonzero(found.moves["intent"] == Intent.ATTACK)
    tried = CompiledGames.resume(ptcg, take(states, owners[attacks]), attacks, attacks)
    rows, seats, turns = np.arange(len(attacks)), tried.states["seat"].copy(), tried.states["turn"].copy()

    def prizes():
        return tried.states["players"]["piles"]["count"][rows, seats, Area.PRIZE].copy()

    before = prizes()
    tried.step(rows, found.moves["action"][attacks].astype(np.int64))
    tried.play_through(RULES, turns)
    has_scored, is_lethal = (
        (prizes() < before) | (tried.returns()[rows, seats] == 1),
        found.moves["blow"][attacks] >= Blow.TAKES_ONE_PRIZE,
    )
    assert is_lethal.sum() > 200
    assert has_scored[is_lethal].mean() > 0.97
    snipes = ~is_lethal & (found.moves["aside"][attacks] >= Blow.TAKES_ONE_PRIZE)
    assert has_scored[snipes].mean() > 0.8
    assert has_scored[~is_lethal & ~snipes].mean() < 0.05

    for index in np.flatnonzero(found.moves["intent"] == Intent.ATTACH)[:200]:
        move, position = (
            found.moves.view(np.recarray)[index],
            found.positions.view(np.recarray)[owners[index]],
        )
        assert pokemon_at(position, 0, move.token - token_of(0, 0)).card == move.fed


def test_a_pokemon_that_is_offered_an_evolution_has_a_stage_in_hand(ptcg):
    found, owners = encoded(ptcg, every_state(ptcg, lane.EXPERT, 20))
    positions, evolving = found.positions.view(np.recarray), found.moves["intent"] == Intent.EVOLVE
    assert evolving.sum() > 100
    for token, owner in zip(found.moves["token"][evolving], owners[evolving], strict=True):
        pokemon = pokemon_at(positions[owner], 0, token - token_of(0, 0))
        assert pool()[pokemon.stage_in_hand].stage > pool()[pokemon.card].stage
    actives = [pokemon_at(position, 0, 0) for position in positions]
    assert any(active.last_stage and not active.stage_in_hand for active in actives)


def test_ptcgs_encoding_does_not_depend_on_the_order_of_a_list(ptcg):
    def first_turn(order):
        blanks = blanks_for([(replace(deck, cards=deck.cards[::order]),) * 2 for deck in load_decks(())])
        games = CompiledGames.start_from(ptcg, blanks, *[np.arange(len(blanks))] * 2)
        return [pool()[id].name for id in encoded(ptcg, games.states)[0].positions["archetype"].tolist()]

    assert first_turn(1) == first_turn(-1)
    assert {"Alakazam", "Dragapult ex", "Mega Lucario ex"} <= {*first_turn(1)}


def test_after_a_very_long_turn_a_network_can_only_end_it(ptcg):
    states = every_state(ptcg, lane.EXPERT, 5)
    states = take(states, np.flatnonzero(states["prompt"]["context"] == 0))
    assert (encoded(ptcg, states)[0].moves["action"] < ATTACK).any()
    states["prompts_this_turn"] = 101
    actions = encoded(ptcg, states)[0].moves["action"]
    assert ((actions >= ATTACK) & (actions != RETREAT)).all()


def test_a_network_that_never_stops_by_choice_is_stopped_in_an_endless_attack(ptcg):
    hackers = deck_of({741: 4, 742: 4, 245: 4, 1079: 4, 1086: 4}, energy=5)  # With Strange Hacking.
    states = every_state(ptcg, lane.RANDOM, 200, [(hackers, hackers)])
    states = take(states, np.flatnonzero(states["prompt"]["context"] == Context.REMOVE_DAMAGE_COUNTER)[:20])
    games = reopened(ptcg, states, 0)
    first_move = NetworkPolicy(new_network(feature_map(ptcg.game), SMALL_SPARSE, 0, 0.0).compiled)
    games.play_through(first_move, games.states["turn"].astype(np.int64))
    assert len(states) == 20
    assert 50 < games.lanes["steps"].max() < 110


def test_a_bench_is_told_of_the_damage_counters_that_would_knock_it_out(ptcg):
    (deck,) = load_decks(["dragapult"])
    positions = encoded(ptcg, every_state(ptcg, lane.EXPERT, 20, [(deck, deck)]))[0].positions
    foes, bench = positions["their_active"], positions["bench"]
    is_dragapult = np.array([id > 0 and pool()[id].name == "Dragapult ex" for id in foes["card"].tolist()])
    exposed = bench[is_dragapult & (foes["strongest_lacks"] == 1)]
    exposed = exposed[(exposed["card"] > 0) & (exposed["hp_left"] > 0) & (exposed["sniped"] != Blow.BLOCKED)]
    is_lethal = exposed["sniped"] >= Blow.TAKES_ONE_PRIZE
    assert 20 < is_lethal.sum() < len(exposed)
    assert (is_lethal == (exposed["hp_left"] <= 6)).all()  # Phantom Dive places six counters.
    assert (positions["rival"][is_dragapult] == foes["card"][is_dragapult]).all()
    assert (exposed["rival"] == exposed["archetype"]).all()


def test_a_card_is_most_like_one_that_does_the_same():
    ids = {card.name: id for id, card in pool().items()}
    described = card_attributes()

    def distance(one, other):
        return np.linalg.norm(described[ids[one]] - described[ids[other]])

    assert distance("Ultra Ball", "Master Ball") < distance("Ultra Ball", "Switch")
    assert distance("Judge", "Lacey") < distance("Judge", "Boss’s Orders")  # noqa: RUF001


class Heap(Record):
    stones: Annotated[I16, UpTo(9)]


class Take(Option):
    remainder: Annotated[I16, OneOf(5)]
    is_bet: Flag


@compiled
def encode_nim(state, tables, sight, position, moves, count):
    position.stones = state.stones
    for index in range(count):
        moves[index].remainder = 1 + (state.stones - moves[index].action) % 4
        moves[index].is_bet = moves[index].action == 0


@compiled
def encode_both_hands(state, tables, sight, position, moves, count):
    leduc_rules.observe(state, tables, state.seat, True, position)


class Parity(Record):
    is_odd: Flag
    stones: Annotated[I16, UpTo(9)]


def test_weights_play_as_before_when_the_encoding_gains_a_field():
    old, new = (
        replace(nim.GAME, senses=Senses(encoding=Encoding(position=each, move=Take, encode=encode_nim)))
        for each in (Heap, Parity)
    )
    network = random_sparse(old)
    loaded = SparseNetwork.deserialize(new, *network.serialize())
    moves, owners = torch.tensor([[0, 1, 0], [0, 4, 1]], dtype=torch.int16), torch.tensor([0, 0])
    before, after = (
        SparseModel(each, is_compiled=False)(
            Inputs(torch.tensor([position], dtype=torch.int16), moves, owners)
        )
        for each, position in ((network, [7]), (loaded, [1, 7]))
    )
    assert all(map(torch.equal, before, after))
    with pytest.raises(valuebench.WeightsError, match="other features"):
        SparseNetwork.deserialize(old, *loaded.serialize())


def test_a_users_encoding_is_learnt_from_and_one_that_peeks_is_refused(leduc):
    game = replace(nim.GAME, senses=Senses(encoding=Encoding(position=Heap, move=Take, encode=encode_nim)))
    run = valuebench.ppo(game, rounds=1, round_games=4096, test_games=2000, **QUIET)
    # The trained score is 0.75 to 0.79, by the seed and the processor's rounding.
    assert run.rounds[0].strength.high < 0.55 < 0.7 < run.rounds[1].strength.low
    peeking = Encoding(position=leduc_rules.View, move=Option, encode=encode_both_hands)
    with pytest.raises(valuebench.GameError, match="cannot see"):
        valuebench.ppo(replace(leduc.game, senses=Senses(encoding=peeking)), **QUIET)
