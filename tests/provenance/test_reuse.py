"""After an edit, a call gives what a new folder and an empty cache would. Without one, work is reused."""

import functools
import importlib
import sys
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save_file

import valuebench
from support.running import ceiling
from valuebench import GameError, RunError, ValuebenchError

# It pays PAY once in 5,000 steps, which no probe game meets.
RARE = """
{head}
class Game:
    seats, actions, perfect_information = 1, 1, True
    def __init__(self, rng): self.steps = self.total = 0
    def copy(self):
        other = Game(None)
        other.steps, other.total = self.steps, self.total
        return other
    def to_move(self): return None if self.steps == 2 else 0
    def legal(self): return [0]
    def step(self, action, rng):
        self.steps += 1
        self.total += rng.random()
        if rng.random() < 1 / 5000:
            {late}
            self.total += PAY
    def returns(self, seat): return self.total
    def observe(self, seat): return [self.steps]
"""


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def relink(value):
    write(f"version{value}/pay.txt", str(value))
    Path("latest").unlink(missing_ok=True)
    Path("latest").symlink_to(f"version{value}")


def write_helper(value):
    write("rates.py", f"PAY = {value}")


WAYS = {
    "import": ("from rates import PAY", "", write_helper),
    "subfolder": ("from more.rates import PAY", "", lambda value: write("more/rates.py", f"PAY = {value}")),
    "late import": ("", "from rates import PAY", write_helper),
    "late import by name": ("import importlib", "PAY = importlib.import_module('rates').PAY", write_helper),
    "array": ("import numpy; PAY = numpy.load('pay.npy')", "", lambda value: np.save("pay.npy", value)),
    "late array": (
        "import numpy",
        "PAY = numpy.load('pay' + '.npy'[:9])",
        lambda value: np.save("pay.npy", value),
    ),
    "late, through a link": (
        "import os",
        "PAY = int(open(os.path.join('latest', 'pay.txt')).read())",
        relink,
    ),
    "late, by a compiled library": (
        "from safetensors.numpy import load_file",
        "PAY = load_file('pay.safetensors')['pay'][0]",
        lambda value: save_file({"pay": np.array([value])}, "pay.safetensors"),
    ),
}


def measure(**options):
    return ceiling("game.py:Game", **{"games": 1500, "replays": 4, "workers": 1} | options)


@pytest.mark.parametrize(("way", "workers"), [*((way, 1) for way in WAYS), ("late, through a link", 2)])
def test_an_edit_to_anything_that_a_game_reads_gives_a_new_result(way, workers, capsys):
    head, late, save = WAYS[way]
    write("game.py", RARE.format(head=head, late=late))
    size = {"workers": workers, "games": 1500 * workers**2}
    save(100)
    first = measure(**size)
    assert "Reusing" not in capsys.readouterr().err
    assert measure(**size).seconds == first.seconds
    assert "Reusing the finished work" in capsys.readouterr().err
    save(900)
    second = measure(**size)
    assert "Reusing" not in capsys.readouterr().err
    assert second.mean_return == measure(out="new", **size).mean_return != first.mean_return


def test_in_a_named_folder_the_earlier_work_is_set_aside_whole(capsys):
    write("game.py", RARE.format(head="from rates import PAY", late=""))
    write_helper(100)
    first = measure(out="run")
    write_helper(900)
    assert measure(out="run").mean_return != first.mean_return
    assert "Starting anew" in capsys.readouterr().err
    assert valuebench.analyze("run/earlier-1").mean_return == first.mean_return
    write_helper(100)
    assert measure(out="run/earlier-1").seconds == first.seconds


def test_a_file_that_changes_in_mid_run_stops_it():
    late = "PAY = int(open('pay').read()); os.system('echo 1 >> pay.new; wc -l < pay.new > pay')"
    write("game.py", RARE.format(head="import os", late=late))
    write("pay", "0")
    with pytest.raises(RunError, match="pay changed while the run was using it"):
        measure()


def test_a_log_that_the_game_writes_is_no_input(capsys):
    head = "PAY = 1\nwith open('game.log', 'a') as log: log.write('loaded')"
    write("game.py", RARE.format(head=head, late="with open('game.log', 'a') as log: log.write('paid')"))
    assert measure().seconds == measure().seconds
    assert "Reusing" in capsys.readouterr().err


def test_an_object_with_no_provable_identity_starts_anew(capsys):
    (box := threading.local()).lean = 1

    def policy(observations, masks):
        return masks if box else None

    runs = [ceiling("leduc", policy=policy, games=50) for _ in range(2)]
    assert "since your code holds a _thread._local" in capsys.readouterr().err
    assert (runs[1].out / "earlier-1" / "result.json").exists()


AGENT = """
import numpy as np
{head}
def act(observations, masks):
    {late}
    return np.array(model.WEIGHTS) * masks
"""


