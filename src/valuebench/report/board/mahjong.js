// Draws the table of mahjong. Tiles are numbered as in `games/mahjong/tiles.py`.

const RANKS = 9;
const SUITS = ["characters", "dots", "bamboo"];
const SUIT_LETTERS = "mps";
const HONOURS = ["East", "South", "West", "North", "White", "Green", "Red"];
const FIRST_HONOUR = SUITS.length * RANKS;
const FIRST_FLOWER = FIRST_HONOUR + HONOURS.length;

const respell = (text) => text;

/** Returns a tile's large mark, its small one, its colour and its name. */
function faceOf(tile) {
  if (tile < FIRST_HONOUR) {
    const [rank, suit] = [(tile % RANKS) + 1, Math.floor(tile / RANKS)];
    return [rank, SUIT_LETTERS[suit], SUITS[suit], `${rank} of ${SUITS[suit]}`];
  }
  if (tile >= FIRST_FLOWER) {
    const [number, kind] = [((tile - FIRST_FLOWER) % 4) + 1, tile - FIRST_FLOWER < 4 ? "season" : "plant"];
    return [number, kind.slice(0, 3), "flower", `${capital(kind)} ${number}`];
  }
  const name = HONOURS[tile - FIRST_HONOUR];
  return tile - FIRST_HONOUR < 4 ? [name[0], "wind", "wind", `${name} wind`] : [name[0], "drg", name.toLowerCase(), `${name} dragon`];
}

/** Returns a tile, which is face down if it is null. */
function drawTile(tile, ...classes) {
  if (tile === null) return html("span", { class: ["tile", "back", ...classes], role: "img", "aria-label": "A hidden tile" });
  const [mark, small, colour, name] = faceOf(tile);
  return html("span", { class: ["tile", colour, ...classes], title: name }, html("b", {}, mark), html("small", {}, small));
}

function drawHand({ hand, drawn }, isOpen, discarded) {
  const held = hand.filter((_, place) => place !== hand.indexOf(drawn));
  const focus = !isOpen ? -1 : discarded === drawn ? held.length : held.indexOf(discarded);
  return [...held, ...(drawn === null ? [] : [drawn])].map((tile, place) =>
    drawTile(isOpen ? tile : null, place === held.length && "drawn", discarded !== null && place === focus && "focus"),
  );
}

function drawSeat(seat, place, position, view) {
  const { board } = position;
  const player = board.players[seat];
  const isOpen = view === null || view === seat || (Boolean(position.ending) && position.values[seat] > 0);
  const isOffering = board.mover === seat && board.offered !== null && player.river.at(-1)?.[0] === board.offered;
  const melds = player.melds.map(([tiles, isConcealed]) =>
    html("span", "meld", tiles.map((tile) => drawTile(isConcealed && !isOpen ? null : tile, isConcealed && "concealed"))),
  );
  const river = player.river.map(([tile, isClaimed], index) =>
    drawTile(tile, isClaimed && "claimed", isOffering && index === player.river.length - 1 && "focus"),
  );
  return html(
    "div",
    ["place", place, `seat-${seat}`, position.seat === seat && "acting"],
    html(
      "p",
      "owner",
      html("span", "wind-name", player.wind, player.wind === "East" && " · dealer"),
      playerName(seat),
      html("b", { title: position.ending ? "Payoff" : capital(MEASURE) }, level(position.values[seat])),
    ),
    html("div", "hand", drawHand(player, isOpen, position.seat === seat ? board.focus : null)),
    html("div", "shown", html("small", {}, "Melds"), html("div", {}, melds, player.flowers.map((tile) => drawTile(tile)))),
    html("div", "shown river", html("small", {}, "Discards"), html("div", {}, river)),
  );
}

function drawTable({ position, view, side }) {
  const { round, wall, offered } = position.board;
  const places = ["near", "right", "far", "left"];
  return [
    places.map((place, offset) => drawSeat((side + offset) % places.length, place, position, view)),
    html(
      "div",
      "centre",
      html("b", {}, `${round} round`),
      html("span", {}, `${plural(wall, "tile")} to draw`),
      offered !== null && !position.ending && html("span", "offer", "On offer", drawTile(offered)),
    ),
  ];
}
