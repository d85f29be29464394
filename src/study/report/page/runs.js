
// The views of a run, a comparison and a series.
const FIGURES = [
  {title: "Frame time, median", path: "ms.frame.p50", format: formats.ms},
  {title: "Frame time, p95", path: "ms.frame.p95", format: formats.ms},
  {title: "Points, median", path: "points.drawn.p50", format: formats.count},
  {title: "Triangles, median", path: "triangles.p50", format: formats.count},
  {title: "Nodes, median", path: "nodes.drawn.p50", format: formats.count},
  {title: "Bytes loaded", path: "loads.bytes.total", format: formats.bytes},
  {title: "Load latency, p95", path: "loads.latency_ms.p95", format: formats.ms},
  {title: "Peak memory", path: "peak_rss_bytes", format: formats.bytes},
];

const figureOf = (flight, figure) => at(flight.summary, figure.path);
const figuresOf = flights => FIGURES.filter(figure => flights.some(flight => figureOf(flight, figure)));

function machineOf({environment}) {
  const machine = environment?.topology ?? {};
  return `${machine.cpu}, ${machine.cores} cores \u00b7 ${environment?.gl?.renderer}`;
}

function tiles(flight, base) {
  return el(".tiles", figuresOf([flight]).map(figure => {
    const value = figureOf(flight, figure), before = base && figureOf(base, figure);
    return el(".card", el("span.faint", figure.title), el("b", figure.format(value)),
              base && el("span.faint", `${formats.change(value / before - 1)} from ${figure.format(before)}`));
  }));
}

function warnings(flights) {
  const messages = flights.flatMap(flight => (flight.summary.failures ?? []).map(text => `${flight.label}: ${text}`));
  if (new Set(flights.map(machineOf)).size > 1)
    messages.unshift("These runs are from unlike machines, so their times cannot be compared.");
  return messages.length > 0 &&
      el(".card.verdict.bad", el("h2", "Take care"), messages.slice(0, 20).map(text => el("p", text)));
}

function flattened(value, path, into) {
  const opens = typeof value === "object" && value !== null && (!Array.isArray(value) || path.endsWith("layers"));
  if (!opens) return into.set(path, value);
  for (const [key, inner] of Object.entries(value))
    flattened(inner, path ? `${path}.${Array.isArray(value) ? Number(key) + 1 : key}` : key, into);
  return into;
}

// Each of `sides` is {label, facts}. Those that differ come first.
function factsCard(title, sides) {
  const facts = sides.map(side => flattened(side.facts, "", new Map()));
  const keys = [...new Set(facts.flatMap(one => [...one.keys()]))];
  const differs = key => new Set(facts.map(one => asText(one.get(key)))).size > 1;
  const columns = sides.map((side, i) => ({
    title: side.label, value: key => asText(facts[i].get(key)).slice(0, 200), tone: key => differs(key) ? "bad" : "",
  }));
  keys.sort((a, b) => differs(b) - differs(a));
  return el("details.card", el("summary", title), sortableTable([{title: "Key", value: key => key}, ...columns], keys));
}

function runFacts(flights) {
  return factsCard("Settings, data and machine", flights.map(({label, settings, scene, environment}) =>
      ({label, facts: {...settings, layers: scene?.layers, environment}})));
}

function runView({flights: [flight]}) {
  const columns = FRAME_CHARTS.filter(chart => !chart.stages && flight.frames[chart.column]?.some(Boolean))
      .map(({title, format, column}) => ({title, format, value: i => flight.frames[column][i]}));
  const number = {title: "Frame", format: String, value: i => flight.frames.index[i]};
  const table = sortableTable([number, ...columns], [...flight.frames.index.keys()], i => frames.visit(i));
  const frames = inspector([flight], flight, flight, {onFrame: table.mark});
  return {
    parts: [warnings([flight]), tiles(flight), frames, card("Frames", [], table), runFacts([flight])],
    start: () => frames.start(),
  };
}

