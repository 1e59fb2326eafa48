package document

import (
	"bytes"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// blockParser parses only the block structure. Inline content is tokenized from the source, once per distinct block.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithExtensions(extension.NewTableParser()),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized[parser.BlockParser](commentParser{parser.NewHTMLBlockParser()}, 900),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		))
})

// commentParser restricts HTML blocks to comments, so that markdown inside XML-style section tags is parsed.
type commentParser struct{ parser.BlockParser }

func (c commentParser) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, context)
}

// Parse parses source, or returns an error if it exceeds a limit. Unchanged blocks reuse the cached results of previous, which may be nil.
func Parse(source string, previous *Document) (*Document, error) {
	b := builder{doc: &Document{Lines: NewLines(source)}, source: normalizeWhitespace(source), textCache: map[textKey]*TokenizedText{}}
	if err := checkLimits(b.source); err != nil {
		return nil, err
	}
	b.doc.bodyStart = b.addFrontMatter()
	frontMatterCount := len(b.doc.Blocks)
	if previous == nil {
		b.parseSpan(Span{b.doc.bodyStart, len(source)})
	} else if !b.reparse(previous) {
		b.doc.Blocks = b.doc.Blocks[:frontMatterCount]
		b.cacheTexts(previous.Blocks)
		b.parseSpan(Span{b.doc.bodyStart, len(source)})
	}
	if b.exceedsMaxNesting {
		return nil, errNesting
	}
	return b.doc, nil
}

func (b *builder) parseSpan(span Span) {
	b.baseOffset = span.Start
	b.addChildren(blockParser().ParseStringSource(b.getText(span)), ancestry{})
}

// normalizeWhitespace converts line endings to LF, and non-breaking spaces and BOMs to spaces. It preserves byte offsets.
func normalizeWhitespace(source string) string {
	normalized := normalizeLineEndings(source)
	for _, space := range []string{"\u00a0", "\u202f", "\ufeff"} {
		normalized = strings.ReplaceAll(normalized, space, "   "[:len(space)])
	}
	return normalized
}

type builder struct {
	doc    *Document
	source string
	// baseOffset is the document offset of the input of blockParser.
	baseOffset        int
	textCache         map[textKey]*TokenizedText
	blockPool         []Block
	exceedsMaxNesting bool
}

// ancestry describes the ancestors of a node.
type ancestry struct {
	parent   *Block
	isQuoted bool
	depth    int
}

func (b *builder) addBlock(kind Kind, span Span, scope ancestry) *Block {
	if len(b.blockPool) == 0 {
		b.blockPool = make([]Block, 64)
	}
	block := &b.blockPool[0]
	b.blockPool = b.blockPool[1:]
	*block = Block{Kind: kind, Index: len(b.doc.Blocks), Span: span, OuterSpan: span, Parent: scope.parent, IsQuoted: scope.isQuoted}
	key := textKey{b.getText(span), kind == Code, kind == Row}
	if block.tokenized = b.textCache[key]; block.tokenized == nil {
		block.tokenized = newTokenizedText(key)
		b.doc.newBlockCount++
	}
	b.doc.Blocks = append(b.doc.Blocks, block)
	return block
}

func (b *builder) getText(span Span) string { return b.source[span.Start:span.End] }

// trimSpan returns span without leading and trailing whitespace.
func (b *builder) trimSpan(span Span) Span {
	span.End = span.Start + len(strings.TrimRight(b.getText(span), " \t\n"))
	span.Start = span.End - len(strings.TrimLeft(b.getText(span), " \t\n"))
	return span
}

// getSegmentsSpan returns the trimmed span of lines, or the empty span at fallback if lines is empty.
func (b *builder) getSegmentsSpan(lines []text.Segment, fallback int) Span {
	if len(lines) == 0 {
		return EmptySpan(fallback)
	}
	return b.trimSpan(Span{lines[0].Start, lines[len(lines)-1].Stop}.Shift(b.baseOffset))
}

// addFrontMatter adds a block for each front matter line, and returns the offset after the front matter.
func (b *builder) addFrontMatter() int {
	getLine := func(line int) string { return b.getText(b.trimSpan(b.doc.Line(line))) }
	// If the second line has no key, "---" is a thematic break.
	if key, _, found := strings.Cut(getLine(1), ":"); getLine(0) != "---" || !found || strings.ContainsAny(key, "#*") {
		return 0
	}
	for end := 2; end < b.doc.LineCount(); end++ {
		if getLine(end) != "---" && getLine(end) != "..." {
			continue
		}
		for line := 1; line < end; line++ {
			span := b.doc.Line(line)
			b.addBlock(FrontMatter, Span{span.Start, max(span.Start, b.trimSpan(span).End)}, ancestry{}).OuterSpan.End = span.End
		}
		return b.doc.Line(end + 1).Start
	}
	return 0
}

