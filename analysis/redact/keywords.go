package redact

import "strings"

// keywordIndex finds all occurrences of a set of ASCII keywords in one pass, ignoring case.
type keywordIndex struct {
	// bucketNumbers maps the hash of two leading bytes to an index in buckets plus 1, or to 0.
	bucketNumbers [1 << 12]uint16
	buckets       [][]keyword
}

type keyword struct {
	text string
	id   int
}

func hashPair(first, second byte) int {
	return int(first&0x1f|first>>1&0x20)<<6 | int(second&0x1f|second>>1&0x20)
}

// add registers text, which must have at least two bytes, under id.
func (k *keywordIndex) add(text string, id int) {
	number := &k.bucketNumbers[hashPair(text[0], text[1])]
	if *number == 0 {
		k.buckets = append(k.buckets, nil)
		*number = uint16(len(k.buckets))
	}
	k.buckets[*number-1] = append(k.buckets[*number-1], keyword{text, id})
}

// forEachMatch calls visit with the offset and id of each keyword in text, in order of offset.
func (k *keywordIndex) forEachMatch(text string, visit func(offset, id int)) {
	for offset := 0; offset+1 < len(text); offset++ {
		number := k.bucketNumbers[hashPair(text[offset], text[offset+1])]
		if number == 0 {
			continue
		}
		for _, entry := range k.buckets[number-1] {
			last := len(entry.text) - 1
			if offset+last < len(text) && text[offset+last]|0x20 == entry.text[last]|0x20 &&
				strings.EqualFold(text[offset:offset+last+1], entry.text) {
				visit(offset, entry.id)
			}
		}
	}
}
