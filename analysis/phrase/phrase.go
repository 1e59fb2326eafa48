// Package phrase holds the sets of phrases that heuristics search for. The phrases are data, in one file per language.
package phrase

import (
	"embed"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed languages/*.toml
var languageFiles embed.FS

// Set identifies a set of phrases with one meaning. A phrase matches whole words within a sentence.
type Set uint16

// setNames is indexed by Set.
var setNames []string

// Named registers the set that the language files list under name, which is "table.key".
// It must be called only to initialize a package-level variable.
func Named(name string) Set {
	setNames = append(setNames, name)
	return Set(len(setNames) - 1)
}

// loadPhrases maps each set name to its comma-separated phrases in all languages.
func loadPhrases() (map[string]string, error) {
	entries, err := languageFiles.ReadDir("languages")
	phrases := make(map[string]string, len(setNames))
	for _, entry := range entries {
		var tables map[string]map[string]string
		content, _ := languageFiles.ReadFile("languages/" + entry.Name())
		if err := toml.Unmarshal(content, &tables); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		for table, sets := range tables {
			for key, list := range sets {
				name := table + "." + key
				phrases[name] = strings.TrimPrefix(phrases[name]+","+list, ",")
			}
		}
	}
	return phrases, err
}

// MaxWords is the maximum number of words in a phrase.
const MaxWords = 7

// WordID identifies a word that occurs in some phrase. Any other word is 0.
type WordID uint16

// Bitset has one bit for each Set.
type Bitset []uint64

// Add sets the bit of set.
func (b Bitset) Add(set Set) { b[set/64] |= 1 << (set % 64) }

// Has reports whether the bit of set is set. An empty Bitset has none.
func (b Bitset) Has(set Set) bool { return int(set/64) < len(b) && b[set/64]&(1<<(set%64)) != 0 }

// Sequence is a phrase of two or more words.
type Sequence struct {
	// Rest holds the words after the first, padded with 0.
	Rest [MaxWords - 1]WordID
	Set  Set
	next int32
}

// Dictionary indexes the phrases of all registered sets by their first word, so that one pass over a text finds them all.
type Dictionary struct {
	// BitsetLength is the length of a Bitset that covers every set.
	BitsetLength int
	ids          map[string]WordID
	// singleWordSets holds one Bitset for each word, and heads the start of its linked list in sequences, or 0.
	singleWordSets []uint64
	heads          []int32
	sequences      []Sequence
}

// Load returns the dictionary, and builds it on first use.
var Load = sync.OnceValue(func() *Dictionary {
	phrases, err := loadPhrases()
	if err != nil {
		panic(err)
	}
	const wordCapacity, sequenceCapacity = 1600, 1000
	d := &Dictionary{BitsetLength: len(setNames)/64 + 1, ids: make(map[string]WordID, wordCapacity)}
	d.singleWordSets = make([]uint64, d.BitsetLength, wordCapacity*d.BitsetLength)
	d.heads, d.sequences = make([]int32, 1, wordCapacity), make([]Sequence, 1, sequenceCapacity)
	for set, name := range setNames {
		if phrases[name] == "" {
			panic("phrase: no language file defines " + name)
		}
		for text := range strings.SplitSeq(phrases[name], ",") {
			d.addPhrase(Set(set), strings.TrimSpace(text))
		}
	}
	return d
})

// ID returns the id of word, which must be in lower case.
func (d *Dictionary) ID(word string) WordID { return d.ids[word] }

// SingleWordSets returns the sets that contain word as a complete phrase.
func (d *Dictionary) SingleWordSets(word WordID) Bitset {
	return d.singleWordSets[int(word)*d.BitsetLength:][:d.BitsetLength]
}

// Sequences yields the phrases of two or more words that start with word.
func (d *Dictionary) Sequences(word WordID) iter.Seq[*Sequence] {
	return func(yield func(*Sequence) bool) {
		for index := d.heads[word]; index != 0 && yield(&d.sequences[index]); {
			index = d.sequences[index].next
		}
	}
}

func (d *Dictionary) addPhrase(set Set, text string) {
	word, rest, _ := strings.Cut(text, " ")
	first := d.internWord(word)
	if rest == "" {
		d.SingleWordSets(first).Add(set)
		return
	}
	sequence := Sequence{Set: set, next: d.heads[first]}
	for i := 0; rest != ""; i++ {
		word, rest, _ = strings.Cut(rest, " ")
		sequence.Rest[i] = d.internWord(word)
	}
	d.heads[first], d.sequences = int32(len(d.sequences)), append(d.sequences, sequence)
}

func (d *Dictionary) internWord(word string) WordID {
	id := d.ids[word]
	if id == 0 {
		id = WordID(len(d.heads))
		d.ids[word], d.heads = id, append(d.heads, 0)
		d.singleWordSets = append(d.singleWordSets, make([]uint64, d.BitsetLength)...)
	}
	return id
}
