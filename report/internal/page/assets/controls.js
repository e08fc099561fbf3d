
const harmWords = { error: "pods down or blocked", warning: "pods preempted" };

function option(value, text, tone) {
  return el("option", { value }, text, tone && ` (${harmWords[tone]})`);
}

// worst is the scenario of a kind to open first: one that does harm, if any.
function worst(scenarios) {
  const withTone = (tone) => scenarios.find((scenario) => harm(scene.unit, scenario) === tone);
  return withTone("error") ?? withTone("warning") ?? scenarios[0];
}

const kindLabel = (kind) => ({ base: "before", change: "after the change" })[kind] ?? kind;

function kindSegment(kind, scenarios) {
  const scenario = worst(scenarios);
  const tone = harm(scene.unit, scenario);
  const input = { type: "radio", name: "kind", value: kind, checked: kind === kindOf(view.scenario), onchange: () => show({ scenario }) };
  const label = segment(input, kindLabel(kind), tone && el("span.dot." + tone, { role: "img", title: harmWords[tone] }));
  label.firstChild.dataset.focus = "kind " + kind;
  return label;
}

function drawScenarios() {
  const order = data.events.map((event) => event.kind);
  const kinds = Map.groupBy(scene.unit.scenarios.keys(), kindOf);
  const ordered = [...kinds].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
  fill(byId("kinds"), ordered.map(([kind, scenarios]) => kindSegment(kind, scenarios)));

  const targets = kinds.get(kindOf(view.scenario)).toSorted(byName);
  byId("target-control").hidden = targets.length === 1 && !view.scenario.includes("=");
  fill(byId("target"), targets.map((s) => option(s, s.replace(/^[a-z-]+=/, ""), harm(scene.unit, s)))).value = view.scenario;
  const cut = scene.unit.unmapped?.[kindOf(view.scenario)];
  fill(byId("unmapped"), cut > 0 && `This list was cut: ${number(targets.length)} of ${number(targets.length + cut)} are drawn, those with a finding first. Lint checks them all.`);
}

// drawUnit shows either the overview or one unit.
function drawUnit() {
  for (const id of ["kinds", "target-control", "unmapped", "layout", "to-priorities"]) byId(id).hidden = !scene;
  if (byId("overview")) byId("overview").hidden = Boolean(scene);
  byId("unit").value = view.unit;
}

function startControls() {
  const units = data.units.map((unit) => option(unit.unit, unit.unit, harm(unit, unit.shown)));
  fill(byId("unit"), byId("overview") && option("", "all"), units);
  byId("unit-control").hidden = !byId("overview");
  byId("unit").onchange = (event) => show({ unit: event.target.value });
  byId("target").onchange = (event) => show({ scenario: event.target.value });
}

function startTheme() {
  const button = byId("theme");
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const label = () => fill(button, dark ? "Light theme" : "Dark theme");
  button.onclick = () => {
    dark = !dark;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    label();
  };
  label().hidden = false;
}
