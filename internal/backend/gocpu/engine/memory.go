package engine

import (
	"slices"
	"unsafe"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// line is the numbers in a cache line. Every array starts on one.
const line = kernel.Line / kernel.Word

// The blocks of memory that a run uses. The inputs and then the outputs follow these.
const (
	scratchBlock = iota // A worker's own, for one tile.
	arenaBlock          // For what passes from stage to stage.
	constantBlock
	firstBuffer
)

// A place is an address that is known before the memory is.
type place struct{ block, offset int }

func (p place) plus(offset int) place { return place{p.block, p.offset + offset} }

// A layout hands out parts of a block ahead of time, and so finds out how large the block must be.
type layout struct {
	block int
	size  int
	gaps  []gap // In order, and never adjacent.
}

type gap struct{ from, to int }

// take returns the smallest gap that is large enough, or else grows the block.
func (l *layout) take(size int) place {
	size = roundUp(size, line)
	best := -1
	for i, g := range l.gaps {
		if g.to-g.from >= size && (best < 0 || g.to-g.from < l.gaps[best].to-l.gaps[best].from) {
			best = i
		}
	}
	if best < 0 {
		if best = len(l.gaps) - 1; best < 0 || l.gaps[best].to < l.size {
			best, l.gaps = best+1, append(l.gaps, gap{from: l.size})
		}
		l.size = l.gaps[best].from + size
		l.gaps[best].to = l.size
	}
	from := l.gaps[best].from
	if l.gaps[best].from += size; l.gaps[best].from == l.gaps[best].to {
		l.gaps = slices.Delete(l.gaps, best, best+1)
	}
	return place{l.block, from}
}

// release undoes a take.
func (l *layout) release(p place, size int) {
	freed := gap{p.offset, p.offset + roundUp(size, line)}
	i, _ := slices.BinarySearchFunc(l.gaps, freed, func(a, b gap) int { return a.from - b.from })
	j := i
	if j < len(l.gaps) && l.gaps[j].from == freed.to {
		freed.to, j = l.gaps[j].to, j+1
	}
	if i > 0 && l.gaps[i-1].to == freed.from {
		freed.from, i = l.gaps[i-1].from, i-1
	}
	l.gaps = slices.Replace(l.gaps, i, j, freed)
}

// aligned returns size numbers that start on a cache line.
func aligned(size int) []float32 {
	numbers := make([]float32, size+line)
	past := int(uintptr(unsafe.Pointer(&numbers[0])) / kernel.Word % line)
	return numbers[(line-past)%line:][:size]
}
