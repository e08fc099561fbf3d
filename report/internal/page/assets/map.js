
// The map: zones, nodes and pods.

// Above maxCards nodes, each is a cell and not a card, and above maxLargeCells a smaller one.
const maxCards = 60;
const maxLargeCells = 1000;
const chipsOnCard = 14;

const share = (usage) => (usage.allocatable > 0 ? usage.requested / usage.allocatable : 0);

function meter(name, usage, unit, suffix) {
  const bar = el("i");
  bar.style.width = percent(Math.min(share(usage), 1));
  return el(
    "div.meter" + classIf("full", share(usage) >= 0.9),
    { title: `${percent(share(usage))} requested` },
    el("span", null, name),
    el("span.track", null, bar),
    el("span", null, `${number(usage.requested / unit)} / ${number(usage.allocatable / unit)}${suffix}`),
  );
}

// namedMeter counts whole things, and has room for a long name.
function namedMeter(name, usage) {
  const element = meter(name, usage, 1, "");
  element.classList.add("named");
  return element;
}

function meters(nodes) {
  const sum = (usageOf) => ({
    requested: total(nodes, (node) => usageOf(node)?.requested ?? 0),
    allocatable: total(nodes, (node) => usageOf(node)?.allocatable ?? 0),
  });
  const cpu = sum((node) => node.milliCPU);
  const memory = sum((node) => node.memoryBytes);
  const devices = sum((node) => node.devices);
  const extended = new Set(nodes.flatMap((node) => Object.keys(node.extendedResources ?? {})));
  const extendedMeter = (name) => namedMeter(name, sum((node) => node.extendedResources?.[name]));
  return [
    cpu.allocatable < 1e6 ? meter("CPU", cpu, 1e3, "") : meter("CPU", cpu, 1e6, " k"),
    memory.allocatable < 2 ** 40 ? meter("Mem", memory, 2 ** 30, " Gi") : meter("Mem", memory, 2 ** 40, " Ti"),
    devices.allocatable > 0 && namedMeter("Devices", devices),
    [...extended].map(extendedMeter),
  ];
}

// selectButton selects a workload or a node, which field tells, or lets go of it.
// Its place on the page and its value find it again after a redraw, to keep the focus.
function selectButton(selector, field, value, place, ...children) {
  const isSelected = view[field] === value;
  const toggle = () => show({ ...noSelection, [field]: isSelected ? "" : value });
  const element = button(selector + classIf("selected", isSelected), toggle, children);
  element.ariaPressed = String(isSelected);
  element.dataset.focus = `${place} ${field} ${value}`;
  return element;
}

function workloadChip(workload, place, classes, ...extra) {
  const key = keyOf(workload);
  const isAmbiguous = scene.picture.workloadsByName.get(nameOf(workload))?.length > 1;
  const name = isAmbiguous ? titleOf(workload) : nameOf(workload);
  const selector = "button.chip" + classIf("other.existing", workload.existing) + classes;
  const chip = selectButton(selector, "workload", key, place, name, extra);
  chip.title = visible(titleOf(workload) + (workload.existing ? ", from the inventory" : ""));
  chip.style.setProperty("--hue", scene.unit.hues.get(key) ?? 250);
  return chip;
}

const times = (pods) => pods > 1 && ` ×${pods}`;
const signed = (change) => (change > 0 ? "+" : "−") + Math.abs(change);

function podChip({ workload, node, pods, change }, place) {
  const classes = [
    classIf("arrived", change > 0),
    classIf("left", change < 0),
    classIf("gone", pods === 0),
    classIf("found", isFound(workload)),
  ];
  const difference = change !== 0 && el("b", null, signed(change));
  return workloadChip(workload, `${place} ${node}`, classes.join(""), times(pods), difference);
}

function nodeBadge(node) {
  if (isLost(node)) return badge("error", node.state);
  if (node.state === "cordoned") return badge("warning", node.state);
  return node.added && badge("note", "added");
}

const nodeClasses = (node) => classIf(node.state, node.state) + classIf("added", node.added);

// ownTaints leaves out those that only repeat the node's state.
function ownTaints(node) {
  const stateTaint = /^node\.kubernetes\.io\/(unschedulable|unreachable)\b/;
  return (node.taints ?? []).filter((taint) => !stateTaint.test(taint));
}

// interest says which chips to draw first on a card that has too many.
function interest({ workload, change }) {
  if (workload.key === view.workload) return 5;
  if (isFound(workload)) return 4;
  return (workload.existing ? 0 : 1) + (change === 0 ? 0 : 2);
}

// podChips folds the pods of the inventory into one chip, but for those that are of interest.
function podChips(node, place) {
  const { shown = [], folded = [] } = Object.groupBy(placementsOn(node), (p) => (interest(p) > 0 ? "shown" : "folded"));
  if (shown.length > chipsOnCard) shown.sort((a, b) => interest(b) - interest(a));
  const chip = (placement) => podChip(placement, place);
  const foldedPods = total(folded, ({ pods }) => pods);
  const foldedChip = foldedPods > 0 && unfolder(`${foldedPods} from the inventory`, folded, chip);
  return [capped(shown, chipsOnCard, chip), foldedChip];
}

// withMachineTypes adds those of some nodes to a label.
function withMachineTypes(label, nodes) {
  const machineTypes = new Set(nodes.map((node) => node.machineType).filter(Boolean));
  return [label, some([...machineTypes], 2)].filter(Boolean).join(" · ");
}

