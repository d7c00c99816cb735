"""The documented rules again, as a plain generator over lists. It shares no code with the package."""

from support.mahjong_solver import FLOWER, best_fan, is_complete

KONG, CHOW, PUNG, CLAIM_KONG, WIN, PASS = 34, 68, 71, 72, 73, 74


class HandOverError(Exception):
    pass


class Referee:
    """`play()` yields (seat, legal actions) and is sent each choice. `wall` is drawn from its end."""

    def __init__(self, wall, dealer, round_wind, dead_wall=16):
        self.wall, self.dealer, self.round_wind, self.dead_wall = list(wall), dealer, round_wind, dead_wall
        self.hands, self.melds, self.kongs, self.flowers, self.rivers = (
            [[] for _ in range(4)] for _ in range(5)
        )
        self.payoffs, self.events = [0] * 4, set()

    @property
    def live(self):
        return len(self.wall) - self.dead_wall

    def pay(self, winner, payers, fan):
        for payer in payers:
            amount = 1 + fan + (self.dealer in (winner, payer))
            self.payoffs[payer] -= amount
            self.payoffs[winner] += amount
        raise HandOverError

    def draw(self, seat, replacement=False):
        if self.live == 0:
            self.events.add("exhausted")
            raise HandOverError
        tile = self.wall.pop(0 if replacement else -1)
        if tile < FLOWER:
            self.hands[seat].append(tile)
            return tile, replacement
        self.flowers[seat].append(tile)
        held = [len(flowers) for flowers in self.flowers]
        if sum(held) == 8 and max(held) >= 7:
            winner = held.index(max(held))
            self.pay(winner, [held.index(1)] if 1 in held else {0, 1, 2, 3} - {winner}, 8)
        return self.draw(seat, replacement=True)

    def win(self, seat, tile, payers, how):
        untouched = not any(self.melds) and not any(self.kongs) and not self.rivers[seat]
        flags = {"first": untouched, "dealer": seat == self.dealer, "last": self.live == 0}
        how = how | {name for name, holds in flags.items() if holds}
        self.events |= how
        hand = (self.hands[seat], tile, self.melds[seat], self.kongs[seat], self.flowers[seat])
        self.pay(seat, payers, best_fan(*hand, (seat - self.dealer) % 4, self.round_wind, how))

    def claim_options(self, seat, source, tile, only_win):
        hand = self.hands[seat]
        options = {WIN: ()} if is_complete([*hand, tile]) else {}
        if not only_win:
            options |= {
                action: (tile,) * size
                for action, size in ((PUNG, 3), (CLAIM_KONG, 4))
                if hand.count(tile) >= size - 1
            }
            for place in range(3 if seat == (source + 1) % 4 and tile < 27 else 0):
                chow = tuple(range(tile - place, tile - place + 3))
                if all(member // 9 == tile // 9 and (member == tile or member in hand) for member in chow):
                    options[CHOW + place] = chow
        return options

    def offer(self, source, tile, robbing):
        answers = []
        for seat in [(source + offset) % 4 for offset in (1, 2, 3)]:
            if options := self.claim_options(seat, source, tile, robbing or self.live == 0):
                action = yield seat, sorted([*options, PASS])
                if action != PASS:
                    answers.append((seat, action, options[action]))
        if len(answers) > 1:
            self.events.add("contested")
        for actions in ([WIN], [PUNG, CLAIM_KONG], range(CHOW, PUNG)):
            for seat, action, meld in answers:
                if action == WIN:
                    self.win(seat, tile, [source], {"robbed"} if robbing else set())
                if action in actions and not any(answer[1] == WIN for answer in answers):
                    return seat, meld
        return None

    def play(self):
        try:
            yield from self._play()
        except HandOverError:
            return

    def _play(self):
        for seat in range(self.dealer, self.dealer + 4):
            for _ in range(16):
                self.draw(seat % 4)
        seat = self.dealer
        drawn = self.draw(seat)
        while True:
            hand, melds = self.hands[seat], self.melds[seat]
            legal = set(hand)
            if drawn and self.live:
                legal |= {KONG + tile for tile in hand if hand.count(tile) == 4 or (tile,) * 3 in melds}
            if drawn and is_complete(hand):
                legal.add(WIN)
            action = yield seat, sorted(legal)
            tile = drawn[0] if action == WIN else action % KONG
            hand.remove(tile)
            if action == WIN:
                self.win(seat, tile, {0, 1, 2, 3} - {seat}, {"self", "replacement"} if drawn[1] else {"self"})
            elif action >= KONG:
                if (tile,) * 3 in melds:
                    self.events.add("added kong")
                    yield from self.offer(seat, tile, robbing=True)
                    melds[melds.index((tile,) * 3)] = (tile,) * 4
                else:
                    self.events.add("concealed kong")
                    hand[:] = [other for other in hand if other != tile]
                    self.kongs[seat].append((tile,) * 4)
                drawn = self.draw(seat, replacement=True)
            else:
                self.rivers[seat].append(tile)
                seat, drawn = yield from self._after_discard(seat, tile)

    def _after_discard(self, source, tile):
        claim = yield from self.offer(source, tile, robbing=False)
        if claim is None:
            return (source + 1) % 4, self.draw((source + 1) % 4)
        seat, meld = claim
        self.hands[seat].append(tile)
        for member in meld:
            self.hands[seat].remove(member)
        self.melds[seat].append(meld)
        self.events.add("open kong" if len(meld) == 4 else "pung" if meld[0] == meld[1] else "chow")
        return seat, self.draw(seat, replacement=True) if len(meld) == 4 else None