function checksCard(outcome, onPick) {
  const tones = {failed: "bad", improved: "good"};
  const changeOf = check => check.base && check.new !== null ? check.new / check.base - 1 : null;
  const columns = [
    {title: "Metric", value: check => check.metric},
    {title: "Base", value: check => check.base, format: formats.exact},
    {title: "New", value: check => check.new, format: formats.exact},
    {title: "Change", value: changeOf, format: formats.change},
    {title: "Status", value: check => check.status, tone: check => tones[check.status]},
    {title: "Why", value: check => check.message},
  ];
  const checks = [...outcome.checks].sort((a, b) => (b.status in tones) - (a.status in tones));
  return card("Checks", el("span.faint", "Click a row to see its worst frame"), sortableTable(columns, checks, onPick));
}

function comparisonView({name, flights}) {
  const outcome = data.comparison.scenes.find(scene => scene.name === name);
  const [base, latest] = [flights[0], flights.at(-1)];
  if (outcome.changed_images.some(image => "ssim" in image)) {
    const changed = new Map(outcome.changed_images.map(image => [image.index, image.ssim ?? null]));
    latest.frames.ssim = latest.frames.index.map(index => changed.has(index) ? changed.get(index) : 1);
  }
  const frames = inspector(flights, base, latest);
  const worstOf = check => check?.worst_frames[0]?.index;
  const failed = outcome.checks.filter(check => check.status === "failed");
  const headline = {fail: `Failed: ${failed.map(check => check.metric).join(", ")}`, improved: "Improved", pass: "Passed"};
  const showWorst = check => {
    const position = latest.frames.index.indexOf(worstOf(check));
    if (position >= 0) frames.visit(position);
  };
  return {
    parts: [
      el(`.card.verdict.${failed.length ? "bad" : "good"}`, el("h2", headline[outcome.verdict]),
         outcome.notes.map(note => el("p", note))),
      warnings(flights), tiles(latest, base !== latest && base), checksCard(outcome, showWorst), frames, runFacts(flights),
    ],
    start: () => frames.start(worstOf(failed[0])),
  };
}

// Labels without the folders that all of them share.
function distinctLabels(flights) {
  const paths = flights.map(flight => flight.label.split("/").filter(Boolean));
  while (paths.every(path => path.length > 1 && path[0] === paths[0][0])) paths.forEach(path => path.shift());
  return paths.map(path => path.join("/"));
}

function trendChart(holder, figure, flights, onPick) {
  const values = flights.map(flight => figureOf(flight, figure)), labels = distinctLabels(flights);
  plot(holder, {
    type: "line",
    data: {labels, datasets: [line(figure.title, "blue", values, {pointRadius: 3})]},
    options: {
      interaction: {mode: "index", intersect: false},
      scales: {
        x: {grid: {display: false}, ticks: {callback: i => labels[i].slice(-12), maxRotation: 0}},
        y: valueAxis(figure.format, {beginAtZero: true}),
      },
      plugins: {legend: {display: false}, tooltip: {callbacks: {label: item => figure.format(item.raw)}}},
      onClick: (_, hits) => hits.length && onPick(flights[hits[0].index]),
    },
  });
}

function seriesView({flights}) {
  const figures = figuresOf(flights), holders = figures.map(() => el(".plot"));
  const before = flight => flights[flights.indexOf(flight) - 1] ?? flight;
  const pick = flight => frames.showFlights(before(flight), flight);
  const columns = figures.map(figure => ({...figure, value: flight => figureOf(flight, figure)}));
  const table = sortableTable([{title: "Result", value: flight => flight.label}, ...columns], flights, pick);
  const frames = inspector(flights, before(flights.at(-1)), flights.at(-1), {onFlight: table.mark});
  return {
    parts: [
      warnings(flights), el(".grid.dense", figures.map((figure, i) => card(figure.title, [], holders[i]))),
      card("Results", el("span.faint", "Click one to set it against the one before"), table), frames,
      runFacts([...new Set([flights[0], flights.at(-1)])]),
    ],
    start() {
      figures.forEach((figure, i) => trendChart(holders[i], figure, flights, pick));
      frames.start();
    },
  };
}
