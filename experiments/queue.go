package experiments

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sort"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/goursat-lab/goursat/internal/progress"
)

// A queue lets a number of jobs run at once. Of those that wait, the lowest rank goes first.
type queue struct {
	mu      sync.Mutex
	free    int
	waiting []waiter // By rank.
}

type waiter struct {
	rank int
	turn chan struct{}
}

// newQueue returns a queue with that many workers, or for 0 with one per core.
func newQueue(workers int) *queue { return &queue{free: cmp.Or(workers, runtime.GOMAXPROCS(0))} }

// join returns a channel that is closed when it is the caller's turn. The caller must take it, and then leave.
func (q *queue) join(rank int) <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	w := waiter{rank, make(chan struct{})}
	if q.free > 0 {
		q.free--
		close(w.turn)
	} else {
		q.waiting = slices.Insert(q.waiting, sort.Search(len(q.waiting), func(i int) bool { return q.waiting[i].rank > rank }), w)
	}
	return w.turn
}

func (q *queue) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.free++
		return
	}
	close(q.waiting[0].turn)
	q.waiting = q.waiting[1:]
}

// run does a job when its turn comes, unless ctx has ended by then.
func (q *queue) run(ctx context.Context, turn <-chan struct{}, job func() error) (err error) {
	<-turn
	defer q.leave()
	defer catchPanic(&err)
	if err := ctx.Err(); err != nil {
		return err
	}
	return job()
}

// each does the jobs 0 to n−1, and stops at the first error.
func (q *queue) each(ctx context.Context, rank, n int, job func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	for i := 0; i < n && inner.Err() == nil; i++ {
		turn := q.join(rank)
		<-turn
		group.Go(func() error { return q.run(inner, turn, func() error { return job(inner, i) }) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// catchPanic, when deferred, turns a panic into an error, so that a user's method fails its own row only.
func catchPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}

// silent returns a context whose computations report nothing.
func silent(ctx context.Context) context.Context {
	return progress.With(ctx, func(progress.Update) {})
}

// A sharedMeter counts steps that finish on many goroutines.
type sharedMeter struct {
	mu    sync.Mutex
	meter *progress.Meter
	done  int
}

func startSharedMeter(ctx context.Context, task string, total int) *sharedMeter {
	return &sharedMeter{meter: progress.Start(ctx, task, 0, total)}
}

func (m *sharedMeter) add(steps int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += steps
	m.meter.Step(m.done, nil)
	m.meter.Flush() // The next step may be minutes away.
}

func (m *sharedMeter) finish() { m.meter.Finish() }
