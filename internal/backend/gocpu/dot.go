package gocpu

import (
	"cmp"
	"slices"

	"github.com/gomlx/compute"
	cdtypes "github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/backends"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/engine"
)

// blockRows is how many rows weightGradient takes at a time.
const blockRows = 256

func (f *function) DotGeneral(l backends.Value, lc, lb []int, r backends.Value, rc, rb []int, config backends.DotGeneralConfig) (backends.Value, error) {
	ls, lerr := f.f.Shape(l)
	rs, rerr := f.f.Shape(r)
	if err := cmp.Or(lerr, rerr); err != nil {
		return nil, err
	}
	lc, lb, rc, rb = fromStart(lc, ls.Rank()), fromStart(lb, ls.Rank()), fromStart(rc, rs.Rank()), fromStart(rb, rs.Rank())
	kind, plain := backends.OpTypeDotGeneral, config == (backends.DotGeneralConfig{})
	if !plain {
		kind = backends.OpTypeInvalid // The engine has no other precision.
	}
	settings := []any{engine.Axes{Contracted: lc, Batch: lb}, engine.Axes{Contracted: rc, Batch: rb}}
	return f.add(kind, []backends.Value{l, r}, settings, func(c compute.Function, in []compute.Value) (compute.Value, error) {
		if plain && len(lb)+len(rb) == 0 && slices.Equal(lc, []int{0}) && slices.Equal(rc, lc) && ls.Rank() == 2 && rs.Rank() == 2 {
			return weightGradient(c, in[0], in[1], ls.Dim(0), ls.Dim(1), rs.Dim(1))
		}
		return c.DotGeneral(in[0], lc, lb, in[1], rc, rb, compute.DotGeneralConfig{
			AccumulatorDType: cdtypes.DType(config.AccumulatorDType), OutputDType: cdtypes.DType(config.OutputDType),
		})
	})
}

// fromStart returns a copy of axes in which none is counted from the end.
func fromStart(axes []int, rank int) []int {
	axes = slices.Clone(axes)
	for i, axis := range axes {
		if axis < 0 {
			axes[i] += rank
		}
	}
	return axes
}

// weightGradient is xᵀv for x [rows, m] and v [rows, n]. Left alone, compute transposes both operands
// whole; this transposes only x, and a tall one in blocks that stay in cache.
func weightGradient(c compute.Function, x, v compute.Value, rows, m, n int) (_ compute.Value, err error) {
	then := func(v compute.Value, e error) compute.Value { err = cmp.Or(err, e); return v }
	if n < m && rows >= 2*blockRows { // Transposing is the cost, so do it to the narrower operand.
		x = then(weightGradient(c, v, x, rows, n, m))
		x = then(c.Transpose(x, 1, 0))
		return x, err
	}
	k := blockRows
	for rows%k != 0 || k%64 == 0 { // Strides of 256 bytes collide in the cache.
		k--
	}
	if rows < 2*blockRows || k < blockRows/8 || m*n > 128*128 {
		x = then(c.Transpose(x, 1, 0))
		x = then(c.DotGeneral(x, []int{1}, nil, v, []int{0}, nil, compute.DotGeneralConfig{}))
		return x, err
	}
	x = then(c.Transpose(then(c.Reshape(x, rows/k, k, m)), 0, 2, 1))
	v = then(c.Reshape(v, rows/k, k, n))
	x = then(c.DotGeneral(x, []int{2}, []int{0}, v, []int{1}, []int{0}, compute.DotGeneralConfig{}))
	x = then(c.ReduceSum(x, 0))
	return x, err
}
