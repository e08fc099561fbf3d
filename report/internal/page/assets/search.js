
// The search for workloads and nodes.

const normalized = (words) => words.trim().toLowerCase();
const searched = () => normalized(view.search);
const isFound = (workload, words = searched()) => words !== "" && titleOf(workload).toLowerCase().includes(words);

// findWorkloads lists the matches of every unit, those of the open one first.
function findWorkloads(words) {
  const among = (unit, workloads) =>
    workloads.filter((workload) => isFound(workload, words)).map((workload) => ({ unit, workload }));
  const here = scene ? among(scene.unit, [...scene.workloads.values()]) : [];
  const otherUnits = data.units.filter((unit) => unit !== scene?.unit);
  return [...here, ...otherUnits.flatMap((unit) => among(unit, unit.workloads))];
}

// matchingNodes are those that the search finds, or that have a workload which it finds.
function matchingNodes() {
  const words = searched();
  const isNamed = (node) => [node.name, node.pool, node.zone].some((text) => text?.toLowerCase().includes(words));
  const hostsMatch = (node) => placementsOn(node).some(({ workload }) => isFound(workload, words));
  const nodes = [...scene.nodes.values()].filter((node) => isNamed(node) || hostsMatch(node));
  return nodes.sort((a, b) => byName(a.name, b.name));
}

const viewOfMatch = ({ unit, workload }) => ({ unit: unit.name, workload: workload.key, node: "" });

// selectionFor selects the one workload or node of the open unit that some words stand for, if there is one.
function selectionFor(words) {
  if (!scene || !words) return {};
  if (scene.nodes.has(words)) return { ...noSelection, node: words };
  const matches = findWorkloads(words).filter(({ unit }) => unit === scene.unit);
  const exact = matches.filter(({ workload }) => workload.name === words);
  if (exact.length === 1) return viewOfMatch(exact[0]);
  if (matches.length === 1) return viewOfMatch(matches[0]);
  return noSelection;
}

function matchChip(match) {
  if (match.unit === scene?.unit) return workloadChip(match.workload, "found", "");
  const open = () => show(viewOfMatch(match));
  return button("button.chip.other", open, `${nameOf(match.workload)} in ${match.unit.name}`);
}

function drawFound() {
  setValue("search", view.search);
  const matches = findWorkloads(searched());
  // On a map, words that match no workload may still match nodes.
  const hasAnswer = searched() !== "" && (matches.length > 0 || !scene);
  const heading = muted(matches.length > 0 ? count(matches.length, "workload") + ":" : "No workload matches.");
  fill(byId("found"), hasAnswer && el("div.chips", null, heading, capped(matches, 20, matchChip)));
}

function startSearch() {
  const input = byId("search");
  input.oninput = () => show({ search: input.value, ...selectionFor(normalized(input.value)) }, input);
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || view.workload || view.node) return;
    const [first] = findWorkloads(searched());
    if (first) show(viewOfMatch(first));
  };
}
