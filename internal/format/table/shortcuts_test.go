package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// texts joins a random choice from each list, again and again.
func texts(n int, lists ...[]string) (all []string) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range n {
		text := ""
		for _, list := range lists {
			text += list[rng.IntN(len(list))]
		}
		all = append(all, text)
	}
	return all
}

func TestShortNumbersAreReadAsAnyAre(t *testing.T) {
	digits := []string{"", "", "0", "7", "00", "12", "012", "345", "1000", "9876543", "31415926"}
	for _, cell := range texts(20_000, []string{"", "-", "+"}, digits, []string{"", ".", ",", ".,"}, digits, []string{"", "", "", ".5", "e3"}) {
		got, how := spellShort(cell)
		if want, wantHow := spellAny(cell); how != noNumber && (how != wantHow || math.Float64bits(got) != math.Float64bits(want)) {
			t.Fatalf("%q is %g, spelled %b, want %g, spelled %b", cell, got, how, want, wantHow)
		}
	}
}

func TestAColumnOfStampsIsReadAsEachIs(t *testing.T) {
	reader, pairs := stampReader{}, []string{"00", "09", "12", "23", "24", "59", "60", "7", "123"}
	for _, cell := range texts(20_000, []string{"", "2024-01-31T", "2024-02-01 ", "31.1.24 ", "Mon Jan 2 ", "20240131", "x "}, pairs, []string{":", ":", "."}, pairs,
		[]string{"", ":05", ":60", ":5", ":59.25", ":01,1234567891", ".5"}, []string{"", "", "Z", " pm", " A.M.", "+01:00", " GMT", " 2006", ":00", "x"}) {
		got, gotOK := reader.parse(cell)
		if want, ok := parseStamp(cell); gotOK != ok || ok && got != want {
			t.Fatalf("%q is %v, %t, want %v, %t", cell, got, gotOK, want, ok)
		}
	}
}

func TestPlainLinesAreCutAsByPackageCSV(t *testing.T) {
	pieces := []string{"", "1", " a ", ",", ",", "\t", `"`, `"b"`, `"c,d"`, `""`, `" ,"`, "\"e\t\"", "１"}
	for _, separator := range ",\t" {
		s := newSplitter(separator)
		for _, line := range texts(10_000, pieces, pieces, pieces, pieces, pieces[1:]) {
			cells, tidy, ok := s.cut(line)
			if !tidy {
				tidyCells(cells)
			}
			slow, _ := s.quoted(line, true)
			if tidyCells(slow); ok && !slices.Equal(cells, slow) {
				t.Fatalf("%q is cut into %q, want %q", line, cells, slow)
			}
		}
	}
}

func TestATableOfManyBlocksKeepsItsOrder(t *testing.T) {
	const rows = 5000
	var text strings.Builder
	text.WriteString("t,x,sensor,u\n")
	for i := range rows {
		if i%1024 == 1022 { // Blank lines and comments count in a block.
			text.WriteString("\n# a note\n")
		}
		fmt.Fprintf(&text, "%d,%d,%s,%d.5\n", i, i%3, []string{"a", `"b"`, "\"c\nd\""}[i%3], i)
	}
	table, err := Read(strings.NewReader(text.String()), Options{})
	if err != nil || len(table.Times) != rows {
		t.Fatalf("got error %v", err)
	}
	for i, at := range table.Times {
		if at != float64(i) || table.RowSensor[i] != i%3 || table.Columns[0].Values[i] != at+0.5 {
			t.Fatalf("row %d has time %g, sensor %d and value %g", i, at, table.RowSensor[i], table.Columns[0].Values[i])
		}
	}
}
