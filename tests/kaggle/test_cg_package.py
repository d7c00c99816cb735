"""What an agent gets when it reaches for more of `cg` than the search functions."""

import pytest

import valuebench
from support.kaggle_agents import agent_folder, play_one_game, write_files
from support.ptcg_play import needs_official
from valuebench.kaggle.official.library import library

# It searches through the library itself, and forfeits unless that shows it its own prompt and a next one.
RAW_SEARCH = """
import ctypes, json, cg.api
from cg.sim import lib
if obs.select.context == SelectContext.MAIN:
    blob, cards = obs.search_begin_input.encode(), (ctypes.c_int * 60)(*DECK)
    state = json.loads(lib.SearchBegin(cg.api.agent_ptr, blob, len(blob), *[cards] * 6, 0))["state"]
    assert to_observation_class(state["observation"]).select == obs.select
    root = search_begin(obs, DECK, DECK, DECK, DECK, DECK, [])
    reply = lib.SearchStep(cg.api.agent_ptr, root.searchId, (ctypes.c_int * 1)(0), 1)
    assert json.loads(reply)["state"]["searchId"] > root.searchId
    lib.SearchEnd(cg.api.agent_ptr)
"""
OWN_SDK = {
    "cg/__init__.py": "",
    "cg/sim.py": "raise ImportError('This library is of another version.')",
    "cg/api.py": "from .sim import lib\ndef search_drop():\n    lib.SearchEnd(agent_ptr)\n    return 7",
    "cg/utils.py": "SEVEN = 7",
}


def catching(use):
    return f"try:\n    {use}\nexcept BaseException:\n    pass"


@needs_official
def test_on_the_official_engine_the_library_is_the_real_one():
    shard = play_one_game(agent_folder("raw", RAW_SEARCH), is_official=True)
    assert shard["forfeit"].tolist() == [""]
    assert shard["decisions"][0] > 10


@needs_official
def test_on_the_official_engine_the_rest_comes_from_the_wheel_or_the_folder():
    body = """
    from cg import api, game, utils
    assert api.search_drop() == utils.SEVEN == 7
    assert game.battle_start(DECK, DECK)[0]["select"]["context"] == SelectContext.IS_FIRST
    game.battle_finish()
    assert not hasattr(api, "in_no_sdk")
    """
    folder = write_files(agent_folder("whole", body), OWN_SDK)
    assert play_one_game(folder, is_official=True)["forfeit"].tolist() == [""]


@pytest.mark.parametrize(
    ("use", "named"),
    [
        ("from cg.sim import lib; lib.SearchBegin", r"cg\.sim\.lib\.SearchBegin, .* --engine official"),
        ("lib.AgentStart()", r"cg\.sim\.lib\.AgentStart"),
        ("import cg.api; hasattr(cg.api, 'agent_ptr')", r"cg\.api\.agent_ptr, .* --engine official"),
        ("from cg.game import battle_start; battle_start(DECK, DECK)", r"cg\.game\.battle_start"),
        ("from cg.sim import Battle", r"cg\.sim\.Battle"),
        ("from cg.api import search_drop", r"cg\.api\.search_drop, which we do not supply"),
        ("import cg.utils", r"cg\.utils, which we do not supply"),
        ("os.wait() if os.fork() else lib.SearchEnd", r"cg\.sim\.lib\.SearchEnd"),
    ],
)
def test_on_ours_it_is_refused_by_name_though_the_agent_would_play_on(use, named):
    with pytest.raises(valuebench.ValuebenchError, match=f"The agent in sly uses {named}"):
        valuebench.match("ptcg", agent_folder("sly", catching(use)), "random", games=1, progress=False)


@needs_official
def test_a_library_that_the_agent_loads_by_itself_is_refused_on_ours():
    folder = agent_folder("own", catching(f"import ctypes; ctypes.CDLL({library()._name!r}).SearchBegin"))
    with pytest.raises(valuebench.ValuebenchError, match="uses SearchBegin"):
        play_one_game(folder)
    assert play_one_game(folder, is_official=True)["forfeit"].tolist() == [""]


@needs_official
def test_what_nobody_supplies_is_refused_on_the_official_engine_too():
    with pytest.raises(valuebench.ValuebenchError, match=r"uses cg\.utils, .* own cg in its folder"):
        play_one_game(agent_folder("sly", catching("import cg.utils")), is_official=True)


def test_card_tables_without_the_wheel_are_refused(monkeypatch):
    hiding = write_files(
        "hiding", {"sitecustomize.py": "import sys; sys.modules['kaggle_environments'] = None"}
    )
    monkeypatch.setenv("PYTHONPATH", str(hiding), prepend=":")
    with pytest.raises(valuebench.ValuebenchError, match=r"uses cg\.api\.all_card_data, .* pip install"):
        play_one_game(agent_folder("reader", catching("all_card_data()")))


def test_an_import_that_is_never_used_is_no_reason_to_refuse():
    body = f"""
from cg.sim import lib
from cg.game import battle_start
from cg.utils import SEVEN
import inspect, cg.api
inspect.getmodule(choose), inspect.getmembers(cg.api), repr(lib)
{catching("import cg.in_no_sdk")}
"""
    assert play_one_game(write_files(agent_folder("idle", body), OWN_SDK))["forfeit"].tolist() == [""]
