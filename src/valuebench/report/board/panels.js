// Draws the panels around the board: the players, the present move, the errors and the list of moves.

function figure(label, value, hint) {
  return html("div", { class: "figure", title: hint }, html("b", {}, value), html("small", {}, label));
}

function drawPlayers() {
  const cards = review.players.map(({ deck, decisions, meanLoss, luck, errors }, seat) =>
    html(
      "div",
      `player panel seat-${seat}`,
      html("h2", {}, playerName(seat), deck && html("bdi", { class: "quiet", title: deck }, deck)),
      figure(
        "loss per decision",
        points(meanLoss[0], { finer: 1 }),
        `Points of ${MEASURE}, ± ${points(meanLoss[1], { finer: 1 })}, over ${plural(decisions, "decision")}`,
      ),
      figure("luck", points(luck[0], { signed: true }), `Points of ${MEASURE}, ± ${points(luck[1])}`),
      figure(
        "errors",
        Object.values(errors).some(Boolean)
          ? Object.entries(errors).map(([grade, count]) => count > 0 && html("span", "count", count, gradeMark(grade)))
          : "0",
        Object.entries(errors).map(([grade, count]) => `${capital(grade)}: ${count}`).join(". "),
      ),
    ),
  );
  fill(byId("players"), cards);
}

function verdict(position, view) {
  const { seat, grade, better, cost, expectedCost, values, after } = position;
  const change = [playerName(seat), ` from ${level(values[seat])} to ${level(after[seat])}.`];
  const advice = seesOptions(position, view) && [" Better was to ", html("b", {}, better && otherMove(better)), "."];
  if (grade) {
    const heading = html("b", {}, gradeMark(grade), ` ${capital(grade)}. `);
    const foreseen = cost[0] - expectedCost[0] >= review.leastCost / 2 && ` Of that, ${points(expectedCost[0])} could be foreseen.`;
    return html("p", ["verdict", grade], heading, `It cost ${points(cost[0])} points, taking `, change, foreseen, advice);
  }
  if (!better) {
    const isChoice = position.alternatives.length > 0 && seesOptions(position, view);
    return isChoice && html("p", "verdict best", "No better move was found.");
  }
  if (Math.abs(cost[0]) < review.leastCost) return html("p", "verdict", "A close call, with little at stake.");
  const why =
    cost[0] < 0
      ? "It did better than the judge's move"
      : expectedCost && expectedCost[0] < review.leastCost
        ? "Costly only as the hidden cards lay"
        : "Perhaps an error, but not a clear one";
  return html("p", "verdict", `${why}. It took `, change);
}

function alternativeRow({ move, value, gain, isBest }) {
  const share = `--share: ${review.isProbability ? 100 * value : 0}%`;
  return html(
    "tr",
    [!gain && "played", isBest && "best"],
    html("td", { style: share }, capital(otherMove(move)), isBest && html("i", {}, "best"), !gain && html("i", {}, "played")),
    html("td", {}, level(value)),
    html("td", "quiet", gain && `${points(gain[0], { signed: true })} ± ${points(gain[1])}`),
  );
}

function drawMove(position, following, view, side) {
  const when = html("h2", {}, `${turnName(position)} · step ${position.step}`);
  if (!following) {
    fill(byId("caption"), position.ending);
    fill(byId("move"), when, html("p", "said", position.ending), html("p", {}, position.board.ending));
    return;
  }
  const said = () => [playerName(position.seat), " ", capital(playedAs(position, view))];
  const chance = chanceAs(position, view);
  const luck = points(position.afterLuck[side] - position.after[side], { signed: true });
  const discovery = following.values[side] - position.afterLuck[side];
  fill(byId("caption"), position.grade && gradeMark(position.grade), said());
  fill(
    byId("move"),
    when,
    html("p", "said", said()),
    verdict(position, view),
    chance &&
      html(
        "p",
        "chance",
        `Then ${chance}. `,
        html("span", "quiet", `Luck ${luck} for `, playerName(side), "."),
        Math.abs(discovery) >= review.leastCost &&
          html("span", "quiet", ` A line that the judge had missed makes a further ${points(discovery, { signed: true })}.`),
      ),
    position.alternatives.length > 0 &&
      seesOptions(position, view) && [
        html("h3", {}, `${capital(MEASURE)}, with the unseen ${review.cards.length ? "cards" : "tiles"} dealt anew`),
        html("table", "alternatives", position.alternatives.map(alternativeRow)),
      ],
  );
}

/** Returns a line of a list, which leads to a position. */
function stepLink(game, index, go, ...children) {
  return html("button", { "data-place": `${game}-${index}`, onclick: () => go({ game, index }) }, children);
}

function drawErrors(errors, view, go) {
  const rows = errors.map(({ game, index, position }) =>
    stepLink(
      game,
      index,
      go,
      gradeMark(position.grade),
      html(
        "span",
        {},
        playerName(position.seat),
        ` ${playedAs(position, view)} `,
        html("small", "quiet", review.games.length > 1 && `Game ${review.games[game].number} · `, turnName(position)),
      ),
      html("b", {}, points(-position.cost[0])),
    ),
  );
  const list = rows.length ? html("div", "list", rows) : html("p", "quiet", "No decision was shown to be an error.");
  fill(byId("errors"), html("h2", {}, "Errors"), list);
}

function drawLog(game, view, go) {
  const { positions } = review.games[game];
  const rows = positions.map((position, index) => [
    position.turn !== positions[index - 1]?.turn && html("h3", {}, turnName(position)),
    stepLink(
      game,
      index,
      go,
      html("i", { class: `dot seat-${position.seat}`, title: review.players[position.seat]?.name }),
      html("span", {}, position.ending ?? capital(playedAs(position, view))),
      position.grade && gradeMark(position.grade),
    ),
  ]);
  fill(byId("log"), html("h2", {}, "Moves"), html("div", "list", rows));
}

/** Marks a position in both lists, and scrolls each to it without moving the page. */
function markPlace(game, index) {
  for (const row of document.querySelectorAll(".list [aria-current]")) row.removeAttribute("aria-current");
  for (const row of document.querySelectorAll(`[data-place="${game}-${index}"]`)) {
    const list = row.parentElement;
    row.setAttribute("aria-current", "step");
    const offset = row.offsetTop - list.scrollTop;
    if (offset < 0 || offset + row.offsetHeight > list.clientHeight) list.scrollTop = row.offsetTop - list.clientHeight / 3;
  }
}

function drawSwitch(id, choices, chosen, onPick) {
  const hadFocus = byId(id).contains(document.activeElement);
  const buttons = choices.map(([value, ...label]) =>
    html("button", { "aria-pressed": String(value === chosen), onclick: () => onPick(value) }, label),
  );
  fill(byId(id), choices.length > 1 && buttons);
  if (hadFocus) byId(id).querySelector('[aria-pressed="true"]').focus();
}
