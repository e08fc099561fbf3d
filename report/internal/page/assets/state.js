
// The data, what the reader has chosen, and the scene that follows from the two.
// How a workload or a scenario fares comes with the data: see unit.go.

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
const view = { unit: "", scenario: "", ...noSelection, search: "", ...noFilters, theme: "" };

const objectKey = (object) => [object.group, object.kind, object.namespace ?? "", object.name].join("/");
// One resource may have several workloads, such as shards, which are its parts.
const partKey = (workload) => objectKey(workload) + (workload.part ? "/" + workload.part : "");
const keyOf = (workload) => partKey(workload) + (workload.existing ? "@inventory" : "");
const nameOf = (workload) => workload.name + (workload.part ? ` (${workload.part})` : "");
const titleOf = (object) => `${object.kind} ${object.namespace ? object.namespace + "/" : ""}${nameOf(object)}`;
const kindOf = (scenarioName) => scenarioName.split(/[= ]/)[0];
const isLost = (node) => node.state === "unreachable" || node.state === "removed";

// hueOf takes golden-ratio steps, which keep neighbours' colours apart. Red is left for trouble.
const hueOf = (index) => 70 + 270 * ((0.66 + index * 0.618) % 1);

function indexPicture(picture) {
  picture.nodes ??= [];
  picture.workloads ??= [];
  for (const workload of picture.workloads) workload.key = keyOf(workload);
  picture.workloadsByName = Map.groupBy(picture.workloads, nameOf);
  picture.workloadsByObject = Map.groupBy(picture.workloads, objectKey);
}

function indexUnit(unit) {
  indexPicture(unit);
  if (unit.before) indexPicture(unit.before);
  for (const scenario of unit.scenarios) {
    scenario.nodes ??= [];
    scenario.states ??= [];
    scenario.isBefore = scenario.name === "base";
    scenario.isWhatIf = !scenario.isBefore && scenario.name !== unit.start;
  }
  unit.scenarioByName = new Map(unit.scenarios.map((scenario) => [scenario.name, scenario]));
  unit.hues = new Map(unit.workloads.map((workload, i) => [workload.key, hueOf(i)]));
}

data.units.forEach(indexUnit);

// noNews has the fields that a state leaves out when they are empty.
const noNews = { pending: 0, preempted: 0, moved: 0, gains: {}, notes: [] };

// workloadsIn lays a scenario's states over the workloads of its picture.
function workloadsIn(picture, scenario) {
  // The pods that came and went on the way to the picture are no news in a later scenario.
  const settled = scenario.isWhatIf && { gains: {}, moved: 0 };
  const workloads = picture.workloads.map((workload) => ({ ...noNews, ...workload, ...settled }));
  for (const state of scenario.states) {
    const workload = Object.assign(workloads[state.index], noNews, state);
    // Without a prototype, a node may have any name.
    const pods = Object.assign(Object.create(null), workload.nodes);
    for (const [node, gain] of Object.entries(workload.gains)) pods[node] = (pods[node] ?? 0) + gain;
    workload.nodes = pods;
  }
  return workloads;
}

// placementsOf has an entry for each node that has pods of a workload, or has lost them.
function placementsOf(workload) {
  const pods = new Map(Object.entries(workload.nodes ?? {}));
  const gains = new Map(Object.entries(workload.gains));
  const placementOn = (node) => ({ workload, node, pods: pods.get(node) ?? 0, change: gains.get(node) ?? 0 });
  return [...new Set([...pods.keys(), ...gains.keys()])].map(placementOn);
}

// newScene works out everything that is drawn for one scenario.
function newScene(unit, scenario) {
  const picture = scenario.isBefore ? unit.before : unit;
  const nodes = new Map([...picture.nodes, ...scenario.nodes].map((node) => [node.name, node]));
  const workloads = new Map(workloadsIn(picture, scenario).map((workload) => [workload.key, workload]));
  const placementsByWorkload = new Map([...workloads].map(([key, workload]) => [key, placementsOf(workload)]));
  const placementsByNode = Map.groupBy([...placementsByWorkload.values()].flat(), (placement) => placement.node);
  return { unit, picture, scenario, nodes, workloads, placementsByWorkload, placementsByNode };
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
    // The overview names its own scenario, so no other may linger.
    Object.assign(view, { unit: "", scenario: "", ...noSelection });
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
