package stats

import (
	"math"
	"testing"
)

func TestFishersTestOnTheLadyTastingTea(t *testing.T) {
	for right, want := range map[int]float64{4: 1.0 / 70, 3: 17.0 / 70} {
		table := contrast{Share{right, 4}, Share{4 - right, 4}}
		if got := math.Exp(table.logP()); math.Abs(got-want) > 1e-12 {
			t.Errorf("%d cups right: p = %g, want %g", right, got, want)
		}
		if got := stratifiedP([]contrast{table}); math.Abs(got-want) > 1e-12 {
			t.Errorf("%d cups right, as one stratum: p = %g, want %g", right, got, want)
		}
	}
}

func TestStrataAddUp(t *testing.T) {
	perfect, good := contrast{Share{4, 4}, Share{0, 4}}, contrast{Share{3, 4}, Share{1, 4}}
	noPeers := contrast{group: Share{9, 9}}
	// Seven cups or more: four and four, or four and three either way round.
	if got, want := stratifiedP([]contrast{perfect, noPeers, good}), (1+2*16.0)/70/70; math.Abs(got-want) > 1e-12 {
		t.Errorf("p = %g, want %g", got, want)
	}
}
