// The kernels, the advice and the source, and the reader's choice among them.

const data = JSON.parse(document.getElementById("data").textContent);
const MOST_ADVICE = 100;

const average = (total, requests) => requests > 0 && (total / requests).toFixed(1);
const both = (counters, space, unit) => counters[`${space}_load_${unit}`] + counters[`${space}_store_${unit}`];
const plain = (count) => count > 0 && short(count);

// A figure that is false stays blank. `troubles` are the kinds of advice that turn it orange.
const FIGURES = [
  { title: "sectors per\u00a0request", troubles: ["uncoalesced"], isSummary: true,
    meaning: "32-byte sectors of global memory for each access by a warp. Adjacent floats take 4.",
    of: (counters) => average(both(counters, "global", "sectors"), both(counters, "global", "requests")) },
  { title: "wavefronts per\u00a0request", troubles: ["bank-conflict"], isSummary: true,
    meaning: "Passes through shared memory for each access by a warp. Floats without a bank conflict take 1.",
    of: (counters) => average(both(counters, "shared", "wavefronts"), both(counters, "shared", "requests")) },
  { title: "active lanes", troubles: ["divergence", "partial-warp"], isSummary: true,
    meaning: "The share of a warp's 32 lanes that take part in its instructions.",
    of: (counters) => counters.instructions > 0 && percent(counters.active_lanes / counters.instructions / LANES) },
  { title: "divergent branches", troubles: ["divergence"], meaning: "Branches at which a warp's lanes part.",
    of: (counters) => plain(counters.divergent_branches) },
  { title: "constant replays", troubles: ["constant-replay"], meaning: "Further passes for lanes that read different constants.",
    of: (counters) => plain(counters.constant_replays) },
  { title: "local bytes", troubles: ["local-memory"], meaning: "Traffic of private arrays that are not in registers.",
    of: (counters) => plain(counters.local_bytes) },
  { title: "atomic requests", troubles: ["atomic-contention"], meaning: "Atomic operations by a warp.",
    of: (counters) => plain(counters.global_atomic_requests + counters.shared_atomic_requests) },
  { title: "FLOP", troubles: [], meaning: "Floating-point operations. A fused multiply-add is two.",
    of: (counters) => plain(counters.float_operations + counters.double_operations) },
];
const COST = "Rough cycles: 2 for each sector, 1 for each wavefront or replay, and 1/4 for each instruction. It ranks, and predicts no time.";

const figureHeadings = (figures) => figures.map(({ title, meaning }) => html("th", { title: meaning }, title));
const figureCells = (figures, counters, advice) => figures.map(({ of, troubles }) =>
  html("td", { class: advice.some(({ kind }) => troubles.includes(kind)) && "bad" }, counters && of(counters)));

const isAt = (a, b) => a.file === b.file && a.line === b.line;
const adviceFor = (kernel) => data.advice.filter((advice) => advice.kernel === kernel.kernel);
const costText = (kernel, text) => (kernel.sampled ? "~" : "") + text;
const choiceClass = (isChosen) => (isChosen ? "choice chosen" : "choice");

function kernelsView(chosen) {
  const figures = FIGURES.filter((figure) => figure.isSummary && data.kernels.some((kernel) => figure.of(kernel.counters)));
  const rows = data.kernels.map((kernel) =>
    html("tr", { class: choiceClass(kernel === chosen), onclick: () => show(kernel) },
      html("td", { class: "left name", title: kernel.kernel }, html("button", {}, html("code", {}, kernel.kernel))),
      html("td", {}, exact(kernel.launches)),
      html("td", {}, costText(kernel, short(kernel.cost)), meter(kernel.cost / data.kernels[0].cost)),
      figureCells(figures, kernel.counters, adviceFor(kernel))));
  const headings = [html("th", { class: "left" }, "kernel"), html("th", {}, "launches"), html("th", { title: COST }, "cost")];
  return section("Kernels", html("div", { class: "scroll" }, html("table", {}, html("tr", {}, headings, figureHeadings(figures)), rows)));
}

function adviceView(chosen, place) {
  const items = data.advice.slice(0, MOST_ADVICE).map((advice) => {
    const kernel = kernelNamed(advice.kernel);
    const isChosen = kernel === chosen && isAt(advice, place) && advice.traffic === place.traffic;
    return html("button", { class: `advice ${choiceClass(isChosen)}`, onclick: () => show(kernel, advice) },
      html("strong", {}, advice.line && `Line ${advice.line}: `, withCode(advice.problem)),
      html("span", {}, advice.remedy),
      html("span", { class: "note" }, `wastes ${percent(advice.share)} of the cost of ${advice.kernel}`, advice.file && ` in ${advice.file}`));
  });
  const none = html("p", {}, "None: no kernel wastes much on poor access patterns or idle lanes.");
  return section("Advice, costliest first", html("div", { class: "scroll" }, items.length ? items : none));
}

function lineRows(kernel, figures, place, text, isChosen) {
  const line = kernel.lines.find((line) => isAt(line, place)), share = line && line.cost / kernel.cost;
  const advice = adviceFor(kernel).filter((advice) => isAt(advice, place));
  const isChoice = kernel.examples.some(([at]) => isAt(at, place));
  return [
    html("tr", isChoice ? { class: choiceClass(isChosen), onclick: () => show(kernel, place) } : {},
      html("td", {}, line && [costText(kernel, percent(share)), meter(share)]),
      figureCells(figures, line?.counters, advice),
      html("td", { class: "number" }, isChoice ? html("button", {}, place.line) : place.line),
      html("td", { class: line ? "left code" : "left code idle" }, text)),
    advice.map(({ problem, remedy }) =>
      html("tr", {}, html("td", { colspan: figures.length + 2 }), html("td", { class: "left hint" }, withCode(`${problem}; ${remedy}`)))),
  ];
}

