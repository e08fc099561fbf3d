
const searched = () => view.search.trim().toLowerCase();
const isFound = (workload, words = searched()) => words !== "" && titleOf(workload).toLowerCase().includes(words);

// foundWorkloads lists the matches of every unit, those of the open one first.
function foundWorkloads(words) {
  const among = (unit, workloads) => workloads.filter((workload) => isFound(workload, words)).map((workload) => ({ unit, workload }));
  const others = data.units.filter((unit) => unit !== scene?.unit).flatMap((unit) => among(unit, unit.workloads));
  return [...(scene ? among(scene.unit, [...scene.workloads.values()]) : []), ...others];
}

function matchingNodes() {
  const words = searched();
  const hosts = new Set([...scene.workloads.values()].filter((workload) => isFound(workload))
    .flatMap((workload) => scene.byWorkload.get(workload.key).map((placement) => placement.node)));
  return [...scene.nodes.values()]
    .filter((node) => hosts.has(node.name) || [node.name, node.pool, node.zone].some((text) => text?.toLowerCase().includes(words)))
    .sort((a, b) => byName(a.name, b.name));
}

const placeOf = ({ unit, workload }) => ({ unit: unit.unit, workload: workload.key, node: "" });

// meant is the one workload or node of the open unit that some words stand for, if there is one.
function meant(words) {
  if (!scene || !words) return {};
  if (scene.nodes.has(words)) return { workload: "", node: words };
  const here = foundWorkloads(words).filter(({ unit }) => unit === scene.unit);
  const exact = here.filter(({ workload }) => workload.name === words);
  const only = [exact, here].find((matches) => matches.length === 1);
  return only ? placeOf(only[0]) : { workload: "", node: "" };
}

function drawFound() {
  if (byId("search").value !== view.search) byId("search").value = view.search;
  const found = foundWorkloads(searched());
  const chip = (match) => match.unit === scene?.unit
    ? workloadChip(match.workload, "found", "")
    : el("button.chip.other", { type: "button", onclick: () => show(placeOf(match)) }, `${nameOf(match.workload)} in ${match.unit.unit}`);
  const heading = el("span.muted", null, found.length > 0 ? count(found.length, "workload") + ":" : "No workload matches.");
  fill(byId("found"), searched() && (found.length > 0 || !scene) && el("div.chips", null, heading, capped(found, 20, chip)));
}

function startSearch() {
  byId("search").oninput = ({ target }) => show({ search: target.value, ...meant(target.value.trim().toLowerCase()) }, target);
  byId("search").onkeydown = (event) => {
    const [first] = foundWorkloads(searched());
    if (event.key === "Enter" && first && !view.workload && !view.node) show(placeOf(first));
  };
}
