package kdtree

import (
	"sync"

	"github.com/goursat-lab/goursat/internal/sys/parallel"
)

const (
	leafSize     = 12
	worthSharing = 4096 // The fewest points whose halves are built at once.
)

// A Tree is safe for concurrent use.
type Tree struct {
	items []item
	nodes []node
	// thinner returns the tree of the first quarter of the points, in which a search among those is quicker.
	thinner func() *Tree
}

type item struct {
	at           Point
	index, group int32
}

type node struct {
	box      Box
	from, to int32 // Into items.
	right    int32 // 0 in a leaf. The left child is the next node.
	first    int32 // The least index below.
	group    int32 // That of every item below, or else 0.
}

// New returns a tree of finite points. groups is nil, or has each point's group, with 0 for none.
func New(points []Point, groups []int32) *Tree {
	items := make([]item, len(points))
	for i, p := range points {
		items[i] = item{at: p, index: int32(i)}
		if groups != nil {
			items[i].group = groups[i]
		}
	}
	return newTree(items)
}

func newTree(items []item) *Tree {
	t := &Tree{items: items}
	if len(items) > 0 {
		t.nodes = make([]node, nodesFor(len(items)))
		t.build(0, 0, len(items))
	}
	t.thinner = sync.OnceValue(func() *Tree {
		first := make([]item, 0, len(items)/4)
		for _, it := range items {
			if int(it.index) < cap(first) {
				first = append(first, it)
			}
		}
		return newTree(first)
	})
	return t
}

// Len returns the number of points.
func (t *Tree) Len() int { return len(t.items) }

// nodesFor returns the number of nodes in a tree of so many points.
func nodesFor(points int) int {
	leaves := 1
	for ; points > leafSize*leaves*2; leaves *= 2 {
	}
	if points > leafSize*leaves { // Those with more than leafSize points are halved once more.
		leaves += min(points-leafSize*leaves, leaves)
	}
	return 2*leaves - 1
}

// build makes the node of items[from:to], and those below it.
func (t *Tree) build(id int32, from, to int) {
	items := t.items[from:to]
	n := node{box: Box{items[0].at, items[0].at}, from: int32(from), to: int32(to), first: items[0].index, group: items[0].group}
	for i := range items {
		n.box.Include(&items[i].at)
		n.first = min(n.first, items[i].index)
		if items[i].group != n.group {
			n.group = 0
		}
	}
	if t.nodes[id] = n; len(items) <= leafSize {
		return
	}
	half := len(items) / 2
	partition(items, half, n.box.Longest())
	right := id + 1 + int32(nodesFor(half))
	if t.nodes[id].right = right; len(items) < worthSharing {
		t.build(id+1, from, from+half)
		t.build(right, from+half, to)
		return
	}
	parallel.For(2, func() func(int) {
		return func(side int) {
			t.build([]int32{id + 1, right}[side], from+side*half, []int{from + half, to}[side])
		}
	})
}

// partition moves the k lowest items along an axis to the front, by Hoare's selection.
func partition(items []item, k, axis int) {
	state := uint64(len(items))
	for low, high := 0, len(items)-1; low < high; {
		state = state*6364136223846793005 + 1442695040888963407
		pivot := items[low+int(state>>33)%(high-low+1)].at[axis]
		i, j := low, high
		for i <= j {
			for items[i].at[axis] < pivot {
				i++
			}
			for items[j].at[axis] > pivot {
				j--
			}
			if i <= j {
				items[i], items[j] = items[j], items[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
}

// Visit calls visit for the points of every box that enter accepts, with boxes near the given point first.
func (t *Tree) Visit(near *Point, enter func(*Box) bool, visit func(index int, p *Point)) {
	if len(t.nodes) > 0 {
		t.visit(0, near, enter, visit)
	}
}

func (t *Tree) visit(id int32, near *Point, enter func(*Box) bool, visit func(int, *Point)) {
	n := &t.nodes[id]
	if !enter(&n.box) {
		return
	}
	if n.right == 0 {
		for i := n.from; i < n.to; i++ {
			visit(int(t.items[i].index), &t.items[i].at)
		}
		return
	}
	a, b := id+1, n.right
	if t.nodes[b].box.Distance2(near) < t.nodes[a].box.Distance2(near) {
		a, b = b, a
	}
	t.visit(a, near, enter, visit)
	t.visit(b, near, enter, visit)
}
