// Draws the table of the Pokémon TCG. A card is its place in the two deck lists, and is drawn as a tile of text.

const KINDS = ["Pokémon", "Item", "Tool", "Supporter", "Stadium", "Basic Energy", "Special Energy"];
const STAGES = ["", "Basic", "Stage 1", "Stage 2"];
const ENERGIES = {
  C: "Colorless", G: "Grass", R: "Fire", W: "Water", L: "Lightning", P: "Psychic",
  F: "Fighting", D: "Darkness", M: "Metal", N: "Dragon", "*": "Any", T: "Psychic or Darkness",
};
const DONE = { supporterPlayed: "Supporter", stadiumPlayed: "Stadium", energyAttached: "Energy", retreated: "Retreat" };
const BASIC_ENERGY = KINDS.indexOf("Basic Energy");

const factsOf = (card) => review.facts[review.cards[card]];
const isSeen = (board, view, card) => view === null || ((board.seen[card] >> view) & 1) === 1;
const inPlay = (player) => [...player.active, ...player.bench];
const energyClass = (letter) => `energy-${letter === "*" ? "any" : letter}`;

const respell = (text) => text.replace(/Basic \{(.)\} Energy/g, (name, letter) => (letter in ENERGIES ? `${ENERGIES[letter]} Energy` : name));
const cardName = (card) => respell(factsOf(card).name);

function colourOf(card) {
  const { type, energy } = factsOf(card);
  return energy && (type === 0 || type === BASIC_ENERGY) ? energyClass(energy) : `kind-${type}`;
}

function energyDots(letters) {
  return [...letters].map((letter) => html("i", { class: ["energy", energyClass(letter)], title: ENERGIES[letter] }, letter));
}

/** Returns a card's printed numbers and, for a Pokémon in play, all that is attached to it. */
function cardSheet(card, board) {
  const { type, stage, hp, energy, weakness, resistance, retreat, abilities, attacks } = factsOf(card);
  const pokemon = board.players.flatMap(inPlay).find((each) => each.card === card);
  const row = (label, ...value) => html("tr", {}, html("th", {}, label), html("td", {}, value));
  const attached = (label, cards) => cards.length > 0 && row(label, cards.map(cardName).join(", "));
  return [
    html("h2", {}, cardName(card)),
    html("p", "quiet", stage ? `${STAGES[stage]} Pokémon` : KINDS[type], `, card ${review.cards[card]}`),
    html(
      "table",
      "facts",
      stage > 0 && [
        row("HP", pokemon ? `${pokemon.hp} of ${pokemon.maxHp} ` : `${hp} `, energyDots(energy)),
        abilities.map((name) => row("Ability", name)),
      ],
      attacks.map(([name, cost, damage]) => row(energyDots(cost), name, damage > 0 && html("b", {}, ` ${damage}`))),
      weakness && row("Weakness", energyDots(weakness)),
      resistance && row("Resistance", energyDots(resistance)),
      stage > 0 && row("Retreat", retreat ? energyDots("C".repeat(retreat)) : "Free"),
      pokemon && [attached("Energy", pokemon.energyCards), attached("Tools", pokemon.tools), attached("Evolved from", pokemon.preEvolution)],
    ),
  ];
}

/** Draws one board for one view. */
class PtcgTable {
  constructor({ position, earlier, view, openSheet }) {
    Object.assign(this, { position, board: position.board, earlier: earlier?.board, view, openSheet });
    const isHidden = view !== null && view !== position.seat;
    this.focus = (this.board.focus ?? []).filter((card) => !isHidden || this.sees(card));
  }

  sees(card) {
    return isSeen(this.board, this.view, card);
  }

  cardButton(card, classes, ...children) {
    const open = () => this.openSheet((board, view) => (isSeen(board, view, card) ? cardSheet(card, board) : "A hidden card."));
    return html("button", { class: [...classes, colourOf(card)], onclick: open }, children);
  }

