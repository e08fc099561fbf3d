
// Above this many nodes, each is a cell and not a card.
const cardLimit = 60;
const chipsOnCard = 14;

const share = (usage) => (usage.allocatable > 0 ? usage.requested / usage.allocatable : 0);
const percent = (fraction) => Math.round(fraction * 100) + "%";

function meter(name, usage, unit, suffix) {
  const bar = el("i");
  bar.style.width = percent(Math.min(share(usage), 1));
  return el(
    "div.meter" + flag("full", share(usage) >= 0.9),
    { title: `${percent(share(usage))} requested` },
    el("span", null, name),
    el("span.track", null, bar),
    el("span", null, `${number(usage.requested / unit)} / ${number(usage.allocatable / unit)}${suffix}`),
  );
}

function meters(nodes) {
  const sum = (resource) => ({
    requested: total(nodes, (node) => node[resource].requested),
    allocatable: total(nodes, (node) => node[resource].allocatable),
  });
  const [cpu, memory] = [sum("milliCPU"), sum("memoryBytes")];
  return [
    cpu.allocatable < 1e6 ? meter("CPU", cpu, 1e3, "") : meter("CPU", cpu, 1e6, " k"),
    memory.allocatable < 2 ** 40 ? meter("Mem", memory, 2 ** 30, " Gi") : meter("Mem", memory, 2 ** 40, " Ti"),
  ];
}

// chooser is a button that selects a workload or a node, or lets go of it.
// Its place and value find it again after a redraw, to keep the focus.
function chooser(selector, field, value, place, ...children) {
  const chosen = view[field] === value;
  const button = el(selector + flag("selected", chosen), { type: "button", ariaPressed: String(chosen) }, children);
  button.dataset.focus = `${place} ${field} ${value}`;
  button.onclick = () => show({ workload: "", node: "", [field]: chosen ? "" : value });
  return button;
}

function workloadChip(workload, place, classes, ...extra) {
  const key = keyOf(workload);
  const name = scene.unit.namesakes.get(nameOf(workload))?.length > 1 ? titleOf(workload) : nameOf(workload);
  const chip = chooser("button.chip" + classes, "workload", key, place, name, extra);
  chip.title = visible(titleOf(workload));
  chip.style.setProperty("--hue", scene.unit.hues.get(key) ?? 250);
  return chip;
}

const signed = (change) => (change > 0 ? "+" : "−") + Math.abs(change);

function podChip({ workload, node, pods, change }, place) {
  const classes = flag("arrived", change > 0) + flag("left", change < 0) + flag("gone", pods === 0) + flag("found", isFound(workload));
  return workloadChip(workload, `${place} ${node}`, classes, pods > 1 && ` ×${pods}`, change !== 0 && el("b", null, signed(change)));
}

function nodeBadge(node) {
  if (node.state && node.state !== "ready") return badge(isLost(node) ? "error" : "warning", node.state);
  return node.added && badge("note", "added");
}

const nodeClasses = (node) => flag(node.state, node.state) + flag("added", node.added);

// ownTaints leaves out those that only repeat the node's state.
const ownTaints = (node) => (node.taints ?? []).filter((taint) => !/^node\.kubernetes\.io\/(unschedulable|unreachable)\b/.test(taint));

function nodeCard(node, place) {
  const rank = (placement) => (placement.workload.key === view.workload ? 3 : isFound(placement.workload) ? 2 : Number(placement.change !== 0));
  let held = (scene.byNode.get(node.name) ?? []).filter((placement) => !placement.workload.resident);
  if (held.length > chipsOnCard) held = held.toSorted((a, b) => rank(b) - rank(a));
  return el(
    "div.card.node" + nodeClasses(node) + flag("selected", view.node === node.name),
    null,
    el("header", null, chooser("button.name", "node", node.name, place, node.name), el("span.muted", null, node.pool), nodeBadge(node)),
    !isLost(node) && meters([node]),
    ownTaints(node).map((taint) => el("p.taint", { title: "Taint" }, taint)),
    el(
      "div.chips",
      null,
      capped(held, chipsOnCard, (placement) => podChip(placement, place)),
      node.residents > 0 && el("span.chip.other", null, `${node.residents} from the inventory`),
    ),
  );
}

function nodeCell(node, hosts) {
  const changed = (scene.byNode.get(node.name) ?? []).some((placement) => placement.change !== 0);
  const classes = nodeClasses(node) + flag("changed", changed) + flag("hosts", hosts.has(node.name));
  const cell = chooser("button.cell" + classes, "node", node.name, "map");
  const [cpu, memory] = [share(node.milliCPU), share(node.memoryBytes)];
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
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -from, End: cells.length - 1 - from };
  const to = cells[from + steps[event.key]];
  if (!to) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  to.tabIndex = 0;
  to.focus();
}

function poolCard(name, nodes, hosts, dense) {
  const cells = nodes.map((node) => nodeCell(node, hosts));
  cells[Math.max(nodes.findIndex((node) => node.name === view.node), 0)].tabIndex = 0;
  const live = nodes.filter((node) => !isLost(node));
  return el(
    "div.card.pool",
    null,
    el("header", null, el("h4", null, name || "No pool"), el("span.muted", null, count(nodes.length, "node"))),
    live.length > 0 && meters(live),
    el("div.cells" + flag("dense", dense), { role: "toolbar", ariaLabel: visible(`Nodes of ${name}`), onkeydown: moveAmongCells }, cells),
  );
}

function zoneBox(zone, nodes, shown) {
  const hosts = new Set((scene.byWorkload.get(view.workload) ?? []).map((placement) => placement.node));
  return el(
    "div.zone",
    null,
    el("header", null, el("h3", null, zone ? "Zone " + zone : "No zone"), el("span.muted", null, count(nodes.length, "node"))),
    shown <= cardLimit
      ? el("div.nodes", null, nodes.map((node) => nodeCard(node, "map")))
      : groups(nodes, (node) => node.pool ?? "").map(([pool, members]) => poolCard(pool, members, hosts, shown > 1000)),
  );
}

function waitingRoom() {
  const waiting = [...scene.workloads.values()].filter((workload) => workload.pending > 0);
  const chip = (workload) => workloadChip(workload, "waiting", "", ` ×${number(workload.pending)}`);
  return waiting.length > 0 && el("div.waiting", null, el("h3", null, "Pending"), el("div.chips", null, capped(waiting, 20, chip)));
}

function legend(shown) {
  const entry = (sample, text) => el("span", null, sample, text);
  if (shown > cardLimit) {
    const cells = { "": "the bluer, the fuller", changed: "pods came or went", cordoned: "cordoned", removed: "lost", added: "added" };
    const entries = Object.entries(cells).map(([name, text]) => entry(el("i.cell" + flag(name, name)), text));
    return [entries, el("span", null, "Arrow keys move within a pool, and Enter opens a node.")];
  }
  const changes = scene.scenario !== scene.unit.scenario;
  return [
    el("span", null, "Bars show requests against allocatable."),
    changes && [entry(el("span.chip.other.arrived", null, "+1"), "came"), entry(el("span.chip.left.gone", null, "−1"), "went")],
  ];
}

function drawMap() {
  const nodes = matchingNodes();
  const zones = groups(nodes, (node) => node.zone ?? "").map(([zone, members]) => zoneBox(zone, members, nodes.length));
  const map = fill(byId("map"), zones.length > 0 ? zones : el("p.notice", null, "No node matches."));
  map.classList.toggle("focused", view.workload !== "" || map.querySelector(".found") !== null);
  fill(byId("waiting"), waitingRoom());
  fill(byId("legend"), legend(nodes.length));
}
