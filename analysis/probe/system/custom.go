package system

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
	"unicode"

	"handoff/analysis/fact"
	"handoff/analysis/probe/command"
	"handoff/analysis/redact"
)

const (
	probeTimeout   = 10 * time.Second
	maxProbeOutput = 4 << 10
	maxIDLength    = 256
)

func (p *Prober) runCustomProbe(ctx context.Context, q fact.CustomProbe) (fact.ProbeResult, error) {
	args, err := p.buildProbeCommand(q)
	if err != nil {
		return fact.ProbeResult{}, err
	}
	// Programs read settings and code from their working directory, so it must be outside every repository.
	dir, err := os.MkdirTemp("", "handoff-probe-")
	if err != nil {
		return fact.ProbeResult{}, err
	}
	defer os.RemoveAll(dir)

	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	output := command.LimitedBuffer{Limit: maxProbeOutput}
	cmd := command.New(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	err = cmd.Run()
	if cmd.Process != nil {
		_ = cmd.Cancel() // Kills any process that remains in the probe's process group.
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return fact.ProbeResult{}, fmt.Errorf("probe %q timed out or was cancelled (the timeout is %s)", q.Probe, probeTimeout)
	case cmd.ProcessState == nil || !cmd.ProcessState.Exited():
		if errors.Is(err, exec.ErrNotFound) {
			return fact.ProbeResult{}, fmt.Errorf("probe %q needs %s, which is not installed", q.Probe, args[0])
		}
		return fact.ProbeResult{}, fmt.Errorf("probe %q failed: %w", q.Probe, err)
	}
	if output.IsTruncated {
		// A truncated secret would not be detected, so the last partial word is removed.
		output.Bytes = append(output.Bytes[:bytes.LastIndexAny(output.Bytes, " \n")+1], "…"...)
	}
	text := strings.ToValidUTF8(strings.TrimSpace(string(output.Bytes)), "\uFFFD")
	return fact.ProbeResult{ExitCode: cmd.ProcessState.ExitCode(), Output: redact.Text(text)}, nil
}

// buildProbeCommand substitutes q.ID into the template. The id comes from a document, so it must not be a program or an option.
func (p *Prober) buildProbeCommand(q fact.CustomProbe) ([]string, error) {
	template := p.probes[q.Probe]
	switch {
	case len(template) == 0:
		return nil, fmt.Errorf("the user's settings have no probe named %q", q.Probe)
	case strings.Contains(template[0], "{id}"):
		return nil, fmt.Errorf("probe %q has {id} in its program name; move it to an argument", q.Probe)
	case q.ID == "" || len(q.ID) > maxIDLength || strings.ContainsFunc(q.ID, unicode.IsControl):
		return nil, fmt.Errorf("probe %q was not run: the id is empty, over %d bytes or contains a control character", q.Probe, maxIDLength)
	case strings.ContainsAny(q.ID[:1], "-+@/"):
		return nil, fmt.Errorf("probe %q was not run: the id %q must not start with -, +, @ or /", q.Probe, q.ID)
	}
	args := make([]string, len(template))
	for i, arg := range template {
		args[i] = strings.ReplaceAll(arg, "{id}", q.ID)
	}
	return args, nil
}
