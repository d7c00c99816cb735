"""Equal code and data have one digest, in any process, and any edit gives another."""

import copy
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from valuebench.api.files import load_from_file
from valuebench.provenance.identity import Identity

SOURCE = """
import dataclasses, enum, functools, logging, threading
import numpy as np

RATE, NAMES, TABLE = 0.5, {"a", "b", "c"}, {key: [key, 1] for key in range(3000)}
WEIGHTS, LOCK, LOG = np.zeros((2, 3)), threading.Lock(), logging.getLogger("mine")
with open(__file__) as CLOSED:
    pass

class Suit(enum.Enum):
    CLUBS = 1

@dataclasses.dataclass
class Base:
    bias: int = 2
    @property
    def twice(self): return 2 * self.bias
    @staticmethod
    def limit(): return 21

class Net(Base):
    __slots__ = ("depth",)
    def __call__(self):
        return helper() + scaled() + bound() + RATE + WEIGHTS, NAMES, TABLE, LOCK, LOG, CLOSED, Suit

@functools.cache
def helper(extra=4): return [item + extra for item in (5, 6)]

def scaler(factor): return lambda: factor
scaled, bound = scaler(7), functools.partial(max, 8, 0)
net = Net(9)
net.depth = 10
"""
EDITS = [
    ("0.5", "0.25"),
    ('"c"', '"d"'),
    ("[key, 1]", "[key, 1 + (key == 2999)]"),
    ("(2, 3)", "(3, 2)"),
    ("(2, 3))", "(2, 3), np.int64)"),
    ("CLUBS = 1", "CLUBS = 2"),
    ("2 * self", "3 * self"),
    ("21", "22"),
    ("extra=4", "extra=5"),
    ("item + extra", "item - extra"),
    ("scaler(7)", "scaler(7.0)"),
    ("max, 8", "min, 8"),
    ("Net(9)", "Net(8)"),
    ("depth = 10", "depth = 11"),
]


def identity_of(source):
    Path("net.py").write_text(source)
    return Identity(load_from_file("net.py:net"))


def test_every_edit_gives_another_digest():
    assert identity_of(SOURCE).doubt is None
    digests = [identity_of(SOURCE.replace(*edit)).digest for edit in [("", ""), *EDITS]]
    assert len(set(digests)) == len(digests)


def test_the_digest_is_the_same_in_every_process():
    script = (
        "from valuebench.api.files import load_from_file;"
        "from valuebench.provenance.identity import Identity;"
        "print(Identity(load_from_file('net.py:net')).digest)"
    )
    here = identity_of(SOURCE).digest
    there = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert there.decode().strip() == here


DATA = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text(max_size=3)
    | st.binary(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(DATA, DATA)
def test_data_has_one_digest_exactly_when_it_is_written_alike(one, other):
    assert Identity(one).digest == Identity(copy.deepcopy(one)).digest
    assert repr(one) == repr(other) or Identity(one).digest != Identity(other).digest


def test_an_environment_variable_that_the_code_names_counts(monkeypatch):
    def policy():
        return os.environ["MY_TEMPERATURE"]

    digests = set()
    for value in "121":
        monkeypatch.setenv("MY_TEMPERATURE", value)
        digests.add(Identity(policy).digest)
    assert len(digests) == 2


def test_a_pytorch_module_counts_by_its_weights():
    torch = pytest.importorskip("torch")
    one, other = (torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.ReLU()) for _ in range(2))
    assert Identity(one).doubt is None
    assert Identity(one).digest != Identity(other).digest
    other.load_state_dict(one.state_dict())
    assert Identity(one).digest == Identity(other).digest


def test_an_object_that_cannot_be_read_is_named():
    assert Identity([threading.local()]).doubt == "a _thread._local"
