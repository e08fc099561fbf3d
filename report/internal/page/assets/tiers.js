
// The list of priority tiers.

const tierName = (tier) => tier.class || (tier.value === 0 ? "no PriorityClass" : "an unnamed class");

// A pod preempts only pods of a strictly lower value. preemptionPolicy Never
// stops it from preempting, and does nothing to protect it.
const canPreempt = (tier, victim) => tier.preempts && tier.value > victim.value;

// usersOf has each part of a resource once. A tier names the resource for each of its parts.
function usersOf(tier) {
  const keys = new Set([...(tier.workloads ?? []), ...(tier.existing ?? [])].map(objectKey));
  return [...keys].flatMap((key) => scene.picture.workloadsByObject.get(key) ?? []);
}

function tierChip(workload) {
  const { preempted } = scene.workloads.get(workload.key);
  return workloadChip(workload, "tiers", "", preempted > 0 && el("b", null, `${number(preempted)} preempted`));
}

function tierRow(tier, tiers) {
  const workloads = usersOf(tier);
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
  const tiers = scene.picture.tiers ?? [];
  const rows = tiers.map((tier) => tierRow(tier, tiers));
  fill(byId("tiers"), rows.length > 0 ? rows : el("li.tier.muted", null, "No priorities."));
}
