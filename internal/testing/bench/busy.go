package bench

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// Busy is a cluster as full and mixed as production: three zones, four pools,
// four tiers, budgets, autoscalers and hard spread, with 88% of its CPU requested.
type Busy struct {
	// Inventory is the short form, and Dump the cluster with the apps running.
	Inventory, Dump string
	// Apps holds the manifests by the names of their files.
	Apps map[string]string
}

type busyPool struct {
	name           string
	tenths         int
	milliCPU, gibs int
}

var (
	busyPools = []busyPool{
		{"edge", 1, 7900, 29},
		{"memory", 2, 7900, 60},
		{"compute", 2, 31800, 60},
		{"general", 5, 15900, 58},
	}
	busyTiers = []string{
		"batch",
		"batch",
		"standard",
		"standard",
		"standard",
		"standard",
		"standard",
		"important",
		"important",
		"critical",
	}
	tierValue = map[string]int{
		"batch":                100,
		"standard":             1000,
		"important":            10000,
		"critical":             100000,
		"system-node-critical": 2000001000,
	}
)

type busyNode struct {
	busyPool
	name           string
	zone           int
	used, usedMebs int
}

type busyMaker struct {
	*rand.Rand
	apps map[string]string
	dump []string
}

// NewBusy gives the same cluster for the same size and seed.
func NewBusy(nodes int, seed uint64) Busy {
	m := &busyMaker{Rand: rand.New(rand.NewPCG(seed, 0)), apps: map[string]string{}}
	for _, tier := range slices.Compact(slices.Clone(busyTiers)) {
		m.dump = append(
			m.dump,
			fmt.Sprintf(
				"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: %d}",
				tier,
				tierValue[tier],
			),
		)
	}
	m.apps["tiers.yaml"] = strings.Join(m.dump, "\n---\n")
	inventory := "apiVersion: schedlint/v1\nkind: Inventory\nkubeVersion: \"1.34\"\npools:\n"
	var all []*busyNode
	for _, pool := range busyPools {
		count := 3 * max(1, (nodes*pool.tenths+15)/30)
		taints := ""
		if pool.name == "edge" {
			taints = "{key: edge, effect: NoSchedule}"
		}
		room := fmt.Sprintf("allocatable: {cpu: %dm, memory: %dGi, pods: 110}", pool.milliCPU, pool.gibs)
		inventory += fmt.Sprintf(
			"  - {name: %s, count: %d, zones: [z0, z1, z2], labels: {eks.amazonaws.com/nodegroup: %[1]s}, taints: [%[3]s], %s}\n",
			pool.name,
			count,
			taints,
			room,
		)
		for i := range count {
			node := &busyNode{busyPool: pool, name: fmt.Sprint(pool.name, "-", i+1), zone: i % 3}
			all = append(all, node)
			m.dump = append(
				m.dump,
				fmt.Sprintf(
					"{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {topology.kubernetes.io/zone: z%d, "+
						"eks.amazonaws.com/nodegroup: %s}}, spec: {taints: [%s]}, status: {%s, nodeInfo: {kubeletVersion: v1.34.3}}}",
					node.name,
					node.zone,
					pool.name,
					taints,
					room,
				),
			)
		}
	}
	for i := range 4 {
		m.add(
			busyApp{
				kind:     "DaemonSet",
				name:     fmt.Sprint("agent-", i),
				tier:     "system-node-critical",
				milliCPU: 75,
				mebs:     128,
				spec:     "tolerations: [{operator: Exists}],",
			},
			all,
		)
	}
	for _, pool := range busyPools {
		m.fill(slices.DeleteFunc(slices.Clone(all), func(n *busyNode) bool { return n.busyPool != pool }))
	}
	return Busy{inventory, strings.Join(m.dump, "\n---\n"), m.apps}
}

func pick[T any](m *busyMaker, options ...T) T { return options[m.IntN(len(options))] }

// fill adds apps to a pool, dealing their pods round the zones onto the emptiest nodes.
func (m *busyMaker) fill(nodes []*busyNode) {
	pool, free := nodes[0].busyPool, 0
	for _, node := range nodes {
		free += node.milliCPU*88/100 - node.used
	}
	for range 40 * len(nodes) {
		app := m.newApp(pool)
		slices.SortStableFunc(nodes, func(a, b *busyNode) int { return a.used - b.used })
		var chosen []*busyNode
		for _, node := range nodes {
			inZone := len(
				slices.DeleteFunc(slices.Clone(chosen), func(n *busyNode) bool { return n.zone != node.zone }),
			)
			if len(chosen) == app.replicas {
				break
			} else if inZone < (app.replicas+2-node.zone)/3 && node.used+app.milliCPU <= node.milliCPU*97/100 && node.usedMebs+app.mebs <= node.gibs<<10 {
				chosen = append(chosen, node)
			}
		}
		if need := app.replicas * app.milliCPU; len(chosen) == app.replicas && need <= free &&
			app.replicas*3 <= len(nodes)*2 {
			free -= need
			m.add(app, chosen)
		}
	}
}

type busyApp struct {
	kind, name, tier, spec   string
	replicas, milliCPU, mebs int
}

