package fixturetest

import (
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// parseScript splits each line into arguments, which may be quoted as in Go, and inlines the scripts that it includes.
func parseScript(t *testing.T, script string) (commands [][]string) {
	for line := range strings.Lines(script) {
		var arguments []string
		for rest := strings.TrimSpace(line); rest != "" && rest[0] != '#'; rest = strings.TrimSpace(rest) {
			var argument string
			if quoted, err := strconv.QuotedPrefix(rest); err == nil {
				argument, _ = strconv.Unquote(quoted)
				rest = rest[len(quoted):]
			} else {
				argument, rest, _ = strings.Cut(rest, " ")
			}
			arguments = append(arguments, argument)
		}
		if len(arguments) == 2 && arguments[0] == "include" {
			included, ok := readSections(t, "setups.txtar")[arguments[1]]
			if !ok {
				t.Fatalf("setups.txtar has no section %q", arguments[1])
			}
			commands = append(commands, parseScript(t, included)...)
		} else if len(arguments) > 0 {
			commands = append(commands, arguments)
		}
	}
	return commands
}

type scriptCommand struct {
	minArguments int
	run          func(e *environment, arguments []string)
}

// scriptCommands are described in testdata/README.md.
var scriptCommands = map[string]scriptCommand{
	"git":    {1, func(e *environment, args []string) { e.repo.RunGit(args...) }},
	"write":  {2, func(e *environment, args []string) { e.repo.WriteFile(args[0], args[1]) }},
	"remove": {1, (*environment).removePath},
	"cd":     {1, func(e *environment, args []string) { e.repo.Dir = e.repo.Path(args[0]) }},
	"commit": {2, func(e *environment, args []string) { e.commits[args[0]] = e.repo.Commit(args[1]) }},
	"label": {2, func(e *environment, args []string) {
		e.commits[args[0]] = e.repo.RunGit("rev-parse", "--verify", args[1])
	}},
	"set":   {2, (*environment).setVariable},
	"clock": {1, (*environment).changeClock},

	"process": {2, (*environment).startProcess},
	"port":    {2, (*environment).reservePort},
	"forge":   {1, func(e *environment, args []string) { e.forgeCommands = append(e.forgeCommands, args) }},
	"offline": {0, func(e *environment, _ []string) { e.offline = true }},

	"path":           {1, func(e *environment, args []string) { e.handoffPath = args[0] }},
	"save":           {0, func(e *environment, _ []string) { e.saveHandoff() }},
	"unsaved":        {0, func(e *environment, _ []string) { e.unsaved = true }},
	"template":       {1, func(e *environment, args []string) { e.template = args[0] }},
	"write-template": {2, func(e *environment, args []string) { e.repo.WriteFile(args[0], readTemplate(e.t, args[1])) }},
	"replace":        {2, (*environment).addReplacement},
	"show-fix":       {1, func(e *environment, args []string) { e.fixNumber = int(e.parseNumber(args[0])) }},
}

func (e *environment) runScript(script string) { e.runCommands(parseScript(e.t, script)) }

func (e *environment) runCommands(commands [][]string) {
	for _, line := range commands {
		command, ok := scriptCommands[line[0]]
		if !ok || len(line)-1 < command.minArguments {
			e.t.Fatalf("unknown command or too few arguments: %q", line)
		}
		var arguments []string
		for _, argument := range line[1:] {
			arguments = append(arguments, e.mustExpand(argument))
		}
		command.run(e, arguments)
	}
}

func (e *environment) setVariable(args []string) {
	delete(e.commits, args[0])
	e.variables[args[0]] = strings.Join(args[1:], "")
}

func (e *environment) removePath(args []string) {
	if err := os.RemoveAll(e.repo.Path(args[0])); err != nil {
		e.t.Fatal(err)
	}
}

// addReplacement refers to a variable by name, so that the handoff gets the value that it has at the end of the script.
func (e *environment) addReplacement(args []string) {
	e.replacements = append(e.replacements, args[0], "${"+args[1]+"}")
}

func (e *environment) changeClock(args []string) {
	if args[0] == "system" {
		e.repo.Date = time.Now().UTC()
		e.variables["date"], e.variables["time"] = e.repo.Date.Format(time.DateOnly), e.repo.Date.Format("15:04")
		e.variables["timestamp"] = e.repo.Date.Format(time.DateTime)
		return
	}
	offset, err := time.ParseDuration(args[0])
	if err != nil {
		e.t.Fatalf("clock: expected system or a duration such as -2h: %v", err)
	}
	e.repo.Date = e.repo.Date.Add(offset)
}

func (e *environment) startProcess(args []string) {
	if _, err := exec.LookPath("sleep"); err != nil {
		e.t.Skip("the process command needs a sleep executable")
	}
	process := exec.CommandContext(e.t.Context(), "sleep", "600")
	if err := process.Start(); err != nil {
		e.t.Fatal(err)
	}
	e.variables[args[0]] = strconv.Itoa(process.Process.Pid)
	switch args[1] {
	case "running":
		e.t.Cleanup(func() { _ = process.Wait() })
	case "exited":
		_ = process.Process.Kill()
		_ = process.Wait()
	default:
		e.t.Fatalf("process: invalid state %q: expected running or exited", args[1])
	}
}

func (e *environment) reservePort(args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		e.t.Fatal(err)
	}
	_, e.variables[args[0]], _ = net.SplitHostPort(listener.Addr().String())
	switch args[1] {
	case "listening":
		e.t.Cleanup(func() { listener.Close() })
	case "closed":
		listener.Close()
	default:
		e.t.Fatalf("port: invalid state %q: expected listening or closed", args[1])
	}
}
