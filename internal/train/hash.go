package train

import (
	"crypto/sha256"
	"fmt"

	"github.com/gomlx/gomlx/pkg/core/tensors"
)

// These put the plain Go around a job, run on a tiny input, into its key.

// HashRounded ignores the last digits, which differ between processors.
func HashRounded(values []float64) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%.4g", values))
	return fmt.Sprintf("%x", sum[:4])
}

// HashTensors identifies a batch.
func HashTensors(ts []*tensors.Tensor) string {
	h := sha256.New()
	for _, t := range ts {
		_ = t.ConstBytes(func(data []byte) { h.Write(data) }) // Fails only for a tensor that was freed.
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:4])
}
