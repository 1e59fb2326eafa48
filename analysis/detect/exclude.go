package detect

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

// Names of directories and files that hold tool definitions or specifications. A tree name matches any ancestor directory.
var (
	definitionDirectories = strings.Fields(`commands prompts rules patterns adr adrs decisions hooks instructions steering reference
		architecture`)
	definitionTrees = strings.Fields("skills templates template examples references fixtures")
	definitionFiles = strings.Fields(`skill agents claude gemini changelog contributing license spec proposal design tasks requirements
		prd decisions`)
)

var redirectPhrases = phrase.Named("detect.redirect_phrases")

// explainSupportFile returns a reason if the lower-case path file is that of an index or a template, and otherwise "".
func explainSupportFile(file string) string {
	stem := getFileStem(file)
	words := strings.FieldsFunc(stem, func(r rune) bool { return !unicode.IsLetter(r) })
	// The last word is ignored in a name with a date, which can end in any description of the work.
	startsOrEndsWith := func(names ...string) bool {
		return slices.Contains(names, words[0]) || slices.Contains(names, words[len(words)-1]) && !datePattern().MatchString(stem)
	}
	switch {
	case len(words) == 0:
	case startsOrEndsWith("readme", "index"):
		return "it is a README or a directory index"
	case startsOrEndsWith("template", "templates"):
		return "it is a template"
	}
	return ""
}

// explainExclusion returns the reason why doc, at the lower-case path file, cannot be a handoff, or "".
// If hasTeamTemplate is true, a file with a template's title is an unfilled copy of that template and is not excluded.
func explainExclusion(doc *document.Document, file string, hasTeamTemplate bool) string {
	stem, directory, title := getFileStem(file), path.Base(path.Dir(file)), ""
	if heading := doc.Title(); heading != nil {
		title = heading.Text()
	}
	switch {
	case slices.Contains(definitionFiles, stem), strings.HasPrefix(stem, "adr-"), path.Ext(stem) == ".prompt", path.Ext(stem) == ".agent":
		return "its name is that of a specification or a tool definition"
	case directory == "changelog" || directory == "changelogs":
		return "it is in a changelog directory"
	case isInDefinitionDirectory(file) && !isHandoffDirectory(directory) && !datePattern().MatchString(stem):
		return "it is in a directory of tool definitions or examples"
	case isRedirect(doc, title):
		return "it only refers to another file"
	case strings.HasPrefix(title, "/"+stem), hasCommandFrontMatter(doc, directory, stem):
		return "it defines a command"
	case !hasTeamTemplate && isTemplateTitle(title):
		return "it is a template"
	}
	return ""
}

func getFileStem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func isInDefinitionDirectory(file string) bool {
	ancestors := strings.Split(path.Dir(file), "/")
	parent := ancestors[len(ancestors)-1]
	// Under docs, an agents directory holds documents for agents and not agent definitions.
	return slices.Contains(definitionDirectories, parent) || parent == "agents" && !slices.Contains(ancestors, "docs") ||
		slices.ContainsFunc(ancestors, func(name string) bool { return slices.Contains(definitionTrees, strings.Trim(name, "._")) })
}

// hasCommandFrontMatter reports whether doc has the front matter of a slash command, a workflow or an agent definition.
func hasCommandFrontMatter(doc *document.Document, directory, stem string) bool {
	hasKey := func(key string) bool { return doc.FrontMatterValue(key) != "" }
	isAgent := doc.FrontMatterValue("name") == stem && (hasKey("model") || hasKey("tools"))
	return hasKey("allowed-tools") || hasKey("argument-hint") || hasKey("description") && (directory == "workflows" || isAgent)
}

func isTemplateTitle(title string) bool {
	return strings.Contains(title, "{") && strings.Contains(title, "}") || strings.Contains(strings.ToLower(title), "prompt template")
}

// isRedirect reports whether doc is only a markdown file name, or is short and starts with a reference to the file that replaces it.
func isRedirect(doc *document.Document, title string) bool {
	const maxBlocks, maxParagraphs = 16, 3
	if len(doc.Blocks) == 1 {
		return strings.HasSuffix(strings.Trim(doc.Blocks[0].Text(), "`)"), ".md")
	}
	if len(doc.Blocks) > maxBlocks {
		return false
	}
	hasPhrase, hasFileName, paragraphCount := strings.HasSuffix(title, "moved"), false, 0
	for _, block := range doc.Blocks {
		if block.Kind == document.Heading && block.Level > 1 && block != doc.Title() {
			return false
		}
		if block.Kind == document.Paragraph && paragraphCount < maxParagraphs {
			hasPhrase = hasPhrase || block.Tokenized().Mentions(redirectPhrases)
			hasFileName = hasFileName || strings.Contains(block.Text(), ".md")
			paragraphCount++
		}
	}
	return hasPhrase && hasFileName
}
