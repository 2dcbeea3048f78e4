// Draws each canvas from its data-chart (see html_report.hpp), and makes tables sortable.
"use strict";

// Okabe and Ito's palette, which colour-blind readers can distinguish.
const palette = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555"];
const roles = {
  compute: { colour: palette[4] },
  gpu: { colour: palette[2] },
  communication: { colour: palette[1] },
  io: { colour: palette[0] },
  idle: { colour: "#c3cad2" },
  design: { colour: "#0072b299", pointRadius: 4 },
  excluded: { colour: "#8894a2", pointRadius: 5, pointStyle: "crossRot", borderWidth: 1.5 },
  best: { colour: palette[5], pointRadius: 9, pointStyle: "rectRot", order: -2 },
  line: { colour: palette[2], showLine: true, pointRadius: 0, pointStyle: "line", borderWidth: 2, order: 1 },
  limit: { colour: palette[6], showLine: true, pointRadius: 0, pointStyle: "line", borderWidth: 1, borderDash: [5, 4] },
};

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

function format(value, unit) {
  if (unit === "%") return `${compact.format(100 * value)}%`;
  if (unit === "B") return value < 1e9 ? `${compact.format(value / 1e6)} MB` : `${compact.format(value / 1e9)} GB`;
  if (unit !== "s") return compact.format(value);
  const [factor, prefix] = [[1, ""], [1e3, "m"], [1e6, "µ"]].find(([f]) => value * f >= 1 || !value) ?? [1e9, "n"];
  return `${Number((value * factor).toPrecision(3))} ${prefix}s`;
}

// A long name is wrapped, so that it leaves room for the chart.
function wrapped(label, width) {
  const lines = label.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{1,${width}}[._]|\\S{1,${width}}`, "g")) ?? [""];
  return lines.length > 3 ? [...lines.slice(0, 2), `${lines[2]}…`] : lines;
}

function numberScale({ title, unit }, values, mayBeLogarithmic) {
  const [low, high] = values.reduce(([a, b], v) => [Math.min(a, v), Math.max(b, v)], [Infinity, -Infinity]);
  const isLogarithmic = mayBeLogarithmic && low > 0 && high / low > 30;
  const isRound = (value) => /^[125]e/.test(value.toExponential(1).replace(".0", ""));
  return {
    type: isLogarithmic ? "logarithmic" : "linear",
    title: { display: Boolean(title), text: isLogarithmic ? `${title} (log scale)` : title },
    ticks: { maxRotation: 0, autoSkipPadding: 24, callback: (value) => (isLogarithmic && !isRound(value) ? null : format(value, unit)) },
  };
}

function labelScale(labels) {
  const stride = Math.ceil(labels.length / 8);
  return {
    type: "linear",
    min: -0.5,
    max: labels.length - 0.5,
    afterBuildTicks: (scale) => {
      scale.ticks = labels.map((_, value) => ({ value })).filter(({ value }) => value % stride === 0);
    },
    ticks: { callback: (value) => wrapped(labels[value], 16) },
  };
}

function draw(canvas) {
  const { kind, x, y, labels, series } = JSON.parse(canvas.dataset.chart);
  const isBars = kind === "bars" || kind === "stackedBars";
  const isTrace = kind === "lines" || kind === "stackedArea";
  const isStacked = kind.startsWith("stacked");
  const dots = series.flatMap((one) => one.dots);

  const datasets = series.map(({ name, role, dots }, at) => {
    const { colour, ...style } = roles[role] ?? { colour: palette[at % palette.length] };
    return {
      label: name,
      data: dots.map(([x, y, name]) => (isBars ? y : { x, y, name })),
      backgroundColor: colour,
      borderColor: colour,
      ...(isTrace && { pointRadius: 0, borderWidth: isStacked ? 0 : 1.5, fill: isStacked && (at ? "-1" : "origin") }),
      ...style,
    };
  });

  const values = { ...numberScale(y, dots.map((dot) => dot[1]), kind === "points"), stacked: isStacked };
  if (values.type === "linear") values.beginAtZero = true;
  if (y.unit === "%" && isTrace) values.max = 1;
  if (kind === "points") values.grace = "5%";
  let scales = { x: numberScale(x, dots.map((dot) => dot[0]), kind === "points"), y: values };
  if (isTrace) Object.assign(scales.x, { min: 0, bounds: "data", ticks: { ...scales.x.ticks, includeBounds: false } });
  if (labels.length) scales.x = labelScale(labels);
  if (isBars) {
    const callback = (at) => wrapped(labels[at], Math.max(16, Math.floor(canvas.parentNode.clientWidth / 18)));
    scales = { x: values, y: { stacked: isStacked, grid: { display: false }, ticks: { autoSkip: false, callback } } };
    canvas.parentNode.style.height = `${100 + 44 * labels.length}px`;
  }

  const label = ({ dataset, raw }) => {
    if (isBars) return `${dataset.label}: ${format(raw, y.unit)}`;
    const place = labels.length ? "" : ` at ${format(raw.x, x.unit)}`;
    return wrapped(`${raw.name ?? dataset.label}: ${format(raw.y, y.unit)}${place}`, 60);
  };
  new Chart(canvas, {
    type: isBars ? "bar" : isTrace ? "line" : "scatter",
    data: { labels: isBars ? labels : undefined, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: isBars ? "y" : "x",
      interaction: isTrace ? { mode: "index", intersect: false } : { mode: "nearest" },
      scales,
      plugins: {
        legend: { display: series.length > 1, position: "bottom", labels: { usePointStyle: true, boxWidth: 9 } },
        tooltip: { callbacks: { label, ...(!isBars && { title: () => "" }) } },
      },
    },
  });
}

// Empty cells go last, whichever way the column is sorted.
function sortBy(table, head) {
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const order = (a, b) => {
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
    if (a.dataset.value && b.dataset.value) return sign * (a.dataset.value - b.dataset.value);
    return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  };
  const [body] = table.tBodies;
  body.append(...[...body.rows].sort((a, b) => order(a.cells[head.cellIndex], b.cells[head.cellIndex])));
}

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
document.querySelectorAll("canvas").forEach(draw);
for (const head of document.querySelectorAll("table.sortable th")) {
  const button = document.createElement("button");
  button.append(...head.childNodes);
  head.append(button);
  head.addEventListener("click", () => sortBy(head.closest("table"), head));
}
