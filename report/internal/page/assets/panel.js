
const eventsShown = 8;

const gained = (placed) => total(placed, (placement) => Math.max(placement.change, 0));
const lost = (placed) => total(placed, (placement) => Math.max(-placement.change, 0));
const runningOf = (workload) => `${number(workload.running)} of ${number(workload.desired)} running`;

// movement says from which nodes to which a workload's pods went.
function movement(workload) {
  const placed = scene.byWorkload.get(workload.key);
  const nodes = (sign) => some(placed.filter((p) => p.change * sign > 0).map((p) => p.node), 2);
  const [from, to] = [nodes(-1), nodes(1)];
  if (from && to) return [`${from} → ${to}`];
  if (to) return [`${count(gained(placed), "more pod")} on ${to}`];
  return from && [`${count(lost(placed), "pod")} fewer on ${from}`];
}

const down = (workload) => workload.down ?? 0;

function whyDown(workload) {
  if (workload.kind === "Pod") return "nothing replaces a bare pod";
  const stranded = scene.byWorkload.get(workload.key).some((p) => p.change < 0 && scene.nodes.get(p.node)?.state === "unreachable");
  return stranded && "its pod on an unreachable node is not replaced until that Node is deleted";
}

// Each kind of event gives [what, why] for the workloads that it befalls.
const eventKinds = [
  ["Pending", "error", (w) => w.pending > 0 && [`${number(w.pending)} Pending, ${runningOf(w)}`, w.message]],
  ["Down", "error", (w) => !w.pending && down(w) > 0 && [runningOf(w), whyDown(w)]],
  ["Quorum lost", "error", (w) => w.quorumLost && ["half of the voters or more were down at once"]],
  ["Refused by the API server", "error", (w) => w.refused && [runningOf(w), w.refused]],
  ["Stalled", "error", (w) => w.stalled && ["the rollout never finishes", w.blocked]],
  ["Undrained", "error", (w) => w.undrained && ["an eviction is refused for good", w.blocked]],
  ["Preempted", "warning", (w) => w.preempted > 0 && [count(w.preempted, "pod"), w.preemptedBy && "by " + some(w.preemptedBy.map(titleOf), 3)]],
  ["Moves", "pass", movement],
  ["Not simulated", "quiet", (w) => w.notSimulated && [w.notSimulated]],
];

function eventLists(workloads, name) {
  return eventKinds.flatMap(([heading, tone, describe]) => {
    const events = workloads.map((workload) => [workload, describe(workload)]).filter(([, told]) => told);
    const item = ([workload, [what, why]]) => el("li", null, name(workload, heading), what, why && el("p", null, why));
    return events.length > 0 ? [el("h4." + tone, null, heading), el("ul", null, capped(events, eventsShown, item))] : [];
  });
}

function drawEvents() {
  const lists = eventLists([...scene.workloads.values()], (workload, heading) => [workloadChip(workload, heading, ""), " "]);
  fill(
    byId("events"),
    el("h3", null, scene.scenario === "base" ? "Before the change" : "After " + scene.scenario),
    el("p", null, scene.scenario.split(" --then ").map((step) => data.events.find((event) => event.kind === kindOf(step))?.summary).join(" ")),
    lists.length > 0 ? lists : el("p.calm", null, "Nothing is Pending, down, preempted or blocked."),
  );
}

function drawTotals() {
  const workloads = [...scene.workloads.values()];
  const tile = (n, name, tone) => el("div.card" + flag(tone, tone && n > 0), null, el("b", null, number(n)), " " + name + " ");
  fill(
    byId("totals"),
    tile([...scene.nodes.values()].filter((node) => !isLost(node)).length, "nodes up"),
    tile(total(workloads, (w) => (w.resident ? 0 : w.running)), "pods running"),
    tile(total(workloads, (w) => w.pending), "Pending", "error"),
    tile(total(workloads, down), "down", "error"),
    tile(total(workloads, (w) => w.preempted), "preempted", "warning"),
    tile(total([...scene.byWorkload.values()], (placed) => Math.min(gained(placed), lost(placed))), "moved", "pass"),
    tile(workloads.filter((w) => w.stalled || w.undrained || w.refused).length, "blocked", "error"),
  );
}

function workloadDetails(workload) {
  const hosts = scene.byWorkload.get(workload.key).filter((placement) => placement.pods > 0);
  const host = ({ node, pods }) => chooser("button.chip.other", "node", node, "hosts", node, pods > 1 && ` ×${pods}`);
  const findings = findingsAbout(objectKey(workload));
  return [
    el("p", null, `${runningOf(workload)}. Priority ${number(workload.priority)}${workload.priorityClass ? ` (${workload.priorityClass})` : ""}.`),
    el("p", null, `Each pod requests ${workload.milliCPU}m CPU and ${number(workload.memoryBytes / 2 ** 20)} Mi.`),
    el("div.chips", null, capped(hosts, 12, host)),
    eventLists([workload], () => ""),
    findings.length > 0 && [el("h4", null, "Findings"), el("ul", null, findings.map(findingLink))],
  ];
}

function nodeDetails(node) {
  const play = (scenario) => el("button.small", { type: "button", onclick: () => show({ scenario }) }, kindOf(scenario));
  const scenarios = data.events.filter((event) => event.scope === "node").map((event) => `${event.kind}=${node.name}`);
  const absent = scenarios.filter((s) => !scene.unit.scenarios.has(s) && scene.unit.unmapped?.[kindOf(s)]);
  return [
    el("p", null, `${node.zone ? `Zone ${node.zone}. ` : ""}${node.pods.requested} of ${count(node.pods.allocatable, "pod")}.`),
    nodeCard(node, "panel"),
    el("div.chips", null, scenarios.filter((s) => scene.unit.scenarios.has(s)).map(play)),
    absent.length > 0 && el("p", null, `Not on this page: ${absent.map(kindOf).join(", ")}. Draw one with `, el("code", null, `simulate --scenario ${absent[0]}`), "."),
  ];
}

function drawSelection() {
  const workload = scene.workloads.get(view.workload);
  const node = scene.nodes.get(view.node);
  const panel = byId("selection");
  panel.hidden = !workload && !node;
  if (panel.hidden) return;
  const close = el("button.small", { type: "button", title: "Escape", onclick: () => show({ workload: "", node: "" }) }, "Close");
  fill(
    panel,
    el("header", null, el("h3", null, workload ? titleOf(workload) : "Node " + node.name), close),
    workload ? workloadDetails(workload) : nodeDetails(node),
  );
}
