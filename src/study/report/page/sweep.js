
// The view of a sweep. Each metric is [title, format, whether the table always has it].
const METRICS = {
  ssim: ["SSIM", formats.ssim, true],
  ssim_min: ["SSIM, worst frame", formats.ssim],
  psnr: ["PSNR", formats.decibels, true],
  holes: ["Holes", formats.share, true],
  hole_pixels: ["Holes, in pixels", formats.count],
  popping: ["Popping", formats.share, true],
  popping_max: ["Popping, worst frame", formats.share],
  frame_ms_p50: ["Frame time, median", formats.ms, true],
  frame_ms_p95: ["Frame time, p95", formats.ms, true],
  points_drawn: ["Points", formats.count, true],
  points_drawn_max: ["Points, most", formats.count],
  triangles: ["Triangles", formats.count, true],
  nodes_drawn: ["Nodes", formats.count, true],
  draw_calls: ["Draw calls", formats.count],
  bytes_loaded: ["Bytes loaded", formats.bytes, true],
  load_latency_ms_p50: ["Load latency, median", formats.ms],
  load_latency_ms_p95: ["Load latency, p95", formats.ms, true],
  resident_bytes: ["Cache, peak", formats.bytes],
  peak_rss_bytes: ["Peak memory", formats.bytes, true],
};

const titleOf = metric => METRICS[metric][0], formatOf = metric => METRICS[metric][1];
const isQuality = metric => ["flaw", "likeness"].includes(data.metrics[metric]);
const machineName = ({cpu, threads, gl}) => `${cpu}, ${threads} threads \u00b7 ${gl}`;

// The front for the axes on show, which need not be the sweep's own. Like the sweep, it never
// ranks times from unlike machines against each other.
function frontsOf(rows, {cost, quality}) {
  const sign = data.metrics[quality] === "likeness" ? -1 : 1, fronts = [];
  const x = row => row.metrics[cost], loss = row => sign * row.metrics[quality];
  const ranked = rows.filter(row => Number.isFinite(x(row)) && Number.isFinite(row.metrics[quality]));
  for (const row of ranked.sort((a, b) => x(a) - x(b) || loss(a) - loss(b))) {
    const front = fronts[data.metrics[cost] === "machine" ? row.machine : 0] ??= [], last = front.at(-1);
    if (!last || loss(row) < loss(last) || (loss(row) === loss(last) && x(row) === x(last))) front.push(row);
  }
  return fronts;
}

// Draws the bounds that the targets set on either axis.
function targetPlugin(axes) {
  function afterDatasetsDraw({ctx, chartArea: {left, top, right, bottom}, scales}) {
    for (const target of data.sweep.goal.targets) {
      const [metric, bound] = target.split(/[<>]=?/);
      const x = scales.x.getPixelForValue(Number(bound)), y = scales.y.getPixelForValue(Number(bound));
      ctx.fillStyle = color("green");
      ctx.font = `12px ${Chart.defaults.font.family}`;
      if (metric === axes.cost && x >= left && x <= right) {
        ctx.fillRect(x, top, 1, bottom - top);
        ctx.fillText("target", x + 5, bottom - 6);
      } else if (metric === axes.quality && y >= top && y <= bottom) {
        ctx.fillRect(left, y, right - left, 1);
        ctx.fillText("target", left + 5, y - 5);
      }
    }
  }
  return {id: "targets", afterDatasetsDraw};
}

function paretoChart(holder, rows, fronts, axes, chosen, onPick) {
  const points = some => some.map(row => ({x: row.metrics[axes.cost], y: row.metrics[axes.quality], row}));
  const onFront = new Set(fronts.flat()), tones = ["blue", "purple", "teal", "yellow"];
  const dots = radius => ({pointRadius: radius, pointHoverRadius: radius + 2, clip: false});
  const datasets = [
    line("Best for the target", "green", points(rows.filter(row => row.best)), dots(7)),
    ...fronts.flatMap((front, machine) => line(
        fronts.length > 1 ? `Front on machine ${machine}` : "On the front", tones[machine % tones.length],
        points(front), {...dots(4.5), showLine: true})),
    line("Beaten by another", "gray", points(rows.filter(row => !onFront.has(row))), dots(3.5)),
    line("Shown below", "text", points([chosen]), {...dots(11), backgroundColor: "transparent"}),
  ];
  const axis = metric => valueAxis(formatOf(metric), {title: {display: true, text: titleOf(metric)}}, 12);
  const label = ({raw}) => `${raw.row.label}: ${formatOf(axes.quality)(raw.y)} at ${formatOf(axes.cost)(raw.x)}`;
  const isFirstOfRow = (item, i, all) => all.findIndex(other => other.raw.row === item.raw.row) === i;
  plot(holder, {
    type: "scatter",
    data: {datasets: datasets.filter(dataset => dataset.data.length)},
    plugins: [targetPlugin(axes)],
    options: {
      scales: {x: axis(axes.cost), y: axis(axes.quality)},
      interaction: {mode: "nearest", intersect: false},
      plugins: {legend: {labels: {usePointStyle: true}}, tooltip: {filter: isFirstOfRow, callbacks: {label}}},
      // Later, since picking replaces this chart while it still handles the click.
      onClick: (event, [hit], chart) => hit && event.y <= chart.chartArea.bottom &&
          setTimeout(onPick, 0, chart.data.datasets[hit.datasetIndex].data[hit.index].row),
    },
  });
}

