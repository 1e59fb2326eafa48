package report

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/rule"
)

type object = map[string]any

func (r *Report) buildSARIF() object {
	rules, results, ruleIndex := []object{}, []object{}, map[string]int{}
	for _, file := range r.Files {
		for _, finding := range file.Findings {
			if _, ok := ruleIndex[finding.Rule]; !ok {
				ruleIndex[finding.Rule], rules = len(rules), append(rules, buildSARIFRule(rule.Lookup(finding.Rule)))
			}
			related := []object{}
			for id, span := range finding.Related {
				related = append(related, object{"id": id, "physicalLocation": file.buildSARIFLocation(span)})
			}
			results = append(results, object{
				"ruleId": finding.Rule, "ruleIndex": ruleIndex[finding.Rule], "level": formatLevel(finding.Level, "note"),
				"message":   buildSARIFMessage(finding.Message),
				"locations": []object{{"physicalLocation": file.buildSARIFLocation(finding.Span)}}, "relatedLocations": related,
			})
		}
	}
	return object{"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": []object{{
		"tool":        object{"driver": object{"name": "handoff", "version": r.Version, "rules": rules}},
		"columnKind":  "unicodeCodePoints",
		"invocations": []object{r.buildSARIFInvocation()},
		"results":     results,
	}}}
}

func buildSARIFRule(r *rule.Rule) object {
	return object{
		"id": r.Name, "defaultConfiguration": object{"level": formatLevel(r.Level, "note")},
		"shortDescription": object{"text": r.Doc.Summary}, "fullDescription": object{"text": r.Doc.Summary + " " + r.Doc.Rationale},
		"help": object{"text": r.Doc.Rationale, "markdown": r.RenderPage()},
	}
}

func (r *Report) buildSARIFInvocation() object {
	execution, configuration := []object{}, []object{}
	for _, failure := range r.Failures {
		execution = append(execution, object{"level": "error", "message": buildSARIFMessage(failure.Path + ": " + failure.Message)})
	}
	if summary := r.formatSummary(); len(summary) > 0 {
		execution = append(execution, object{"level": "note", "message": buildSARIFMessage(strings.Join(summary, "\n"))})
	}
	for _, problem := range r.Problems {
		configuration = append(configuration, object{"level": "warning", "message": buildSARIFMessage(problem.String())})
	}
	return object{
		"executionSuccessful": len(r.Failures) == 0, "toolExecutionNotifications": execution, "toolConfigurationNotifications": configuration,
	}
}

// buildSARIFMessage escapes the characters of text that SARIF parses as a link or a placeholder.
func buildSARIFMessage(text string) object {
	return object{"text": strings.NewReplacer("[", `\[`, "]", `\]`, `\`, `\\`, "{", "{{", "}", "}}").Replace(text)}
}

func (f *File) buildSARIFLocation(span document.Span) object {
	path := cmp.Or(f.RepositoryPath, f.Path)
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	position := f.toRegion(span)
	return object{
		"artifactLocation": object{"uri": uri.String()},
		"region": object{"startLine": position.Line, "startColumn": position.Column, "endLine": position.EndLine,
			"endColumn": position.EndColumn},
	}
}
