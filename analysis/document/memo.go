package document

import "sync"

var memoCount int

// Memo caches a function of a block's text and a key until either changes, so that an edit recomputes only the changed block.
type Memo[K comparable, T any] struct {
	slot    int
	compute func(*TokenizedText, K) T
}

type memoEntry[K comparable, T any] struct {
	key   K
	value T
}

// NewMemo must be called only to initialize a package-level variable. Spans that compute returns must be relative to the block.
func NewMemo[K comparable, T any](compute func(*TokenizedText, K) T) Memo[K, T] {
	memoCount++
	return Memo[K, T]{memoCount - 1, compute}
}

// Get returns the result for block and key. The result is shared and must not be modified.
func (m Memo[K, T]) Get(block *Block, key K) T {
	text := block.Tokenized()
	slot := &text.memos[m.slot]
	if entry, ok := slot.Load().(*memoEntry[K, T]); ok && entry.key == key {
		return entry.value
	}
	entry := &memoEntry[K, T]{key, m.compute(text, key)}
	slot.Store(entry)
	return entry.value
}

// Memoize calls compute once for each doc and key, and returns its result, which is shared and must not be modified.
func Memoize[K comparable, T any](doc *Document, key K, compute func() T) T {
	cached, ok := doc.memoized.Load(key)
	if !ok {
		cached, _ = doc.memoized.LoadOrStore(key, sync.OnceValue(compute))
	}
	return cached.(func() T)()
}
