// Occupancy, the roofline and the timeline.

const CHART = { width: 580, height: 230, left: 48, right: 568, top: 18, bottom: 190 };
const LIMITS = { block_size: "the block size", registers: "registers", shared_memory: "shared memory" };

function chart(description, xTitle, ...children) {
  return picture(CHART.width, CHART.height, description, label((CHART.left + CHART.right) / 2, CHART.height - 8, xTitle), children);
}

const level = (y, text) => [gridLine(CHART.left, y, CHART.right, y), label(CHART.left - 6, y, text, "end")];

function occupancyView(kernel) {
  const { occupancy, occupancy_by_block_size: choices } = kernel;
  const yOf = (value) => CHART.bottom - ((CHART.bottom - CHART.top) * value) / 100;
  const pitch = (CHART.right - CHART.left) / choices.length;
  const bars = choices.map((choice, index) => {
    const x = CHART.left + index * pitch, y = yOf(choice.percent);
    const isActual = index + 1 === Math.ceil(occupancy.threads_per_block / LANES);
    const tip = `${choice.threads_per_block} threads: ${percent(choice.percent / 100)}`;
    return [
      box(x + 1.5, y, pitch - 3, CHART.bottom - y, isActual ? "good" : "plain", tip),
      isActual && label(x + pitch / 2, y - 9, percent(choice.percent / 100), "strong"),
      index % 4 === 3 && label(x + pitch / 2, CHART.bottom + 12, choice.threads_per_block),
    ];
  });
  return section("Occupancy",
    html("p", {}, html("strong", {}, percent(occupancy.percent / 100)),
      `: a multiprocessor holds ${counted(occupancy.blocks_per_multiprocessor, "block")} of ${counted(occupancy.threads_per_block, "thread")}`,
      occupancy.limited_by ? `, limited by ${LIMITS[occupancy.limited_by]}.` : "."),
    chart("Occupancy against block size", "threads in a block", [0, 25, 50, 75, 100].map((value) => level(yOf(value), `${value}%`)), bars),
    note(`With ${exact(kernel.static_shared_bytes + kernel.dynamic_shared_bytes)} bytes of shared memory for a block, and `,
      `${kernel.registers_per_thread} registers for a thread`, kernel.registers_estimated ? " (an estimate; `--registers` sets it)." : "."));
}

function rooflineView({ roofline: { operations, bytes, peak_operations: peak, peak_bytes: bandwidth } }) {
  const [least, most, lowest, highest] = [1 / 64, 1024, 4e10, 1.5e14], ridge = peak / bandwidth;
  const along = (value, from, to) => Math.log(value / from) / Math.log(to / from);
  const roofAt = (intensity) => Math.min(peak, intensity * bandwidth);
  const xOf = (intensity) => CHART.left + (CHART.right - CHART.left) * along(intensity, least, most);
  const yOf = (speed) => CHART.bottom - (CHART.bottom - CHART.top) * along(speed, lowest, highest);
  const intensity = operations && operations / bytes, shown = Math.min(Math.max(intensity, least), most);
  const [x, y] = [xOf(shown), yOf(roofAt(shown))];
  const verdict = operations === 0
    ? ["No floating-point work: the kernel moves ", html("strong", {}, `${short(bytes)} bytes`), " of global memory."]
    : [html("strong", {}, bytes ? `${short(intensity)} FLOP per byte` : "No global traffic"),
      `: ${intensity < ridge ? "memory" : "arithmetic"} limits it to ${short(roofAt(intensity) / 1e12)} TFLOP/s.`];

  return section("Roofline", html("p", {}, verdict),
    chart("The kernel on an H100's roofline", "floating-point operations per byte",
      [0.1, 1, 10, 100].map((speed) => level(yOf(speed * 1e12), speed)),
      label(0, 6, "TFLOP/s", "start"),
      [0.1, 1, 10, 100].map((tick) => [gridLine(xOf(tick), CHART.top, xOf(tick), CHART.bottom), label(xOf(tick), CHART.bottom + 12, tick)]),
      svg("polyline", { class: "roof", points: [least, ridge, most].map((at) => `${xOf(at)},${yOf(roofAt(at))}`).join(" ") }),
      label(xOf(1) - 14, yOf(roofAt(1)) - 12, `memory, ${short(bandwidth / 1e12)} TB/s`, "end"),
      label(CHART.right, yOf(peak) - 20, `arithmetic, ${short(peak / 1e12)} TFLOP/s`, "end"),
      operations > 0 && [
        svg("circle", { cx: x, cy: y, r: 6, class: "good" }),
        label(x + (shown < 100 ? 8 : 0), y + 14, "this kernel", `strong ${shown < 100 ? "start" : "end"}`),
      ]),
    note("Every sector counts, as if there were no cache. A kernel that reuses cached data can do better."));
}

function duration(nanoseconds) {
  const [scale, unit] = [[1e9, "s"], [1e6, "ms"]].find(([scale]) => nanoseconds >= scale) ?? [1e3, "µs"];
  return nanoseconds ? `${short(nanoseconds / scale)} ${unit}` : "0";
}

// `choose` takes the name of a kernel.
function timelineView({ names, rows }, choose) {
  const left = 16 + 6.5 * Math.max(...rows.map((row) => row.stream.length)), right = WARP_WIDTH - 30, pitch = 28;
  const length = Math.max(1, ...rows.map((row) => row.bars.reduce((end, bar) => Math.max(end, bar.end), 0)));
  const xOf = (time) => left + ((right - left) * time) / length, bottom = rows.length * pitch;
  const barView = (bar, top) => {
    const name = names[bar.name], width = Math.max(xOf(bar.end) - xOf(bar.start) - 1, 2);
    const details = [bar.commands > 1 && `${bar.commands - 1} more`, bar.bytes && counted(bar.bytes, "byte"), duration(bar.end - bar.start)];
    const shape = box(xOf(bar.start), top + 3, width, pitch - 6, bar.is_launch ? "good choice" : "copy", [name, ...details.filter(Boolean)].join(", "));
    shape.onclick = () => choose(name);
    return [shape, width > 7 * name.length + 8 && label(xOf(bar.start) + width / 2, top + pitch / 2, name, "on-fill")];
  };
  return section("Timeline",
    picture(WARP_WIDTH, bottom + 20, "Copies and launches by stream",
      range(6).map((step) => (step * length) / 5).map((time) => [gridLine(xOf(time), 0, xOf(time), bottom), label(xOf(time), bottom + 11, duration(time))]),
      rows.map((row, index) => [label(0, (index + 0.5) * pitch, row.stream, "start"), row.bars.map((bar) => barView(bar, index * pitch))])),
    note("Launches are blue; copies and fills are green. The times are this CPU's under the profiler: they show order, and not a GPU's speed."));
}

