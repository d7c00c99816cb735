"""Files of weights."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import valuebench
from support.networks import QUIET, dense_net, random_net
from valuebench.api.searches import build_search
from valuebench.nets.stored import load_net, save_net, write_arrays


@pytest.mark.parametrize("make", [random_net, dense_net])
@pytest.mark.parametrize("is_shared", [False, True])
def test_weights_come_back_as_they_were_saved(leduc, make, is_shared):
    net = replace(make(leduc.game), recipe={"games": 3})
    net = replace(net, critic=random_net(leduc.game).policy) if make is dense_net else net
    net = replace(net, critic=net.policy) if is_shared and make is random_net else net
    save_net(Path("net.safetensors"), net)
    back = load_net(leduc.game, Path("net.safetensors"))
    assert (back.recipe, back.critic is back.policy) == (net.recipe, net.critic is net.policy)
    for ours, theirs in ((net.policy, back.policy), (net.critic, back.critic)):
        assert (ours.shape, ours.sight, ours.unit) == (theirs.shape, theirs.sight, theirs.unit)
        assert all((ours.weights[name] == each).all() for name, each in theirs.weights.items())


class Bomb:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def spoilt(change, make=random_net):
    def write(path, game):
        description, arrays = make(game).serialize()
        change(about := json.loads(description), arrays)
        write_arrays(path, json.dumps(about), arrays)

    return write


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path, game: None, "no file of weights"),
        (lambda path, game: path.write_bytes(pickle.dumps(Bomb())), "no safetensors file"),
        (lambda path, game: save_file({"x": np.ones(2)}, path), "not from `valuebench train`"),
        (spoilt(lambda about, arrays: about.update(format=3)), "newer valuebench"),
        (spoilt(lambda about, arrays: about.update(game="go")), "are for go, not leduc"),
        (spoilt(lambda about, arrays: about.update(recipe=3)), "damaged"),
        (spoilt(lambda about, arrays: about["policy"].update(reads="x")), "other features"),
        (spoilt(lambda about, arrays: about["policy"]["reads"].update(gone=[3, 0])), "other features"),
        (spoilt(lambda about, arrays: about["policy"]["shape"].update(layers=10**9)), "damaged"),
        (spoilt(lambda about, arrays: about["critic"]["shape"].update(trunk=5)), "damaged"),
        (spoilt(lambda about, arrays: arrays["critic.heads.bias"].fill(np.nan)), "NaN"),
        (spoilt(lambda about, arrays: about["policy"].update(sight=1)), "sees hidden cards"),
        (spoilt(lambda about, arrays: arrays["policy.rows"].fill(10**6)), "damaged"),
        (spoilt(lambda about, arrays: about["policy"].update(reads="x"), dense_net), "other features"),
        (spoilt(lambda about, arrays: about["critic"]["shape"].update(trunk=5), dense_net), "damaged"),
    ],
)
def test_bad_weights_are_refused_and_never_run(leduc, write, message):
    write(Path("net.safetensors"), leduc.game)
    with pytest.raises(valuebench.WeightsError, match=message):
        valuebench.match("leduc", "argmax:evaluator=net.safetensors", "rules", games=2, **QUIET)
    assert not Path("unpickled").exists()


def test_a_run_is_found_by_its_own_spelling_and_never_taken_for_the_shipped_weights(ptcg):
    for name in ("MyRun", "alphamon"):
        Path(name).mkdir()
        save_net(Path(name, "best.safetensors"), random_net(ptcg.game))

    def digest(name):
        return build_search(valuebench.agent(name), ptcg).simulations.evaluator.net.digest

    assert digest("argmax:evaluator=MyRun") == digest("argmax:evaluator=./alphamon") != digest("argmax")
    with pytest.raises(valuebench.WeightsError, match="names both"):
        digest("argmax:evaluator=alphamon")
