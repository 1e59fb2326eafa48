package document

import (
	"slices"
	"testing"
)

func TestFindNewLines(t *testing.T) {
	for _, test := range []struct {
		previous, text string
		expected       []string
	}{
		{"a\nb\n", "a\nb\n", nil},
		{"a\nb\nc\n", "a\nc\n", nil},
		{"a\nb\n", "b\na\n", nil},
		{"a\n", "", nil},
		{"", "a\nb", []string{"a\nb"}},
		{"a\nbc\nd", "a\nb\nd", []string{"b"}},
		{"ab\n", "ax\nab\n", []string{"ax"}},
		{"a\r\nb\r\nc\r\n", "x\r\nb\r\nc\r\ny\r\nz\r\n", []string{"x", "y\r\nz"}},
	} {
		var actual []string
		for _, span := range NewLines(test.text).FindNewLines(test.previous) {
			actual = append(actual, test.text[span.Start:span.End])
		}
		if !slices.Equal(actual, test.expected) {
			t.Errorf("from %q to %q: got %q, expected %q", test.previous, test.text, actual, test.expected)
		}
	}
}