func (b *builder) addChildren(node ast.Node, scope ancestry) {
	b.exceedsMaxNesting = b.exceedsMaxNesting || scope.depth > MaxNesting
	for child := node.FirstChild(); child != nil && !b.exceedsMaxNesting; child = child.NextSibling() {
		b.addNode(child, scope)
	}
}

func (b *builder) addNode(node ast.Node, scope ancestry) {
	switch node := node.(type) {
	case *ast.Paragraph:
		b.addParagraph(node.Source(), scope, Span{})
	case *ast.Heading:
		b.addHeading(node, scope)
	case *ast.CodeBlock:
		b.addCodeBlock(node, scope)
	case *ast.HTMLBlock:
		span := b.getSegmentsSpan(node.Value.Segments(), b.baseOffset+node.Pos())
		kind := Paragraph
		if strings.HasSuffix(b.getText(span), "-->") {
			kind = Comment
		}
		b.addBlock(kind, span, scope)
	case *tables.Table:
		b.addTable(node, scope)
	case *ast.Blockquote:
		b.addChildren(node, ancestry{scope.parent, true, scope.depth + 1})
	case *ast.List:
		b.addChildren(node, scope)
	case *ast.ListItem:
		b.addListItem(node, scope)
	}
}

func (b *builder) addHeading(node *ast.Heading, scope ancestry) {
	start := b.baseOffset + node.Pos()
	block := b.addBlock(Heading, b.getSegmentsSpan(node.Source(), b.trimSpan(b.doc.Line(b.doc.LineIndex(start))).End), scope)
	last := b.doc.LineIndex(block.End)
	if node.HeadingKind == ast.HeadingKindSetext {
		last++
	}
	block.Level, block.OuterSpan = node.Level, Span{min(start, block.Start), max(block.End, b.doc.Line(last).End)}
}

func (b *builder) addCodeBlock(node *ast.CodeBlock, scope ancestry) {
	lines := node.Value.Segments()
	if node.CodeBlockKind != ast.CodeBlockKindFenced {
		b.addBlock(Code, b.getSegmentsSpan(lines, 0), scope)
		return
	}
	start := b.baseOffset + node.Pos()
	last := b.doc.LineIndex(start) + len(lines)
	block := b.addBlock(Code, b.getSegmentsSpan(lines, b.doc.Line(last).End), scope)
	nextLine, fence := b.getText(b.doc.Line(last+1)), b.source[start:min(start+3, len(b.source))]
	if strings.HasPrefix(strings.TrimLeft(nextLine, "> \t"), fence) {
		last++
	}
	block.OuterSpan = Span{start, max(block.End, b.doc.Line(last).End)}
}

func (b *builder) addTable(table *tables.Table, scope ancestry) {
	header := b.addRow(table.FirstChild(), scope)
	if body := table.FirstChild().NextSibling(); body != nil {
		for row := range body.Children() {
			b.addRow(row, scope).HeaderRow = header
		}
	}
}

func (b *builder) addRow(row ast.Node, scope ancestry) *Block {
	start := b.baseOffset + row.Pos()
	block := b.addBlock(Row, b.trimSpan(Span{start, max(start, b.doc.Line(b.doc.LineIndex(start)).End)}), scope)
	block.Cells = make([]Span, 0, row.ChildCount())
	for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
		span := b.getSegmentsSpan(cell.(*tables.TableCell).Source(), block.End)
		block.Cells = append(block.Cells, Span{min(span.Start, block.End), min(span.End, block.End)})
	}
	return block
}

func (b *builder) addListItem(node *ast.ListItem, scope ancestry) {
	start := b.baseOffset + node.Pos()
	start += len(b.source[start:]) - len(strings.TrimLeft(b.source[start:], " \t"))
	marker := Span{start, min(len(b.source), len(b.source)-len(strings.TrimLeft(b.source[start:], "0123456789"))+1)}
	itemIndex := len(b.doc.Blocks)
	if first, ok := node.FirstChild().(*ast.Paragraph); ok {
		b.addParagraph(first.Source(), scope, marker)
		node.RemoveChild(first)
	} else {
		b.addItem(marker, EmptySpan(marker.End), scope)
	}
	item := b.doc.Blocks[itemIndex]
	b.addChildren(node, ancestry{item, scope.isQuoted, scope.depth + 1})
	for i := len(b.doc.Blocks) - 1; i > itemIndex; i-- {
		if nested := b.doc.Blocks[i]; nested.Parent != scope.parent {
			item.OuterSpan.End = max(item.OuterSpan.End, nested.OuterSpan.End)
			break
		}
	}
}
