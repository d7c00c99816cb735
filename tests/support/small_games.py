"""Plain classes whose best play is known, for searches."""


class Heap:
    """Seats take 1 to 3 stones in turn, and whoever takes the last one wins."""

    seats, actions, perfect_information, only_wins_count, future_chance = 2, 3, True, True, False
    first = 6

    def __init__(self, rng):
        self.stones, self.seat = self.first, 0

    def to_move(self):
        return self.seat if self.stones else None

    def legal(self):
        return range(min(3, self.stones))

    def step(self, action, rng):
        self.stones, self.seat = self.stones - action - 1, 1 - self.seat

    def returns(self, seat):
        return 0 if self.stones else 1 if seat != self.seat else -1

    def observe(self, seat):
        return [self.stones]


class Longshot:
    """Seat 0 settles for a draw, or takes a bet that it wins one time in four."""

    seats, actions, perfect_information, only_wins_count = 2, 2, True, True

    def __init__(self, rng):
        self.result = None

    def to_move(self):
        return 0 if self.result is None else None

    def legal(self):
        return [0, 1]

    def step(self, action, rng):
        self.result = action * (1 if rng.random() < 0.25 else -1)

    def returns(self, seat):
        return (self.result or 0) * (1 - 2 * seat)

    def observe(self, seat):
        return [0]


class Guess:
    """Each seat names a card of six that the other holds, and then the deck's top card. A hit pays 1."""

    seats, actions, return_range = 2, 6, (-2, 2)

    def __init__(self, rng):
        self.deck = rng.sample(range(6), 6)
        self.hands, self.guesses, self.drawn = [self.deck.pop(), self.deck.pop()], [], None

    def to_move(self):
        return len(self.guesses) % 2 if self.drawn is None else None

    def legal(self):
        return range(6)

    def step(self, action, rng):
        self.guesses.append(action)
        if len(self.guesses) == 4:
            self.drawn = self.deck.pop()

    def hits(self, seat):
        return (self.guesses[seat] == self.hands[1 - seat]) + (self.guesses[2 + seat] == self.drawn)

    def returns(self, seat):
        return 0 if self.drawn is None else self.hits(seat) - self.hits(1 - seat)

    def observe(self, seat):
        return [self.hands[seat], len(self.guesses)]

    def copy(self):
        twin = object.__new__(type(self))
        twin.deck, twin.hands, twin.guesses, twin.drawn = (
            [*self.deck],
            [*self.hands],
            [*self.guesses],
            self.drawn,
        )
        return twin

    def redraw(self, rng):
        self.deck.sort()
        rng.shuffle(self.deck)

    def resample(self, seat, rng):
        self.deck.append(self.hands[1 - seat])
        self.redraw(rng)
        self.hands[1 - seat] = self.deck.pop()
