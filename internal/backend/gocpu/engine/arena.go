package engine

import (
	"runtime"
	"slices"
	"sync"
	"time"
	"weak"
)

// An arena is the working memory of one run.
type arena struct {
	numbers []float32
	hold    *time.Timer // Until it fires, it keeps the arena alive.
}

// holdFor spans the gap between two steps. An arena that is freed there would be made again at once,
// before its pages have gone back to the system.
const holdFor = 2 * time.Second

// idle holds the arenas of finished runs, for any program to take. Its pointers are weak, so the
// garbage collector frees an arena that has been idle for holdFor.
var idle struct {
	sync.Mutex
	arenas []weak.Pointer[arena]
}

// borrowArena returns the smallest idle arena that is large enough, or a new one.
func borrowArena(size int) (best *arena) {
	idle.Lock()
	idle.arenas = slices.DeleteFunc(idle.arenas, func(p weak.Pointer[arena]) bool { return p.Value() == nil })
	at := -1
	for i, p := range idle.arenas {
		if a := p.Value(); a != nil && len(a.numbers) >= size && (best == nil || len(a.numbers) < len(best.numbers)) {
			best, at = a, i
		}
	}
	if best != nil {
		idle.arenas = slices.Delete(idle.arenas, at, at+1)
	}
	idle.Unlock()
	if best == nil {
		best = &arena{numbers: aligned(size)}
		best.hold = time.AfterFunc(holdFor, best.keepAlive)
		preferHugePages(best.numbers)
	}
	return best
}

func (a *arena) keepAlive() { runtime.KeepAlive(a) }

func (a *arena) giveBack() {
	a.hold.Reset(holdFor)
	idle.Lock()
	defer idle.Unlock()
	idle.arenas = append(idle.arenas, weak.Make(a))
}