func (m *busyMaker) newApp(pool busyPool) busyApp {
	app := busyApp{
		kind:     "Deployment",
		name:     fmt.Sprint("service-", len(m.apps)),
		tier:     pick(m, busyTiers...),
		replicas: pick(m, 1, 2, 2, 3, 3, 3, 4, 6, 6, 9, 12, 18, 30, 40),
	}
	if m.IntN(10) == 0 {
		app.kind, app.replicas = "StatefulSet", pick(m, 1, 3, 3, 5)
	}
	sizes := []int{50, 100, 200, 250, 300, 500, 500, 750, 1000, 1500, 2500}
	if tierValue[app.tier] > 1000 {
		sizes = sizes[:8]
	}
	app.milliCPU = pick(m, sizes...) * pool.milliCPU / 14000
	app.mebs = max(64, app.milliCPU*pool.gibs*pick(m, 300, 600, 900)/pool.milliCPU)
	term := "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " + app.name + "}}"
	spread := "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: %s, " + strings.Replace(
		term,
		"kubernetes.io/hostname",
		"topology.kubernetes.io/zone",
		1,
	) +
		"}, {maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, " + term + "}],"
	app.spec = "nodeSelector: {eks.amazonaws.com/nodegroup: " + pool.name + "}, tolerations: [{key: " + pool.name + ", operator: Exists}], " + pick(
		m,
		"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+term+"}]}},",
		"affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {"+term+"}}]}},",
		fmt.Sprintf(
			spread,
			"DoNotSchedule",
		),
		fmt.Sprintf(spread, "ScheduleAnyway"),
		fmt.Sprintf(spread, "ScheduleAnyway"),
		"",
		"",
	)
	return app
}

func (m *busyMaker) add(app busyApp, nodes []*busyNode) {
	namespace := fmt.Sprint("namespace: team-", len(m.apps)%50)
	labels := "{app: " + app.name + "}"
	metadata := fmt.Sprintf("metadata: {name: %s, %s}", app.name, namespace)
	pod := fmt.Sprintf(
		"priorityClassName: %s, %s containers: [{name: main, image: shop/%s:1.0, resources: {requests: {cpu: %dm, memory: %dMi}}}]",
		app.tier,
		app.spec,
		app.name,
		app.milliCPU,
		app.mebs,
	)
	beside := []string{
		fmt.Sprintf("{apiVersion: v1, kind: Service, %s, spec: {selector: %s, ports: [{port: 80}]}}", metadata, labels),
	}
	if app.replicas > 1 && m.IntN(7) > 0 {
		beside = append(
			beside,
			fmt.Sprintf(
				"{apiVersion: policy/v1, kind: PodDisruptionBudget, %s, spec: {%s, selector: {matchLabels: %s}}}",
				metadata,
				pick(m, "maxUnavailable: 1", "maxUnavailable: 25%", fmt.Sprint("minAvailable: ", app.replicas/2)),
				labels,
			),
		)
	}
	m.dump = append(m.dump, beside...)
	replicas := map[bool]string{true: fmt.Sprintf("replicas: %d, ", app.replicas)}[app.replicas > 0]
	if app.kind == "Deployment" && app.replicas > 1 && m.IntN(5) < 2 {
		replicas, beside = "", append(
			beside,
			fmt.Sprintf(
				"{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, %s, spec: {minReplicas: %d, maxReplicas: %d, "+
					"scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}}}",
				metadata,
				app.replicas,
				app.replicas*pick(m, 3, 4, 6)/2,
				app.name,
			),
		)
	}
	workload := fmt.Sprintf(
		"{apiVersion: apps/v1, kind: %s, %s, spec: {%sselector: {matchLabels: %s}, template: {metadata: {labels: %[4]s}, spec: {%s}}}}",
		app.kind,
		metadata,
		replicas,
		labels,
		pod,
	)
	m.apps[app.name+".yaml"] = strings.Join(append(beside, workload), "\n---\n")
	for i, node := range nodes {
		node.used = node.used + app.milliCPU
		node.usedMebs = node.usedMebs + app.mebs
		m.dump = append(
			m.dump,
			fmt.Sprintf(
				"{apiVersion: v1, kind: Pod, metadata: {name: %s-%d, %s, labels: %s, ownerReferences: [{apiVersion: apps/v1, kind: %s, name: %[1]s, uid: u, controller: true}]}, "+
					"spec: {nodeName: %[6]s, priority: %d, %s}, status: {phase: Running, conditions: [{type: Ready, status: \"True\"}]}}",
				app.name,
				i,
				namespace,
				labels,
				cmp.Or(map[string]string{"Deployment": "ReplicaSet"}[app.kind], app.kind),
				node.name,
				tierValue[app.tier],
				pod,
			),
		)
	}
}

// Manifests returns all the apps as one text.
func (b Busy) Manifests() string {
	var apps []string
	for _, name := range slices.Sorted(maps.Keys(b.Apps)) {
		apps = append(apps, b.Apps[name])
	}
	return strings.Join(apps, "\n---\n")
}

// Write puts nodes.yaml, dump.yaml and apps into a folder, in block style as people and kubectl write them.
func (b Busy) Write(folder string) error {
	files := map[string]string{"nodes.yaml": b.Inventory, "dump.yaml": b.Dump}
	for name, text := range b.Apps {
		files["apps/"+name] = text
	}
	for name, text := range files {
		documents := strings.Split(text, "\n---\n")
		for i, document := range documents {
			asJSON, err := yaml.YAMLToJSON([]byte(document))
			if err != nil {
				return err
			}
			block, _ := yaml.JSONToYAML(asJSON) // It has just been encoded.
			documents[i] = string(block)
		}
		files[name] = strings.Join(documents, "---\n")
	}
	return writeAll(folder, files)
}
