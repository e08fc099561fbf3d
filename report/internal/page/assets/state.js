
// The data, what the reader has chosen, and the scene that follows from the two.
// How a workload or a scenario fares comes with the data: see data.go.

async function readData() {
  const parsed = JSON.parse(byId("data").textContent);
  if (typeof parsed !== "string") return parsed;
  // The data of a large cluster comes as gzip in base64.
  const bytes = Uint8Array.from(atob(parsed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const data = await readData();

const noSelection = { workload: "", node: "" };
// These filter the findings: by the severities to leave out, a rule, a unit and words.
const noFilters = { without: "", rule: "", of: "", words: "" };

// view is all that the reader has chosen. The address holds a copy of it.
// An empty unit stands for the overview.
const view = { unit: "", scenario: "", ...noSelection, search: "", ...noFilters };

const objectKey = (object) => [object.group, object.kind, object.namespace ?? "", object.name].join("/");
// One resource may have several workloads, such as shards, which are its parts.
const keyOf = (workload) => objectKey(workload) + (workload.part ? "/" + workload.part : "");
const nameOf = (workload) => workload.name + (workload.part ? ` (${workload.part})` : "");
const titleOf = (object) => `${object.kind} ${object.namespace ? object.namespace + "/" : ""}${nameOf(object)}`;
const kindOf = (scenarioName) => scenarioName.split(/[= ]/)[0];
const isLost = (node) => node.state === "unreachable" || node.state === "removed";
const has = (workload, condition) => workload.conditions?.includes(condition) ?? false;

// hueOf takes golden-ratio steps, which keep neighbours' colours apart. Red is left for trouble.
const hueOf = (index) => 70 + 270 * ((0.66 + index * 0.618) % 1);

function addIndexes(unit) {
  for (const holder of [unit, ...unit.scenarios]) {
    holder.nodes ??= [];
    holder.workloads ??= [];
    for (const workload of holder.workloads) workload.key = keyOf(workload);
  }
  for (const scenario of unit.scenarios) scenario.name = scenario.scenario;
  [unit.start, ...unit.whatIfs] = unit.scenarios;
  unit.scenarioByName = new Map(unit.scenarios.map((scenario) => [scenario.name, scenario]));
  unit.workloadByKey = new Map(unit.workloads.map((workload) => [workload.key, workload]));
  unit.workloadsByName = Map.groupBy(unit.workloads, nameOf);
  unit.workloadsByObject = Map.groupBy(unit.workloads, objectKey);
  unit.hues = new Map(unit.workloads.map((workload, i) => [workload.key, hueOf(i)]));
}

data.units.forEach(addIndexes);

// workloadsAfter lays a scenario's changes over the unit's workloads.
function workloadsAfter(unit, scenario) {
  const workloads = new Map(unit.workloadByKey);
  for (const changed of scenario.workloads) {
    // Without a prototype, a node may have any name.
    const pods = Object.assign(Object.create(null), unit.workloadByKey.get(changed.key)?.nodes);
    for (const [node, change] of Object.entries(changed.nodes)) pods[node] = (pods[node] ?? 0) + change;
    workloads.set(changed.key, { ...changed, nodes: pods });
  }
  return workloads;
}

// placementsOf has an entry for each node that has pods of a workload, or had at the start.
function placementsOf(workload, atStart) {
  const before = new Map(Object.entries(atStart?.nodes ?? {}));
  const now = new Map(Object.entries(workload.nodes ?? {}));
  const placementOn = (node) => {
    const pods = now.get(node) ?? 0;
    // An existing pod is listed only once it is disrupted, so it has no start to compare with.
    const change = workload.resident ? 0 : pods - (before.get(node) ?? 0);
    return { workload, node, pods, change };
  };
  const nodes = new Set([...now.keys(), ...before.keys()]);
  return [...nodes].map(placementOn).filter(({ pods, change }) => pods > 0 || change !== 0);
}

// newScene works out everything that is drawn for one scenario.
function newScene(unit, scenario) {
  const nodes = new Map([...unit.nodes, ...scenario.nodes].map((node) => [node.name, node]));
  const workloads = workloadsAfter(unit, scenario);
  const placementsByWorkload = new Map();
  for (const [key, workload] of workloads) {
    placementsByWorkload.set(key, placementsOf(workload, unit.workloadByKey.get(key)));
  }
  const placementsByNode = Map.groupBy([...placementsByWorkload.values()].flat(), (placement) => placement.node);
  return { unit, scenario, nodes, workloads, placementsByWorkload, placementsByNode };
}

// scene is undefined while there is no map to draw.
let scene;

const placementsOn = (node) => scene.placementsByNode.get(node.name) ?? [];
const placementsFor = (key) => scene.placementsByWorkload.get(key) ?? [];
const unitNamed = (name) => data.units.find((unit) => unit.name === name);

// updateScene makes the view one that exists, and the scene match it.
function updateScene() {
  const defaultUnit = byId("overview") ? undefined : data.units[0];
  const unit = unitNamed(view.unit) ?? defaultUnit;
  if (!unit) {
    Object.assign(view, { unit: "", ...noSelection });
    scene = undefined;
    return;
  }
  view.unit = unit.name;
  if (!unit.scenarioByName.has(view.scenario)) view.scenario = unit.shown;
  const scenario = unit.scenarioByName.get(view.scenario);
  if (scene?.scenario !== scenario) scene = newScene(unit, scenario);
  if (!scene.workloads.has(view.workload)) view.workload = "";
  if (!scene.nodes.has(view.node)) view.node = "";
}
