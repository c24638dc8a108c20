// One request: a warp's lanes, and the sectors or banks that they touch.

const LANES = 32, SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4;
const MARGIN = 64, COLUMN = 35, WARP_WIDTH = MARGIN + LANES * COLUMN, LANE_HEIGHT = 20, TARGET_TOP = 74;

const activeLanes = (example) => range(LANES).filter((lane) => example.addresses[lane] !== null);

// `targetOf` gives the x at which an active lane's wire ends.
function laneRow(example, targetOf) {
  const lanes = example.addresses.map((address, lane) => {
    const left = MARGIN + lane * COLUMN, x = left + COLUMN / 2, bend = (LANE_HEIGHT + TARGET_TOP) / 2;
    if (address === null) return [box(left + 1, 1, COLUMN - 2, LANE_HEIGHT, "empty", `lane ${lane} is idle`), label(x, 11, lane)];
    const end = targetOf(address);
    return svg("g", { class: "lane" },
      svg("path", { class: "wire", d: `M${x},${LANE_HEIGHT} C${x},${bend} ${end},${bend} ${end},${TARGET_TOP}` }),
      box(left + 1, 1, COLUMN - 2, LANE_HEIGHT, "good", `lane ${lane}: byte ${exact(address)}`),
      label(x, 11, lane, "on-fill"));
  });
  return [label(0, 11, "lane", "start"), lanes];
}

function sectorPicture(example) {
  const addresses = distinct(activeLanes(example).map((lane) => example.addresses[lane]));
  const sectorOf = (address) => Math.floor(address / SECTOR_BYTES);
  const sectors = distinct(addresses.map(sectorOf));
  const room = LANES * COLUMN, pitch = Math.min(room / sectors.length, room / 4);
  const leftOf = (index) => MARGIN + (room - pitch * sectors.length) / 2 + index * pitch;
  const isApart = (index) => index > 0 && sectors[index] > sectors[index - 1] + 1;
  const gap = sectors.some((_, index) => isApart(index)) ? 8 : 3, byte = (pitch - gap) / SECTOR_BYTES;
  const xOf = (address) => leftOf(sectors.indexOf(sectorOf(address))) + gap / 2 + (address % SECTOR_BYTES) * byte;
  const used = Math.min(example.bytes_per_lane, SECTOR_BYTES) * byte;

  return picture(WARP_WIDTH, TARGET_TOP + 46, "The lanes of a warp, and the sectors that they touch",
    label(0, TARGET_TOP + 13, "sector", "start"),
    sectors.map((sector, index) => [
      box(leftOf(index) + gap / 2, TARGET_TOP, pitch - gap, 26, "empty", `32 bytes from byte ${exact(sector * SECTOR_BYTES)}`),
      isApart(index) && label(leftOf(index), TARGET_TOP + 13, "⋮"),
      label(leftOf(index) + pitch / 2, TARGET_TOP + 37, sector < 1e4 ? sector : short(sector)),
    ]),
    addresses.map((address) => box(xOf(address), TARGET_TOP, Math.max(used - 1, 1), 26, "good")),
    laneRow(example, (address) => xOf(address) + used / 2));
}

// Gives each distinct element of a group the first wavefront in which its banks are free.
function wavefronts(example) {
  const unit = Math.max(example.bytes_per_lane, BANK_BYTES), cells = [];
  let firstRow = 0;
  for (const group of range(LANES / example.lanes_per_group)) {
    const inGroup = new Map();
    for (const lane of activeLanes(example).filter((lane) => Math.floor(lane / example.lanes_per_group) === group)) {
      const word = (Math.floor(example.addresses[lane] / unit) * unit) / BANK_BYTES, bank = word % BANKS;
      const depth = [...inGroup.values()].filter((cell) => cell.bank === bank).length;
      if (!inGroup.has(word)) inGroup.set(word, { word, bank, depth, row: firstRow + depth, lanes: [] });
      inGroup.get(word).lanes.push(lane);
    }
    cells.push(...inGroup.values());
    firstRow = Math.max(0, ...cells.map((cell) => cell.row + 1));
  }
  return { cells, rows: firstRow, banksPerCell: unit / BANK_BYTES };
}

function bankPicture(example) {
  const { cells, rows, banksPerCell } = wavefronts(example);
  const top = TARGET_TOP + 22, height = Math.min(20, 160 / rows), hasRoom = height >= 14;
  const leftOf = (bank) => MARGIN + bank * COLUMN, width = banksPerCell * COLUMN;
  const middleOf = (row) => top + (row + 0.5) * height;

  return picture(WARP_WIDTH, top + rows * height + 6, "The lanes of a warp, and the banks that they touch",
    label(0, TARGET_TOP + 10, "bank", "start"),
    range(BANKS).map((bank) => [
      box(leftOf(bank) + 1, TARGET_TOP, COLUMN - 2, 23 + rows * height, "empty"),
      label(leftOf(bank) + COLUMN / 2, TARGET_TOP + 10, bank),
    ]),
    range(rows).filter((row) => hasRoom || row === 0 || (row + 1) % 4 === 0)
      .map((row) => label(0, middleOf(row), `wave ${row + 1}`, "start")),
    cells.map(({ word, bank, depth, row, lanes }) => [
      box(leftOf(bank) + 3, top + row * height, width - 6, height - 1, depth > 0 ? "poor" : "good",
        `wavefront ${row + 1}: word ${word}, for ${lanes.length > 1 ? "lanes" : "lane"} ${lanes.join(", ")}`),
      hasRoom && label(leftOf(bank) + width / 2, middleOf(row), lanes.length > 1 ? `×${lanes.length}` : lanes[0], "on-fill"),
    ]),
    laneRow(example, (address) => leftOf(Math.floor(address / BANK_BYTES) % BANKS) + width / 2));
}

function requestView(example) {
  const isShared = example.traffic.startsWith("shared"), isIdeal = example.cost === example.least_cost;
  const merged = example.element_bytes < example.bytes_per_lane ? " (the compiler merges neighbouring accesses)" : "";
  return [
    html("p", {},
      `${counted(activeLanes(example).length, "lane")}, ${counted(example.bytes_per_lane, "byte")} each${merged}: `,
      html("strong", { class: !isIdeal && "bad" }, counted(example.cost, isShared ? "wavefront" : "sector")),
      isIdeal ? ", the fewest possible." : `, where ${example.least_cost} would do.`),
    (isShared ? bankPicture : sectorPicture)(example),
    note(isShared
      ? "Each bank serves one word in a wavefront. Orange words wait for another word of their bank. Lanes that want the same word share it."
      : "Global memory moves whole sectors of 32 bytes. The blue bytes are the ones that the warp wants; the grey ones move for nothing."),
  ];
}

