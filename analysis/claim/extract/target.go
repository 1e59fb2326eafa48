package extract

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

// Target extracts the targets of make and just, and the scripts of npm, pnpm, yarn and bun, with the directory that each runs in.
var Target = &Extractor{extractCode: (*blockExtractor).extractTargets}

var (
	buildTools      = phrase.Named("extract.build_tools")
	runVerbs        = phrase.Named("extract.run_verbs")
	targetEditWords = phrase.Named("extract.target_edit_words")
	// getShellPattern matches a comment, an operator or a word.
	getShellPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`#.*|&&|\|\||[;|&()]|(?:"[^"]*"|'[^']*'|\$\([^)]*\)|[^\s;|&()])+`)
	})
)

// shellWord is a word of a command, without its quotes.
type shellWord struct {
	text string
	span document.Span
}

// workingDirectory has the fields Directory and ChainedDirectory of claim.Command.
type workingDirectory struct{ own, chained string }

func (d workingDirectory) join(name string) workingDirectory {
	name = strings.ReplaceAll(name, `\`, "/")
	if pathutil.IsRooted(name) {
		return workingDirectory{name, name}
	}
	return workingDirectory{path.Join(d.own, name), path.Join(d.chained, name)}
}

func (x *blockExtractor) extractTargets() {
	if !x.Contains(buildTools) {
		return
	}
	start := workingDirectory{".", "."}
	for _, span := range x.listCodeFragments() {
		start = x.extractCommandLine(span, start)
	}
}

// extractCommandLine adds the targets in span, which runs in start, and returns the directory of the next line.
func (x *blockExtractor) extractCommandLine(span document.Span, start workingDirectory) workingDirectory {
	line, directory, endsWithChange := x.Text[span.Start:span.End], start, false
	var words []shellWord
	var outerDirectories []workingDirectory
	for _, match := range append(getShellPattern().FindAllStringIndex(line, -1), []int{len(line), len(line)}) {
		text := line[match[0]:match[1]]
		if text != "" && !strings.ContainsAny(text[:1], "#;|&()") {
			isPrefix := text == "$" || text == "time" || text == "sudo" || text == "env" || strings.Contains(text, "=")
			if len(words) > 0 || !isPrefix {
				words = append(words, shellWord{unquoteWord(text), document.Span{Start: match[0], End: match[1]}.Shift(span.Start)})
			}
			continue
		}
		if len(words) > 0 {
			endsWithChange = words[0].text == "cd" || words[0].text == "pushd"
			if endsWithChange {
				directory = directory.join(words[len(words)-1].text)
			}
			x.addTargets(words, directory, span)
		}
		words = nil
		if last := len(outerDirectories) - 1; text == ")" && last >= 0 {
			directory, outerDirectories = outerDirectories[last], outerDirectories[:last]
		} else if text == "(" {
			outerDirectories = append(outerDirectories, directory)
		}
	}
	// After "cd a && make", authors write the next line both as if it ran in a and as if it did not.
	if !endsWithChange {
		directory.own = start.own
	}
	return directory
}

func unquoteWord(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `"`, ""), "'", "")
}

// addTargets adds the targets of the command words, which is part of line.
func (x *blockExtractor) addTargets(words []shellWord, directory workingDirectory, line document.Span) {
	command, names := parseBuildCommand(words, directory)
	// In a code block, "make sure that" is prose.
	if len(names) == 0 || x.isCode && len(names) > 1 && (command.Tool == "make" || command.Tool == "just") {
		return
	}
	if command.Tool != "make" {
		names = names[:1]
	}
	first, last := x.TokenAfter(line.Start), min(x.TokenAfter(line.End-1), len(x.Tokens)-1)
	if first > last || x.isDescribedAsRemoved(first, last) || x.occursAfter(optionalWords, last) {
		return
	}
	for _, name := range names {
		if name.text == "" || strings.ContainsAny(name.text, "<>{}[]$*/.\\… ") {
			return
		}
		token := min(x.TokenAfter(name.span.Start), last)
		c := x.addSpan(claim.Target, token, token, name.span, name.text)
		// Only a command that the reader is told to run must exist. Any other counts if it exists now or did at its baseline.
		c.KindIsExplicit = (x.isInstruction() || x.hasPrefix(runVerbs, first)) && !x.occursNear(targetEditWords, first)
		c.Operand = command
	}
}

// toolSyntax lists a tool's flags by the meaning of their value, and its subcommands that are not scripts.
type toolSyntax struct{ directoryFlags, fileFlags, workspaceFlags, valueFlags, builtins string }

const sharedBuiltins = "add audit bin cache config create dedupe exec help i info init install link list login logout ls outdated pack " +
	"patch patch-commit publish rebuild remove rm unlink up update upgrade version whoami why "

var toolSyntaxes = map[string]toolSyntax{
	"make": {"-C --directory", "-f --file --makefile", "", "-I -o -W --include-dir", ""},
	"just": {"", "-f --justfile", "", "-d --working-directory --shell --color --dotenv-path --dotenv-filename -E", ""},
	"npm":  {"--prefix -C", "", "-w --workspace", "--loglevel --script-shell", ""},
	"pnpm": {"-C --dir --prefix", "", "-F --filter --filter-prod", "--reporter --loglevel --workspace-concurrency", sharedBuiltins +
		"approve-builds c cat-file cat-index ci clean deploy dlx doctor env fetch find-hash get ignored-builds import install-test it " +
		"licenses ll ln m multi patch-remove pkg pm prune rb recursive root runtime search self-update server set setup store un uninstall view"},
	"yarn": {"--cwd", "", "", "", sharedBuiltins + "autoclean check constraints dlx env explain generate-lock-entry global import " +
		"licenses node npm owner plugin policies search set stage tag team unplug upgrade-interactive versions workspaces"},
	"bun": {"--cwd", "", "-F --filter", "--env-file --preload -r -c --config", sharedBuiltins + "a build c ci completions pm repl test x"},
}

func hasField(list, field string) bool { return slices.Contains(strings.Fields(list), field) }

// parseBuildCommand returns the command words and its arguments from the target on. There are none if it runs no target.
func parseBuildCommand(words []shellWord, directory workingDirectory) (command claim.Command, names []shellWord) {
	tool := words[0].text
	syntax, isTool := toolSyntaxes[tool]
	if !isTool {
		return command, nil
	}
	parser := commandParser{claim.Command{Tool: tool, SearchesParents: tool != "make"}, syntax, directory, words[1:]}
	for len(parser.rest) > 0 && parser.rest[0].text != "--" {
		word := parser.rest[0]
		parser.rest = parser.rest[1:]
		switch {
		// Only make and npm read their own flags after the target.
		case strings.HasPrefix(word.text, "-") && (len(names) == 0 || tool == "make" || tool == "npm"):
			if !parser.parseFlag(word.text) {
				return command, nil
			}
		case len(names) == 0 && parser.parseSubcommand(word.text):
		case !strings.ContainsAny(word.text, "=") && strings.Trim(word.text, digits) != "":
			names = append(names, word)
		}
	}
	parser.Directory, parser.ChainedDirectory = parser.directory.own, parser.directory.chained
	if len(names) > 0 && parser.isBuiltin(names[0].text) {
		return command, nil
	}
	return parser.Command, names
}

// commandParser builds a claim.Command from the words rest.
type commandParser struct {
	claim.Command
	syntax    toolSyntax
	directory workingDirectory
	rest      []shellWord
}

func (p *commandParser) consumeWord() (text string) {
	if len(p.rest) > 0 {
		text, p.rest = p.rest[0].text, p.rest[1:]
	}
	return text
}

func (p *commandParser) isBuiltin(name string) bool {
	if p.Tool == "npm" {
		return name == "env" || !p.HasRun && name != "test" && name != "start"
	}
	return !p.HasRun && hasField(p.syntax.builtins, name)
}

// parseSubcommand reports whether text is "run", or yarn's "workspace NAME".
func (p *commandParser) parseSubcommand(text string) bool {
	switch {
	case p.HasRun || p.Tool == "make" || p.Tool == "just":
		return false
	case text == "run" || text == "run-script":
		p.HasRun = true
	case text == "workspace" && p.Tool == "yarn":
		p.Workspace = p.consumeWord()
	default:
		return false
	}
	return true
}

// parseFlag reads the flag text and its value. It reports false if the command then needs no target of that name.
func (p *commandParser) parseFlag(text string) bool {
	flag, value, hasValue := strings.Cut(text, "=")
	if p.Tool == "make" && len(text) > 2 && (text[1] == 'C' || text[1] == 'f') {
		flag, value, hasValue = text[:2], text[2:], true
	}
	readValue := func() string {
		if hasValue {
			return value
		}
		return p.consumeWord()
	}
	switch {
	case hasField(p.syntax.directoryFlags, flag):
		p.directory, p.SearchesParents = p.directory.join(readValue()), p.SearchesParents && p.Tool != "npm"
	case hasField(p.syntax.fileFlags, flag):
		p.File, p.SearchesParents = readValue(), false
	case hasField(p.syntax.workspaceFlags, flag):
		p.Workspace = strings.TrimSpace(p.Workspace + " " + readValue())
	case hasField(p.syntax.valueFlags, flag):
		readValue()
	case p.Tool != "make" && hasField("-r --recursive --workspaces -ws --parallel -w --workspace-root -T --top-level", flag):
		p.Workspace = flag
	case hasField("--if-present --help --version --eval --print --list --evaluate --set", flag), flag == "-e" && p.Tool == "bun":
		return false
	}
	return true
}