function sourceView(kernel, chosen) {
  const figures = FIGURES.filter((figure) => figure.of(kernel.counters));
  const tables = Object.entries(kernel.source).map(([file, texts]) => html("table", {},
    html("tr", {}, html("th", { title: COST }, "cost"), figureHeadings(figures), html("th", {}, "line"), html("th", { class: "left" }, file)),
    Object.keys(texts).map(Number).map((line, index) => [
      index > 0 && !(line - 1 in texts) && html("tr", {}, html("td", { colspan: figures.length + 2, class: "number" }, "⋮")),
      lineRows(kernel, figures, { file, line }, texts[line], isAt({ file, line }, chosen)),
    ])));
  const counters = Object.entries(kernel.counters).map(([name, count]) =>
    html("div", {}, html("dt", {}, name.replaceAll("_", " ")), html("dd", {}, costText(kernel, exact(count)))));
  return section(kernel.kernel,
    note(counted(kernel.launches, "launch", "launches"), kernel.launches > 1 ? ", the costliest with" : " with",
      ` a grid of ${kernel.grid.join(" × ")} and blocks of ${kernel.block.join(" × ")}.`,
      kernel.sampled && " Figures are scaled up from a sample of the blocks (~).",
      kernel.failed && " A launch failed, and its figures end there.",
      tables.length ? " Choose a line that accesses memory to see its warp." : " The kernel has no line information."),
    html("div", { class: "scroll listing" }, tables),
    html("details", {}, html("summary", {}, "All counters"), html("dl", {}, counters)));
}

const examplesAt = (kernel, place) => kernel.examples.filter(([at]) => isAt(at, place)).map(([, example]) => example);

function warpView(kernel, place) {
  const examples = examplesAt(kernel, place);
  if (examples.length === 0) return null;
  const tabs = examples.map(({ traffic, array }) =>
    html("button", { class: choiceClass(traffic === place.traffic), onclick: () => show(kernel, { ...place, traffic }) },
      traffic.replace("_", " "), array && ` of ${array}`));
  return section(`The worst warp on line ${place.line}`, html("div", { class: "tabs" }, tabs),
    requestView(examples.find(({ traffic }) => traffic === place.traffic)));
}

function ranksView(ranks) {
  const highest = ranks.reduce((most, { cost }) => Math.max(most, cost), 1);
  const rows = ranks.map(({ rank, launches, cost }) => html("tr", {},
    html("td", { class: "left" }, `rank ${rank}`), html("td", {}, exact(launches)), html("td", {}, short(cost), meter(cost / highest))));
  return section("Ranks", html("div", { class: "scroll" }, html("table", {},
    html("tr", {}, html("th", { class: "left" }, "rank"), html("th", {}, "launches"), html("th", { title: COST }, "cost")), rows)));
}

// Completes a choice with the costliest line, and with that line's most wasteful access.
function settle(kernel, wanted) {
  const accessing = kernel.lines.filter((line) => examplesAt(kernel, line).length > 0).sort((a, b) => b.cost - a.cost);
  const { file, line, traffic } = [wanted, ...adviceFor(kernel), ...accessing].find((place) => place?.line) ?? {};
  const waste = (example) => example.cost - example.least_cost;
  const [worst] = examplesAt(kernel, { file, line }).sort((a, b) => waste(b) - waste(a));
  return { file, line, traffic: traffic ?? worst?.traffic };
}

const report = document.getElementById("report"), details = html("div", {});
const kernelNamed = (name) => data.kernels.find(({ kernel }) => kernel === name);
let shownKernel;

function show(kernel, wanted) {
  if (!kernel) return;
  const place = settle(kernel, wanted), all = (selector) => [...details.querySelectorAll(selector)];
  const offsets = all(".scroll").map((pane) => pane.scrollTop), focus = all("button").indexOf(document.activeElement);
  details.replaceChildren();
  fill(details, {}, [
    html("div", { class: "pair" }, kernelsView(kernel), adviceView(kernel, place)),
    sourceView(kernel, place),
    warpView(kernel, place),
    html("div", { class: "pair" }, occupancyView(kernel), rooflineView(kernel)),
  ]);
  all(".scroll").forEach((pane, index) => (pane.scrollTop = offsets[index] ?? 0));
  all("button")[focus]?.focus({ preventScroll: true });
  revealLine(kernel !== shownKernel);
  shownKernel = kernel;
}

function revealLine(isNewListing) {
  const listing = details.querySelector(".listing"), row = listing.querySelector(".chosen");
  if (isNewListing) listing.scrollTop = 0;
  const offset = row ? row.getBoundingClientRect().top - listing.getBoundingClientRect().top : 0;
  if (offset < 0 || offset > listing.clientHeight) listing.scrollTop += offset - listing.clientHeight / 2;
}

fill(report, {}, [
  data.kernels.length ? details : section("No kernel was profiled"),
  data.ranks.length > 0 && ranksView(data.ranks),
  data.timeline.rows.length > 0 && timelineView(data.timeline, (name) => show(kernelNamed(name))),
]);
show(kernelNamed(data.advice[0]?.kernel) ?? data.kernels[0], data.advice[0]);
