package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// negligible is a probability too small to bear on any finding.
const negligible = 1e-18

// contrast is a two-by-two table: failures among one group's executions, and
// among the others'. By chance alone, the first count is hypergeometric.
type contrast struct{ group, others Share }

func (c contrast) expected() float64 {
	return float64(c.group.Of) * c.group.plus(c.others).Rate()
}

// limits returns the fewest and the most failures that the group could have had.
func (c contrast) limits() (least, most int) {
	failures := c.group.Count + c.others.Count
	return max(0, failures-c.others.Of), min(failures, c.group.Of)
}

// logChance returns the log of the chance that the group has exactly k failures.
func (c contrast) logChance(k int) float64 {
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	all := c.group.plus(c.others)
	return choose(c.group.Of, k) + choose(c.others.Of, all.Count-k) - choose(all.Of, all.Count)
}

// logP is Fisher's one-sided exact test: the log of the chance that the group
// has as many failures as it does, or more. With no excess it returns 0.
func (c contrast) logP() float64 {
	if float64(c.group.Count) <= c.expected() {
		return 0
	}
	_, most := c.limits()
	first, sum := c.logChance(c.group.Count), 1.0
	for k, term := c.group.Count+1, 1.0; k <= most && term > negligible; k++ {
		term = math.Exp(c.logChance(k) - first)
		sum += term
	}
	return first + math.Log(sum)
}

// distribution holds the chances of consecutive counts, without negligible tails.
type distribution struct {
	least   int
	chances []float64
}

func (c contrast) distribution() distribution {
	least, most := c.limits()
	d := distribution{least, make([]float64, most-least+1)}
	for i := range d.chances {
		d.chances[i] = math.Exp(c.logChance(least + i))
	}
	return d.trimmed()
}

func (d distribution) trimmed() distribution {
	skip := slices.IndexFunc(d.chances, func(chance float64) bool { return chance > negligible })
	d.least, d.chances = d.least+skip, d.chances[skip:]
	for d.chances[len(d.chances)-1] <= negligible {
		d.chances = d.chances[:len(d.chances)-1]
	}
	return d
}

func (d distribution) plus(other distribution) distribution {
	sum := distribution{d.least + other.least, make([]float64, len(d.chances)+len(other.chances)-1)}
	for i, chance := range other.chances {
		floats.AddScaled(sum.chances[i:i+len(d.chances)], chance, d.chances)
	}
	return sum.trimmed()
}

// stratifiedP is the exact form of the Cochran-Mantel-Haenszel test, one-sided:
// the chance of as many failures in the group over all tables together.
func stratifiedP(tables []contrast) float64 {
	total, observed := distribution{0, []float64{1}}, 0
	for _, table := range tables {
		total, observed = total.plus(table.distribution()), observed+table.group.Count
	}
	from := min(max(observed-total.least, 0), len(total.chances))
	return min(floats.Sum(total.chances[from:]), 1)
}
