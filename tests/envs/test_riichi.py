import valuebench
from support.positions import keys
from support.running import ceiling
from valuebench.api.names import load_simulator
from valuebench.envs.riichi import RiichiGame


def after_a_kong(game):
    for key in range(500):
        state = game.start(key)
        while movers := game.movers(state):
            if len(state.env.dora_indicators) > 1:
                return state
            kongs = [
                [n for n, action in state.options[seat].items() if "KAN" in str(action.action_type).upper()]
                for seat in movers
            ]
            game.step(
                state,
                [(found or game.legal(state, seat))[-1] for seat, found in zip(movers, kongs, strict=True)],
            )
    raise AssertionError("no kong was made")


def test_revealed_dora_indicators_stay_put_and_no_tile_is_lost():
    game = RiichiGame()
    state = after_a_kong(game)
    env, seat = state.env, game.movers(state)[0]
    places = [env.wall.index(tile) for tile in env.dora_indicators]
    redrawn, resampled = game.copy(state), game.copy(state)
    game.redraw(redrawn, 1)
    game.resample(resampled, seat, 1)
    for other in (redrawn.env, resampled.env):
        assert other.wall != env.wall
        assert [other.wall[place] for place in places] == env.dora_indicators
        assert set(other.wall).union(*other.hands) == set(env.wall).union(*env.hands)
        assert other.hands[seat] == env.hands[seat]
    assert redrawn.env.hands == env.hands != resampled.env.hands


def test_the_efficiency_policy_wins_hands_that_random_play_does_not():
    def big_wins(policy):
        simulator = load_simulator("riichi", policy)
        simulator.policy.play(games := simulator.env.reset(keys(0, 120), keys(1, 120)))
        return (games.standing().total > 3).mean()

    assert big_wins("rules") > 0.1 > 0.02 > big_wins("random")


def test_it_keeps_the_contract_and_gives_a_ceiling():
    assert valuebench.check("riichi").passed
    result = ceiling("riichi", games=6, replays=2, snapshots=2, workers=1)
    assert result.noise_variance.value > 0
    assert result.oracle_gain is not None
