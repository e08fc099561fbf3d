
// The panel that describes the selected workload or node.

function requestsOf(workload) {
  const extended = Object.entries(workload.extendedResources ?? {}).map(([name, n]) => `${number(n)} ${name}`);
  const requests = [`${workload.milliCPU}m CPU`, `${number(workload.memoryBytes / 2 ** 20)} Mi`, ...extended];
  return new Intl.ListFormat("en-GB").format(requests);
}

function workloadDetails(workload) {
  const hosts = placementsFor(workload.key).filter(({ pods }) => pods > 0);
  const hostChip = ({ node, pods }) => selectButton("button.chip.other", "node", node, "hosts", node, times(pods));
  const priority = number(workload.priority) + (workload.priorityClass ? ` (${workload.priorityClass})` : "");
  const ownFindings = findingsAbout(objectKey(workload));
  return [
    workload.existing && el("p", null, "It runs in the inventory."),
    el("p", null, `${number(workload.running)} of ${number(workload.desired)} running. Priority ${priority}.`),
    el("p", null, `Each pod requests ${requestsOf(workload)}.`),
    workload.deviceClasses && el("p", null, `It claims devices of ${workload.deviceClasses.join(", ")}.`),
    el("div.chips", null, capped(hosts, 12, hostChip)),
    sectionsOf([workload], () => ""),
    ownFindings.length > 0 && [el("h4", null, "Findings"), el("ul", null, ownFindings.map(findingLink))],
  ];
}

// unmappedNote tells how to draw the scenarios that a large cluster's page leaves out.
function unmappedNote(scenarios) {
  const flag = scene.unit.before ? "--then" : "--scenario";
  const command = el("code", null, `simulate ${flag} ${scenarios[0]}`);
  return el("p", null, `Not on this page: ${scenarios.map(kindOf).join(", ")}. Draw one with `, command, ".");
}

function nodeDetails(node) {
  const nodeEvents = data.events.filter((event) => event.scope === "node");
  const scenarios = nodeEvents.map((event) => `${event.kind}=${node.name}`);
  const isMapped = (scenario) => scene.unit.scenarioByName.has(scenario);
  const unmapped = scenarios.filter((scenario) => !isMapped(scenario) && scene.unit.unmapped?.[kindOf(scenario)]);
  const playButton = (scenario) => button("button.small", () => show({ scenario }), kindOf(scenario));
  const zone = node.zone ? `Zone ${node.zone}. ` : "";
  return [
    el("p", null, `${zone}${node.pods.requested} of ${count(node.pods.allocatable, "pod")}.`),
    nodeCard(node, "panel"),
    el("div.chips", null, scenarios.filter(isMapped).map(playButton)),
    unmapped.length > 0 && unmappedNote(unmapped),
  ];
}

function drawSelection() {
  const workload = scene.workloads.get(view.workload);
  const node = scene.nodes.get(view.node);
  const panel = byId("selection");
  panel.hidden = !workload && !node;
  if (panel.hidden) return;
  const close = button("button.small", () => show(noSelection), "Close");
  close.title = "Escape";
  fill(
    panel,
    el("header", null, el("h3", null, workload ? titleOf(workload) : "Node " + node.name), close),
    workload ? workloadDetails(workload) : nodeDetails(node),
  );
}
