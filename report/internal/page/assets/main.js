
// draw keeps the keyboard's focus on the same control, which it replaces.
function draw() {
  const active = document.activeElement;
  if (findings.length > 0) drawFindings();
  if (data.units.length === 0) return;
  settle();
  const parts = scene ? [drawScenarios, drawTotals, drawMap, drawSelection, drawEvents, drawLadder] : [];
  for (const part of [drawUnit, drawFound, ...parts]) part();
  if (active.isConnected && active.checkVisibility()) return;
  const twin = [...document.querySelectorAll("[data-focus]")].find((e) => e.dataset.focus === active.dataset.focus);
  const candidates = [twin, byId("selection"), byId("kinds").querySelector(":checked"), byId("unit")];
  candidates.find((element) => element?.checkVisibility())?.focus({ preventScroll: true });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input[type=search]")) return;
  const search = byId("search") ?? byId("words");
  if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
  }
  if (event.key === "Escape" && (view.workload || view.node)) show({ workload: "", node: "" });
}

addEventListener("keydown", onKey);
if (findings.length > 0) startFindings();
if (data.units.length > 0) {
  startControls();
  startSearch();
}
startTheme();
startAddress();
