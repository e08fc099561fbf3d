
// draw keeps the keyboard's focus on the same control, which it replaces.
function draw() {
  const active = document.activeElement;
  settle();
  for (const part of [drawControls, drawTotals, drawMap, drawSelection, drawEvents, drawLadder]) part();
  if (active.isConnected && active.checkVisibility()) return;
  const twin = [...document.querySelectorAll("[data-focus]")].find((e) => e.dataset.focus === active.dataset.focus);
  const fallback = byId("selection").hidden ? byId("kinds").querySelector(":checked") : byId("selection");
  (twin?.checkVisibility() ? twin : fallback).focus({ preventScroll: true });
}

// show changes the view, and the address with it, so that a view can be shared.
function show(changes) {
  Object.assign(view, changes);
  draw();
  try {
    history.replaceState(null, "", "#" + new URLSearchParams(Object.entries(view).filter(([, value]) => value)));
  } catch {
    // CI servers that show artifacts in a sandbox forbid this.
  }
}

// readAddress passes over the fragments that only name a section.
function readAddress() {
  const chosen = new URLSearchParams(location.hash.slice(1));
  if (Object.keys(view).some((name) => chosen.get(name))) {
    for (const name of Object.keys(view)) view[name] = chosen.get(name) ?? "";
  }
  draw();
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

startTheme();
addEventListener("keydown", onKey);
if (findings.length > 0) startFindings();
if (data.units.length > 0) {
  startControls();
  readAddress();
  addEventListener("hashchange", readAddress);
}
