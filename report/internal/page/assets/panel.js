
// The totals above the map, and the panels beside it: what happened, and what is selected.

const workloadsInSection = 8;

const podsGained = (placements) => total(placements, ({ change }) => Math.max(change, 0));
const podsLost = (placements) => total(placements, ({ change }) => Math.max(-change, 0));
const runningOf = (workload) => `${number(workload.running)} of ${number(workload.desired)} running`;

// movement says from which nodes to which a workload's pods went.
function movement(workload) {
  const placements = placementsFor(workload.key);
  const nodesWhere = (test) => some(placements.filter(test).map(({ node }) => node), 2);
  const from = nodesWhere(({ change }) => change < 0);
  const to = nodesWhere(({ change }) => change > 0);
  if (from && to) return `${from} → ${to}`;
  if (to) return `${count(podsGained(placements), "more pod")} on ${to}`;
  return `${count(podsLost(placements), "pod")} fewer on ${from}`;
}

function whyDown(workload) {
  if (workload.kind === "Pod") return "nothing replaces a bare pod";
  const leftUnreachableNode = ({ node, change }) => change < 0 && scene.nodes.get(node)?.state === "unreachable";
  if (!placementsFor(workload.key).some(leftUnreachableNode)) return "";
  return "its pod on an unreachable node is not replaced until that Node is deleted";
}

// Each section lists some workloads under a heading, and says what happened to each and perhaps why.
const sections = [
  {
    heading: "Pending",
    tone: "error",
    lists: (w) => has(w, "pending"),
    what: (w) => `${number(w.pending)} Pending, ${runningOf(w)}`,
    why: (w) => w.message,
  },
  {
    heading: "Down",
    tone: "error",
    lists: (w) => has(w, "down"),
    what: runningOf,
    why: whyDown,
  },
  {
    heading: "Quorum lost",
    tone: "error",
    lists: (w) => has(w, "quorumLost"),
    what: () => "it lost its majority",
  },
  {
    heading: "Refused by the API server",
    tone: "error",
    lists: (w) => has(w, "refused"),
    what: runningOf,
    why: (w) => w.refused,
  },
  {
    heading: "Stalled",
    tone: "error",
    lists: (w) => has(w, "stalled"),
    what: () => "the rollout never finishes",
    why: (w) => w.blocked,
  },
  {
    heading: "Undrained",
    tone: "error",
    lists: (w) => has(w, "undrained"),
    what: () => "an eviction is never allowed",
    why: (w) => w.blocked,
  },
  {
    heading: "Preempted",
    tone: "warning",
    lists: (w) => has(w, "preempted"),
    what: (w) => count(w.preempted, "pod"),
    why: (w) => w.preemptedBy && "by " + some(w.preemptedBy.map(titleOf), 3),
  },
  {
    heading: "Moves",
    tone: "pass",
    lists: (w) => placementsFor(w.key).some(({ change }) => change !== 0),
    what: movement,
  },
  {
    heading: "Not simulated",
    tone: "quiet",
    lists: (w) => w.notSimulated,
    what: (w) => w.notSimulated,
  },
];

// sectionsOf gives the sections that list any of the workloads. Each item starts with what label gives.
function sectionsOf(workloads, label) {
  return sections.flatMap((section) => {
    const listed = workloads.filter(section.lists);
    if (listed.length === 0) return [];
    const item = (workload) => {
      const why = section.why?.(workload);
      return el("li", null, label(workload, section.heading), section.what(workload), why && el("p", null, why));
    };
    return [el("h4." + section.tone, null, section.heading), el("ul", null, capped(listed, workloadsInSection, item))];
  });
}

