package gocpu

import (
	"cmp"
	"slices"

	"github.com/gomlx/compute"
	cdtypes "github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/backends"
)

// blockRows is how many rows weightGradient takes at a time.
const blockRows = 256

func (f *function) DotGeneral(l backends.Value, lc, lb []int, r backends.Value, rc, rb []int, c backends.DotGeneralConfig) (backends.Value, error) {
	if c == (backends.DotGeneralConfig{}) && len(lb) == 0 && slices.Equal(lc, []int{0}) && slices.Equal(rc, lc) {
		ls, lerr := f.f.Shape(l)
		rs, rerr := f.f.Shape(r)
		if err := cmp.Or(lerr, rerr); err != nil {
			return nil, err
		}
		if ls.Rank() == 2 && rs.Rank() == 2 {
			return f.weightGradient(l, r, ls.Dim(0), ls.Dim(1), rs.Dim(1))
		}
	}
	return f.f.DotGeneral(l, lc, lb, r, rc, rb, compute.DotGeneralConfig{
		AccumulatorDType: cdtypes.DType(c.AccumulatorDType), OutputDType: cdtypes.DType(c.OutputDType),
	})
}

// weightGradient is xᵀv for x [rows, m] and v [rows, n]. Left alone, compute transposes both operands
// whole; this transposes only x, and a tall one in blocks that stay in cache.
func (f *function) weightGradient(x, v compute.Value, rows, m, n int) (_ compute.Value, err error) {
	then := func(v compute.Value, e error) compute.Value { err = cmp.Or(err, e); return v }
	if n < m && rows >= 2*blockRows { // Transposing is the cost, so do it to the narrower operand.
		x = then(f.weightGradient(v, x, rows, n, m))
		x = then(f.f.Transpose(x, 1, 0))
		return x, err
	}
	k := blockRows
	for rows%k != 0 || k%64 == 0 { // Strides of 256 bytes collide in the cache.
		k--
	}
	if rows < 2*blockRows || k < blockRows/8 || m*n > 128*128 {
		x = then(f.f.Transpose(x, 1, 0))
		x = then(f.f.DotGeneral(x, []int{1}, nil, v, []int{0}, nil, compute.DotGeneralConfig{}))
		return x, err
	}
	x = then(f.f.Transpose(then(f.f.Reshape(x, rows/k, k, m)), 0, 2, 1))
	v = then(f.f.Reshape(v, rows/k, k, n))
	x = then(f.f.DotGeneral(x, []int{2}, []int{0}, v, []int{1}, []int{0}, compute.DotGeneralConfig{}))
	x = then(f.f.ReduceSum(x, 0))
	return x, err
}
