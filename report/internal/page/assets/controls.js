
// The controls that choose the unit and the scenario.

const toneWords = { error: "pods down or blocked", warning: "pods preempted" };

function kindLabel(kind) {
  const labels = { base: "before", change: "after the change", apply: scene.unit.isLive ? "now" : "apply" };
  return labels[kind] ?? kind;
}

function option(value, text, tone) {
  return el("option", { value }, text, tone && ` (${toneWords[tone]})`);
}

// worstOf is the scenario of a kind to open first: one that does harm, if any.
function worstOf(scenarios) {
  const withTone = (tone) => scenarios.find((scenario) => scenario.tone === tone);
  return withTone("error") ?? withTone("warning") ?? scenarios[0];
}

function kindSegment(kind, scenarios) {
  const { name, tone } = worstOf(scenarios);
  const input = {
    type: "radio",
    name: "kind",
    value: kind,
    checked: kind === kindOf(view.scenario),
    onchange: () => show({ scenario: name }),
  };
  const dot = tone && el("span.dot." + tone, { role: "img", title: toneWords[tone] });
  const label = segment(input, kindLabel(kind), dot);
  label.firstChild.dataset.focus = "kind " + kind;
  return label;
}

function drawScenarios() {
  const byKind = Map.groupBy(scene.unit.scenarios, (scenario) => kindOf(scenario.name));
  // The base is no event, and so comes first.
  const rank = (kind) => data.events.findIndex((event) => event.kind === kind);
  const kinds = [...byKind.keys()].sort((a, b) => rank(a) - rank(b));
  fill(byId("kinds"), kinds.map((kind) => kindSegment(kind, byKind.get(kind))));
  drawTargets(byKind.get(kindOf(view.scenario)));
}

// drawTargets offers the nodes, zones or pools of the scenarios of one kind.
function drawTargets(scenarios) {
  const targetOption = ({ name, tone }) => option(name, name.replace(/^[a-z-]+=/, ""), tone);
  fill(byId("target"), scenarios.toSorted((a, b) => byName(a.name, b.name)).map(targetOption));
  byId("target").value = view.scenario;
  byId("target-control").hidden = scenarios.length === 1 && !view.scenario.includes("=");

  const unmapped = scene.unit.unmapped?.[kindOf(view.scenario)] ?? 0;
  const drawn = `${number(scenarios.length)} of ${number(scenarios.length + unmapped)}`;
  const note = `This list was cut: ${drawn} are drawn, those with a finding first. Lint checks them all.`;
  fill(byId("unmapped"), unmapped > 0 && note);
}

// drawUnit shows either the overview or one unit.
function drawUnit() {
  for (const id of ["kinds", "target-control", "unmapped", "layout", "to-priorities"]) byId(id).hidden = !scene;
  if (byId("overview")) byId("overview").hidden = Boolean(scene);
  byId("unit").value = view.unit;
}

function startControls() {
  byId("without-script").hidden = true;
  byId("controls").hidden = false;
  const unitOption = (unit) => option(unit.name, unit.name, unit.scenarioByName.get(unit.shown)?.tone);
  fill(byId("unit"), byId("overview") && option("", "Overview"), data.units.map(unitOption));
  byId("unit-control").hidden = !byId("overview");
  byId("unit").onchange = (event) => show({ unit: event.target.value });
  byId("target").onchange = (event) => show({ scenario: event.target.value });
}
