// Draws the chart of a game's values, which is also the scrubber.

const CHART_MARGIN = { left: 36, right: 12, top: 12, bottom: 20 };
const LEAST_LABEL_GAP = 26;

/** Returns the chart's ticks, and how it stretches values. One large payoff must not flatten a whole hand. */
function chartAxis(positions) {
  if (review.isProbability) return { ticks: [0, 0.5, 1], middle: 0.5, stretch: (value) => value };
  const values = positions.flatMap((position) => [...position.values, ...(position.after ?? [])]);
  const reach = Math.max(2, Math.ceil(Math.max(...values.map(Math.abs))));
  return { ticks: [-reach, -1, 0, 1, reach], middle: 0, stretch: (value) => Math.asinh(2 * value) };
}

/** Returns a seat's line as [index, value]. A decision that chance follows takes half a step for each. */
function chartLine(positions, seat) {
  return positions.flatMap((position, index) => [
    [index, position.values[seat]],
    ...(position.chance ? [[index + 0.5, position.after[seat]]] : []),
  ]);
}

function turnTicks(positions, x, top, bottom) {
  let labelled = -Infinity;
  return positions.map((position, index) => {
    if (!position.turn || position.turn === positions[index - 1]?.turn || x(index) - labelled < LEAST_LABEL_GAP) return null;
    labelled = x(index);
    return [
      svg("line", { class: "grid", x1: labelled, x2: labelled, y1: top, y2: bottom + 4 }),
      svg("text", { x: labelled + 3, y: bottom + 14 }, position.turn),
    ];
  });
}

/** Draws the game from a seat's side, and returns a function that puts the cursor on a position. */
function drawChart(positions, seat, onPick) {
  const chart = byId("chart");
  const { width, height } = chart.getBoundingClientRect();
  const { left, top } = CHART_MARGIN;
  const [right, bottom] = [width - CHART_MARGIN.right, height - CHART_MARGIN.bottom];
  const { ticks, middle, stretch } = chartAxis(positions);
  const [low, high] = [ticks[0], ticks.at(-1)].map(stretch);
  const last = Math.max(1, positions.length - 1);
  const x = (index) => left + ((right - left) * index) / last;
  const y = (value) => bottom - ((bottom - top) * (stretch(value) - low)) / (high - low);
  const path = (line) => line.map(([index, value]) => `${x(index).toFixed(1)},${y(value).toFixed(1)}`).join(" ");

  const line = chartLine(positions, seat);
  const area = path([[0, middle], ...line, [positions.length - 1, middle]]);
  const others = review.players.map((_, other) => other).filter((other) => other !== seat);
  const half = (name, from, to, owner) => [
    svg("clipPath", { id: name }, svg("rect", { x: 0, y: from, width, height: to - from })),
    svg("polygon", { class: `area seat-${owner}`, points: area, "clip-path": `url(#${name})` }),
  ];
  const errors = positions.map((position, index) => {
    if (!position.grade) return null;
    const fall = [[index, position.values[seat]], [index + (position.chance ? 0.5 : 1), position.after[seat]]];
    return [
      svg("polyline", { class: ["fall", position.grade], points: path(fall) }),
      svg("circle", { class: ["error", position.grade], cx: x(index), cy: y(position.values[seat]), r: 5 }),
    ];
  });
  const rule = svg("line", { y1: top - 6, y2: bottom + 4 });
  const dot = svg("circle", { r: 3.5 });
  const cursor = svg("g", { class: "cursor" }, rule, dot);
  fill(
    chart,
    turnTicks(positions, x, top, bottom),
    svg("text", { x: left - 6, y: bottom + 14, "text-anchor": "end" }, "Turn"),
    ticks.map((value) => [
      svg("line", { class: value === middle ? "axis" : "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 6, y: y(value) + 3, "text-anchor": "end" }, level(value)),
    ]),
    half("above", 0, y(middle), seat),
    half("below", y(middle), height, others.length === 1 ? others[0] : seat),
    others.length > 1 &&
      others.map((other) => svg("polyline", { class: `other seat-${other}`, points: path(chartLine(positions, other)) })),
    svg("polyline", { class: ["line", others.length > 1 && `seat-${seat}`], points: path(line) }),
    errors,
    cursor,
  );

  const pick = (event) => {
    const offset = event.clientX - chart.getBoundingClientRect().left;
    onPick(Math.round(((offset - left) / (right - left)) * last));
  };
  chart.onpointerdown = (event) => {
    chart.setPointerCapture(event.pointerId);
    pick(event);
  };
  chart.onpointermove = (event) => chart.hasPointerCapture(event.pointerId) && pick(event);
  chart.setAttribute("aria-valuemin", positions[0].step);
  chart.setAttribute("aria-valuemax", positions.at(-1).step);

  return (index) => {
    const position = positions[index];
    cursor.setAttribute("transform", `translate(${x(index)} 0)`);
    dot.setAttribute("cy", y(position.values[seat]));
    chart.setAttribute("aria-valuenow", position.step);
    chart.setAttribute("aria-valuetext", `${turnName(position)}, step ${position.step}, ${level(position.values[seat])}`);
  };
}
