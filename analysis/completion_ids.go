package analysis

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/compose"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
	"handoff/analysis/redact"
	"handoff/analysis/rule"
	"handoff/snippets"
)

const maxCompletions = 50

// The labels that precede each kind of id.
var (
	commitLabels = phrase.Named("analysis.commit_labels")
	branchLabels = phrase.Named("analysis.branch_labels")
	pullLabels   = phrase.Named("analysis.pull_labels")
	pidLabels    = phrase.Named("analysis.pid_labels")
	timeLabels   = phrase.Named("analysis.time_labels")
	pathLabels   = phrase.Named("analysis.path_labels")
)

// partialID is the incomplete id before the cursor.
type partialID struct {
	*Handoff
	// span is the range to replace, including backticks, and typed is the id's text before cursor.
	span      document.Span
	typed     string
	cursor    int
	preceding *document.TokenizedText
	// hasBacktick is true inside an open code span, and hasColon if a colon precedes the id.
	hasBacktick, hasColon bool
}

func (h *Handoff) parsePartialID(line document.Span) *partialID {
	const maxContextLength = 200
	text := h.in.Doc.Slice(line)
	p := &partialID{Handoff: h, span: line, cursor: line.End, hasBacktick: strings.Count(text, "`")%2 == 1}
	start := strings.LastIndexAny(text, " \t([|*`") + 1
	if p.hasBacktick {
		start = strings.LastIndexByte(text, '`')
		if strings.HasPrefix(h.in.Doc.Text[line.End:], "`") {
			p.span.End++
		}
	}
	before := strings.TrimRight(text[max(start-maxContextLength, 0):start], " \t*_")
	p.span.Start, p.typed = line.Start+start, strings.TrimPrefix(text[start:], "`")
	p.preceding, p.hasColon = document.Tokenize(strings.TrimRight(before, ":*_")), strings.HasSuffix(before, ":")
	return p
}

func (p *partialID) isAfter(labels phrase.Set) bool {
	_, ok := p.preceding.MatchEndingAt(labels, len(p.preceding.Tokens)-1)
	return ok
}

// completeIDs returns measured ids of the kind that the end of line, the text before the cursor, indicates.
func (h *Handoff) completeIDs(line document.Span) []Completion {
	if block := h.in.Doc.BlockAt(line.End); block != nil && (block.Kind == document.Code || block.Kind == document.Comment) {
		return nil
	}
	p := h.parsePartialID(line)
	if complete := p.selectCheckoutCompleter(); complete != nil {
		h.resolveCheckout()
		if !h.repo.Checkout.OK() {
			return nil
		}
		completions := complete()
		return completions[:min(len(completions), maxCompletions)]
	}
	switch {
	case p.isAfter(timeLabels) && (p.hasColon && p.typed == "" || p.typed != "" && p.isNumeric() || p.typed == "now"):
		return []Completion{p.newCompletion(Value, snippets.FormatTime(h.in.Now), "Current time", snippets.FormatTime(h.in.Now))}
	case strings.Contains(p.typed, "/") && (p.hasBacktick || p.typed != "/"), p.hasBacktick && p.isAfter(pathLabels):
		return p.completePaths()
	}
	return nil
}

// selectCheckoutCompleter returns the completion function for a kind of id that requires a checkout, or nil.
func (p *partialID) selectCheckoutCompleter() func() []Completion {
	isDelimited := p.hasBacktick || p.hasColon
	isSHAPrefix := fact.IsHex(p.typed, fact.MinPrefixLength) && claim.MixesDigitsAndLetters(p.typed)
	switch {
	case p.isAfter(pidLabels) && (isDelimited || p.isNumeric()):
		return p.completeProcesses
	case p.isAfter(pullLabels) && (isDelimited || p.isNumeric() || p.typed[0] == '#'),
		strings.HasPrefix(p.typed, "#") && len(p.preceding.Tokens) > 0 && strings.Trim(p.typed, "#0123456789") == "":
		return p.completePulls
	case p.isAfter(branchLabels) && isDelimited:
		return p.completeBranches
	case p.isAfter(commitLabels) && isDelimited, p.hasBacktick && isSHAPrefix:
		return p.completeCommits
	}
	return nil
}

func (p *partialID) isNumeric() bool { return strings.Trim(p.typed, "0123456789") == "" }

// matchesWords reports whether each word of p.typed occurs in texts, ignoring case.
func (p *partialID) matchesWords(texts ...string) bool {
	joined := strings.ToLower(strings.Join(texts, " "))
	words := strings.Fields(strings.ToLower(strings.TrimPrefix(p.typed, "#")))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(joined, word) })
}

// newCompletion returns an item whose Filter starts with the typed text, so that the client keeps a match by subject.
func (p *partialID) newCompletion(kind CompletionKind, label, detail, markdown string) Completion {
	label = rule.SanitizeLine(label)
	return Completion{
		Label: label, Detail: rule.SanitizeLine(detail), Kind: kind, Replace: p.span, Text: snippets.Text{Plain: markdown},
		Filter: p.in.Doc.Text[p.span.Start:p.cursor] + label,
	}
}

