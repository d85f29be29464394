
// Charts, on Chart.js.
const MOST_BUCKETS = 300, CLICK_REACH = 4;

Object.assign(Chart.defaults, {
  animation: false, maintainAspectRatio: false, color: color("faint"), borderColor: color("rule"),
});
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Object.assign(Chart.defaults.plugins.legend, {position: "bottom"});
Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 9, boxHeight: 9, padding: 8});

// Draws into `holder`, in place of its earlier chart.
function plot(holder, config) {
  holder.chart?.destroy();
  holder.replaceChildren(el("canvas"));
  return holder.chart = new Chart(holder.firstChild, config);
}

function discardPlots(root) {
  for (const holder of root.querySelectorAll(".plot")) holder.chart?.destroy();
}

function line(label, tone, points, more) {
  return {
    label, data: points, borderColor: color(tone), backgroundColor: color(tone), borderWidth: 1.6,
    pointRadius: points.length === 1 ? 3 : 0, ...more,
  };
}

function valueAxis(format, more, maxTicksLimit = 6) {
  return {ticks: {callback: value => format(value), maxTicksLimit}, grid: {drawBorder: false}, ...more};
}

// Positions worth drawing: in a long flight, the lowest and highest of each stretch, so that no
// spike is lost.
function extremes(columns, count) {
  const width = Math.ceil(count / MOST_BUCKETS), kept = new Set([0, count - 1]);
  for (const values of columns) {
    for (let start = 0; start < count; start += width) {
      let low = start, high = start;
      for (let i = start; i < Math.min(start + width, count); i++) {
        if (!Number.isFinite(values[i])) continue;
        if (values[i] < (values[low] ?? Infinity)) low = i;
        if (values[i] > (values[high] ?? -Infinity)) high = i;
      }
      kept.add(low).add(high);
    }
  }
  return [...kept].sort((a, b) => a - b);
}

// The position that a click means: the nearest, or the spike among those under the pointer.
function clickedPosition(scale, pixel, indexes, columns, sign) {
  const distance = i => Math.abs(scale.getPixelForValue(indexes[i]) - pixel);
  const height = i => Math.max(...columns.map(values => sign * (values[i] ?? -sign * Infinity)));
  const all = [...indexes.keys()], near = all.filter(i => distance(i) <= CLICK_REACH);
  return near.length ? near.reduce((best, i) => height(i) > height(best) ? i : best)
                     : all.reduce((best, i) => distance(i) < distance(best) ? i : best);
}

const cursorPlugin = {
  id: "cursor",
  afterDatasetsDraw({ctx, chartArea, scales, cursor}) {
    if (cursor === undefined) return;
    ctx.fillStyle = color("faint");
    ctx.fillRect(Math.round(scales.x.getPixelForValue(cursor)) - 0.5, chartArea.top, 1, chartArea.height);
  },
};

// `series` are {label, tone, values}, with `dashed` for a limit and `stacked` for a part of a whole.
// With `dips`, the spikes point down.
function frameChart(holder, {format, dips}, indexes, series, onPick) {
  const leading = series.filter(one => !one.dashed && !one.stacked).map(one => one.values);
  const positions = extremes(leading, indexes.length), below = positions.map(() => 0);
  const datasets = series.map((one, number) => {
    const points = positions.map(i => ({x: indexes[i], y: one.values[i] ?? null}));
    if (!one.stacked) return line(one.label, one.tone, points, {borderDash: one.dashed ? [5, 4] : []});
    points.forEach((point, i) => Object.assign(point, {part: point.y, y: below[i] += point.y}));
    return line(one.label, one.tone, points,
                {borderWidth: 0, order: 1, fill: series[number - 1]?.stacked ? "-1" : "origin"});
  });
  const label = item => `${item.dataset.label}: ${format(item.raw.part ?? item.raw.y)}`;
  return plot(holder, {
    type: "line",
    data: {datasets},
    plugins: [cursorPlugin],
    options: {
      parsing: false,
      interaction: {mode: "index", intersect: false},
      scales: {
        x: {type: "linear", min: indexes[0], max: indexes.at(-1), grid: {display: false},
            ticks: {precision: 0, maxTicksLimit: 8, maxRotation: 0}},
        y: valueAxis(format, {beginAtZero: !dips}),
      },
      plugins: {
        legend: {display: series.length > 1},
        tooltip: {callbacks: {label, title: items => `Frame ${items[0].raw.x}`}},
      },
      onClick(event, _, {scales, chartArea}) {
        if (event.y <= chartArea.bottom + CLICK_REACH)
          onPick(clickedPosition(scales.x, event.x, indexes, leading, dips ? -1 : 1));
      },
    },
  });
}
