package inventory

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// nodeGroup is one of the cluster autoscaler's. A pool of GKE has one in each zone.
type nodeGroup struct {
	name        string
	least, most int
	at          source.Location
}

func isAutoscalerStatus(d document) bool {
	return d.object != nil && d.object.Ref.Kind == "ConfigMap" && d.object.Ref.Name == "cluster-autoscaler-status"
}

// groupInText matches a node group in the status of the autoscaler's versions before 1.30, which is no YAML.
var groupInText = regexp.MustCompile(`Name:\s+(\S+)\s+Health:.*minSize=(\d{1,6}), maxSize=(\d{1,6})`)

func (r *reader) readAutoscalerStatus(d document) {
	status := r.entryOf(d).key("data", "status")
	at := status.location()
	at.Excerpt = ""
	if tree, err := source.ParseOne("", []byte(status.text())); err == nil && source.Has(tree.Root, "nodeGroups") {
		for _, group := range (entry{node: tree.Root}).key("nodeGroups").items() {
			least := int(group.key("health", "minSize").number())
			most := int(group.key("health", "maxSize").number())
			name := group.key("name").text()
			r.nodeGroups = append(r.nodeGroups, nodeGroup{name: name, least: least, most: most, at: at})
		}
		return
	}

	for _, groups := range groupInText.FindAllStringSubmatch(status.text(), -1) {
		least, _ := strconv.Atoi(groups[2]) // The pattern has only digits there.
		most, _ := strconv.Atoi(groups[3])
		r.nodeGroups = append(r.nodeGroups, nodeGroup{name: groups[1], least: least, most: most, at: at})
	}
}

// addAutoscalerBounds gives the dumped pools the bounds of their node groups, unless another input has given some.
func (r *reader) addAutoscalerBounds() {
	if len(r.nodeGroups) == 0 {
		return
	}

	sums := map[string]nodeGroup{}
	var unmatched []nodeGroup
	for _, group := range r.nodeGroups {
		pool := r.poolOfGroup(group.name)
		sums[pool] = nodeGroup{least: sums[pool].least + group.least, most: sums[pool].most + group.most}
		if pool == "" && group.most > 0 {
			unmatched = append(unmatched, group)
		}
	}

	for _, name := range r.poolNames() {
		if pool := r.listedPool(name); !pool.IsBounded && len(pool.Nodes) > 0 {
			bounds, isScaled := sums[name]
			if !isScaled {
				bounds.least = len(pool.Nodes)
			}
			pool.Written = nil
			pool.MinCount = min(bounds.least, len(pool.Nodes))
			pool.MaxCount = min(max(bounds.most, len(pool.Nodes)), maxNodes)
			pool.IsBounded = true
			pool.Autoscaled = pool.MinCount != pool.MaxCount
		}
	}
	if len(unmatched) > 0 {
		r.addEmptyGroups(unmatched)
	}
}

// poolNames leaves out the pools of Karpenter and Fargate, which the cluster autoscaler does not scale.
func (r *reader) poolNames() (names []string) {
	for _, pool := range r.inventory.Pools {
		names = append(names, pool.Name)
	}
	for _, node := range r.nodes {
		labels := node.Value.GetLabels()
		if name := kube.PoolOf(labels); !isOfPool(node) && labels[kube.KarpenterPool] == "" && name != kube.Fargate {
			names = append(names, name)
		}
	}
	return lists.Without(lists.Union(names), "")
}

// poolOfGroup goes by the names of the nodes, which start like their group's on GKE and AKS, and else by the pool's.
func (r *reader) poolOfGroup(group string) (pool string) {
	stem := strings.TrimSuffix(path.Base(group), "grp")
	for _, node := range r.nodes {
		if name := kube.PoolOf(node.Value.GetLabels()); name != "" && strings.HasPrefix(node.Ref.Name, stem) {
			return name
		}
	}

	words := "-" + strings.ReplaceAll(path.Base(group), ".", "-") + "-"
	for _, name := range r.poolNames() {
		if strings.Contains(words, "-"+name+"-") && len(name) > len(pool) {
			pool = name
		}
	}
	return pool
}

// addEmptyGroups stands for the node groups that no node shows. No error may rest on their staying empty.
func (r *reader) addEmptyGroups(groups []nodeGroup) {
	p := infra.NewPool("empty-node-groups", groups[0].at)
	p.Unknown = []string{manifest.PoolMachineType}
	p.Assumed = lists.Without(manifest.WholePool, manifest.PoolMachineType)
	r.addDeclared(r.declarationOf(p))

	reason := "no node shows what %s of the autoscaler would add, so they are assumed to add none"
	r.skip(groups[0].at.Path, fmt.Sprintf(reason, text.Count(len(groups), "node group")))
}
