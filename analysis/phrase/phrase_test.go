package phrase_test

import (
	"slices"
	"strings"
	"testing"

	// analysis imports every package that registers a phrase set.
	_ "handoff/analysis"
	"handoff/analysis/phrase"
)

func TestLanguageKeysEqualRegisteredNames(t *testing.T) {
	phrases, err := phrase.LoadPhrases()
	if err != nil {
		t.Fatal(err)
	}
	for name := range phrases {
		if !slices.Contains(phrase.GetSetNames(), name) {
			t.Errorf("%s is in a language file, but no phrase.Named call registers it", name)
		}
	}
	for _, name := range phrase.GetSetNames() {
		if _, ok := phrases[name]; !ok {
			t.Errorf("%s is registered, but is in no language file", name)
		}
	}
}

func TestPhrasesAreWellFormed(t *testing.T) {
	phrases, err := phrase.LoadPhrases()
	if err != nil {
		t.Fatal(err)
	}
	for name, list := range phrases {
		for text := range strings.SplitSeq(list, ",") {
			text = strings.TrimSpace(text)
			switch words := strings.Fields(text); {
			case text == "":
				t.Errorf("%s has an empty phrase", name)
			case text != strings.ToLower(text):
				t.Errorf("%s: %q has upper case", name, text)
			case len(words) > phrase.MaxWords:
				t.Errorf("%s: %q has %d words, expected at most %d", name, text, len(words), phrase.MaxWords)
			case text != strings.Join(words, " "):
				t.Errorf("%s: the words of %q must be separated by single spaces", name, text)
			}
		}
	}
}
