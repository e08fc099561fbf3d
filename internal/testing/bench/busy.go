package bench

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/lists"
)

// Busy is a cluster as full and mixed as one in production. It has three zones, four pools,
// four priority tiers, budgets, autoscalers and hard spread constraints.
type Busy struct {
	// Inventory is the short form, and Dump the cluster with the apps running.
	Inventory, Dump string
	// Apps holds the manifests by the names of their files.
	Apps map[string]string
}

const (
	documentSeparator = "\n---\n"
	zoneCount         = 3
	// These are the shares of its CPU that pods request on a whole pool, and at most on one node.
	poolPercent = 88
	nodePercent = 97
)

type busyPool struct {
	name string
	// tenths is the pool's share of the nodes.
	tenths              int
	milliCPU, memoryGiB int
	taints              string
}

var busyPools = []*busyPool{
	{name: "edge", tenths: 1, milliCPU: 7900, memoryGiB: 29, taints: "{key: edge, effect: NoSchedule}"},
	{name: "memory", tenths: 2, milliCPU: 7900, memoryGiB: 60},
	{name: "compute", tenths: 2, milliCPU: 31800, memoryGiB: 60},
	{name: "general", tenths: 5, milliCPU: 15900, memoryGiB: 58},
}

// tier is a PriorityClass.
type tier struct {
	name  string
	value int
}

var (
	batch        = tier{"batch", 100}
	standard     = tier{"standard", 1000}
	important    = tier{"important", 10000}
	critical     = tier{"critical", 100000}
	nodeCritical = tier{"system-node-critical", 2000001000}
)

type busyNode struct {
	name                        string
	pool                        *busyPool
	zone                        int
	usedMilliCPU, usedMemoryMiB int
}

// busyBuilder collects the parts of a Busy.
type busyBuilder struct {
	random    *rand.Rand
	nodes     []*busyNode
	inventory string
	dump      []string
	apps      map[string]string
}

// NewBusy returns a cluster of about that many nodes. It is the same for the same arguments.
func NewBusy(nodes int, seed uint64) Busy {
	b := &busyBuilder{
		random:    rand.New(rand.NewPCG(seed, 0)),
		inventory: "apiVersion: schedlint/v1\nkind: Inventory\nkubeVersion: \"1.34\"\npools:\n",
		apps:      map[string]string{},
	}
	b.addPriorityClasses()
	for _, pool := range busyPools {
		const divisor = 10 * zoneCount
		perZone := (nodes*pool.tenths + divisor/2) / divisor
		b.addPool(pool, zoneCount*max(1, perZone))
	}
	for i := range 4 {
		b.addApp(newAgent(i), b.nodes)
	}
	for _, pool := range busyPools {
		b.fillPool(pool)
	}
	return Busy{Inventory: b.inventory, Dump: strings.Join(b.dump, documentSeparator), Apps: b.apps}
}

func pick[T any](b *busyBuilder, options ...T) T { return options[b.random.IntN(len(options))] }

func (b *busyBuilder) addPriorityClasses() {
	const format = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: %d}"
	var classes []string
	for _, t := range []tier{batch, standard, important, critical} {
		classes = append(classes, fmt.Sprintf(format, t.name, t.value))
	}
	b.dump = append(b.dump, classes...)
	b.apps["tiers.yaml"] = strings.Join(classes, documentSeparator)
}

func (b *busyBuilder) addPool(pool *busyPool, count int) {
	label := "eks.amazonaws.com/nodegroup: " + pool.name
	taints := "taints: [" + pool.taints + "]"
	allocatable := fmt.Sprintf("allocatable: {cpu: %dm, memory: %dGi, pods: 110}", pool.milliCPU, pool.memoryGiB)
	const poolFormat = "  - {name: %s, count: %d, zones: [z0, z1, z2], labels: {%s}, %s, %s}\n"
	b.inventory += fmt.Sprintf(poolFormat, pool.name, count, label, taints, allocatable)

	const nodeFormat = "{apiVersion: v1, kind: Node, " +
		"metadata: {name: %s, labels: {topology.kubernetes.io/zone: z%d, %s}}, " +
		"spec: {%s}, status: {%s, nodeInfo: {kubeletVersion: v1.34.3}}}"
	for i := range count {
		node := &busyNode{name: fmt.Sprint(pool.name, "-", i+1), pool: pool, zone: i % zoneCount}
		b.nodes = append(b.nodes, node)
		b.dump = append(b.dump, fmt.Sprintf(nodeFormat, node.name, node.zone, label, taints, allocatable))
	}
}

// fillPool draws many more apps than the pool can hold, and adds those that fit.
func (b *busyBuilder) fillPool(pool *busyPool) {
	nodes := lists.Filter(b.nodes, func(node *busyNode) bool { return node.pool == pool })
	freeMilliCPU := 0
	for _, node := range nodes {
		freeMilliCPU += pool.milliCPU*poolPercent/100 - node.usedMilliCPU
	}
	for range 40 * len(nodes) {
		app := b.randomApp(pool)
		slices.SortStableFunc(nodes, func(x, y *busyNode) int { return x.usedMilliCPU - y.usedMilliCPU })
		chosen := chooseNodes(app, nodes)
		milliCPU := app.replicas * app.milliCPU
		fits := len(chosen) == app.replicas && milliCPU <= freeMilliCPU
		fitsInTwoZones := app.replicas*zoneCount <= len(nodes)*2
		if fits && fitsInTwoZones {
			freeMilliCPU -= milliCPU
			b.addApp(app, chosen)
		}
	}
}

// chooseNodes takes the first nodes with room for a pod of the app, evenly from the zones.
// It returns too few if the app does not fit.
func chooseNodes(app busyApp, nodes []*busyNode) (chosen []*busyNode) {
	var wanted [zoneCount]int
	for i := range app.replicas {
		wanted[i%zoneCount]++
	}
	for _, node := range nodes {
		if wanted[node.zone] > 0 && node.hasRoomFor(app) {
			wanted[node.zone]--
			chosen = append(chosen, node)
		}
	}
	return chosen
}

func (n *busyNode) hasRoomFor(app busyApp) bool {
	hasCPU := n.usedMilliCPU+app.milliCPU <= n.pool.milliCPU*nodePercent/100
	hasMemory := n.usedMemoryMiB+app.memoryMiB <= n.pool.memoryGiB*1024
	return hasCPU && hasMemory
}

// Manifests returns all the apps as one text.
func (b Busy) Manifests() string {
	var apps []string
	for _, name := range slices.Sorted(maps.Keys(b.Apps)) {
		apps = append(apps, b.Apps[name])
	}
	return strings.Join(apps, documentSeparator)
}

// Write puts nodes.yaml, dump.yaml and apps into a folder, in block style as people and kubectl write them.
func (b Busy) Write(folder string) error {
	files := map[string]string{"nodes.yaml": b.Inventory, "dump.yaml": b.Dump}
	for name, text := range b.Apps {
		files["apps/"+name] = text
	}
	for name, text := range files {
		block, err := inBlockStyle(text)
		if err != nil {
			return err
		}
		files[name] = block
	}
	return writeAll(folder, files)
}

func inBlockStyle(text string) (string, error) {
	var documents []string
	for document := range strings.SplitSeq(text, documentSeparator) {
		asJSON, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			return "", err
		}
		block, err := yaml.JSONToYAML(asJSON)
		if err != nil {
			return "", err
		}
		documents = append(documents, string(block))
	}
	return strings.Join(documents, "---\n"), nil
}
