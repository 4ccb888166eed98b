package engine

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// A Program is a compiled graph. It may run in several goroutines at once.
type Program struct {
	steps       []step
	sizes       []int // Of the inputs, then the outputs.
	constants   []float32
	cores       int
	arenaSize   int
	scratchSize int // For each core.
}

// A step is some parts that may be done in any order, or at once.
type step struct {
	parts int
	do    func(w *worker, part int)
}

// A Callee fills the result of a [Graph.Call]. It must not keep the slices.
type Callee func(id int, args [][]float32, result []float32) error

// A worker is what one goroutine of a run has to itself.
type worker struct {
	blocks []unsafe.Pointer
	callee Callee // Only the run's own goroutine makes calls.
	err    error

	ahead kernel.Ahead // What the next tile needs, and has not been fetched.
	spans kernel.Ahead // The memory of ahead.
}

func (w *worker) address(p place) unsafe.Pointer {
	return unsafe.Add(w.blocks[p.block], kernel.Word*p.offset)
}

// Run computes the outputs from the inputs.
func (p *Program) Run(inputs, outputs [][]float32, callee Callee) error {
	buffers := slices.Concat(inputs, outputs)
	if !slices.EqualFunc(buffers, p.sizes, func(b []float32, size int) bool { return len(b) == size }) {
		return fmt.Errorf("the inputs and outputs do not have the sizes %v", p.sizes)
	}
	memory := borrowArena(p.arenaSize + p.cores*p.scratchSize + 1)
	var blocks []unsafe.Pointer
	for _, b := range append([][]float32{scratchBlock: nil, arenaBlock: memory.numbers, constantBlock: p.constants}, buffers...) {
		blocks = append(blocks, unsafe.Pointer(unsafe.SliceData(b)))
	}
	t := newTeam(p.cores, func(seat int) *worker {
		w := &worker{blocks: slices.Clone(blocks), callee: callee}
		w.blocks[scratchBlock] = unsafe.Pointer(&memory.numbers[p.arenaSize+seat*p.scratchSize])
		return w
	})
	defer t.dismiss()
	for i := 0; i < len(p.steps) && t.leader.err == nil; i++ {
		t.do(p.steps[i])
	}
	memory.giveBack()
	return t.leader.err
}
