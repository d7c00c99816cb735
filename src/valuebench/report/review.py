"""The page of `review`."""

from valuebench.games.ptcg.rules.terms import DRAWN_GAME
from valuebench.kaggle.episodes.costs import Cost
from valuebench.kaggle.episodes.review import Review
from valuebench.kaggle.episodes.swings import GameReview
from valuebench.report.figures import percent, span
from valuebench.report.page import Finding, Page, Plot, Table
from valuebench.stats.estimate import Estimate

_MOST_SWINGS = 6
_FOOTER = (
    "Intervals are 95%, and cover the noise of the replays only. A draw counts as half a win. A swing is "
    "measured with every hidden card as it was; a cost with the cards that the player had not seen dealt "
    "anew, and on replays that played no part in picking the decision."
)


def review_page(review: Review) -> Page:
    def plots() -> list[Plot]:
        from valuebench.report.review_plots import review_plots

        return review_plots(review)

    tables = [_split_table(review), _swing_table(review), _cost_table(review)]
    tables += [_moment_table(review, game) for game in review.games]
    return Page(
        title=" against ".join(review.teams),
        headline=_outcome(review, review.winner),
        about=[
            f"{review.episode}, from version {review.version} of the official engine",
            f"{review.decisions:,} decisions, {review.replays_per_position:,} replays a position, "
            f"policy {review.policy}, seed {review.seed}",
        ],
        findings=[
            *(Finding(f"Game {game.game}", _story(review, game)) for game in review.games),
            *_verdicts(review),
            Finding(
                "What the figures mean",
                f"A win probability is how often {review.teams[0]} wins when our {review.policy} agent "
                "plays on from there in both seats. Luck is what cards and coins then did to it, and a "
                "choice what the player did, against that agent. A plan that the agent would not carry "
                "through can look like a mistake.",
            ),
        ],
        notes=notes(review),
        tables=[table for table in tables if table.rows],
        plots=plots,
        footer=_FOOTER,
    )


def notes(review: Review) -> list[str]:
    found = [
        f"Game {game.game} leaves our rules at step {game.departure.step}, and is reviewed up to there. "
        f"What differs: {'; '.join(game.departure.differences)}"
        for game in review.games
        if game.departure
    ]
    if review.capped_replays:
        found.append(f"{review.capped_replays:,} replays hit the length cap, and count as draws.")
    return found


def _points(change: float) -> str:
    return f"{100 * change:+.1f}"


def _lost(cost: float) -> str:
    return f"{100 * cost:.1f}"


def _outcome(review: Review, winner: int | None) -> str:
    if winner is None:
        return "unfinished"
    return "a draw" if winner == DRAWN_GAME else f"{review.teams[winner]} won"


def _when(review: Review, game: int, turn: int, step: int) -> str:
    place = f"turn {turn}" if turn else "setup"
    return f"game {game}, {place}, step {step}" if len(review.games) > 1 else f"{place}, step {step}"


def _parts(review: Review, game: GameReview) -> list[tuple[str, Estimate]]:
    assert game.split is not None
    choices = [
        (f"Choices of {team}", each) for team, each in zip(review.teams, game.split.choices, strict=True)
    ]
    forfeit = [("Forfeit", game.split.forfeit)] if game.split.forfeit.half_width else []
    return [("Luck", game.split.luck), *choices, *forfeit]


def _story(review: Review, game: GameReview) -> str:
    endings = {None: "Unfinished", DRAWN_GAME: "Drawn"}
    told = (endings | {seat: f"Won by {team}" for seat, team in enumerate(review.teams)})[game.winner]
    if game.forfeit:
        told += f", as {review.teams[game.forfeit.seat]} {game.forfeit.cause}"
    if not game.split:
        return f"{told}."
    until = f" before step {game.departure.step}" if game.departure else ""
    parts = ", ".join(
        f"{name[0].lower()}{name[1:]} {_points(part.value)}" for name, part in _parts(review, game)
    )
    return (
        f"{told}. The win probability of {review.teams[0]} went from {percent(game.split.start.value)} to "
        f"{percent(game.split.end.value)}{until}. In points: {parts}."
    )


def _verdicts(review: Review) -> list[Finding]:
    def verdict(costs: list[Cost]) -> str:
        worst = next((each for each in costs if each.is_clear), None)
        if worst is None:
            return "No decision was shown to be a mistake. More --replays can show smaller ones."
        return (
            f"In {_when(review, worst.game, worst.turn, worst.step)}, it chose to {worst.played}. It was "
            f"better to {worst.better}, by {_lost(worst.cost.value)} points "
            f"({span(worst.cost, _lost)})."
        )

    by_seat = [[each for each in review.costliest if each.seat == seat] for seat in range(len(review.teams))]
    return [
        Finding(f"Costliest for {team}", verdict(costs))
        for team, costs in zip(review.teams, by_seat, strict=True)
        if costs
    ]


def _split_table(review: Review) -> Table:
    rows: list[tuple[str, ...]] = []
    for game in review.games:
        if game.split:
            start, end = game.split.start, game.split.end
            rows.append((f"Game {game.game}, at the start", percent(start.value), span(start)))
            rows += [(name, _points(part.value), span(part, _points)) for name, part in _parts(review, game)]
            ending = "Where the review stops" if end.half_width else "At the end"
            rows.append((ending, percent(end.value), span(end) if end.half_width else ""))
    return Table(("Part", "Value", "95% interval"), rows, title=f"Win probability of {review.teams[0]}")


def _swing_table(review: Review) -> Table:
    swings = [
        (swing, _when(review, game.game, moment.turn, moment.step), kind, told)
        for game in review.games
        for moment in game.moments
        for swing, kind, told in (
            (moment.luck, "luck", moment.chance),
            (moment.choice, "choice", f"{review.teams[moment.seat]} chooses to {moment.played}"),
        )
        if not swing.low <= 0 <= swing.high
    ]
    swings.sort(key=lambda each: -abs(each[0].value))
    rows = [
        (when, _points(swing.value), span(swing, _points), kind, str(told))
        for swing, when, kind, told in swings[:_MOST_SWINGS]
    ]
    return Table(
        ("When", "Points", "95% interval", "Cause", "What happened"),
        rows,
        title=f"Largest swings, for {review.teams[0]}",
    )


def _doubt(cost: Cost) -> str:
    if cost.is_clear:
        return ""
    return ", no mistake" if cost.cost.high < 0 else ", unclear"


def _cost_table(review: Review) -> Table:
    rows = [
        (
            f"{review.teams[each.seat]}: {_when(review, each.game, each.turn, each.step)}",
            _lost(each.cost.value),
            span(each.cost, _lost) + _doubt(each),
            each.played,
            each.better,
        )
        for each in review.costliest
    ]
    return Table(
        ("Decision", "Points lost", "95% interval", "Chose to", "Could"),
        rows,
        title="Costliest decisions, by what the player could know",
    )


def _moment_table(review: Review, game: GameReview) -> Table:
    rows = [
        (
            f"{moment.step} / {moment.turn}",
            percent(moment.win_probability.value),
            f"{review.teams[moment.seat]}: {moment.played}",
            _points(moment.choice.value) if moment.rules_would else "",
            moment.rules_would or "",
            _points(moment.luck.value) if moment.chance else "",
            moment.chance or "",
        )
        for moment in game.moments
    ]
    headings = ("Step / turn", "Before", "Decision", "Choice", f"{review.policy} would", "Luck", "Then")
    return Table(headings, rows, title=f"Every decision of game {game.game}", is_folded=True)
