package runs

import (
	"errors"
	"fmt"
	"slices"
)

// maxTrials bounds a sweep, far above what could be trained.
const maxTrials = 1_000_000

// A plan numbers the trials of a sweep: seeds change fastest, then the last factor. Any trial can
// be set up from its number alone.
type plan[C any] struct {
	base    C
	seeds   []uint64
	factors []Factor[C]
	names   []string
	trials  int
}

func newPlan[C any](base C, seeds []uint64, factors []Factor[C]) (*plan[C], error) {
	if len(seeds) == 0 {
		return nil, errors.New("runs: there are no seeds; give one or more, such as []uint64{1, 2, 3}")
	}
	sorted := slices.Sorted(slices.Values(seeds))
	for i, seed := range sorted[1:] {
		if seed == sorted[i] {
			return nil, fmt.Errorf("runs: seed %d is given twice, which would understate the spread; remove one", seed)
		}
	}
	p := &plan[C]{base: base, seeds: seeds}
	trials := float64(len(seeds))
	for _, f := range factors {
		f, err := f.resolve()
		if err != nil {
			return nil, err
		}
		if f.name == seedColumn || slices.Contains(p.names, f.name) {
			return nil, fmt.Errorf("runs: the table already has a column %q; rename that factor", f.name)
		}
		p.factors, p.names = append(p.factors, f), append(p.names, f.name)
		trials *= float64(len(f.levels))
	}
	if trials > maxTrials {
		return nil, fmt.Errorf("runs: the sweep has %.0f trials, over the limit of %d; vary fewer settings at once", trials, maxTrials)
	}
	p.trials = int(trials)
	return p, nil
}

// levels returns the index of each factor's value in a trial.
func (p *plan[C]) levels(trial int) []int {
	levels, rest := make([]int, len(p.factors)), trial/len(p.seeds)
	for k, f := range slices.Backward(p.factors) {
		levels[k], rest = rest%len(f.levels), rest/len(f.levels)
	}
	return levels
}

// row returns a trial's row, without results.
func (p *plan[C]) row(trial int) Row {
	row := Row{Seed: p.seeds[trial%len(p.seeds)]}
	for k, level := range p.levels(trial) {
		row.Setting = append(row.Setting, p.factors[k].levels[level])
	}
	return row
}

// config applies the factors in the order they were given.
func (p *plan[C]) config(trial int) C {
	config := p.base
	for k, level := range p.levels(trial) {
		p.factors[k].set(&config, level)
	}
	return config
}
