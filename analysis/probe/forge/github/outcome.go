package github

import (
	"slices"
	"strings"

	"handoff/analysis/fact"
	"handoff/analysis/redact"
)

// check is a check run or a commit status.
type check struct {
	name string
	// source distinguishes checks with the same name. For each source and name, only the highest id counts.
	source string
	id     int64
	state  string
}

// selectState returns conclusion if status is "completed", and status otherwise.
func selectState(status, conclusion string) string {
	if strings.EqualFold(status, "completed") {
		return conclusion
	}
	return status
}

func parseOutcome(state string) (fact.Outcome, error) {
	switch strings.ToLower(state) {
	case "success", "neutral", "skipped":
		return fact.Passing, nil
	case "failure", "error", "timed_out", "startup_failure", "action_required":
		return fact.Failing, nil
	case "queued", "in_progress", "pending", "expected", "waiting", "requested":
		return fact.Running, nil
	case "cancelled", "stale":
		return fact.Cancelled, nil
	}
	return "", errInvalidResponse
}

func summarizeChecks(checks []check) (fact.CheckSummary, error) {
	latest := map[[2]string]check{}
	for _, c := range checks {
		if key := [2]string{c.source, c.name}; c.id >= latest[key].id {
			latest[key] = c
		}
	}
	names := map[fact.Outcome][]string{}
	for _, c := range latest {
		outcome, err := parseOutcome(c.state)
		if err != nil {
			return fact.CheckSummary{}, err
		}
		names[outcome] = append(names[outcome], c.name)
	}
	summary := fact.CheckSummary{Outcome: fact.NoChecks, Total: len(latest)}
	summary.Failing, summary.Running = normalizeNames(names[fact.Failing]), normalizeNames(names[fact.Running])
	for _, outcome := range []fact.Outcome{fact.Failing, fact.Running, fact.Cancelled, fact.Passing} {
		if len(names[outcome]) > 0 {
			summary.Outcome = outcome
			break
		}
	}
	return summary, nil
}

func normalizeNames(names []string) []string {
	for i, name := range names {
		names[i] = redact.Text(name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
