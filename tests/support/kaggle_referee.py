"""Says which agents forfeit in the real `kaggle_environments`. It is a script, and imports nothing of ours.

Each folder that it is given plays one game, in a fork of its own, and from inside that folder.
"""

import json
import os
import sys
from pathlib import Path

from kaggle_environments import make


def finishes(folder):
    os.chdir(folder)
    environment = make("cabt", {"bo": 1})
    environment.run([str(folder / "main.py"), "first"])
    return environment.state[0].status == "DONE"


def forfeits(folder):
    """Some faults end Kaggle's runner itself, and those count too."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    status = 1
    try:
        status = int(not finishes(folder))
    finally:
        os._exit(status)


print(json.dumps({Path(folder).name: forfeits(Path(folder)) for folder in sys.argv[1:]}))
