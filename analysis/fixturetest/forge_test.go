package fixturetest

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
)

// startForge starts a fake forge on loopback, with the data of the script's forge commands.
func (e *environment) startForge() {
	server := forgetest.New(e.t)
	server.Setenv(e.t)
	var repo *forgetest.Repo
	changedAt := e.repo.Date.Add(-time.Hour)
	for _, command := range e.forgeCommands {
		args := slices.Concat(command[1:], []string{"", "", ""}) // Optional arguments are empty.
		if repo == nil && command[0] != "repository" {
			e.t.Fatalf("forge %s must follow forge repository", command[0])
		}
		switch command[0] {
		case "repository":
			owner, name, _ := strings.Cut(args[0], "/")
			repo = server.EnsureRepo(owner, name)
		case "pull":
			repo.SetPull(fact.PullInfo{
				Number: int(e.parseNumber(args[0])), State: fact.PullState(args[1]), HeadBranch: args[2], HeadSHA: forgetest.DeriveSHA(args[0]),
				CreatedAt: changedAt, ClosedAt: changedAt,
			})
		case "check":
			repo.SetChecks(forgetest.DeriveSHA(args[0]), forgetest.Check{Name: args[1], Outcome: fact.Outcome(args[2])})
		case "run":
			repo.SetRun(e.parseNumber(args[0]), fact.WorkflowRunInfo{Outcome: fact.Outcome(args[1]), UpdatedAt: changedAt})
		case "branch":
			repo.SetBranch(args[0], args[1])
		case "commit":
			repo.SetCommit(fact.Commit{SHA: args[0], CommittedAt: changedAt})
		case "rate-limited":
			server.SetFailureHandler(forgetest.ServeRateLimited)
		default:
			e.t.Fatalf("unknown command: forge %s", command[0])
		}
	}
}

func (e *environment) parseNumber(text string) int64 {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		e.t.Fatal(err)
	}
	return number
}