// formatCode returns id as a code span. In a table it escapes "|", which would end the cell.
func (p *partialID) formatCode(id string) string {
	if block := p.in.Doc.BlockAt(p.span.Start); block != nil && block.Kind == document.Row {
		id = strings.ReplaceAll(id, "|", `\|`)
	}
	return snippets.FormatCode(redact.Text(id))
}

func (p *partialID) completeCommits() (completions []Completion) {
	head := p.repo.Head().Value.SHA
	if head == "" {
		return nil
	}
	for _, commit := range p.repo.Range("", head).Value.Commits {
		if p.matchesWords(commit.Subject) || strings.HasPrefix(commit.SHA, p.typed) {
			label, age := snippets.AbbreviateSHA(commit.SHA)+" "+commit.Subject, snippets.FormatAge(commit.CommittedAt, p.in.Now)
			completions = append(completions, p.newCompletion(Reference, label, age, p.formatCode(compose.AbbreviateSHA(commit.SHA))))
		}
	}
	return completions
}

func (p *partialID) completeBranches() (completions []Completion) {
	refs, current := p.repo.Refs().Value, p.repo.Head().Value.Branch
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(refs.Local)), func(name string) bool { return name == current })
	for _, name := range slices.Concat([]string{current}, others, slices.Sorted(maps.Keys(refs.Tracking))) {
		if name != "" && len(completions) < maxCompletions && p.matchesWords(name) {
			detail := "Branch"
			if name == current {
				detail = "Current branch"
			}
			completions = append(completions, p.newCompletion(Reference, name, detail, p.formatCode(name)))
		}
	}
	return completions
}

func (p *partialID) completePulls() (completions []Completion) {
	repos := p.repo.ForgeRepos().Value
	if len(repos) == 0 {
		return nil
	}
	for _, pull := range fact.Get(p.in.Facts, fact.OpenPulls{Repo: repos[0]}).Value {
		id := "#" + strconv.Itoa(pull.Number)
		if p.matchesWords(id, pull.Title, pull.HeadBranch) {
			markdown := id
			// A forge autolinks a bare number, so backticks are added only if typed or required by the contract.
			if p.hasBacktick || slices.Contains(p.note.Contract.Rules, "id-unquoted") {
				markdown = p.formatCode(id)
			}
			completions = append(completions, p.newCompletion(Reference, id+" "+pull.Title, pull.HeadBranch, markdown))
		}
	}
	return completions
}

func (p *partialID) completeProcesses() (completions []Completion) {
	for _, process := range fact.Get(p.in.Facts, fact.Processes{Root: p.repo.Root()}).Value {
		const maxCommandLength = 80
		if id := strconv.Itoa(process.PID); p.matchesWords(id, process.Name, process.Command) {
			label := id + " " + snippets.Truncate(cmp.Or(process.Command, process.Name), maxCommandLength)
			detail := "Started " + snippets.FormatAge(process.StartedAt, p.in.Now)
			completions = append(completions, p.newCompletion(Reference, label, detail, p.formatCode(id)))
		}
	}
	return completions
}

// completePaths lists the directory in p.typed. It runs no git command, so prose such as "and/or" costs one directory read.
func (p *partialID) completePaths() (completions []Completion) {
	nameOffset := strings.LastIndexByte(p.typed, '/') + 1
	parent, namePrefix := p.typed[:nameOffset], strings.ToLower(p.typed[nameOffset:])
	root := cmp.Or(p.in.RepositoryRoot, p.in.FallbackDirectory)
	directory := cmp.Or(pathutil.ExpandLocal(parent, p.in.Home), filepath.Join(root, filepath.FromSlash(parent)))
	if !filepath.IsAbs(directory) || strings.Contains(parent, "//") {
		return nil
	}
	if p.note.Contract.HasTrait(contract.AbsolutePaths) {
		parent = strings.TrimSuffix(filepath.ToSlash(directory), "/") + "/"
	}
	for _, name := range fact.Get(p.in.Facts, fact.DirectoryListing{Dir: directory}).Value {
		isHidden := name[0] == '.' && namePrefix == "" || name == ".git"
		if !strings.HasPrefix(strings.ToLower(name), namePrefix) || isHidden || len(completions) == maxCompletions {
			continue
		}
		isDir := fact.Get(p.in.Facts, fact.Stat{Path: filepath.Join(directory, name)}).Value.IsDir
		if isDir {
			name += "/"
		}
		completion := p.newCompletion(File, name, "", p.formatCode(parent+name))
		if strings.HasSuffix(p.in.Doc.Text[:p.span.Start], "](") {
			completion.Text.Plain = (&url.URL{Path: redact.Text(parent + name)}).EscapedPath()
		} else if isDir && strings.Count(completion.Text.Plain, "`") == 2 {
			// Omitting the closing backtick leaves the cursor inside the code span for the next path segment.
			completion.Text.Plain, completion.Replace.End = strings.TrimSuffix(completion.Text.Plain, "`"), p.cursor
		}
		completions = append(completions, completion)
	}
	return completions
}
