package store

import (
	"errors"
	"sync"
	"time"
)

// ErrNotStored is the cause of an error when [Do] would have to compute during [LoadOnly].
var ErrNotStored = errors.New("a sweep on a cluster has left this run to its tasks; make this call again once that has ended")

// activity covers the whole process, not one context: a trial in a cell often uses the notebook's
// context in place of its own.
var activity struct {
	sync.Mutex
	loadOnly, refused bool
	computing         int // The calls of Do that are past looking for a result.
	since             time.Time
	total             time.Duration
}

// LoadOnly calls f, during which every [Do] in the process fails unless its result is stored. It
// reports whether none failed so. Calls must not overlap.
func LoadOnly(f func()) (allStored bool) {
	activity.Lock()
	activity.loadOnly, activity.refused = true, false
	activity.Unlock()
	defer func() {
		activity.Lock()
		defer activity.Unlock()
		activity.loadOnly, allStored = false, !activity.refused
	}()
	f()
	return
}

// Uncached calls f, and returns the part of its time in which no run was being computed or waited
// for. That is about what calling it again would take.
func Uncached(f func()) time.Duration {
	start, before := time.Now(), computingTime()
	f()
	return time.Since(start) - (computingTime() - before)
}

func computingTime() time.Duration {
	activity.Lock()
	defer activity.Unlock()
	if activity.computing > 0 {
		return activity.total + time.Since(activity.since)
	}
	return activity.total
}

// beginComputing records that a call of Do has found no result, or refuses to let it go on.
func beginComputing() (end func(), err error) {
	activity.Lock()
	defer activity.Unlock()
	if activity.loadOnly {
		activity.refused = true
		return nil, ErrNotStored
	}
	if activity.computing++; activity.computing == 1 {
		activity.since = time.Now()
	}
	return func() {
		activity.Lock()
		defer activity.Unlock()
		if activity.computing--; activity.computing == 0 {
			activity.total += time.Since(activity.since)
		}
	}, nil
}
