package gocpu

import (
	"fmt"
	"sync"
	"weak"

	"github.com/gomlx/compute"
	cshapes "github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/backends"
)

// A shelf keeps freed float32 buffers of one shape, so that a training step writes its new weights over
// those of the step before last. Its pointers are weak: the garbage collector frees what it finds there.
type shelf struct {
	backend *backend
	shape   cshapes.Shape

	mutex  sync.Mutex
	spares []weak.Pointer[spare]
}

type spare struct {
	buffer  compute.Buffer
	numbers []float32
	shelf   *shelf
}

func (b *backend) shelf(shape cshapes.Shape) *shelf {
	s, _ := b.shelves.LoadOrStore(fmt.Sprint(shape.Dimensions), &shelf{backend: b, shape: shape})
	return s.(*shelf)
}

// take returns a buffer with any contents.
func (s *shelf) take() (*spare, error) {
	var found *spare
	s.mutex.Lock()
	for last := len(s.spares) - 1; last >= 0 && found == nil; last-- {
		found, s.spares = s.spares[last].Value(), s.spares[:last]
	}
	s.mutex.Unlock()
	if found != nil {
		return found, nil
	}
	buffer, numbers, err := s.backend.Backend.NewSharedBuffer(0, s.shape)
	if err != nil {
		return nil, err
	}
	return &spare{buffer, numbers.([]float32), s}, nil
}

func (s *spare) putBack() {
	s.shelf.mutex.Lock()
	defer s.shelf.mutex.Unlock()
	s.shelf.spares = append(s.shelf.spares, weak.Make(s))
}

// lent is a buffer that goes back to its shelf when it is freed.
type lent struct {
	compute.Buffer
	spare *spare
}

func (l *lent) Finalize() error {
	if s := l.spare; s != nil {
		l.Buffer, l.spare = s.shelf.backend.freed, nil
		s.putBack()
	}
	return nil
}

// unwrap returns the buffers as compute's own.
func unwrap(in []backends.Buffer) []compute.Buffer {
	buffers := cast[compute.Buffer](in)
	for i, b := range buffers {
		if l, ok := b.(*lent); ok {
			buffers[i] = l.Buffer
		}
	}
	return buffers
}
