package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// enumValue is a flag value that must be one of choices.
type enumValue struct {
	value, typeName string
	choices         []string
}

func (c *enumValue) String() string { return c.value }
func (c *enumValue) Type() string   { return c.typeName }

func (c *enumValue) Set(value string) error {
	if !slices.Contains(c.choices, value) {
		return fmt.Errorf("valid values are %s", strings.Join(c.choices, ", "))
	}
	c.value = value
	return nil
}

// addEnumFlag adds to cmd a flag that accepts and completes one of choices.
func addEnumFlag(cmd *cobra.Command, name, typeName, defaultValue string, choices []string, usage string) *string {
	value := &enumValue{value: defaultValue, typeName: typeName, choices: choices}
	cmd.Flags().Var(value, name, usage+": "+strings.Join(choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return &value.value
}

func addOfflineFlag(cmd *cobra.Command, offline *bool) {
	cmd.Flags().BoolVar(offline, "offline", false, "disable network access; claims that need it are unknown")
}

// completeFirstArgument completes only the first argument, from listChoices.
func completeFirstArgument(listChoices func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return listChoices(), cobra.ShellCompDirectiveNoFileComp
	}
}

var completeMarkdown = cobra.FixedCompletions([]string{"md", "markdown"}, cobra.ShellCompDirectiveFilterFileExt)
