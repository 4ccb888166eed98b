package parallel

import "context"

type (
	lanesKey struct{}
	laneKey  struct{}
)

// WithLanes returns a context in which up to n long jobs, such as trainings, run at once.
func WithLanes(ctx context.Context, n int) context.Context {
	free := make(chan int, n)
	for lane := range n {
		free <- lane
	}
	return context.WithValue(ctx, lanesKey{}, free)
}

// HasLanes reports whether the context's jobs may run at once.
func HasLanes(ctx context.Context) bool {
	free, _ := ctx.Value(lanesKey{}).(chan int)
	return cap(free) > 1
}

// Enter waits for a free lane, and returns the context of the job that takes it. That job's own jobs
// run one at a time. Without lanes, Enter returns at once.
func Enter(ctx context.Context) (_ context.Context, leave func(), err error) {
	if !HasLanes(ctx) {
		return ctx, func() {}, ctx.Err()
	}
	free := ctx.Value(lanesKey{}).(chan int)
	select {
	case lane := <-free:
		return context.WithValue(WithLanes(ctx, 1), laneKey{}, lane), func() { free <- lane }, nil
	case <-ctx.Done():
		return ctx, func() {}, ctx.Err()
	}
}

// Lane returns the number of the job's lane, from 0.
func Lane(ctx context.Context) int {
	lane, _ := ctx.Value(laneKey{}).(int)
	return lane
}
