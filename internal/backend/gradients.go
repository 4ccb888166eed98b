package backend

import (
	"reflect"
	"slices"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
)

// These gradients serve every backend. GoMLX lacks the last three.
func init() {
	VJPRegistration[NodeTypeDotGeneral] = dotGradient
	VJPRegistration[NodeTypeRsqrt] = rsqrtGradient
	VJPRegistration[NodeTypeReverse] = reverseGradient
	VJPRegistration[NodeTypePad] = padGradient
}

// dotGradient is two more DotGenerals. GoMLX's own multiplies two broadcast operands into an M×K×N
// tensor and sums it.
func dotGradient(n *Node, vs []*Node, _ shapes.Shape) []*Node {
	v, l, r := vs[0], n.Inputs()[0], n.Inputs()[1]
	lc, lb := axesOf(n, "lhsContractingAxes"), axesOf(n, "lhsBatchAxes")
	rc, rb := axesOf(n, "rhsContractingAxes"), axesOf(n, "rhsBatchAxes")
	lx, rx := freeAxes(l, lc, lb), freeAxes(r, rc, rb)
	if v.DType() != l.DType() {
		v = ConvertDType(v, l.DType())
	}
	// v's axes are: batch, l's free axes, r's free axes.
	vb, vl, vr := span(0, len(lb)), span(len(lb), len(lx)), span(len(lb)+len(lx), len(rx))
	dl := arrange(DotGeneral(v, vr, vb, r, rx, rb), lb, lx, paired(rc, lc))
	if len(rc) > 0 && len(rx) > 0 && rx[0] < rc[0] { // r is stored free axes first: spare a transpose.
		return []*Node{dl, arrange(DotGeneral(v, vl, vb, l, lx, lb), rb, rx, paired(lc, rc))}
	}
	return []*Node{dl, arrange(DotGeneral(l, lx, lb, v, vl, vb), rb, paired(lc, rc), rx)}
}

func rsqrtGradient(n *Node, vs []*Node, _ shapes.Shape) []*Node {
	return []*Node{Mul(vs[0], MulScalar(Mul(n, Square(n)), -0.5))}
}

func reverseGradient(n *Node, vs []*Node, _ shapes.Shape) []*Node {
	return []*Node{Reverse(vs[0], axesOf(n, "axes")...)}
}

// padGradient covers non-negative padding with a constant fill. It lets a gradient be differentiated
// again, since Slice's gradient is a Pad.
func padGradient(n *Node, vs []*Node, _ shapes.Shape) []*Node {
	config := setting(n, "axesConfig")
	specs := make([]SliceAxisSpec, config.Len())
	for i := range specs {
		get := func(field string) int { return int(config.Index(i).FieldByName(field).Int()) }
		specs[i] = AxisRange(get("Start"), n.Shape().Dim(i)-get("End")).Stride(get("Interior") + 1)
	}
	return []*Node{Slice(vs[0], specs...), nil}
}

// setting reads one of a node's static arguments, which GoMLX does not export.
func setting(n *Node, field string) reflect.Value {
	return reflect.ValueOf(n).Elem().FieldByName("inputs").Elem().Elem().FieldByName(field)
}

func axesOf(n *Node, field string) (axes []int) {
	f := setting(n, field)
	for i := range f.Len() {
		axes = append(axes, int(f.Index(i).Int()))
	}
	return axes
}

func span(from, n int) (s []int) {
	for i := range n {
		s = append(s, from+i)
	}
	return s
}

func freeAxes(x *Node, contracted, batch []int) []int {
	return slices.DeleteFunc(span(0, x.Rank()), func(a int) bool {
		return slices.Contains(contracted, a) || slices.Contains(batch, a)
	})
}

// paired lists the partners of keys, in ascending order of the keys.
func paired(keys, partners []int) (out []int) {
	for _, k := range slices.Sorted(slices.Values(keys)) {
		out = append(out, partners[slices.Index(keys, k)])
	}
	return out
}

// arrange moves x's i-th axis to the i-th position named in groups.
func arrange(x *Node, groups ...[]int) *Node {
	to := slices.Concat(groups...)
	if slices.IsSorted(to) {
		return x
	}
	perm := make([]int, len(to))
	for i, a := range to {
		perm[a] = i
	}
	return TransposeAllAxes(x, perm...)
}
