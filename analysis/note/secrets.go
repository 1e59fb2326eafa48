package note

import (
	"slices"
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/redact"
)

// Secret is a credential in the text.
type Secret struct {
	document.Span
	Kind string
	// IsTestOnly is set for a password whose own name or host marks it as a test credential.
	IsTestOnly bool
}

var blockSecrets = document.NewMemo(func(text *document.TokenizedText, context string) []redact.Secret {
	return redact.Scan(context, text.Text)
})

// ScanSecrets returns the possible secrets in doc, sorted and without overlap.
func ScanSecrets(doc *document.Document) []redact.Secret {
	type key struct{}
	return document.Memoize(doc, key{}, func() (secrets []redact.Secret) {
		results := make([][]redact.Secret, len(doc.Blocks))
		// This tokenizes most blocks for the first time, so it is worth parallelizing.
		doc.ForEachBlock(func(block *document.Block) {
			results[block.Index] = blockSecrets.Get(block, getScanContext(doc, block))
		})
		appendShifted := func(found []redact.Secret, offset int) {
			for _, secret := range found {
				secret.Start, secret.End = secret.Start+offset, secret.End+offset
				secrets = append(secrets, secret)
			}
		}
		// Link definitions, fence info strings and surplus table cells are in no block.
		scanGap := func(start, end int) {
			const minGapLength = 12
			if end-start >= minGapLength {
				appendShifted(redact.Scan("", doc.Text[start:end]), start)
			}
		}
		end := 0
		for i, block := range doc.Blocks {
			scanGap(end, block.Start)
			appendShifted(results[i], block.Start)
			end = block.End
		}
		scanGap(end, len(doc.Text))
		return secrets
	})
}

// getScanContext returns the text outside block that can label a value in it: its table header, or a label that ends the previous block.
func getScanContext(doc *document.Document, block *document.Block) string {
	const maxContextLength = 512
	if block.HeaderRow != nil {
		header := block.HeaderRow.Text()
		return redact.TableContext(header[:min(len(header), maxContextLength)] + "|")
	}
	if block.Index == 0 || strings.Contains(strings.TrimSpace(block.Text()), " ") {
		return ""
	}
	previous := doc.Blocks[block.Index-1].Text()
	if label := strings.TrimRight(previous, "*_ "); strings.HasSuffix(label, ":") {
		return label[max(0, len(label)-maxContextLength):] + "\n"
	}
	return ""
}

func (n *Note) findSecrets() {
	for _, secret := range ScanSecrets(n.Doc) {
		span := document.Span{Start: secret.Start, End: secret.End}
		n.maskedSpans = append(n.maskedSpans, span)
		if secret.Confidence > redact.Possible {
			n.Secrets = append(n.Secrets, Secret{span, secret.Kind, secret.Confidence == redact.TestOnly})
		}
	}
}

// getMaskedSpansAfter returns the possible secrets that end after offset.
func (n *Note) getMaskedSpansAfter(offset int) []document.Span {
	index, _ := slices.BinarySearchFunc(n.maskedSpans, offset+1, func(span document.Span, offset int) int { return span.End - offset })
	return n.maskedSpans[index:]
}

// OverlapsSecret reports whether span overlaps a possible secret.
func (n *Note) OverlapsSecret(span document.Span) bool {
	masked := n.getMaskedSpansAfter(span.Start)
	return len(masked) > 0 && masked[0].Start < span.End
}

// Excerpt returns the text of span with each possible secret masked, even one that span only partly covers.
func (n *Note) Excerpt(span document.Span) string {
	var excerpt strings.Builder
	for _, masked := range n.getMaskedSpansAfter(span.Start) {
		if masked.Start >= span.End {
			break
		}
		excerpt.WriteString(n.Doc.Text[span.Start:max(span.Start, masked.Start)] + redact.Mask)
		span.Start = min(masked.End, span.End)
	}
	return excerpt.String() + n.Doc.Slice(span)
}