  /** Returns a pile as small tiles, with copies together and the hidden cards face down. */
  tiles(cards, isNew = () => false) {
    const seen = cards.filter((card) => this.sees(card)).sort((a, b) => factsOf(a).type - factsOf(b).type || review.cards[a] - review.cards[b]);
    const copies = (card) => seen.filter((each) => review.cards[each] === review.cards[card]);
    return [
      tally(seen, (card) => review.cards[card]).map(([card, count]) =>
        this.cardButton(
          card,
          ["tile", copies(card).some((each) => this.focus.includes(each)) && "focus", copies(card).some(isNew) && "new"],
          cardName(card),
          count > 1 && html("b", {}, ` ×${count}`),
        ),
      ),
      cards.slice(seen.length).map(() => html("span", { class: "tile back", role: "img", "aria-label": "A hidden card" })),
    ];
  }

  pokemon(pokemon, conditions = []) {
    if (!pokemon) return html("div", "pokemon empty");
    if (!this.sees(pokemon.card)) return html("div", "pokemon back");
    const { card, hp, maxHp, energy, tools } = pokemon;
    const before = this.earlier?.players.flatMap(inPlay).find((each) => each.card === card);
    const change = before ? before.maxHp - before.hp - (maxHp - hp) : 0;
    const health = hp / maxHp > 0.5 ? "high" : hp / maxHp > 0.25 ? "middle" : "low";
    return this.cardButton(
      card,
      ["pokemon", this.focus.includes(card) && "focus"],
      html("span", "title", cardName(card)),
      tools.map((tool) => html("span", "tool", cardName(tool))),
      html("span", "attached", energyDots([...energy].sort()), conditions.map((name) => html("span", "condition", capital(name)))),
      html("span", { class: ["hp", health], style: `--share: ${(100 * hp) / maxHp}%` }, html("b", {}, hp), `/${maxHp}`),
      change !== 0 && html("span", ["change", change > 0 && "healed"], change > 0 ? `+${change}` : `−${-change}`),
    );
  }

  /** Returns a button that shows a pile's size, and opens it. */
  pile(seat, zone, label, ...children) {
    const sheet = (board, view) => {
      const cards = board.players[seat][zone];
      const table = new PtcgTable({ position: { ...this.position, board }, view, openSheet: this.openSheet });
      return [html("h2", {}, `${label} of `, playerName(seat), `: ${cards.length}`), html("div", "tiles", table.tiles(cards))];
    };
    const count = html("b", {}, this.board.players[seat][zone].length);
    return html("button", { class: ["pile", zone], onclick: () => this.openSheet(sheet) }, count, html("small", {}, label), children);
  }

  side(seat, place) {
    const { active, bench, benchMax, hand, prize, discard, conditions } = this.board.players[seat];
    const isNew = (card) => this.earlier?.players[seat].hand.includes(card) === false;
    const slots = Array.from({ length: Math.max(benchMax, bench.length) }, (_, slot) => this.pokemon(bench[slot]));
    const prizes = prize.map((card) => (this.sees(card) ? html("span", ["face", colourOf(card)], cardName(card)) : html("span", "face back")));
    return html(
      "div",
      ["side", place, `seat-${seat}`, this.position.seat === seat && "acting"],
      html("div", "hand", html("p", "owner", playerName(seat), html("small", {}, `Hand ${hand.length}`)), html("div", "tiles", this.tiles(hand, isNew))),
      html("div", "bench", slots),
      html(
        "div",
        "front",
        this.pile(seat, "prize", "Prize cards", html("span", "faces", prizes)),
        this.pokemon(active[0], conditions),
        html(
          "div",
          "piles",
          this.pile(seat, "deck", "Deck"),
          this.pile(seat, "discard", "Discard pile", discard.length > 0 && html("span", "top", cardName(discard.at(-1)))),
        ),
      ),
    );
  }

  middle() {
    const { stadium, looking, done } = this.board;
    return html(
      "div",
      "middle-line",
      html("div", "tiles", html("small", {}, stadium.length ? "Stadium" : "No Stadium"), this.tiles(stadium)),
      looking.length > 0 && html("div", "tiles", html("small", {}, "Looking at"), this.tiles(looking)),
      done.length > 0 && html("small", {}, `Used this turn: ${done.map((name) => DONE[name]).join(", ")}`),
    );
  }
}

function drawTable(scene) {
  const table = new PtcgTable(scene);
  return [table.side(1 - scene.side, "far"), table.middle(), table.side(scene.side, "near")];
}