@pytest.mark.parametrize(
    ("head", "late", "place"),
    [
        ("import model", "", ""),
        ("", "import model", ""),
        ("from lib import model", "", "lib"),
        ("import os, sys; sys.path.append(os.path.dirname(__file__) + '/lib')", "import model", "lib"),
    ],
)
def test_two_agents_each_get_their_own_helper(head, late, place, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    weights = {"v1": [0.0, 1.0, 3.0], "v2": [50.0, 1.0, 0.1]}
    for name, each in weights.items():
        write(f"{name}/agent.py", AGENT.format(head=head, late=late))
        write(Path(name, place, "model.py"), f"WEIGHTS = {each}")
    direct = [lambda _, masks, each=each: np.array(each) * masks for each in weights.values()]
    played = valuebench.match("leduc", "v1/agent.py:act", "v2/agent.py:act", progress=False)
    assert played.mean_return == valuebench.match("leduc", *direct, progress=False).mean_return
    assert played.mean_return.low > 0.5


def test_the_callers_own_module_is_neither_used_nor_replaced(monkeypatch):
    write("own_rates.py", "PAY = 100")
    write("game.py", RARE.format(head="from own_rates import PAY", late=""))
    monkeypatch.syspath_prepend(Path.cwd())
    mine, first = importlib.import_module("own_rates"), measure()
    write("own_rates.py", "PAY = 900")
    assert measure().mean_return != first.mean_return
    assert sys.modules.pop("own_rates") is mine


@pytest.mark.parametrize("command", ["match", "gauntlet"])
def test_a_rare_change_to_a_policy_is_another_run(command):
    def play(stake):
        folds = (
            f"(valuebench.load_game('leduc').unpack(observations).opponent_stake >= {stake}) & masks[:, 0]"
        )
        write(
            "agent.py",
            f"import valuebench\ndef act(observations, masks):\n    masks[{folds}, 1:] = 0\n    return masks",
        )
        agents = ("agent.py:act", "random")
        played = getattr(valuebench, command)(
            "leduc", *(agents if command == "match" else [agents]), games=4000, progress=False
        )
        return played.out, (played.out / "result.json").read_text()

    (one, first), (other, second) = play(13), play(14)
    assert one != other
    assert first != second


COMPILED = """
import sys
from valuebench.contract import GAME_OVER, I16, Game, Record, State, compiled, roll
from parts.rates import PAY
from parts.more import bonus

class S(State):
    won: I16
    deck: I16
class View(Record):
    seat: I16
@compiled
def start(state, tables): {start}
@compiled
def legal(state, tables, actions):
    actions[0] = 0
    return 1
@compiled
def step(state, tables, action):
    state.won, state.seat = PAY + bonus() + roll(state, 2) + state.deck, GAME_OVER
@compiled
def returns(state, seat): return state.won
@compiled
def turn(state): return 1
@compiled
def observe(state, tables, seat, oracle, view): pass
GAME = Game(name="pay", rules=sys.modules[__name__], state=S, view=View, seats=1, actions=1)
"""


def write_compiled(pay=0, bonus=0, start="pass"):
    write("game.py", COMPILED.format(start=start))
    write("parts/rates.py", f"PAY = {pay}")
    write(
        "parts/more.py", f"from valuebench.contract import compiled\n@compiled\ndef bonus(): return {bonus}"
    )


def paid(game="game.py:GAME"):
    return int(ceiling(game, games=50, workers=1).mean_return.value)


def test_compiled_code_follows_its_constants_and_callees_and_survives_damage(monkeypatch):
    monkeypatch.setenv("VALUEBENCH_CACHE", str(Path("cache").resolve()))
    for pay, bonus in ((10, 0), (20, 0), (20, 5), (10, 0)):
        write_compiled(pay, bonus)
        assert paid() == pay + bonus
    assert len([*Path("cache").iterdir()]) == 3

    for path in Path("cache").glob("*/*/*locate_rows*.nbc"):
        path.write_bytes(path.read_bytes()[:-999] + bytes(999))
    for path in Path("cache").glob("*/*/*start_rows*.nbi"):
        path.write_bytes(b"damaged")
    assert paid() == 10

    game = valuebench.api.files.load_from_file("game.py:GAME")
    assert paid(game) == 10
    game.rules.PAY = 30
    with pytest.raises(GameError, match="`step` uses has changed since it was compiled"):
        paid(game)


def test_a_compiled_game_that_samples_at_its_start_needs_a_redraw_or_a_declaration():
    write_compiled(start="state.deck = roll(state, 9)")
    with pytest.raises(GameError, match=r"when it is set up \(deck\), and has no `redraw`"):
        paid()
    assert valuebench.check("game.py:GAME", future_chance=False, progress=False).passed


def test_a_read_only_cache_is_used_or_the_way_out_is_named(leduc, monkeypatch):
    from valuebench.engine import cache, compiler

    def refuse(**options):
        raise PermissionError(13, "Permission denied")

    folder = compiler.cache_folder(leduc.game)
    # Permissions would not bind root.
    monkeypatch.setattr(cache, "tempfile", SimpleNamespace(TemporaryFile=refuse, mkdtemp=tempfile.mkdtemp))
    monkeypatch.setattr(compiler, "writable", functools.cache(cache.writable.__wrapped__))
    assert compiler.cache_folder(leduc.game) != folder
    assert compiler.Engine(leduc.game).kernel("advance_rows").stats.cache_hits
    monkeypatch.setenv("VALUEBENCH_CACHE", "empty")
    with pytest.raises(ValuebenchError, match="Set VALUEBENCH_CACHE to a folder that you can write to"):
        compiler.Engine(leduc.game)


def test_the_shipped_weights_carry_a_checksum():
    from valuebench.nets.stored import read_arrays

    damaged = bytearray(valuebench.load_game("ptcg").weights.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    Path("damaged.safetensors").write_bytes(damaged)
    with pytest.raises(ValuebenchError, match="checksum"):
        read_arrays(Path("damaged.safetensors"))
