"""Plays unpacked bundles through `kaggle_environments`, and counts all that goes wrong.

    python tools/kaggle_trial.py FOLDER... [--against random] [--matches 10] [--bo 1] [--bank 600]

It imports nothing of ours, so that it can run where only Kaggle's package is. It prints one line of JSON.
"""

import argparse
import json
import random
import sys
from collections import Counter
from pathlib import Path

from kaggle_environments import make
from kaggle_environments.envs.cabt import cabt


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--against", help="One of Kaggle's own agents. Default: another of the folders.")
    parser.add_argument("--matches", type=int, default=10)
    parser.add_argument("--bo", type=int, default=1)
    parser.add_argument("--bank", type=float, default=600)
    given = parser.parse_args()
    mains = [str(folder.resolve() / "main.py") for folder in given.folders]
    statuses, totals, least_left = Counter[str](), Counter[str](), given.bank
    cabt.specification["observation"]["remainingOverageTime"] = given.bank
    for number in range(given.matches):
        agents = [random.choice(mains), given.against or random.choice(mains)][:: -1 if number % 2 else 1]
        env = make("cabt", {"bo": given.bo})
        assert env.state[0].observation.remainingOverageTime == given.bank
        env.run(agents)
        statuses.update(each.status for each in env.state)
        totals["games"] += sum(getattr(env, "result", ()))
        for seat in (seat for seat, agent in enumerate(agents) if agent in mains):
            logs = [step[seat] for step in env.logs if len(step) > seat and step[seat]]
            totals["decisions"] += len(logs) - 1
            totals["off_track"] += sum("off track" in log["stderr"] for log in logs)
            totals["search_failures"] += sum("search failed" in log["stderr"] for log in logs)
            for log in (log for log in logs if "search failed" in log["stderr"]):
                print(f"After {log['duration']:.2f} s, {log['stderr']}", file=sys.stderr)
            totals["matches_won"] += env.state[seat].reward == 1
            least_left = min(least_left, *(step[seat].observation.remainingOverageTime for step in env.steps))
    print(
        json.dumps({"matches": given.matches, **totals, "statuses": statuses, "least_bank_left": least_left})
    )
    return int(set(statuses) != {"DONE"} or not totals["decisions"])


if __name__ == "__main__":
    sys.exit(main())
