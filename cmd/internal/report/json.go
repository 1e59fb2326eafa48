package report

import (
	"path/filepath"

	"handoff/analysis/claim"
)

type jsonReport struct {
	Version  int           `json:"version"`
	Files    []jsonFile    `json:"files"`
	Failures []Failure     `json:"failures,omitempty"`
	Problems []jsonProblem `json:"settingsProblems,omitempty"`
}

type jsonFile struct {
	Path     string        `json:"path"`
	Contract string        `json:"contract"`
	Fixed    bool          `json:"fixed,omitempty"`
	Findings []jsonFinding `json:"findings"`
	Claims   []jsonClaim   `json:"claims"`
}

type jsonFinding struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Lowered  string `json:"lowered,omitempty"`
	region
	Related []region `json:"related,omitempty"`
}

type jsonClaim struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
	region
	Verdict string `json:"verdict"`
	Detail  string `json:"detail"`
	Past    bool   `json:"past,omitempty"`
}

type jsonProblem struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (r *Report) buildJSON() jsonReport {
	out := jsonReport{Version: 1, Files: []jsonFile{}, Failures: r.Failures}
	for _, problem := range r.Problems {
		out.Problems = append(out.Problems, jsonProblem(problem))
	}
	for _, file := range r.Files {
		out.Files = append(out.Files, jsonFile{
			Path: filepath.ToSlash(file.Path), Contract: file.Contract, Fixed: file.IsFixed, Findings: file.buildJSONFindings(),
			Claims: file.buildJSONClaims(),
		})
	}
	return out
}

func (f *File) buildJSONFindings() []jsonFinding {
	findings := make([]jsonFinding, len(f.Findings))
	for i, finding := range f.Findings {
		findings[i] = jsonFinding{
			Rule: finding.Rule, Severity: finding.Level.String(), Message: finding.Message, Lowered: finding.Lowered,
			region: f.toRegion(finding.Span),
		}
		for _, span := range finding.Related {
			findings[i].Related = append(findings[i].Related, f.toRegion(span))
		}
	}
	return findings
}

func (f *File) buildJSONClaims() []jsonClaim {
	claims := make([]jsonClaim, len(f.Claims))
	for i, verified := range f.Claims {
		claims[i] = jsonClaim{
			Kind: string(verified.Kind), Text: verified.Text, region: f.toRegion(verified.Span), Verdict: verified.Result.String(),
			Detail: verified.Detail, Past: verified.InPastText,
		}
		if verified.Result == claim.Pending {
			claims[i].Verdict, claims[i].Detail = claim.Unknown.String(), "it was not measured"
		}
	}
	return claims
}
