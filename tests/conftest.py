import pytest
from hypothesis import settings

import valuebench
from valuebench.engine.compiler import engine_for

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _work_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def mahjong():
    return engine_for(valuebench.load_game("mahjong"))


@pytest.fixture(scope="session")
def ptcg():
    return engine_for(valuebench.load_game("ptcg"))


@pytest.fixture(scope="session")
def leduc():
    return engine_for(valuebench.load_game("leduc"))


def pytest_collection_modifyitems(items):
    """The longest test goes first, or the other workers would end up waiting for it."""
    items.sort(key=lambda item: "test_every_interval_covers" not in item.name)
