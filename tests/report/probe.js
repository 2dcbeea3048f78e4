// Appended to a report by html_report_test.cpp. Uses the report as a reader would, and logs what it finds.
"use strict";

function inkOf(canvas) {
  const { left, top, width, height } = Chart.getChart(canvas).chartArea;
  const { data } = canvas.getContext("2d").getImageData(left, top, width, height);
  let coloured = 0; // axes and grid lines are grey
  for (let at = 0; at < data.length; at += 4) coloured += Math.abs(data[at] - data[at + 2]) > 40;
  return coloured;
}

function afterClick(heading) {
  const head = [...document.querySelectorAll("table.sortable th")].find((one) => one.textContent === heading);
  head?.querySelector("button").click();
  return head ? [...head.closest("table").tBodies[0].rows].map((row) => row.cells[head.cellIndex].textContent) : [];
}

addEventListener("load", () => {
  const canvases = [...document.querySelectorAll("canvas")];
  const found = {
    charts: canvases.length,
    drawn: canvases.filter((canvas) => inkOf(canvas) > 20).length,
    ascending: afterClick("time").join(" | "),
    descending: afterClick("time").join(" | "),
    requests: performance.getEntriesByType("resource").length,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    scripts: document.scripts.length,
    images: document.images.length,
    title: document.title,
    text: document.querySelector("main").innerText,
  };
  document.body.innerHTML = "<script type=found></" + "script>";
  document.body.firstChild.text = JSON.stringify(found).replaceAll("<", "\\u003c");
  console.error("the probe has finished");
});
