package machines

import (
	"cmp"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/kube"
)

func TestAllocatableAgreesWithRealNodes(t *testing.T) {
	measured, err := os.ReadFile("testdata/measured.tsv")
	if err != nil {
		t.Fatal(err)
	}
	_, rows, _ := strings.Cut(string(measured), "\n")
	for row := range strings.Lines(rows) {
		cells := strings.Fields(row)
		version, _ := kube.Minor(cells[6])
		offered := Named(cells[1]).Allocatable(Settings{Version: version, MaxPods: number(cells[7])})
		if got := offered.Cpu().MilliValue(); got != int64(number(cells[2])) {
			t.Errorf("%s offers %dm of CPU, and the real node %sm", cells[1], got, cells[2])
		}
		for _, real := range cells[4:6] {
			mebibytes := float64(offered.Memory().Value() >> 20)
			if math.Abs(mebibytes/float64(number(real))-1) > 0.03 {
				t.Errorf("%s offers %.0fMi, and the real node %sMi", cells[1], mebibytes, real)
			}
		}
	}
}

func TestEveryTypeHasASizeAndOffersLess(t *testing.T) {
	for _, machine := range allTypes() {
		offered := machine.Allocatable(Settings{})
		bare := machine.Bare()
		isSized := machine.CPUs > 0 && machine.MemoryMiB > 0 && (machine.Arch == "amd64" || machine.Arch == "arm64")
		offersLess := offered.Cpu().Cmp(*bare.Cpu()) < 0 && offered.Memory().Cmp(*bare.Memory()) < 0
		if !isSized || !offersLess || offered.Pods().Value() <= 0 {
			t.Errorf("%+v offers %v", machine, offered)
		}
	}
}

func TestNames(t *testing.T) {
	for name, wantCPUs := range map[string]int{
		"standard_d8s_v5":    8,
		"n2-custom-6-20480":  6,
		"custom-2-4096":      2,
		"zz9-custom-6-20480": 0,
		"m5.enormous":        0,
	} {
		if got := cmp.Or(Named(name), &Type{}).CPUs; got != wantCPUs {
			t.Errorf("%s has %d CPUs, want %d", name, got, wantCPUs)
		}
	}
}

func TestDisks(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"n4-standard-4", "pd-balanced"}:        false,
		{"n4-standard-4", "hyperdisk-balanced"}: true,
		{"c3-standard-4", "pd-standard"}:        false,
		{"e2-standard-4", "hyperdisk-balanced"}: false,
		{"Standard_D4_v5", "Premium_LRS"}:       false,
		{"Standard_D4s_v5", "Premium_LRS"}:      true,
		{"m5.large", EBS}:                       true,
	} {
		if got := Named(pair[0]).CanAttach(pair[1]); got != want {
			t.Errorf("%v: got %t", pair, got)
		}
	}
}
