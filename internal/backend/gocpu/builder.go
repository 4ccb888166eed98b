package gocpu

import (
	"errors"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/notimplemented"
	"github.com/gomlx/gomlx/pkg/core/shapes"
)

type builder struct {
	notimplemented.Builder
	backend *backend
	b       compute.Builder
	main    *function
}

func (b *builder) Name() string            { return b.b.Name() }
func (b *builder) Main() backends.Function { return b.main }

func (b *builder) NewFunction(name string) (backends.Function, error) {
	f, err := b.b.NewFunction(name)
	return wrap(f, nil), err
}

func (b *builder) OpShape(v backends.Value) (shapes.Shape, error) {
	return checkedShape(b.b.OpShape(v))
}

func (b *builder) DeviceAssignment(...backends.DeviceNum) error { return nil }

func (b *builder) Compile() (backends.Executable, error) {
	f, err := b.backend.fuse(b.main.recording)
	b.main.recording = nil
	if errors.Is(err, errUnsuited) {
		e, err := b.b.Compile()
		return executable{e}, err
	}
	if unused, ok := b.b.(interface{ Finalize() }); ok {
		unused.Finalize()
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// executable is a program that compute runs.
type executable struct{ compute.Executable }

func (e executable) Inputs() ([]string, []shapes.Shape) {
	names, s := e.Executable.Inputs()
	return names, fromShapes(s)
}

func (e executable) Outputs() []shapes.Shape { return fromShapes(e.Executable.Outputs()) }

func (e executable) Execute(in []backends.Buffer, donate []bool, d backends.DeviceNum) ([]backends.Buffer, error) {
	out, err := e.Executable.Execute(unwrap(in), donate, compute.DeviceNum(d))
	return cast[backends.Buffer](out), err
}
