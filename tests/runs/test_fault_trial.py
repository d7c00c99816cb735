import random
import runpy
import sys
from pathlib import Path

import pytest

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "fault_trial.py"))
# Its result counts its starts, so a run that was stopped ends otherwise than an unbroken one.
FORGETFUL = """
import os, signal, sys, time
signal.signal(signal.SIGINT, lambda *_: os._exit(130))
sys.excepthook = lambda *_: os._exit(1)
os.makedirs(sys.argv[-1], exist_ok=True)
with open(sys.argv[-1] + "/result.json", "ab", 0) as file:
    file.write(b"begun")
    print(file=sys.stderr, flush=True)
    time.sleep(0.4)
    file.write(b"ended")
"""


def test_the_trial_catches_a_command_that_does_not_carry_on_rightly():
    with pytest.raises(SystemExit, match="is not as"):
        TOOL["trial"]([sys.executable, "-c", FORGETFUL], Path(), 1, random.Random(0))


@pytest.mark.slow
def test_every_long_command_survives_fifty_kills(capsys):
    TOOL["main"](".")
    assert "'kill -9': 50" in capsys.readouterr().out
