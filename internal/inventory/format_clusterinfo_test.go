package inventory

import (
	"strings"
	"testing"
)

const clusterInfoDump = `{"kind": "NodeList", "apiVersion": "v1",
 "items": [{"metadata": {"name": "n1"}, "status": {"capacity": {"cpu": "2"}}}]}
==== START logs for container a of pod shop/web ====
---
{"a": ` + "\x1b[0m" + `
no line end==== END logs for container a of pod shop/web ====
{"kind": "PodList", "apiVersion": "v1", "items": [{"metadata": {"name": "web"}}]}
Cluster info dumped to standard output
`

func TestClusterInfoDumpIsReadWithoutItsLogs(t *testing.T) {
	inventory := mustRead(t, clusterInfoDump)
	if at, _ := inventory.Objects[1].Origin.Locate(nil); at.Line != 7 {
		t.Errorf("the pod is at line %d", at.Line)
	}
	if len(inventory.Skipped) != 1 {
		t.Errorf("the gaps are %v", inventory.Skipped)
	}
}

func TestClusterInfoDumpThatWasCutShortIsRefused(t *testing.T) {
	start, _, _ := strings.Cut(clusterInfoDump, "no line end")
	if inventory, _ := Read("dump.txt", []byte(start)); inventory != nil {
		t.Error("it was read")
	}
}
