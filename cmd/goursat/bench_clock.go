package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/goursat-lab/goursat/internal/memory"
	"github.com/goursat-lab/goursat/runs"
)

// A round is a timed stretch of steps. Its memory is the process's, and leaves out a GPU's.
type round struct {
	Work      string  `json:"work"`
	Done      int     `json:"done"` // Steps since the work began, the warm-up included.
	Steps     int     `json:"steps"`
	StepMS    float64 `json:"step_ms"`
	MemoryMiB float64 `json:"peak_memory_mib"`
}

// An audience is given each round, and may hold back the next.
type audience interface {
	// wait returns when a round may start, and reports whether the work stood still meanwhile.
	wait() (paused bool, err error)
	show(round) error
}

// A stopwatch cuts work into rounds. The work tells it how many steps are done, at intervals of its own.
type stopwatch struct {
	audience
	name          string
	duration      time.Duration
	steps, wanted int // In a round, and of rounds.
	now           func() time.Time
	peak          func() float64 // In bytes, since the last call.
	stop          context.CancelFunc

	phase  phase
	start  time.Time // Of the phase.
	first  int       // The steps that were done then.
	rounds []round
	err    error
}

type phase int

const (
	compiling phase = iota
	warmingUp
	resuming // Work that was under way during a pause must not count.
	timing
	stopped
)

// The warm-up follows the first step, and lasts at least so long and so many steps.
const (
	warmUpTime  = 500 * time.Millisecond
	warmUpSteps = 2
)

// Report follows a training.
func (s *stopwatch) Report(u runs.Update) {
	if len(u.Loss) > 0 && !u.Finished {
		s.reach(u.Done)
	}
}

// reach notes that so many steps are done.
func (s *stopwatch) reach(done int) {
	elapsed, steps := s.now().Sub(s.start), done-s.first
	switch {
	case s.phase == compiling:
		s.enter(warmingUp, done)
	case s.phase == warmingUp && elapsed >= min(warmUpTime, s.duration) && steps >= warmUpSteps:
		s.next(done)
	case s.phase == resuming:
		s.enter(timing, done)
	case s.phase == timing && steps >= max(s.steps, 1) && (s.steps > 0 || elapsed >= s.duration):
		r := round{s.name, done, steps, 1e3 * elapsed.Seconds() / float64(steps), s.peak() / (1 << 20)}
		s.rounds, s.err = append(s.rounds, r), s.show(r)
		s.next(done)
	}
}

// next starts a round, or stops the work.
func (s *stopwatch) next(done int) {
	var paused bool
	if s.err == nil && len(s.rounds) < s.wanted {
		paused, s.err = s.wait()
	}
	switch {
	case s.err != nil || len(s.rounds) == s.wanted:
		s.enter(stopped, done)
		s.stop()
	case paused:
		s.enter(resuming, done)
	default:
		s.enter(timing, done)
	}
}

func (s *stopwatch) enter(p phase, done int) { s.phase, s.start, s.first = p, s.now(), done }

// measure returns the rounds of one work.
func (f benchFlags) measure(ctx context.Context, name string, to audience) ([]round, error) {
	// What earlier work left is not this one's. The backend's pools last through one collection.
	runtime.GC()
	debug.FreeOSMemory()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watch := &stopwatch{
		audience: to, name: name, duration: f.duration, steps: f.steps, wanted: f.rounds,
		now: time.Now, peak: memory.WatchPeak(ctx), stop: stop,
	}
	err := benchWorks[name](f, ctx, watch)
	if watch.phase == stopped && errors.Is(err, context.Canceled) {
		return watch.rounds, watch.err
	}
	if errors.Is(err, context.Canceled) {
		return nil, errors.New("interrupted")
	}
	return nil, cmp.Or(err, errors.New("the training ended first; ask for fewer steps"))
}

// A roundTable prints rounds as they end.
type roundTable struct{ io.Writer }

const roundHeading = "work          steps done    ms a step    peak MiB"

func (roundTable) wait() (bool, error) { return false, nil }

func (t roundTable) show(r round) error {
	_, err := fmt.Fprintf(t, "%-12s%12d%13.2f%12.0f\n", r.Work, r.Done, r.StepMS, r.MemoryMiB)
	return err
}

// A pacer lets bench/compare.py interleave rounds with a peer's, without compiling again for each.
// It prints {"ready": backend} and reads a line before a round, and prints the round after it.
type pacer struct {
	out     *json.Encoder
	backend string
	lines   <-chan struct{}
	done    <-chan struct{}
}

func newPacer(ctx context.Context, in io.Reader, out io.Writer, backend string) pacer {
	lines := make(chan struct{})
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			select {
			case lines <- struct{}{}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return pacer{json.NewEncoder(out), backend, lines, ctx.Done()}
}

func (p pacer) wait() (bool, error) {
	if err := p.out.Encode(map[string]string{"ready": p.backend}); err != nil {
		return false, err
	}
	select {
	case <-p.done:
		return false, errors.New("interrupted")
	case _, ok := <-p.lines:
		if !ok {
			return false, errors.New("standard input ended, and --paced needs a line for each round")
		}
		return true, nil
	}
}

func (p pacer) show(r round) error { return p.out.Encode(r) }