function drawEvents() {
  const name = scene.scenario.name;
  const summaryOf = (step) => data.events.find((event) => event.kind === kindOf(step))?.summary;
  const label = (workload, heading) => [workloadChip(workload, heading, ""), " "];
  const lists = sectionsOf([...scene.workloads.values()], label);
  fill(
    byId("events"),
    el("h3", null, name === "base" ? "Before the change" : "After " + name),
    el("p", null, name.split(" --then ").map(summaryOf).join(" ")),
    lists.length > 0 ? lists : el("p.calm", null, "Nothing is Pending, down, preempted or blocked."),
  );
}

function drawTotals() {
  const { totals } = scene.scenario;
  const nodesUp = [...scene.nodes.values()].filter((node) => !isLost(node));
  const podsMoved = (placements) => Math.min(podsGained(placements), podsLost(placements));
  const tile = (n, name, tone) =>
    el("div.card" + classIf(tone, tone && n > 0), null, el("b", null, number(n)), ` ${name} `);
  fill(
    byId("totals"),
    tile(nodesUp.length, "nodes up"),
    tile(totals.running, "pods running"),
    tile(totals.pending, "Pending", "error"),
    tile(totals.down, "down", "error"),
    tile(totals.preempted, "preempted", "warning"),
    tile(total([...scene.placementsByWorkload.values()], podsMoved), "moved", "pass"),
    tile(totals.blocked, "blocked", "error"),
  );
}

function workloadDetails(workload) {
  const hosts = placementsFor(workload.key).filter(({ pods }) => pods > 0);
  const hostChip = ({ node, pods }) => selectButton("button.chip.other", "node", node, "hosts", node, times(pods));
  const priority = number(workload.priority) + (workload.priorityClass ? ` (${workload.priorityClass})` : "");
  const ownFindings = findingsAbout(objectKey(workload));
  return [
    el("p", null, `${runningOf(workload)}. Priority ${priority}.`),
    el("p", null, `Each pod requests ${workload.milliCPU}m CPU and ${number(workload.memoryBytes / 2 ** 20)} Mi.`),
    workload.deviceClasses && el("p", null, `It claims devices of ${workload.deviceClasses.join(", ")}.`),
    el("div.chips", null, capped(hosts, 12, hostChip)),
    sectionsOf([workload], () => ""),
    ownFindings.length > 0 && [el("h4", null, "Findings"), el("ul", null, ownFindings.map(findingLink))],
  ];
}

// unmappedNote tells how to draw the scenarios that a large cluster's page leaves out.
function unmappedNote(scenarios) {
  const command = el("code", null, `simulate --scenario ${scenarios[0]}`);
  return el("p", null, `Not on this page: ${scenarios.map(kindOf).join(", ")}. Draw one with `, command, ".");
}

function nodeDetails(node) {
  const nodeEvents = data.events.filter((event) => event.scope === "node");
  const scenarios = nodeEvents.map((event) => `${event.kind}=${node.name}`);
  const isMapped = (scenario) => scene.unit.scenarioByName.has(scenario);
  const unmapped = scenarios.filter((scenario) => !isMapped(scenario) && scene.unit.unmapped?.[kindOf(scenario)]);
  const playButton = (scenario) => button("button.small", () => show({ scenario }), kindOf(scenario));
  const zone = node.zone ? `Zone ${node.zone}. ` : "";
  return [
    el("p", null, `${zone}${node.pods.requested} of ${count(node.pods.allocatable, "pod")}.`),
    nodeCard(node, "panel"),
    el("div.chips", null, scenarios.filter(isMapped).map(playButton)),
    unmapped.length > 0 && unmappedNote(unmapped),
  ];
}

function drawSelection() {
  const workload = scene.workloads.get(view.workload);
  const node = scene.nodes.get(view.node);
  const panel = byId("selection");
  panel.hidden = !workload && !node;
  if (panel.hidden) return;
  const close = button("button.small", () => show(noSelection), "Close");
  close.title = "Escape";
  fill(
    panel,
    el("header", null, el("h3", null, workload ? titleOf(workload) : "Node " + node.name), close),
    workload ? workloadDetails(workload) : nodeDetails(node),
  );
}
