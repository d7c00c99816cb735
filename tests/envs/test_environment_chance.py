"""An environment's chance is redrawn wherever it lies, or the environment is refused by name."""

import itertools
import random
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from hypothesis import given
from hypothesis import strategies as st

import valuebench
from support import chancy
from support.running import assert_close, ceiling
from valuebench import GameError, ValuebenchError
from valuebench.envs.python.generators import generators_in


@pytest.fixture
def named(monkeypatch):
    def register(make):
        monkeypatch.setitem(
            gymnasium.registry, "Case-v0", gymnasium.envs.registration.EnvSpec("Case-v0", make)
        )
        return "gymnasium:Case-v0"

    return register


def measure(game, **options):
    return ceiling(game, **{"games": 150, "replays": 4, "workers": 1} | options)


@pytest.mark.parametrize("place", chancy.REACHED)
def test_a_generator_is_redrawn_wherever_it_lies(named, place):
    result = measure(named(chancy.REACHED[place]))
    assert_close(result.noise_variance, 1 / 4)
    assert_close(result.ceiling, 1 / 2)


@given(st.lists(st.sampled_from([list, tuple, dict, set, chancy.Slotted, "closure"]), max_size=30))
def test_the_search_finds_a_generator_under_any_nesting(kinds):
    nest = dice = random.Random(0)
    for kind in kinds:
        if kind == "closure":
            nest = chancy._closure(nest)
        elif kind in (list, tuple):
            nest = kind([*range(20), nest])
        else:
            nest = {"key": nest} if kind is dict else {chancy.Slotted(nest)} if kind is set else kind(nest)
    assert [*generators_in(nest)] == [dice]


@pytest.mark.parametrize("fault", chancy.SETTLED)
def test_chance_that_is_settled_ahead_is_refused_by_name(named, fault):
    make, message = chancy.SETTLED[fault]
    with pytest.raises(GameError, match=message) as refusal:
        measure(named(make))
    assert "--no-future-chance" not in str(refusal.value)
    assert ("future_chance = False" in str(refusal.value)) == fault.startswith(("one draw", "own generator"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (chancy.ShufflesLate, r"at step 4 \(ShufflesLate.deck\)"),
        (chancy.cartpole(chancy.BonusAhead), r"\(BonusAhead.bonuses\)"),
        (
            chancy.cartpole(wrappers.NormalizeObservation),
            "The wrapper NormalizeObservation.*keeps statistics",
        ),
        (lambda: chancy.Untouched(wrappers.NormalizeReward(chancy.Bits())), "The wrapper NormalizeReward"),
        (chancy.Wordy, r"observation\['words'\] has the space Sequence"),
    ],
)
def test_a_fault_is_traced_to_its_wrapper_attribute_or_space(named, make, message):
    with pytest.raises(ValuebenchError, match=message):
        measure(named(make))


@pytest.mark.parametrize("make", [chancy.Redrawn, chancy.Smooth, chancy.Maze, chancy.Masked])
def test_a_redraw_a_shown_start_and_a_mask_are_honoured(named, make):
    assert_close(measure(named(make)).ceiling, 1 / 2)


def test_a_declaration_makes_an_unseen_draw_present_state(named):
    make = chancy.SETTLED["one draw, Bits"][0]
    assert measure(named(make), future_chance=False).ceiling.value == 1
    assert measure(named(type("Declared", (make,), {"future_chance": False}))).ceiling.value == 1


def test_hidden_state_that_changes_in_play_is_no_deck(named):
    result = measure(named(chancy.HiddenWalk), games=300)
    assert_close(result.ceiling, np.mean([0, 1, 2, 3]) / 4)
    assert_close(result.player_ceiling, 0)


@pytest.mark.parametrize("vouches", [False, True])
def test_no_declaration_is_offered_or_taken_where_it_is_known_to_be_false(named, vouches):
    game = named(type("Hanabi", (chancy.Bits,), {"__module__": "pettingzoo.classic.hanabi.hanabi"}))
    with pytest.raises(GameError, match="shuffles its") as refusal:
        measure(game, future_chance=not vouches)
    assert "future" not in str(refusal.value)


@pytest.mark.parametrize("vouches", [False, True])
def test_ataris_sticky_actions_are_refused_unless_they_are_off(named, vouches):
    def atari(stickiness):
        emulator = SimpleNamespace(getFloat={"repeat_action_probability": stickiness}.__getitem__)
        return named(type("Atari", (chancy.Bits,), {"__module__": "ale_py.env", "ale": emulator}))

    with pytest.raises(GameError, match="sticky actions") as refusal:
        measure(atari(0.25), future_chance=not vouches)
    assert "future" not in str(refusal.value)
    assert valuebench.check(atari(0.0), progress=False).passed


