class HighCard:
    """Each seat holds one of six cards. At the end seat 0 gains its own and a drawn one, less seat 1's."""

    seats, actions, exact_under_random_play = 2, 2, True

    def __init__(self, rng):
        self.deck = rng.sample(range(6), 6)
        self.hands, self.bets, self.drawn = [self.deck.pop(), self.deck.pop()], [], None

    def to_move(self):
        return len(self.bets) % 2 if self.drawn is None else None

    def legal(self):
        return [0, 1]

    def step(self, action, rng):
        self.bets.append(action)
        if len(self.bets) == 3:
            self.drawn = self.draw()

    def draw(self):
        return self.deck.pop()

    def returns(self, seat):
        return 0 if self.drawn is None else (self.hands[0] + self.drawn - self.hands[1]) * (1 - 2 * seat)

    def observe(self, seat):
        return [self.hands[seat], len(self.bets)]

    def redraw(self, rng):
        rng.shuffle(self.deck)

    def resample(self, seat, rng):
        self.deck.append(self.hands[1 - seat])
        rng.shuffle(self.deck)
        self.hands[1 - seat] = self.deck.pop()
