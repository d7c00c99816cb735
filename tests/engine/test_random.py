from itertools import permutations

import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from valuebench.engine.contract import State
from valuebench.engine.layout import zeros
from valuebench.engine.random import KEY_LIMIT, below, derive, derive_keys, shuffle

compiled_derive = numba.njit(lambda key, counter: derive(key, counter))
keys = st.integers(0, KEY_LIMIT - 1)


def test_keys_are_splitmix64():
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [derive(0, counter) for counter in range(3)] == [value >> 1 for value in published]


@given(keys, st.integers(0, 2**40), st.integers(0, 2**40))
def test_python_numpy_and_compiled_keys_agree(key, first, second):
    expected = derive(derive(key, first), second)
    assert (
        derive_keys(key, first, second)[0] == expected == compiled_derive(compiled_derive(key, first), second)
    )


@given(keys, st.integers(1, 2**20))
def test_draws_stay_in_range(key, count):
    assert 0 <= below(key, count) < count


def test_neighbouring_seeds_and_paths_share_no_key():
    seed, game, replay = np.indices((40, 40, 40)).reshape(3, -1)
    assert len(np.unique(derive_keys(seed, game, replay))) == 40**3


def test_every_order_of_a_shuffle_is_equally_likely():
    @numba.njit
    def shuffle_rows(states, rows):
        for index in range(len(rows)):
            shuffle(states[index], rows[index], 4)

    states, rows = zeros(State, 24_000), np.tile(np.arange(4), (24_000, 1))
    states["chance_key"] = np.arange(24_000)
    shuffle_rows(states, rows)
    assert (
        stats.chisquare([(rows == order).all(axis=1).sum() for order in permutations(range(4))]).pvalue
        > 0.001
    )
