package table

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func begins(r *bufio.Reader, signature string) bool {
	start, _ := r.Peek(len(signature))
	return string(start) == signature
}

// load fills the sheet with all the rows of a file, which it knows by its content.
func (s *sheet) load(file io.Reader) error {
	r := bufio.NewReader(file)
	if begins(r, "\x1f\x8b") {
		unpacked, err := gzip.NewReader(r)
		if err != nil {
			return damaged("gzip", err)
		}
		r = bufio.NewReader(gzipErrors{unpacked})
	}
	switch {
	case begins(r, "PK\x03\x04"):
		return loadBinary(r, "Excel", s.loadWorkbook)
	case begins(r, "PAR1\x15"):
		return loadBinary(r, "Parquet", s.loadParquet)
	}
	return s.loadText(r, sizeOf(file))
}

// sizeOf returns the bytes in a file, or 0 if they are not known.
func sizeOf(r io.Reader) int {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			return int(max(info.Size(), 0))
		}
	}
	return 0
}

func damaged(format string, cause any) error {
	return fmt.Errorf("the %s file is damaged or cut short (%.200v); copy or save it again", format, cause)
}

// gzipErrors names the format in a reader's errors.
type gzipErrors struct{ io.Reader }

func (g gzipErrors) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged("gzip", err)
	}
	return n, err
}

func loadBinary(r io.Reader, format string, load func(content []byte) error) (err error) {
	content, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return err
	}
	if len(content) > MaxBytes {
		return TooLarge(MaxBytes, "bytes")
	}
	defer func() { // The libraries trust the offsets in a file.
		if cause := recover(); cause != nil {
			err = damaged(format, cause)
		}
	}()
	return load(content)
}

var tecplotLine = regexp.MustCompile(`(?i)^\s*(?:variables *=|zone\s.*\b(?:i|n|f|nodes|datapacking|zonetype) *=)`)

var errTecplot = errors.New(`it is a Tecplot file, whose zones are not read; convert ordered POINT zones with: ` +
	`awk 'BEGIN{t=0} /^ *VARIABLES/{sub(/.*=/,"t ");gsub(/,/," ");print} sub(/.*SOLUTIONTIME *= */,""){sub(/[ ,\r].*/,"");t=$0;next} /^ *[-+.0-9]/{print t,$0}' FILE > table.txt`)

func (s *sheet) loadText(r *bufio.Reader, size int) error {
	text, err := readText(r, size)
	if err != nil {
		return err
	}
	lines, err := splitLines(strings.TrimSuffix(text, "\x1a")) // DOS marks the end of a file.
	if err != nil {
		return err
	}
	if slices.ContainsFunc(lines[:min(len(lines), longestPreamble)], tecplotLine.MatchString) {
		return errTecplot
	}
	if probes := findProbes(lines); probes != nil {
		if lines, err = probes.asTable(lines); err != nil {
			return err
		}
	}
	s.separator, s.lastLine = findSeparator(lines), len(lines)
	if strings.Contains(text, `"`) {
		if err := newSplitter(s.separator).joinRecords(lines); err != nil {
			return err
		}
	}
	s.rows, err = splitRows(lines, s.separator)
	return err
}

// numberCell writes a number that a file stores as one, so that its point cannot be taken to separate thousands.
func numberCell(v float64, bits int) string {
	if size := math.Abs(v); size >= 1e15 || size < 1e-5 {
		return strconv.FormatFloat(v, 'g', -1, bits)
	}
	text := strconv.FormatFloat(v, 'f', -1, bits)
	if _, fraction, _ := strings.Cut(text, "."); len(fraction) == 3 {
		return text + "0"
	}
	return text
}
