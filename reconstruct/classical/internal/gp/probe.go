package gp

import (
	"context"
	"math"
	"sync"
)

// Probe returns numbers that change with the code of [Fit], for the key of a stored model.
var Probe = sync.OnceValue(func() []float64 {
	data := make([]Datum, 12)
	for i := range data {
		t, x := float64(i*5%12)/11, float64(i%3)/2
		data[i] = Datum{At: Point{t, x}, Value: math.Sin(5*t-2*x) + 0.1*math.Cos(float64(i*i)), Sensor: int32(1 + i%3)}
	}
	f := newFitter(context.Background(), data, 0)
	m, _ := Fit(f.ctx, data, Search{Terms: 1})
	sum := f.settle(m.with(f.further(m, nil)...), f.rough, 1, 3)
	return []float64{m.Nugget, m.Terms[0].Length[0], m.Terms[0].Drift[1], sum.loss, f.withCycle(m, 0.4).loss, mostRough, mostFine, leastRegion, mostBias}
})
