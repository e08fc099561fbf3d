package bench

import (
	"fmt"
	"strings"
)

// busyApp is a workload of a Busy cluster.
type busyApp struct {
	kind, name, namespace string
	tier                  tier
	// replicas is 0 for a DaemonSet.
	replicas            int
	milliCPU, memoryMiB int
	// placement holds the fields of the pod spec that say where it may run.
	placement string
}

func newAgent(index int) busyApp {
	return busyApp{
		kind:      "DaemonSet",
		name:      fmt.Sprint("agent-", index),
		tier:      nodeCritical,
		milliCPU:  75,
		memoryMiB: 128,
		placement: "tolerations: [{operator: Exists}],",
	}
}

// randomApp returns an app that runs only on the pool, with requests in proportion to its nodes.
func (b *busyBuilder) randomApp(pool *busyPool) busyApp {
	app := busyApp{kind: "Deployment", name: fmt.Sprint("service-", len(b.apps))}
	app.tier = pick(b, batch, batch, standard, standard, standard, standard, standard, important, important, critical)
	app.replicas = pick(b, 1, 2, 2, 3, 3, 3, 4, 6, 6, 9, 12, 18, 30, 40)
	if b.random.IntN(10) == 0 {
		app.kind = "StatefulSet"
		app.replicas = pick(b, 1, 3, 3, 5)
	}
	// The sizes are millicores on a node of 14 cores. Only the lower tiers have large pods.
	sizes := []int{50, 100, 200, 250, 300, 500, 500, 750}
	if app.tier.value <= standard.value {
		sizes = append(sizes, 1000, 1500, 2500)
	}
	app.milliCPU = pick(b, sizes...) * pool.milliCPU / 14000
	// At 1024, the pod would take the same share of a node's memory as of its CPU.
	memoryRatio := pick(b, 300, 600, 900)
	app.memoryMiB = max(64, app.milliCPU*pool.memoryGiB*memoryRatio/pool.milliCPU)
	app.placement = "nodeSelector: {eks.amazonaws.com/nodegroup: " + pool.name + "}, " +
		"tolerations: [{key: " + pool.name + ", operator: Exists}], " +
		b.randomConstraint(app)
	return app
}

func (b *busyBuilder) randomConstraint(app busyApp) string {
	selector := "labelSelector: {matchLabels: " + app.labels() + "}"
	perNode := "topologyKey: kubernetes.io/hostname, " + selector
	perZone := "topologyKey: topology.kubernetes.io/zone, " + selector

	const antiAffinity = "affinity: {podAntiAffinity: {%sDuringSchedulingIgnoredDuringExecution: [{%s}]}},"
	hardAntiAffinity := fmt.Sprintf(antiAffinity, "required", perNode)
	softAntiAffinity := fmt.Sprintf(antiAffinity, "preferred", "weight: 100, podAffinityTerm: {"+perNode+"}")

	const spread = "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: %s, %s}, " +
		"{maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, %s}],"
	hardSpread := fmt.Sprintf(spread, "DoNotSchedule", perZone, perNode)
	softSpread := fmt.Sprintf(spread, "ScheduleAnyway", perZone, perNode)

	return pick(b, hardAntiAffinity, softAntiAffinity, hardSpread, softSpread, softSpread, "", "")
}

// addApp writes the app's manifests, and runs one of its pods on each of the nodes.
func (b *busyBuilder) addApp(app busyApp, nodes []*busyNode) {
	app.namespace = fmt.Sprint("team-", len(b.apps)%50)
	documents := []string{app.service()}
	if app.replicas > 1 && b.random.IntN(7) > 0 {
		limit := pick(b, "maxUnavailable: 1", "maxUnavailable: 25%", fmt.Sprint("minAvailable: ", app.replicas/2))
		documents = append(documents, app.budget(limit))
	}
	b.dump = append(b.dump, documents...)

	canScale := app.kind == "Deployment" && app.replicas > 1
	isAutoscaled := canScale && b.random.IntN(5) < 2
	if isAutoscaled {
		maxReplicas := app.replicas * pick(b, 3, 4, 6) / 2
		documents = append(documents, app.autoscaler(maxReplicas))
	}
	documents = append(documents, app.workload(isAutoscaled))
	b.apps[app.name+".yaml"] = strings.Join(documents, documentSeparator)

	for i, node := range nodes {
		node.usedMilliCPU += app.milliCPU
		node.usedMemoryMiB += app.memoryMiB
		b.dump = append(b.dump, app.runningPod(i, node.name))
	}
}

func (a busyApp) labels() string { return "{app: " + a.name + "}" }

// object writes an object that is named after the app.
func (a busyApp) object(apiVersion, kind, spec string) string {
	const format = "{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %s}, spec: {%s}}"
	return fmt.Sprintf(format, apiVersion, kind, a.name, a.namespace, spec)
}

func (a busyApp) service() string {
	return a.object("v1", "Service", "selector: "+a.labels()+", ports: [{port: 80}]")
}

func (a busyApp) budget(limit string) string {
	return a.object("policy/v1", "PodDisruptionBudget", limit+", selector: {matchLabels: "+a.labels()+"}")
}

func (a busyApp) autoscaler(maxReplicas int) string {
	const spec = "minReplicas: %d, maxReplicas: %d, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}"
	return a.object("autoscaling/v2", "HorizontalPodAutoscaler", fmt.Sprintf(spec, a.replicas, maxReplicas, a.name))
}

func (a busyApp) workload(isAutoscaled bool) string {
	spec := ""
	if a.replicas > 0 && !isAutoscaled {
		spec = fmt.Sprintf("replicas: %d, ", a.replicas)
	}
	spec += "selector: {matchLabels: " + a.labels() + "}, "
	spec += "template: {metadata: {labels: " + a.labels() + "}, spec: {" + a.podSpec() + "}}"
	return a.object("apps/v1", a.kind, spec)
}

func (a busyApp) podSpec() string {
	requests := fmt.Sprintf("{cpu: %dm, memory: %dMi}", a.milliCPU, a.memoryMiB)
	container := fmt.Sprintf("{name: main, image: shop/%s:1.0, resources: {requests: %s}}", a.name, requests)
	return fmt.Sprintf("priorityClassName: %s, %s containers: [%s]", a.tier.name, a.placement, container)
}

func (a busyApp) runningPod(index int, node string) string {
	ownerKind := a.kind
	if a.kind == "Deployment" {
		ownerKind = "ReplicaSet"
	}
	owner := fmt.Sprintf("{apiVersion: apps/v1, kind: %s, name: %s, uid: u, controller: true}", ownerKind, a.name)
	metadata := fmt.Sprintf("name: %s-%d, namespace: %s, labels: %s, ", a.name, index, a.namespace, a.labels()) +
		"ownerReferences: [" + owner + "]"
	spec := fmt.Sprintf("nodeName: %s, priority: %d, %s", node, a.tier.value, a.podSpec())
	const status = `phase: Running, conditions: [{type: Ready, status: "True"}]`
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {%s}, spec: {%s}, status: {%s}}", metadata, spec, status)
}