const poolBadge = (pool) => scene.unit.changedPools?.includes(pool) && badge("changed", "pool changes");

function nodeCard(node, place) {
  const name = selectButton("button.name", "node", node.name, place, node.name);
  return el(
    "div.card.node" + nodeClasses(node) + classIf("selected", view.node === node.name),
    null,
    el("header", null, name, muted(withMachineTypes(node.pool, [node])), nodeBadge(node) || poolBadge(node.pool)),
    !isLost(node) && meters([node]),
    ownTaints(node).map((taint) => el("p.taint", { title: "Taint" }, taint)),
    el("div.chips", null, podChips(node, place)),
  );
}

function nodeCell(node) {
  const hasChanged = placementsOn(node).some(({ change }) => change !== 0);
  const hostsSelection = placementsOn(node).some(({ workload }) => workload.key === view.workload);
  const classes = nodeClasses(node) + classIf("changed", hasChanged) + classIf("hosts", hostsSelection);
  const cell = selectButton("button.cell" + classes, "node", node.name, "map");
  const cpu = share(node.milliCPU);
  const memory = share(node.memoryBytes);
  cell.style.setProperty("--load", percent(Math.min(Math.max(cpu, memory), 1)));
  cell.title = visible(`${node.name}: ${node.state}, CPU ${percent(cpu)}, memory ${percent(memory)}`);
  cell.tabIndex = -1;
  return cell;
}

// moveAmongCells makes a pool one tab stop, within which the arrows move.
function moveAmongCells(event) {
  const cells = [...event.currentTarget.children];
  const from = cells.indexOf(event.target);
  const columns = getComputedStyle(event.currentTarget).gridTemplateColumns.split(" ").length;
  const destinations = {
    ArrowLeft: from - 1,
    ArrowRight: from + 1,
    ArrowUp: from - columns,
    ArrowDown: from + columns,
    Home: 0,
    End: cells.length - 1,
  };
  const to = cells[destinations[event.key]];
  if (!to) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  to.tabIndex = 0;
  to.focus();
}

function poolCard(name, nodes, isDense) {
  const cells = nodes.map(nodeCell);
  const tabStop = cells[nodes.findIndex((node) => node.name === view.node)] ?? cells[0];
  tabStop.tabIndex = 0;
  const live = nodes.filter((node) => !isLost(node));
  const toolbar = { role: "toolbar", ariaLabel: visible(`Nodes of ${name}`), onkeydown: moveAmongCells };
  const size = muted(withMachineTypes(count(nodes.length, "node"), nodes));
  return el(
    "div.card.pool",
    null,
    el("header", null, el("h4", null, name || "No pool"), size, poolBadge(name)),
    live.length > 0 && meters(live),
    el("div.cells" + classIf("dense", isDense), toolbar, cells),
  );
}

function zoneContent(nodes, nodesOnMap) {
  if (nodesOnMap <= maxCards) return el("div.nodes", null, nodes.map((node) => nodeCard(node, "map")));
  const pools = sortedGroups(nodes, (node) => node.pool ?? "");
  return pools.map(([pool, members]) => poolCard(pool, members, nodesOnMap > maxLargeCells));
}

function zoneBox(zone, nodes, nodesOnMap) {
  const title = el("h3", null, zone ? "Zone " + zone : "No zone");
  const header = el("header", null, title, muted(count(nodes.length, "node")));
  return el("div.zone", null, header, zoneContent(nodes, nodesOnMap));
}

function pendingBox() {
  const workloads = [...scene.workloads.values()].filter((workload) => workload.pending > 0);
  if (workloads.length === 0) return null;
  const chip = (workload) => workloadChip(workload, "waiting", "", ` ×${number(workload.pending)}`);
  return el("div.waiting", null, el("h3", null, "Pending"), el("div.chips", null, capped(workloads, 20, chip)));
}

function legend(nodesOnMap) {
  const entry = (...content) => el("span", null, content);
  if (nodesOnMap > maxCards) {
    return [
      entry(el("i.cell"), "the bluer, the fuller"),
      entry(el("i.cell.changed"), "pods came or went"),
      entry(el("i.cell.cordoned"), "cordoned"),
      entry(el("i.cell.removed"), "lost"),
      entry(el("i.cell.added"), "added"),
      entry("Arrow keys move within a pool, and Enter opens a node."),
    ];
  }
  const entries = [entry("Bars show requests against allocatable.")];
  if (scene.scenario.isWhatIf || scene.scenario.name === "change") {
    entries.push(entry(el("span.chip.other.arrived", null, "+1"), "came"));
    entries.push(entry(el("span.chip.left.gone", null, "−1"), "went"));
  }
  return entries;
}

function drawMap() {
  const nodes = matchingNodes();
  const zones = sortedGroups(nodes, (node) => node.zone ?? "");
  const boxes = zones.map(([zone, members]) => zoneBox(zone, members, nodes.length));
  const map = fill(byId("map"), boxes.length > 0 ? boxes : el("p.notice", null, "No node matches."));
  map.classList.toggle("focused", view.workload !== "" || map.querySelector(".found") !== null);
  fill(byId("waiting"), pendingBox());
  fill(byId("legend"), legend(nodes.length));
}
