package engine

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

const (
	// maxParts is the bits in a job's mask.
	maxParts = 64
	// minPart is the fewest cycles that are worth handing to another core.
	minPart = 20_000
	// patience is how long a goroutine spins before it gives up its core. Waking one takes about as long.
	patience = 100 * time.Microsecond
)

// busy counts the goroutines that work for any program, so that runs side by side take no helpers.
var busy atomic.Int64

// A team is a run's own goroutine, and helpers that come when a step has parts for them and leave when
// none has for a while. The leader never waits for a helper to arrive.
type team struct {
	leader    *worker
	newWorker func(seat int) *worker
	taken     []atomic.Bool // By seat. The leader has the first.
	cores     int64         // For all teams.
	current   atomic.Pointer[job]
}

// A job is a step in progress.
type job struct {
	step
	open atomic.Uint64 // A bit for each part that nobody has claimed.
	left atomic.Int64  // The parts that are not done.
	done sync.WaitGroup
}

func newTeam(seats int, newWorker func(seat int) *worker) *team {
	busy.Add(1)
	cores := runtime.GOMAXPROCS(0)
	return &team{leader: newWorker(0), newWorker: newWorker, taken: make([]atomic.Bool, min(seats, cores)), cores: int64(cores)}
}

func (t *team) dismiss() {
	t.current.Store(nil)
	busy.Add(-1)
}

func (t *team) do(s step) {
	if s.parts == 1 || len(t.taken) == 1 {
		for part := range s.parts {
			s.do(t.leader, part)
		}
		return
	}
	j := &job{step: s}
	j.open.Store(1<<s.parts - 1)
	j.left.Store(int64(s.parts))
	j.done.Add(1)
	t.current.Store(j)
	for seat := 1; seat < min(len(t.taken), s.parts) && busy.Load() < t.cores; seat++ {
		if !t.taken[seat].Swap(true) {
			busy.Add(1)
			go t.help(seat)
		}
	}
	for t.doPart(j, t.leader, 0) {
	}
	if !spinUntil(func() bool { return j.left.Load() == 0 }) {
		j.done.Wait()
	}
}

// doPart claims a part and does it, unless none is open. A seat starts at the same share of every job,
// which is in its core's cache. Then it takes the last that are open.
func (t *team) doPart(j *job, w *worker, seat int) bool {
	from, to := seat*j.parts/len(t.taken), (seat+1)*j.parts/len(t.taken)
	for open := j.open.Load(); open != 0; open = j.open.Load() {
		part := from + bits.TrailingZeros64(open>>from)
		if part >= to {
			part = bits.Len64(open) - 1
		}
		if j.open.CompareAndSwap(open, open&^(1<<part)) {
			j.do(w, part)
			if j.left.Add(-1) == 0 {
				j.done.Done()
			}
			return true
		}
	}
	return false
}

func (t *team) help(seat int) {
	defer t.taken[seat].Store(false)
	defer busy.Add(-1)
	w := t.newWorker(seat)
	for j := t.current.Load(); j != nil && busy.Load() <= t.cores; j = t.current.Load() {
		if !t.doPart(j, w, seat) && !spinUntil(func() bool { return t.current.Load() != j }) {
			return
		}
	}
}

// spinUntil reports whether the condition came true in time.
func spinUntil(condition func() bool) bool {
	for start := time.Now(); !condition(); kernel.Pause() {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}
