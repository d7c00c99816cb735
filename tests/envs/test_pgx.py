import pytest

from support import spiel_exact
from support.running import assert_close, ceiling
from valuebench import ValuebenchError
from valuebench.envs import pgx


def test_kuhn_matches_openspiels_two_seats_together():
    """pgx draws who begins. The first player decides 1.25 times a game, and the second once."""
    first, second = (spiel_exact.exact_values("kuhn_poker", seat=seat)["flip_rate"] for seat in (0, 1))
    result = ceiling("pgx:kuhn_poker", games=4000, replays=4)
    assert_close(result.flip_rate, (1.25 * first + second) / 2.25)
    assert result.regime == "concealment"


def test_a_board_game_is_deterministic():
    assert ceiling("pgx:tic_tac_toe", games=100).regime == "deterministic"


def test_leducs_public_card_is_dealt_anew():
    """Calls lead to a showdown. In 4 deals of 5 the ranks differ, and the lower pairs 1 time in 4."""

    def calls(observations, masks):
        return masks * [1, 0, 0]

    result = ceiling("pgx:leduc_holdem", policy=calls, positions="move:1", games=2000, replays=8)
    assert result.regime_candidates[-1] == "mixed"
    assert_close(result.noise_variance, 4 / 5 * (1 - 0.5**2))


def test_a_deck_dealt_in_advance_is_refused_where_we_cannot_deal_it_anew(monkeypatch):
    monkeypatch.setattr(pgx, "_DECKS", {})
    with pytest.raises(ValuebenchError, match="deck is dealt in advance"):
        ceiling("pgx:leduc_holdem")


@pytest.mark.slow
def test_rewards_in_mid_game_are_summed_and_discounted():
    whole, near = (ceiling("pgx:2048", games=12, replays=2, discount=discount) for discount in (1, 0.5))
    assert whole.mean_return.value > 200 > 50 > near.mean_return.value > 0
    assert whole.flip_rate is None


def test_a_seed_gives_the_same_bytes_on_any_number_of_workers():
    one, two = (
        ceiling("pgx:kuhn_poker", games=400, workers=workers, out=f"on-{workers}") for workers in (1, 2)
    )
    assert one.table.read_bytes() == two.table.read_bytes()
