// Holds the position on show, and moves it by keys, buttons, the chart and the address.

const SEATS = review.players.map((_, seat) => seat);
const VIEWS = [null, ...SEATS];
const ERRORS = review.games.flatMap(({ positions }, game) =>
  positions.map((position, index) => ({ game, index, position })).filter(({ position }) => position.grade),
);
// Safari refuses more than 100 changes of address in ten seconds, which scrubbing would reach.
const ADDRESS_DELAY = 120;

let shown = {}; // The game's and the position's indices, and the view.
let moveCursor, addressTimer, drawSheet;

const positionsShown = () => review.games[shown.game].positions;
const sideShown = () => shown.view ?? review.seat;
const cycle = (items, item, direction) => items.at((items.indexOf(item) + direction) % items.length);

function redrawChart() {
  moveCursor = drawChart(positionsShown(), sideShown(), (index) => go({ index }));
  moveCursor(shown.index);
}

/** Opens a sheet over the page. `draw` gets the board and the view, and is called again at each step. */
function openSheet(draw) {
  drawSheet = () => fill(byId("sheet").lastElementChild, draw(positionsShown()[shown.index].board, shown.view));
  drawSheet();
  byId("sheet").open || byId("sheet").showModal();
}

/** Four names do not fit a switch, so there the seats go by number. */
function viewName(seat) {
  return SEATS.length > 2 ? html("span", `name seat-${seat}`, `Seat ${seat}`) : playerName(seat);
}

function drawGame() {
  const games = review.games.map(({ number, winner }, game) => [
    game,
    html("i", `dot seat-${winner}`),
    `Game ${number}`,
  ]);
  const views = VIEWS.map((view) => [view, view === null ? "Everything" : viewName(view)]);
  drawSwitch("games", games, shown.game, (game) => go({ game, index: 0 }));
  drawSwitch("views", views, shown.view, (view) => go({ view }));
  drawErrors(ERRORS, shown.view, go);
  drawLog(shown.game, shown.view, go);
  redrawChart();
}

function show(change) {
  const before = shown;
  shown = { ...shown, ...change };
  const positions = positionsShown();
  const index = (shown.index = Math.max(0, Math.min(positions.length - 1, shown.index)));
  const [position, side] = [positions[index], sideShown()];
  if (before.game !== shown.game || before.view !== shown.view) drawGame();
  else if (before.index === index) return;
  moveCursor(index);
  fill(byId("standing"), html("b", {}, level(position.values[side])), ` ${MEASURE} for `, playerName(side));
  fill(byId("table"), drawTable({ position, earlier: positions[index - 1], view: shown.view, side, openSheet }));
  drawMove(position, positions[index + 1], shown.view, side);
  markPlace(shown.game, index);
  if (byId("sheet").open) drawSheet();
}

function go(change) {
  show(change);
  const place = { game: review.games[shown.game].number, step: positionsShown()[shown.index].step };
  const address = `#${new URLSearchParams(shown.view === null ? place : { ...place, view: shown.view })}`;
  clearTimeout(addressTimer);
  // A notebook shows the page in a frame that has no address of its own.
  if (location.protocol !== "about:") addressTimer = setTimeout(() => history.replaceState(null, "", address), ADDRESS_DELAY);
}

/** Shows what the address names. A step alone finds its game, and anything unreadable is the start. */
function followAddress() {
  clearTimeout(addressTimer);
  const asked = new URLSearchParams(location.hash.slice(1));
  const [number, step, view] = ["game", "step", "view"].map((name) => Number.parseInt(asked.get(name)));
  const named = review.games.findIndex((game) => game.number === number);
  const game = named >= 0 ? named : Math.max(0, review.games.findLastIndex((each) => each.positions[0].step <= step));
  const index = step - review.games[game].positions[0].step || 0;
  show({ game, index, view: SEATS.includes(view) ? view : null });
}

function stepBy(direction) {
  go({ index: shown.index + direction });
}

function turnBy(direction) {
  const positions = positionsShown();
  const starts = [...positions.keys()].filter((index) => positions[index].turn !== positions[index - 1]?.turn);
  const index = direction > 0 ? starts.find((each) => each > shown.index) : starts.findLast((each) => each < shown.index);
  go({ index: index ?? direction * Infinity });
}

/** Goes to the next error of any game, or the one before, and round again from the last. */
function errorBy(direction) {
  const ordered = direction > 0 ? ERRORS : [...ERRORS].reverse();
  const isBeyond = ({ game, index }) => direction * (game - shown.game || index - shown.index) > 0;
  const found = ordered.find(isBeyond) ?? ordered[0];
  if (found) go({ game: found.game, index: found.index });
}

function onKey(event) {
  const direction = event.shiftKey ? -1 : 1;
  const action = {
    arrowleft: () => (event.shiftKey ? turnBy : stepBy)(-1),
    arrowright: () => (event.shiftKey ? turnBy : stepBy)(1),
    home: () => go({ index: 0 }),
    end: () => go({ index: Infinity }),
    m: () => errorBy(direction),
    v: () => go({ view: cycle(VIEWS, shown.view, direction) }),
    g: () => go({ game: cycle([...review.games.keys()], shown.game, direction), index: 0 }),
  }[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

function start() {
  byId("viewer").hidden = false;
  drawPlayers();
  followAddress();
  byId("previous-turn").onclick = () => turnBy(-1);
  byId("previous").onclick = () => stepBy(-1);
  byId("next").onclick = () => stepBy(1);
  byId("next-turn").onclick = () => turnBy(1);
  byId("next-mistake").onclick = () => errorBy(1);
  byId("next-mistake").disabled = ERRORS.length === 0;
  byId("sheet").onclick = (event) => event.target === byId("sheet") && byId("sheet").close();
  addEventListener("keydown", onKey);
  addEventListener("hashchange", followAddress);
  new ResizeObserver(redrawChart).observe(byId("timeline"));
}

if (review.games.length) start();
