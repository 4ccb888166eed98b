package table

import (
	"iter"
	"slices"
	"strings"
)

const few = 32

// spread yields the first few items, where a short table lies, and a few dozen from all over the rest.
func spread[T any](items []T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := 0; i < len(items) && yield(items[i]); i++ {
			if i >= few {
				i += len(items) / (2 * few)
			}
		}
	}
}

// spreadWithout is like [spread], but takes the next item in place of one that is left out.
func spreadWithout[T any](items []T, leftOut func(T) bool) (sample []T) {
	for i, skip := 0, 0; i < len(items); i++ {
		if leftOut(items[i]) {
			continue
		}
		if sample = append(sample, items[i]); len(sample) == few+1 {
			skip = (len(items) - i + few) / (2 * few)
		}
		i += skip
	}
	return sample
}

// findSeparator returns the separator that leaves the most digits in cells that are numbers or times.
func findSeparator(lines []string) rune {
	const enough = 1 << 10 // Bytes of a line.
	var sample []string
	for _, line := range spreadWithout(lines, func(line string) bool {
		rest, mark := cutMark(line)
		return mark != "" && !isNumberSign(mark, rest) || !strings.ContainsFunc(line, isDigit)
	}) {
		sample = append(sample, line[:min(len(line), enough)])
	}
	best, most := ',', 0
	for _, separator := range ";\t|, " {
		s, digits := newSplitter(separator), 0
		for _, line := range sample {
			if cells, fields := s.split(line); fields > 1 && (separator != ' ' || spaced(line, cells)) {
				digits += dataDigits(cells)
			}
		}
		if digits > most {
			best, most = separator, digits
		}
	}
	return best
}

// spaced reports whether spaces can be what separates a line's cells: any other separator in it is
// a decimal comma, or a tab between data.
func spaced(line string, cells []string) bool {
	tabs := strings.Contains(line, "\t")
	return !slices.ContainsFunc(cells, func(cell string) bool {
		return strings.ContainsAny(cell, ",;|") && !isNumber(cell) || tabs && isText(cell)
	})
}

func dataDigits(cells []string) (digits int) {
	for _, cell := range cells {
		if isData(cell) {
			for _, c := range cell {
				if isDigit(c) {
					digits++
				}
			}
		}
	}
	return digits
}
