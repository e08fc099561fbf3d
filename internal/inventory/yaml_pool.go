package inventory

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// yamlPool is a pool that is being read from the YAML of eksctl or kOps.
type yamlPool struct {
	*infra.Pool
	reader *reader
}

func (r *reader) newYAMLPool(c *infra.Cluster, name entry) yamlPool {
	if !name.isSet() {
		r.refuse(name, "is missing", "give the group a name")
	}
	p := yamlPool{Pool: infra.NewPool(name.text(), name.location()), reader: r}
	p.place(manifest.PoolName, name)
	c.Pools = append(c.Pools, p.Pool)
	return p
}

func (p yamlPool) place(key string, e entry) {
	if e.isSet() {
		p.Places[key] = e.location()
	}
}

// number gives a default for an entry that is not set.
func (p yamlPool) number(e entry, usual int) int {
	if !e.isSet() {
		return usual
	}
	number, isWhole := source.Int(e.node)
	if !isWhole || number < 0 {
		p.reader.refuse(e, "is "+source.Describe(e.node)+", but must be a whole number of 0 or more", "correct it")
	}
	return int(min(max(number, 0), maxNodes))
}

func (p yamlPool) setSize(count, least, most int, maxCount entry) {
	if least > most {
		problem := fmt.Sprintf("is %d, which is below the minimum of %d", most, least)
		p.reader.refuse(maxCount, problem, "correct one of them")
	}
	p.SetSize(count, least, most)
}

// readMachineTypes takes one type, or a list of them.
func (p yamlPool) readMachineTypes(e entry) {
	p.place(manifest.PoolMachineType, e)
	p.MachineTypes = e.list()
	if len(p.MachineTypes) == 0 && e.text() != "" {
		p.MachineTypes = []string{e.text()}
	}
}

func (p yamlPool) readLabels(e entry) {
	p.place(manifest.PoolLabels, e)
	for key, value := range p.reader.readLabels(e) {
		p.Labels[key] = value
		p.place(manifest.PoolLabel(key), e.key(key))
	}
}

// readTaints takes a list of texts or of mappings, or a mapping of keys to VALUE:EFFECT.
func (p yamlPool) readTaints(e entry) {
	p.place(manifest.PoolTaints, e)
	for key, value := range e.pairs() {
		text := value.text()
		if !strings.Contains(text, ":") {
			text = ":" + text
		}
		p.addTaint(key+"="+text, value)
	}
	for _, item := range e.items() {
		ofKeys := fmt.Sprintf("%s=%s:%s", item.key("key").text(), item.key("value").text(), item.key("effect").text())
		p.addTaint(cmp.Or(item.text(), ofKeys), item)
	}
}

func (p yamlPool) addTaint(text string, e entry) {
	taint, isValid := infra.ParseTaint(text)
	if !isValid {
		const remedy = "give it a key and a value that would do for a label, and one of the three effects"
		p.reader.refuse(e, "is no taint that Kubernetes allows", remedy)
	}
	p.place(manifest.PoolTaint(len(p.Taints)), e)
	p.Taints = append(p.Taints, taint)
}

func (p yamlPool) readMaxPods(e entry) {
	p.MaxPods = p.number(e, 0)
	p.place(manifest.PoolResource("pods"), e)
}
