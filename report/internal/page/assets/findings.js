
const findings = [...document.querySelectorAll(".finding")].map((element, i) => ({
  ...data.links[i],
  keys: data.links[i].objects.map(keyOf),
  element,
  severity: element.dataset.severity,
  rule: element.dataset.rule,
  words: element.textContent.toLowerCase(),
}));

const findingsAbout = (key) => findings.filter((finding) => finding.units.includes(view.unit) && finding.keys.includes(key));

// findingLink leads from the map to a finding, whatever the filters hide.
function findingLink({ element, severity }) {
  const onclick = (event) => {
    event.preventDefault();
    element.hidden = false;
    element.focus();
  };
  return el("li", null, badge(severity, severity), " ", el("a", { href: "#" + element.id, onclick }, element.querySelector("h3").textContent));
}

// viewOf is where on the map a finding shows, if anywhere.
function viewOf(finding) {
  const unit = data.units.find((u) => finding.units.includes(u.unit));
  const workload = finding.keys.map((key) => unit?.parts.get(key)?.[0].key).find(Boolean);
  if (!workload) return null;
  const kind = kindOf(finding.scenario);
  const named = [finding.scenario, `${kind}=${finding.target}`].find((scenario) => unit.scenarios.has(scenario));
  const harmful = () => unit.whatIfs.find((whatIf) => kindOf(whatIf.scenario) === kind &&
    unit.hurt[whatIf.scenario]?.some((hurt) => keyOf(hurt) === workload));
  return { unit: unit.unit, scenario: named ?? harmful()?.scenario ?? unit.shown, workload, node: "", search: "" };
}

function linkToMap(finding) {
  const target = viewOf(finding);
  if (!target) return;
  const onclick = () => {
    show(target);
    byId("selection").focus({ preventScroll: true });
    byId("placement").scrollIntoView();
  };
  finding.element.querySelector("header").append(el("button.small", { type: "button", onclick }, "Show on the map"));
}

function filterFindings() {
  const severities = [...byId("severities").querySelectorAll(":checked")].map((input) => input.value);
  const rule = byId("rule").value;
  const words = byId("words").value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const finding of findings) {
    const passes = severities.includes(finding.severity) && (!rule || finding.rule === rule) && words.every((w) => finding.words.includes(w));
    finding.element.hidden = !passes;
    shown += Number(passes);
  }
  fill(byId("shown"), `${number(shown)} of ${count(findings.length, "finding")}`);
}

function startFindings() {
  const severity = ([name, members]) =>
    segment({ type: "checkbox", value: name, checked: true }, count(members.length, name), el("span.dot." + name));
  fill(byId("severities"), [...Map.groupBy(findings, (finding) => finding.severity)].map(severity));
  const rules = groups(findings, (finding) => finding.rule);
  fill(byId("rule"), option("", "all"), rules.map(([rule, members]) => option(rule, `${rule} (${members.length})`)));
  Object.assign(byId("filters"), { hidden: false, oninput: filterFindings });
  findings.forEach(linkToMap);
  filterFindings();
}
