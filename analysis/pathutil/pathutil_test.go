package pathutil

import (
	"path/filepath"
	"testing"
)

func TestRelative(t *testing.T) {
	for _, test := range []struct {
		directory, name, expected string
		isInside                  bool
	}{
		{"/", "/a", "a", true},
		{"/", "/", "", true},
		{"/", "a", "", false},
		{"/", "", "", false},
		{"/a", "/a", "", true},
		{"/a", "/a/b/c", "b/c", true},
		{"/a", "/a/../b", "", false},
		{"/a", "/ab", "", false},
		{"/a/b", "/a", "", false},
		{"", "/a", "", false},
	} {
		actual, isInside := Relative(filepath.FromSlash(test.directory), filepath.FromSlash(test.name))
		if actual != test.expected || isInside != test.isInside {
			t.Errorf("Relative(%q, %q) = %q, %t; expected %q, %t", test.directory, test.name, actual, isInside, test.expected, test.isInside)
		}
	}
}
