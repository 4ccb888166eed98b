package field

import "testing"

func TestConcat(t *testing.T) {
	fields := Fields{line(0), line(1), line(2), line(3)}
	all := Concat(Fields{}, fields[:1], nil, Fields{}, fields[1:], Fields{})
	if all.Len() != 4 || errorOf(all.At(4)) == nil || errorOf(all.At(-1)) == nil || Concat().Len() != 0 {
		t.Fatalf("got %d fields, want 4 and no more", all.Len())
	}
	for i, want := range fields {
		if must(all.At(i)) != want {
			t.Errorf("field %d is another", i)
		}
	}
	keyed := keyedFields{fields}
	if got := keyOf(Concat(keyed, subset{keyed, 1, 2})); got != "(k + k[1:2])" {
		t.Errorf("the key is %q", got)
	}
	if got := keyOf(Concat(keyed, fields)); got != "" {
		t.Errorf("the key is %q although a part has none", got)
	}
}