function choiceCards({goal, combinations, machines}) {
  const best = combinations.filter(row => row.best), targets = goal.targets.join(", ");
  const figures = row => [...new Set([goal.quality, goal.cost, "frame_ms_p50"])]
      .map(metric => `${titleOf(metric)}: ${formatOf(metric)(row.metrics[metric])}`).join(" \u00b7 ");
  if (targets && !best.length) return [el(".card.verdict.bad", el("h2", `None qualifies for ${targets}`))];
  return best.map(row => el(".card.verdict.good", el("h2", `Best for ${targets}`), el("code", row.flags),
      el("p", figures(row)), machines.length > 1 && el("p", "Measured on " + machineName(machines[row.machine]))));
}

function sweepFlights(rows) {
  const references = new Map();
  for (const row of rows) {
    const named = key => Object.fromEntries((row.images ?? []).map(image => [image.frame, image[key]]));
    row.pictures = named("file");
    const key = row.images?.[0]?.reference, index = indexesOf(row);
    const label = references.size ? `Reference ${references.size + 1}` : "Reference";
    if (!references.has(key)) references.set(key, {label, pictures: named("reference"), frames: {index}});
    row.reference = references.get(key);
  }
  return [...references.values(), ...rows];
}

function sweepView() {
  const {sweep} = data, axes = {...sweep.goal}, holder = el(".plot.tall");
  for (const row of sweep.combinations) row.label = row.flags || `Combination ${row.index}`;
  const rows = sweep.combinations.filter(row => row.metrics), failed = sweep.combinations.filter(row => row.error);
  const failures = failed.length > 0 && el(".card.verdict.bad", el("h2", `${failed.length} failed`),
      failed.slice(0, 20).map(row => el("p", `${row.label}: ${row.error}`)));
  if (!rows.length) return {parts: [failures], start() {}};

  let chosen = rows.find(row => row.best) ?? rows.find(row => row.pareto) ?? rows[0], onFront = new Set();
  const pick = row => frames.showFlights(row.reference, row);
  function redraw() {
    const fronts = frontsOf(rows, axes);
    onFront = new Set(fronts.flat());
    paretoChart(holder, rows, fronts, axes, chosen, pick);
    table.fill();
    table.mark(chosen);
  }

  const used = Object.keys(METRICS).filter(metric =>
      isQuality(metric) || metric === axes.cost || rows.some(row => row.metrics[metric]));
  const menus = [["Quality", "quality"], ["Cost", "cost"]].map(([name, role]) => {
    const metrics = used.filter(metric => isQuality(metric) === (role === "quality"));
    return menu(name, metrics.map(titleOf), metrics.indexOf(axes[role]), i => {
      axes[role] = metrics[i];
      redraw();
    });
  });
  const table = sortableTable([
    ...Object.keys(sweep.vary).map(key => ({title: key, value: row => row.settings[key]})),
    ...sweep.machines.length > 1 ? [{title: "Machine", value: row => row.machine}] : [],
    {title: "Rank", value: row => row.best ? "best" : onFront.has(row) ? "front" : null, tone: () => "good"},
    ...used.filter(metric => METRICS[metric][2] || metric === axes.cost || metric === axes.quality)
        .map(metric => ({title: titleOf(metric), format: formatOf(metric), value: row => row.metrics[metric]})),
  ], rows, pick);
  const frames = inspector(sweepFlights(rows), chosen.reference, chosen, {
    onFlight(flight) {
      if (flight.metrics) chosen = flight;
      redraw();
    },
  });
  const facts = {...sweep.settings, machines: Object.assign({}, sweep.machines), reference: sweep.reference};
  return {
    parts: [
      ...choiceCards(sweep), failures, card("Quality against cost", menus, holder),
      card("Combinations", el("span.faint", "Click one to see its frames"), table), frames,
      factsCard("Settings, reference and machines", [{label: "Value", facts}]),
    ],
    start: () => frames.start(),
  };
}
