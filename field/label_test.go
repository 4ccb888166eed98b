package field

import (
	"strings"
	"testing"
)

func TestBoundaryTextRoundTrips(t *testing.T) {
	for want := UnknownBoundary; want <= Wall; want++ {
		var got Boundary
		if err := got.UnmarshalText([]byte(strings.ToUpper(want.String()))); err != nil || got != want {
			t.Errorf("%v came back as %v, %v", want, got, err)
		}
	}
	if err := new(Boundary).UnmarshalText([]byte("robin")); err == nil || !strings.Contains(err.Error(), "neumann") {
		t.Errorf("an unknown name gave %v, want the known ones listed", err)
	}
}

func TestCoefficientByName(t *testing.T) {
	l := Label{Coefficients: []Coefficient{{"alpha", 2}, {"Nu", 0.1}}}
	if v, err := l.Coefficient("nu"); err != nil || v != 0.1 {
		t.Errorf("nu is %g, %v", v, err)
	}
	if _, err := l.Coefficient("c"); err == nil || !strings.Contains(err.Error(), "alpha") {
		t.Errorf("an unknown name gave %v, want the known ones listed", err)
	}
}
