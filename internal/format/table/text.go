package table

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readText decodes r, which has about so many bytes.
func readText(r *bufio.Reader, size int) (string, error) {
	decoder := encoding.BOMOverride(encoding.UTF8.NewDecoder())
	marked := slices.ContainsFunc([]string{"\xff\xfe", "\xfe\xff", "\ufeff"}, func(mark string) bool { return begins(r, mark) })
	if marked {
		r = bufio.NewReader(transform.NewReader(r, decoder))
	}
	if start, _ := r.Peek(r.Size()); slices.Contains(start, 0) { // Spares reading a large binary file.
		return "", ErrNotText
	}
	var all strings.Builder
	all.Grow(min(size, MaxBytes))
	_, err := io.Copy(&all, io.LimitReader(r, MaxBytes+1))
	text := all.String()
	if err == nil && !marked && !utf8.ValidString(text) { // Decoding is slow, and changes nothing else.
		text, _, err = transform.String(decoder, text)
	}
	if err == nil && len(text) > MaxBytes {
		err = TooLarge(MaxBytes, "bytes")
	}
	return text, err
}

// splitLines splits text at line ends of any kind. The last line is empty if the text ends in one.
func splitLines(text string) ([]string, error) {
	feeds := strings.Count(text, "\n")
	if feeds > maxLines {
		return nil, TooLarge(maxLines, "lines")
	}
	lines, rest, returns := make([]string, feeds+1), text, 0
	for i := range feeds {
		end := strings.IndexByte(rest, '\n')
		if lines[i], rest = rest[:end], rest[end+1:]; end > 0 && lines[i][end-1] == '\r' {
			lines[i], returns = lines[i][:end-1], returns+1
		}
	}
	if lines[feeds] = rest; strings.Count(text, "\r") > returns { // Some stand alone.
		return splitLines(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"))
	}
	if i := slices.IndexFunc(lines, func(line string) bool { return len(line) > maxLine }); i >= 0 {
		return nil, fmt.Errorf("line %d: %w", i+1, TooLarge(maxLine, "bytes in a line"))
	}
	return lines, nil
}
