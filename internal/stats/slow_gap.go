package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A handful of executions can't pass a test on ranks alone, so the size of the
// gap between the two sides has to speak for them.
const (
	// A gap is gross if the medians are grossFactor apart, and the quickest slow
	// execution took grossMargin times as long as the slowest other. Under
	// some settings, twice that factor needs no test at all.
	grossFactor = 10
	grossMargin = 4
	// A lesser one needs clearMargin, and must be unlikely to fall where it does.
	clearMargin = 2
	clearChance = 0.03
	// leastVariance, of their logarithms, is for durations that were rounded.
	leastVariance = 0.05 * 0.05
	// A short history with no stall in it is taken to have one in quietRuns runs.
	quietRuns = 50
)

// clear reports whether empty space lies between the two sides.
func (s *split) clear(allowance float64) bool {
	margin := float64(s.slow[len(s.slow)-1].took) / float64(s.usual[0].took)
	switch {
	case margin < clearMargin || len(oneForEachRun(s.slow)) < 2:
		return false
	case margin >= grossMargin && s.factor() >= grossFactor:
		return (s.since == nil && s.factor() >= 2*grossFactor) || s.studentP() <= falseFindings/2
	}
	return float64(s.rivals)*math.Exp(s.logP()) <= clearChance && s.studentP() <= allowance
}

// studentP is the one-sided t-test on the logarithms of the durations.
func (s *split) studentP() float64 {
	describe := func(timings []timing) (n, mean, squares float64) {
		var logs []float64
		for _, t := range oneForEachRun(timings) {
			logs = append(logs, math.Log(t.took.Seconds()))
		}
		mean, variance := stat.PopMeanVariance(logs, nil)
		return float64(len(logs)), mean, variance * float64(len(logs))
	}
	n, slow, slowSquares := describe(s.slow)
	m, usual, usualSquares := describe(s.usual)
	variance := max((slowSquares+usualSquares)/(n+m-2), leastVariance)
	return distuv.StudentsT{Sigma: 1, Nu: n + m - 2}.Survival((slow - usual) / math.Sqrt(variance*(1/n+1/m)))
}

// outliers holds, for each run, the most times its usual time that one of its
// jobs took with nothing to explain it. It is 0 for a run with no such timing.
type outliers []float64

// add takes one job's timings, the longest first.
func (o outliers) add(timings []timing) {
	for _, t := range timings {
		o[t.attempt.chain] = max(o[t.attempt.chain], float64(t.took)/float64(median(timings)))
	}
}

// couldMake reports whether runs stall so often here that some split like this
// one was to be expected.
func (o outliers) couldMake(s *split) bool {
	threshold := max(s.factor()/3, clearMargin)
	var stalls Share
	for _, times := range o {
		if times > 0 {
			stalls.add(times >= threshold)
		}
	}
	rate := max(stalls.Rate(), stalls.plus(Share{1, quietRuns}).Rate())
	return float64(s.rivals)*math.Pow(rate, float64(len(oneForEachRun(s.slow)))) > falseFindings/2
}
