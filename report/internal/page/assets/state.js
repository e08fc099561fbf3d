
let data = JSON.parse(byId("data").textContent);
// The data of a large cluster comes compressed.
if (typeof data === "string") {
  const bytes = new Blob([Uint8Array.from(atob(data), (character) => character.charCodeAt(0))]);
  data = await new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// view is all that the reader has chosen. The address holds a copy of it.
// An empty unit stands for the overview. The last four filter the findings.
const view = { unit: "", scenario: "", workload: "", node: "", search: "", without: "", rule: "", of: "", words: "" };

const objectKey = (object) => [object.group, object.kind, object.namespace ?? "", object.name].join("/");
// One resource may have several workloads, such as shards, which are its parts.
const keyOf = (workload) => objectKey(workload) + (workload.part ? "/" + workload.part : "");
const nameOf = (workload) => workload.name + (workload.part ? ` (${workload.part})` : "");
const titleOf = (object) => `${object.kind} ${object.namespace ? object.namespace + "/" : ""}${nameOf(object)}`;
const kindOf = (scenario) => scenario.split(/[= ]/)[0];
const isLost = (node) => node.state === "unreachable" || node.state === "removed";

for (const unit of data.units) {
  for (const part of [unit, ...(unit.whatIfs ??= [])]) {
    part.nodes ??= [];
    part.workloads ??= [];
    for (const workload of part.workloads) workload.key = keyOf(workload);
  }
  unit.byKey = new Map(unit.workloads.map((workload) => [workload.key, workload]));
  // Golden-ratio steps keep neighbours' colours apart. Red is left for trouble.
  unit.hues = new Map(unit.workloads.map((workload, i) => [workload.key, 70 + 270 * ((0.66 + i * 0.618) % 1)]));
  unit.namesakes = Map.groupBy(unit.workloads, nameOf);
  unit.parts = Map.groupBy(unit.workloads, objectKey);
  unit.scenarios = new Map([[unit.scenario, { nodes: [], workloads: [] }], ...unit.whatIfs.map((w) => [w.scenario, w])]);
}

// stateAt lays a scenario's changes over the unit's own state.
function stateAt(unit, scenario) {
  const changes = unit.scenarios.get(scenario);
  const nodes = new Map([...unit.nodes, ...changes.nodes].map((node) => [node.name, node]));
  const workloads = new Map(unit.byKey);
  for (const changed of changes.workloads) {
    const pods = Object.assign(Object.create(null), unit.byKey.get(changed.key)?.nodes);
    for (const [name, change] of Object.entries(changed.nodes)) pods[name] = (pods[name] ?? 0) + change;
    workloads.set(changed.key, { ...changed, nodes: pods });
  }
  return { nodes, workloads };
}

// placements lists where a workload's pods are, or were when it was applied.
function placements(workload, applied) {
  const before = new Map(Object.entries(applied?.nodes ?? {}));
  const now = new Map(Object.entries(workload.nodes ?? {}));
  return [...new Set([...now.keys(), ...before.keys()])]
    .map((node) => ({ workload, node, pods: now.get(node) ?? 0, change: (now.get(node) ?? 0) - (before.get(node) ?? 0) }))
    .map((placement) => (workload.resident ? { ...placement, change: 0 } : placement))
    .filter((placement) => placement.pods > 0 || placement.change !== 0);
}

// newScene works out everything that is drawn for one scenario.
function newScene(unit, scenario) {
  const { nodes, workloads } = stateAt(unit, scenario);
  const byWorkload = new Map([...workloads].map(([key, workload]) => [key, placements(workload, unit.byKey.get(key))]));
  const byNode = Map.groupBy([...byWorkload.values()].flat(), (placement) => placement.node);
  return { unit, scenario, nodes, workloads, byWorkload, byNode };
}

// harm is the tone of what a scenario makes worse, or "" if nothing.
function harm(unit, scenario) {
  const tones = (unit.hurt[scenario] ?? []).map((hurt) => hurt.tone);
  return tones.includes("error") ? "error" : tones[0] ?? "";
}

// scene is undefined while there is no map to draw.
let scene;

// settle makes the view one that exists, and the scene match it.
function settle() {
  const unit = data.units.find((u) => u.unit === view.unit) ?? (byId("overview") ? undefined : data.units[0]);
  if (!unit) {
    Object.assign(view, { unit: "", workload: "", node: "" });
    scene = undefined;
    return;
  }
  view.unit = unit.unit;
  if (!unit.scenarios.has(view.scenario)) view.scenario = unit.shown;
  if (scene?.unit !== unit || scene.scenario !== view.scenario) scene = newScene(unit, view.scenario);
  if (!scene.workloads.has(view.workload)) view.workload = "";
  if (!scene.nodes.has(view.node)) view.node = "";
}
