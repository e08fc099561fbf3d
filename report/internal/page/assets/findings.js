
const findings = [...document.querySelectorAll(".finding")].map((element, i) => ({
  units: [],
  ...data.links[i],
  keys: data.links[i].objects.map(keyOf),
  element,
  severity: element.dataset.severity,
  rule: element.dataset.rule,
  words: element.textContent.toLowerCase(),
}));

const findingsAbout = (key) => findings.filter((finding) => finding.units.includes(view.unit) && finding.keys.includes(key));

function findingLink({ element, severity }) {
  return el("li", null, badge(severity, severity), " ", el("a", { href: "#" + element.id }, element.querySelector("h3").textContent));
}

// scenarioOf is the finding's own. One that holds for any node gets a node where it shows.
function scenarioOf(finding, unit) {
  const kind = kindOf(finding.scenario);
  const concerned = (workload) => finding.keys.includes(objectKey(workload));
  const ofKind = unit.whatIfs.filter((whatIf) => kindOf(whatIf.scenario) === kind);
  if (ofKind.length === 0) return unit.scenarios.has(finding.scenario) ? finding.scenario : unit.shown;
  return [finding.scenario, `${kind}=${finding.target}`].find((scenario) => unit.scenarios.has(scenario)) ??
    (ofKind.find((whatIf) => unit.hurt[whatIf.scenario]?.some(concerned)) ?? ofKind.find((whatIf) => whatIf.workloads.some(concerned)))?.scenario;
}

// viewOf is where on the map a finding shows, if anywhere.
function viewOf(finding) {
  const unit = data.units.find((u) => u.unit === finding.unit) ?? data.units.find((u) => finding.units.includes(u.unit));
  const scenario = unit && scenarioOf(finding, unit);
  if (!scenario) return null;
  // Of a resource's parts, or an owner's pods, the one that the scenario befalls.
  const befallen = unit.scenarios.get(scenario).workloads;
  const workload = finding.keys
    .map((key) => befallen.find((w) => objectKey(w) === key || (w.owner && objectKey(w.owner) === key)) ?? unit.parts.get(key)?.[0]).find(Boolean);
  if (!workload && scenario === unit.shown) return null;
  return { unit: unit.unit, scenario, workload: workload?.key ?? "", node: "", search: "" };
}

function linkToMap(finding) {
  const target = viewOf(finding);
  if (!target) return;
  const onclick = () => {
    show(target);
    byId("selection").focus({ preventScroll: true });
    jumpTo(byId("placement"));
  };
  finding.element.querySelector("header").append(el("button.small", { type: "button", onclick }, "Show on the map"));
}

function drawFindings() {
  const without = view.without.split(",");
  for (const input of byId("severities").querySelectorAll("input")) input.checked = !without.includes(input.value);
  for (const id of ["rule", "of", "words"]) if (byId(id).value !== view[id]) byId(id).value = view[id];
  const words = view.words.toLowerCase().split(/\s+/);
  const passes = (finding) => !without.includes(finding.severity) && (!view.rule || finding.rule === view.rule) &&
    (!view.of || finding.units.includes(view.of)) && words.every((word) => finding.words.includes(word));
  for (const finding of findings) finding.element.hidden = !passes(finding);
  fill(byId("shown"), `${number(findings.filter(passes).length)} of ${count(findings.length, "finding")}`);
}

function onFilter({ target }) {
  const without = [...byId("severities").querySelectorAll("input:not(:checked)")].map((input) => input.value).join();
  show({ without, rule: byId("rule").value, of: byId("of").value, words: byId("words").value }, target);
}

function startFindings() {
  const severity = ([name, members]) => segment({ type: "checkbox", value: name }, count(members.length, name), el("span.dot." + name));
  const choices = (names) => [option("", "all"), groups(names, String).map(([name, members]) => option(name, `${name} (${members.length})`))];
  fill(byId("severities"), [...Map.groupBy(findings, (finding) => finding.severity)].map(severity));
  fill(byId("rule"), choices(findings.map((finding) => finding.rule)));
  fill(byId("of"), choices(findings.flatMap((finding) => finding.units)));
  byId("of-control").hidden = !byId("overview");
  Object.assign(byId("filters"), { hidden: false, oninput: onFilter });
  findings.forEach(linkToMap);
}