def test_a_mask_of_the_wrong_length_is_refused(named):
    with pytest.raises(GameError, match="3 flags for 2 actions"):
        measure(named(type("Long", (chancy.Bits,), {"action_masks": lambda self: [True] * 3})))


@pytest.mark.parametrize(
    ("wrapper", "is_known"),
    [
        (wrappers.RecordEpisodeStatistics, True),
        (chancy.frozen, True),
        (chancy.blinded, False),
        (chancy.Untouched, False),
        (lambda env: wrappers.DelayObservation(env, 2), False),
    ],
)
def test_perfect_information_is_claimed_only_as_wrapped(named, wrapper, is_known):
    result = measure(named(chancy.cartpole(wrapper)), games=20, replays=2)
    assert result.player_ceiling_from == ("perfect_information" if is_known else "observations")
    assert (result.player_ceiling == result.ceiling) == is_known


@pytest.mark.parametrize("view", ["seat", "oracle"])
def test_the_best_critic_of_a_blind_view_is_not_told_to_train(named, view):
    result = valuebench.audit(
        named(chancy.HiddenWalk),
        lambda seen: np.full(len(seen), 2.0),
        view=view,
        games=200,
        replays=4,
        workers=1,
        progress=False,
    )
    assert not result.training_can_pay
    assert_close(result.left_to_gain, 0)


def switch_values(discount, steps):
    """By the state of `Switch`, with so many steps to go."""
    values = np.zeros(2)
    for _ in range(steps):
        values = np.arange(2) + discount * np.array([[0.8, 0.2], [0.2, 0.8]]) @ values
    return values


@pytest.mark.parametrize("make", [chancy.limited, lambda: chancy.Switch(4)], ids=["wrapper", "its own"])
def test_with_a_discount_replays_run_past_the_time_limit(named, make):
    values = switch_values(0.7, 200)
    result = valuebench.audit(
        named(make),
        lambda seen: values[seen[:, 0].astype(int)],
        discount=0.7,
        games=300,
        replays=8,
        workers=1,
        progress=False,
    )
    assert_close(result.measured.mean_return, values.mean())
    assert_close(result.measured.explainable_variance, values.var())
    assert_close(result.left_to_gain, 0)
    assert not result.training_can_pay
    assert not result.leaks
    assert result.measured.player_ceiling == result.measured.ceiling
    assert result.to_dict()["truncated_share"] == 1
    assert valuebench.load_snapshots(result.measured.table.parent).turn.max() == 4


@pytest.mark.parametrize("options", [{"discount": 0.7, "truncation": "end"}, {"perfect_information": True}])
@pytest.mark.parametrize("clock", [(), (wrappers.TimeAwareObservation,)], ids=["hidden", "observed"])
def test_where_the_limit_is_the_end_the_clock_is_hidden_unless_it_is_observed(named, options, clock):
    values = np.array([switch_values(options.get("discount", 1), left) for left in (1, 2, 3, 4)])
    result = measure(named(lambda: chancy.limited(*clock)), games=300, **options)
    assert_close(result.explainable_variance, values.var())
    seen = values if clock else values.mean(axis=0)
    assert_close(result.player_ceiling, seen.var() / values.var() * result.ceiling.value)
    assert (result.player_ceiling == result.ceiling) == bool(clock)
    assert valuebench.analyze(result.out, perfect_information=True).player_ceiling == result.player_ceiling


@pytest.mark.parametrize(
    "make", [lambda: chancy.Switch(4, fails_late=True), lambda: chancy.limited(wrappers.Autoreset), None]
)
def test_a_game_that_cannot_run_past_its_limit_names_the_way_out(named, make):
    game = named(make) if make else "pettingzoo:rps_v2(max_cycles=2)"
    with pytest.raises(GameError, match="--truncation end"):
        measure(game, discount=0.7)
    assert measure(game, discount=0.7, truncation="end", games=20).to_dict()["truncated_share"] == 1


def test_a_seed_gives_the_same_table_on_any_number_of_workers():
    source = f"gymnasium:{chancy.__file__}:ClassSpace"
    tables = [measure(source, games=600, workers=count, out=f"on-{count}").table for count in (1, 2)]
    assert all(one.read_bytes() == other.read_bytes() for one, other in itertools.pairwise(tables))
