"""Measures the guess at an opponent's list, as the share of a deck's unseen cards that it gets right.

    python tools/guess_trial.py DECK...    # lists that the guess does not know
    python tools/guess_trial.py            # each shipped list, with that list left out of those it knows

The cards that are seen are drawn at random, in the numbers that a game has shown by each turn.
"""

import sys
import time
from collections import Counter
from random import Random

import numpy as np

from valuebench.games.ptcg.belief.guessing import DeckGuesser
from valuebench.games.ptcg.decks.deck import load_decks, shipped_decks

SEEN = (2, 5, 10, 15, 20, 30)
TRIALS = 10


def main() -> None:
    decks, rng = load_decks(sys.argv[1:] or ["all"]), Random(1)
    shares, seconds = np.zeros((len(decks), len(SEEN))), 0.0
    for row, deck in enumerate(decks):
        guesser = DeckGuesser([each.cards for each in shipped_decks() if each.cards != deck.cards])
        for column, count in enumerate(SEEN):
            for _ in range(TRIALS):
                cards, started = rng.sample(deck.cards, len(deck.cards)), time.process_time()
                guesses = guesser.guesses(tuple(sorted(cards[:count])))
                seconds += time.process_time() - started
                unseen = Counter(cards[count:])
                right = [(Counter(each) & unseen).total() for each in guesses.tolist()]
                shares[row, column] += np.mean(right) / unseen.total() / TRIALS
    margins = 1.96 * shares.std(0) / max(len(decks) - 1, 1) ** 0.5
    for count, share, margin in zip(SEEN, shares.mean(0), margins, strict=True):
        print(f"{count:2} cards seen: {share:.1%} ± {margin:.1%}")
    print(f"A new set of cards took {1e6 * seconds / shares.size / TRIALS:.0f} µs.")


if __name__ == "__main__":
    main()
