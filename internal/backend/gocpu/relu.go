package gocpu

import (
	"slices"

	"github.com/gomlx/gomlx/backends"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/engine"
	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// lowerRelu spares the mask sign(y), where y = max(x, 0), that nn.Relu and its gradient multiply by.
// x × mask is y, and any other product takes the sign as it goes, so only y is stored.
func lowerRelu(g *engine.Graph, o *operation, values map[*operation]engine.Value) (_ engine.Value, ok bool) {
	if o.kind != backends.OpTypeMul {
		return engine.Value{}, false
	}
	for i, mask := range o.operands {
		if mask = through(mask, backends.OpTypeIdentity); mask.kind != backends.OpTypeSign || !mask.shape.Equal(o.shape) {
			continue
		}
		y, other := mask.operands[0], o.operands[1-i]
		switch {
		case y.kind != backends.OpTypeMax || !isZero(y.operands[1]):
		case other == y.operands[0]:
			return values[y], true
		default:
			return g.Map(kernel.MulSign, o.shape.Dimensions, values[other], values[y]), true
		}
	}
	return engine.Value{}, false
}

func isZero(o *operation) bool {
	o = through(o, backends.OpTypeReshape, backends.OpTypeBroadcastInDim)
	return o.kind == backends.OpTypeConstant && slices.Equal(o.settings[0].([]float32), []float32{0})
}
