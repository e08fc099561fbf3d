
// The totals above the map, and the panel beside it that says what happened.

const workloadsInSection = 8;

const podsGained = (placements) => total(placements, ({ change }) => Math.max(change, 0));
const podsLost = (placements) => total(placements, ({ change }) => Math.max(-change, 0));

function nodesWhere(placements, test) {
  return some(placements.filter(({ change }) => test(change)).map(({ node }) => node), 2);
}

// movementNotes say on which nodes a workload's pods came and went.
function movementNotes(workload) {
  const placements = placementsFor(workload.key);
  const from = nodesWhere(placements, (change) => change < 0);
  const to = nodesWhere(placements, (change) => change > 0);
  if (workload.moved > 0) return [{ heading: "Moved", what: `${count(workload.moved, "pod")}: ${from} → ${to}` }];
  const gained = to && `${count(podsGained(placements), "more pod")} on ${to}`;
  const lost = from && `${count(podsLost(placements), "pod")} fewer on ${from}`;
  const heading = workload.isPerNode ? "One pod per node" : "More or fewer pods";
  return gained || lost ? [{ heading, what: [gained, lost].filter(Boolean).join("; ") }] : [];
}

function gangNotes({ gang }) {
  if (!gang) return [];
  const what = `starts only if ${number(gang.minimum)} of its gang's ${count(gang.pods, "pod")} fit`;
  return [{ heading: "Gangs", what, why: `the gang of ${gang.name}` }];
}

const headings = [
  ...data.headings,
  { text: "Moved", tone: "pass" },
  { text: "More or fewer pods", tone: "quiet" },
  { text: "One pod per node", tone: "quiet" },
  { text: "Gangs", tone: "quiet" },
];

// sectionsOf lists what is said of some workloads, under its headings. Each item starts with what label gives.
function sectionsOf(workloads, label) {
  const notesOf = (workload) => [...workload.notes, ...movementNotes(workload), ...gangNotes(workload)];
  const notes = workloads.flatMap((workload) => notesOf(workload).map((note) => ({ ...note, workload })));
  const byHeading = Map.groupBy(notes, (note) => note.heading);
  const item = ({ workload, heading, what, why }) =>
    el("li", null, label(workload, heading), what, why && el("p", null, why));
  const section = ({ text, tone }) => [
    el("h4." + tone, null, text),
    el("ul", null, capped(byHeading.get(text), workloadsInSection, item)),
  ];
  return headings.filter(({ text }) => byHeading.has(text)).map(section);
}

function sceneTitle({ unit, scenario }) {
  if (scenario.isBefore) return "Before the change";
  if (unit.isLive && !scenario.isWhatIf) return "Now";
  if (!unit.before) return "After " + scenario.name;
  return scenario.isWhatIf ? "After the change and " + scenario.name : "After the change";
}

// sceneSummary says what was played.
function sceneSummary({ unit, scenario }) {
  if (scenario.isBefore) return "The base runs, on its own nodes.";
  if (unit.isLive && !scenario.isWhatIf) return "The pods are where the dump has them.";
  const summaryOf = (step) => data.events.find((event) => event.kind === kindOf(step))?.summary;
  const steps = scenario.name.split(" --then ").map(summaryOf);
  if (unit.changedPools && scenario.name === unit.start) {
    steps.push("The pools differ, so the base was first placed afresh on the new nodes.");
  }
  return steps.join(" ");
}

// sceneVerdict is empty if the scenario does harm, since the sections then speak for themselves.
function sceneVerdict({ scenario }) {
  const hasTrouble = scenario.tiles.some((tile) => tile.tone && tile.count > 0);
  if (!hasTrouble) return el("p.calm", null, "Nothing is Pending, down, preempted or blocked.");
  return !scenario.tone && el("p", null, "This makes nothing worse. The troubles below were there before.");
}

function drawEvents() {
  const label = (workload, heading) => [workloadChip(workload, heading, ""), " "];
  fill(
    byId("events"),
    el("h3", null, sceneTitle(scene)),
    el("p", null, sceneSummary(scene)),
    sceneVerdict(scene),
    sectionsOf([...scene.workloads.values()], label),
  );
}

function tile({ count, label, share, tone }) {
  const card = "div.card" + classIf(tone, tone && count > 0);
  return el(card, null, el("b", null, number(count)), ` ${label} `, share && el("small", null, `(${share}) `));
}

function drawTotals() {
  const nodesUp = [...scene.nodes.values()].filter((node) => !isLost(node)).length;
  const nodes = { count: nodesUp, label: nodesUp === 1 ? "node up" : "nodes up" };
  const totals = fill(byId("totals"), [nodes, ...scene.scenario.tiles].map(tile));
  totals.classList.toggle("beside-inventory", scene.picture.workloads.some((workload) => workload.existing));
}
