// Puts the review's numbers and moves into words. A `view` is a seat, or null for everything.
// Each game's script defines `drawTable`, and `respell`, which makes a text name things as its table does.

const MEASURE = review.isProbability ? "win probability" : "expected payoff";
const MARKS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const plural = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
const turnName = (position) => (position.turn ? `Turn ${position.turn}` : "Setup");

/** Returns a change of value in points, with a true minus sign. */
function points(change, { signed = false, finer = 0 } = {}) {
  const size = Math.abs(review.isProbability ? 100 * change : change).toFixed((review.isProbability ? 0 : 1) + finer);
  return (Number(size) === 0 ? "" : change < 0 ? "−" : signed ? "+" : "") + size;
}

const level = (value) => (review.isProbability ? `${points(value)}%` : points(value, { signed: true }));

function playerName(seat) {
  const { name } = review.players[seat];
  return html("bdi", { class: `name seat-${seat}`, title: name }, name);
}

const gradeMark = (grade) => html("span", { class: ["mark", grade], title: capital(grade) }, MARKS[grade]);
const playedAs = (position, view) => respell(view === null ? position.played : position.board.played[view]);
const chanceAs = (position, view) => position.chance && respell(view === null ? position.chance : position.board.chance[view]);

/** Words another answer to a prompt, without the card that asks, which the move played has just named. */
const otherMove = (move) => respell(move.replace(/ \(for [^()]*\)$/, ""));

/** Says whether the view may see the player's other moves, which would give its hand away. */
const seesOptions = (position, view) => view === null || view === position.seat;
