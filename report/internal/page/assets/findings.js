
// The filters of the findings, and their links to the map.

const findings = [...document.querySelectorAll(".finding")].map((element, i) => ({
  units: [],
  ...data.links[i],
  keys: data.links[i].objects.map(objectKey),
  element,
  severity: element.dataset.severity,
  rule: element.dataset.rule,
  text: element.textContent.toLowerCase(),
}));

function findingsAbout(key) {
  return findings.filter((finding) => finding.units.includes(view.unit) && finding.keys.includes(key));
}

function findingLink({ element, severity }) {
  const link = el("a", { href: "#" + element.id }, element.querySelector("h3").textContent);
  return el("li", null, badge(severity, severity), " ", link);
}

// scenarioOf is the finding's own. One that holds for any node gets a node where it shows.
function scenarioOf(finding, unit) {
  const named = (name) => unit.scenarioByName.get(name);
  const kind = kindOf(finding.scenario);
  const ofKind = unit.scenarios.filter((scenario) => scenario.isWhatIf && kindOf(scenario.name) === kind);
  if (ofKind.length === 0) return named(finding.scenario) ?? named(unit.shown);
  const isConcerned = (index) => finding.keys.includes(objectKey(unit.workloads[index]));
  const showsHarm = (scenario) => scenario?.harmed?.some(isConcerned);
  // After a change, the pods may be on other nodes than those that the finding names.
  const own = named(finding.scenario) ?? named(`${kind}=${finding.target}`);
  if (own && !unit.before) return own;
  const touches = (scenario) => scenario.states.some(({ index }) => isConcerned(index));
  return [own, ...ofKind].find(showsHarm) ?? own ?? ofKind.find(touches);
}

// workloadOf is the first of the finding's objects that is on the map. Of a resource's
// parts, it prefers one that the scenario changes.
function workloadOf(finding, unit, scenario) {
  for (const key of finding.keys) {
    const parts = unit.workloadsByObject.get(key);
    const isChanged = (part) => scenario.states.some(({ index }) => index === part.index);
    if (parts) return parts.find(isChanged) ?? parts[0];
  }
  return undefined;
}

// viewOfFinding is where on the map a finding shows, if anywhere.
function viewOfFinding(finding) {
  const unit = unitNamed(finding.unit) ?? data.units.find(({ name }) => finding.units.includes(name));
  const scenario = unit && scenarioOf(finding, unit);
  if (!scenario) return null;
  const workload = workloadOf(finding, unit, scenario);
  if (!workload && scenario.name === unit.shown) return null;
  return { unit: unit.name, scenario: scenario.name, workload: workload?.key ?? "", node: "", search: "" };
}

function linkToMap(finding) {
  const target = viewOfFinding(finding);
  if (!target) return;
  const open = () => {
    show(target);
    byId("selection").focus({ preventScroll: true });
    jumpTo(byId("placement"));
  };
  finding.element.querySelector("header").append(button("button.small", open, "Show on the map"));
}

const isSeverityShown = (severity) => !view.without.split(",").includes(severity);

function passesFilters(finding) {
  const hasRule = !view.rule || finding.rule === view.rule;
  const isOfUnit = !view.of || finding.units.includes(view.of);
  const hasWords = view.words.toLowerCase().split(/\s+/).every((word) => finding.text.includes(word));
  return isSeverityShown(finding.severity) && hasRule && isOfUnit && hasWords;
}

function drawFindings() {
  for (const input of byId("severities").querySelectorAll("input")) input.checked = isSeverityShown(input.value);
  for (const id of ["rule", "of", "words"]) setValue(id, view[id]);
  for (const finding of findings) finding.element.hidden = !passesFilters(finding);
  const shown = findings.filter((finding) => !finding.element.hidden);
  fill(byId("shown"), `${number(shown.length)} of ${count(findings.length, "finding")}`);
}

function onFilter(event) {
  const unchecked = [...byId("severities").querySelectorAll("input:not(:checked)")];
  const filters = {
    without: unchecked.map((input) => input.value).join(),
    rule: byId("rule").value,
    of: byId("of").value,
    words: byId("words").value,
  };
  show(filters, event.target);
}

// countedOptions offers each name once, with how often it occurs.
function countedOptions(names) {
  const options = sortedGroups(names, String).map(([name, all]) => option(name, `${name} (${all.length})`));
  return [option("", "all"), options];
}

function startFindings() {
  const bySeverity = Map.groupBy(findings, (finding) => finding.severity);
  const checkbox = ([severity, members]) =>
    segment({ type: "checkbox", value: severity }, count(members.length, severity), el("span.dot." + severity));
  fill(byId("severities"), [...bySeverity].map(checkbox));
  fill(byId("rule"), countedOptions(findings.map((finding) => finding.rule)));
  fill(byId("of"), countedOptions(findings.flatMap((finding) => finding.units)));
  byId("of-control").hidden = !byId("overview");
  byId("filters").hidden = false;
  byId("filters").oninput = onFilter;
  findings.forEach(linkToMap);
}
