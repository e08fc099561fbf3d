
// The list of priority tiers.

const tierName = (tier) => tier.class || "no PriorityClass";

// A pod preempts only pods of a strictly lower value. preemptionPolicy Never
// stops it from preempting, and does nothing to protect it.
const canPreempt = (tier, victim) => tier.preempts && tier.value > victim.value;

// workloadsIn has each part of a resource once. A tier names the resource for each of its parts.
function workloadsIn(tier) {
  const objects = new Map((tier.workloads ?? []).map((object) => [objectKey(object), object]));
  return [...objects].flatMap(([key, object]) => scene.unit.workloadsByObject.get(key) ?? object);
}

function tierChip(workload) {
  const now = scene.workloads.get(keyOf(workload));
  const note = now && has(now, "preempted") && el("b", null, `${number(now.preempted)} preempted`);
  return workloadChip(workload, "tiers", "", note);
}

function tierRow(tier, tiers) {
  const workloads = workloadsIn(tier);
  const isSelected = workloads.some((workload) => keyOf(workload) === view.workload);
  const neverBadge = !tier.preempts && badge("quiet", "never preempts");
  const defaultBadge = tier.globalDefault && badge("note", "default");
  const victims = tiers.filter((other) => canPreempt(tier, other));
  const preemptors = tiers.filter((other) => canPreempt(other, tier));
  const relation = (verb, others) => el("p", null, muted(verb + " "), some(others.map(tierName), 4) || "none");
  return el(
    "li.tier" + classIf("never", !tier.preempts) + classIf("selected", isSelected),
    null,
    el("span.value", null, number(tier.value)),
    el("h3", null, tierName(tier), " ", neverBadge, " ", defaultBadge),
    el("div.chips", null, workloads.length > 0 ? capped(workloads, 10, tierChip) : muted("unused")),
    el("div", null, relation("↓ can preempt", victims), relation("↑ can be preempted by", preemptors)),
  );
}

function drawTiers() {
  const tiers = scene.unit.tiers ?? [];
  const rows = tiers.map((tier) => tierRow(tier, tiers));
  fill(byId("tiers"), rows.length > 0 ? rows : el("li.tier.muted", null, "No priorities."));
}
