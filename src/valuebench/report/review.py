"""The page of `review`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from valuebench.judging.judge import Scale
from valuebench.judging.record import Recording
from valuebench.judging.review import GameReview, Moment, Review
from valuebench.report.figures import percent, span
from valuebench.report.page import Finding, Page, Table
from valuebench.report.review_board import viewer_of
from valuebench.stats.estimate import Estimate

_MOST_SWINGS = 4
_MOST_ERRORS = 6
_MOST_NAMED = 4
_HARDLY_KNOWN = 10  # A deck with so many cards that are new to the judge.
_FOOTER = (
    "Intervals are 95%. They cover the noise of the replays, and not the judge's own faults. The chart and "
    "the costs take every hidden card as it lay. The best move is chosen without the cards that the player "
    "had not seen."
)


def review_page(review: Review, recording: Recording) -> Page:
    words = _Words(review)
    origin = f", from version {review.version} of the official engine" if review.version else ""
    tables = [words.player_table(), words.error_table(), words.luck_table(), words.split_table()]
    return Page(
        title=" against ".join(review.teams) if len(review.teams) == 2 else f"A hand of {review.game}",
        headline=words.outcome(review.winner),
        about=[
            review.episode + origin,
            f"{review.decisions:,} decisions, judged by {review.policy} with {review.replays:,} replays, "
            f"seed {review.seed}",
        ],
        findings=[*map(words.story, review.games), words.meaning()],
        notes=notes(review),
        tables=[table for table in tables if table.rows],
        plots=list,
        footer=_FOOTER,
        viewer=viewer_of(review, recording, review.scale, [*map(words.ending, review.games)]),
    )


def notes(review: Review) -> list[str]:
    found = [
        f"Game {game.game} leaves our rules at step {game.departure.step}, and is reviewed up to there. "
        f"What differs: {'; '.join(game.departure.differences)}"
        for game in review.games
        if game.departure
    ]
    for team, unknown in zip(review.teams, review.unknown_cards, strict=False):
        if len(unknown) >= _HARDLY_KNOWN:
            names = ", ".join(name for name, _ in Counter(unknown).most_common(_MOST_NAMED))
            found.append(
                f"The judge hardly knows the deck of {team}: {len(unknown)} of its cards are new to it, "
                f"such as {names}. It may underrate that deck, and take a sound plan for an error. Train a "
                "network on the deck with `valuebench ppo`, and give that as --judge."
            )
    if review.capped_replays:
        found.append(f"{review.capped_replays:,} replays hit the length cap, and count as draws.")
    return found


@dataclass(frozen=True)
class _Words:
    """Puts a review's figures into sentences and tables."""

    review: Review

    @property
    def _scale(self) -> Scale:
        return self.review.scale

    @property
    def _measure(self) -> str:
        return "win probability" if self._scale.is_probability else "expected payoff"

    def _level(self, value: float) -> str:
        return percent(value) if self._scale.is_probability else f"{value:+.2f}"

    def _points(self, change: float, sign: str = "+", more_digits: int = 0) -> str:
        factor, digits = (100, 1) if self._scale.is_probability else (1, 2)
        return f"{factor * change:{sign}z.{digits + more_digits}f}"

    def _within(self, estimate: Estimate, sign: str = "+", more_digits: int = 0) -> str:
        value, margin = self._points(estimate.value, sign, more_digits), estimate.half_width
        return f"{value} ± {self._points(margin, '', more_digits)}"

    def outcome(self, winner: int | None) -> str:
        if winner is None:
            return "unfinished"
        return "a draw" if winner == len(self.review.teams) else f"{self.review.teams[winner]} won"

    def ending(self, game: GameReview) -> str:
        teams = self.review.teams
        endings = {None: "Unfinished", len(teams): "Drawn"} | {
            seat: f"Won by {team}" for seat, team in enumerate(teams)
        }
        forfeit = f", as {teams[game.forfeit.seat]} {game.forfeit.cause}" if game.forfeit else ""
        stop = f" The review stops before step {game.departure.step}." if game.departure else ""
        return f"{endings[game.winner]}{forfeit}.{stop}"

    def _moments(self) -> Iterator[tuple[str, Moment]]:
        """Yield each decision, after the words that say when it was."""
        for game in self.review.games:
            for moment in game.moments:
                place = f"turn {moment.turn}" if moment.turn else "setup"
                yield (
                    f"game {game.game}, " * (len(self.review.games) > 1) + f"{place}, step {moment.step}",
                    moment,
                )

    def _parts(self, game: GameReview) -> list[tuple[str, Estimate]]:
        assert game.split is not None
        choices = zip(self.review.teams, game.split.choices, strict=True)
        forfeit = [("Forfeit", game.split.forfeit)] if game.split.forfeit.half_width else []
        return [
            ("Luck", game.split.luck),
            *((f"Choices of {team}", each) for team, each in choices),
            *forfeit,
        ]

    def story(self, game: GameReview) -> Finding:
        told = self.ending(game)
        if game.split:
            parts = (
                f"{name[0].lower()}{name[1:]} {self._points(part.value)}" for name, part in self._parts(game)
            )
            told += (
                f" The {self._measure} of {self.review.teams[0]} went from "
                f"{self._level(game.split.start.value)} to {self._level(game.split.end.value)}. "
                f"In points: {', '.join(parts)}."
            )
        return Finding(f"Game {game.game}" if len(self.review.games) > 1 else "The game", told)

    def meaning(self) -> Finding:
        inaccuracy, mistake, blunder = (
            self._points(each, "").rstrip("0").rstrip(".") for each in self._scale.thresholds
        )
        return Finding(
            "What the figures mean",
            f"The {self._measure} is that of a position when {self.review.policy} plays on in every seat. A "
            "decision costs what the player's move gave up against the best one found, and luck is what the "
            "draws then did. An error is graded by the smaller of its cost and what the player could have "
            f"expected to lose: from {inaccuracy} points it is an inaccuracy, from {mistake} a mistake, and "
            f"from {blunder} a blunder.",
        )

    def player_table(self) -> Table:
        rows = [
            (
                team,
                self._within(player.mean_loss, "", 1),
                self._within(player.luck),
                *(str(count) for count in player.errors.values()),
            )
            for team, player in zip(self.review.teams, self.review.players, strict=True)
        ]
        headings = ("Player", "Loss per decision", "Luck", "Inaccuracies", "Mistakes", "Blunders")
        return Table(headings, rows, title=f"The players, in points of {self._measure}")

    def error_table(self) -> Table:
        errors = sorted(
            (each for each in self._moments() if each[1].grade), key=lambda each: -each[1].cost.value
        )
        rows = [
            (
                f"{self.review.teams[each.seat]}: {each.grade} in {when}",
                self._within(each.cost, ""),
                f"{self._level(each.values[each.seat])} to {self._level(each.values_after[each.seat])}",
                each.played,
                str(each.better),
            )
            for when, each in errors[:_MOST_ERRORS]
        ]
        title = "Errors" if len(rows) == len(errors) else f"The {len(rows)} costliest of {len(errors)} errors"
        return Table(("Decision", "Cost", "Its chart falls", "Chose to", "Better was to"), rows, title=title)

    def luck_table(self) -> Table:
        swings = [(when, each) for when, each in self._moments() if not each.luck.low <= 0 <= each.luck.high]
        swings.sort(key=lambda swing: -abs(swing[1].luck.value))
        rows = [(when, self._within(each.luck), str(each.chance)) for when, each in swings[:_MOST_SWINGS]]
        title = f"The largest strokes of luck, for {self.review.teams[0]}"
        return Table(("When", "Points", "What happened"), rows, title=title)

    def split_table(self) -> Table:
        rows: list[tuple[str, ...]] = []
        for game in self.review.games:
            if game.split:
                start, end = game.split.start, game.split.end
                rows.append(
                    (f"Game {game.game}, at the start", self._level(start.value), span(start, self._level))
                )
                rows += [
                    (name, self._points(part.value), span(part, self._points))
                    for name, part in self._parts(game)
                ]
                ending = "Where the review stops" if end.half_width else "At the end"
                rows.append(
                    (ending, self._level(end.value), span(end, self._level) if end.half_width else "")
                )
        title = f"The {self._measure} of {self.review.teams[0]}, part by part"
        return Table(("Part", "Value", "95% interval"), rows, title=title, is_folded=True)
