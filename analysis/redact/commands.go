package redact

import (
	"path"
	"slices"
	"strings"
)

// passwordOption describes options whose names do not show that they take a password.
type passwordOption struct {
	// programs are program names or subcommands; a trailing "*" matches any suffix.
	programs, flags string
	// attachedOnly is set if the flag alone prompts for the password.
	attachedOnly bool
	// userSeparator separates a user name from the password in the value, if it has both.
	userSeparator string
}

var passwordOptions = []passwordOption{
	{programs: "mysql* mariadb* 7z 7za unrar", flags: "-p", attachedOnly: true},
	{programs: "sshpass login mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh twine", flags: "-p"},
	{programs: "redis-cli valkey-cli redis-benchmark", flags: "-a"},
	{programs: "sqlcmd bcp zip unzip mosquitto_* ipmitool", flags: "-P"}, //nolint:misspell // The MQTT clients have this name.
	{programs: "ldap* add-generic-password", flags: "-w"},
	{programs: "ssh-keygen", flags: "-N -P"},
	{programs: "openssl", flags: "-k pass:"},
	{programs: "curl", flags: "-u -U --user --proxy-user", userSeparator: ":"},
	{programs: "lftp", flags: "-u", userSeparator: ","},
	{programs: "xfreerdp*", flags: "/p:"},
	{programs: "smbclient rpcclient", flags: "-U --user", userSeparator: "%"},
}

// findPasswordOption returns the password option of the program at programPath, or nil.
func findPasswordOption(programPath string) *passwordOption {
	program := strings.TrimSuffix(path.Base(strings.ReplaceAll(programPath, `\`, "/")), ".exe")
	for i := range passwordOptions {
		for pattern := range strings.SplitSeq(passwordOptions[i].programs, " ") {
			if prefix, isPrefix := strings.CutSuffix(pattern, "*"); program == pattern || isPrefix && strings.HasPrefix(program, prefix) {
				return &passwordOptions[i]
			}
		}
	}
	return nil
}

// findValue returns the offset of the option's value in arg, which follows the argument previous, or -1.
func (o *passwordOption) findValue(previous, arg string) int {
	// These single-dash long options resemble a flag with an attached password.
	isLongOption := isOneOf(arg, "-print -print0 -path -prune -perm -port -parallel -pidfile") || hasAnyPrefix(arg, "-key", "-kdf")
	for flag := range strings.SplitSeq(o.flags, " ") {
		switch {
		case previous == flag && !o.attachedOnly && !strings.HasPrefix(arg, "-"):
			return 0
		case strings.HasPrefix(arg, flag+"="):
			return len(flag) + 1
		case !strings.HasPrefix(flag, "--") && len(arg) > len(flag) && strings.HasPrefix(arg, flag) && !isLongOption:
			return len(flag)
		}
	}
	return -1
}

// findPassword returns the offset of the password in the option's value, or len(value) if it has none.
func (o *passwordOption) findPassword(value string) int {
	isPortMapping := strings.Contains(value, ":") && strings.Trim(value, "0123456789:.") == ""
	if index := strings.Index(value, o.userSeparator); index >= 0 && !isPortMapping {
		return index + len(o.userSeparator)
	}
	return len(value)
}

// scanCommand scans the arguments after the word text[start:end], if that word is a program with a password option.
func (s *scanner) scanCommand(start, end int) {
	if start < s.commandEnd || !startsWithAny(s.text[end:], " \t") {
		return
	}
	option := findPasswordOption(s.text[start:end])
	for previous, offset := "", end; option != nil; {
		offset = len(s.text) - len(trimArgumentSeparator(s.text[offset:]))
		arg := s.text[offset:][:countLeading(s.text[offset:], func(c byte) bool { return c > ' ' && c != '`' })]
		s.commandEnd = offset
		if index := option.findValue(previous, arg); index >= 0 {
			valueStart, valueEnd, _ := s.parseValue(offset+index, false)
			valueStart += option.findPassword(s.text[valueStart:valueEnd])
			if valueStart == valueEnd && option.userSeparator != "" && startsWithAny(s.text[valueEnd:], ":") {
				valueStart, valueEnd, _ = s.parseValue(valueEnd+1, false) // Only the password is quoted.
			}
			s.add(valueStart, valueEnd, "password", classifyPassword(s.text[valueStart:valueEnd]))
			return
		}
		if next := findPasswordOption(strings.TrimLeft(arg, `"'`)); next != nil && !strings.HasPrefix(previous, "-") {
			option = next
		}
		// The command ends, or the program's name was a word in a sentence.
		if arg == "" || isOneOf(arg, "| || && ssh the is was are and with in to on via then") || hasAnySuffix(arg, ";", ".", ",", ":") {
			return
		}
		previous, offset = arg, offset+len(arg)
	}
}

// trimArgumentSeparator removes leading blanks and line continuations from text.
func trimArgumentSeparator(text string) string {
	for text = strings.TrimLeft(text, " \t"); hasAnyPrefix(text, "\\\n", "\\\r\n"); text = strings.TrimLeft(text, " \t") {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

// Args returns a copy of the command line args with its secrets masked.
// The bounds of each argument are known, so an option's value is masked whatever its format.
func Args(args []string) []string {
	masked := slices.Clone(args)
	var option *passwordOption
	previous := ""
	for i, arg := range args {
		arg = stripEscapes(arg)
		start := findNamedArgument(previous, arg)
		if option != nil && start < 0 {
			if start = option.findValue(previous, arg); start >= 0 {
				start += option.findPassword(arg[start:])
			}
			// The options after the password of sshpass belong to the program that it runs.
			if start >= 0 && option.userSeparator == "" {
				option = nil
			}
		}
		switch {
		case start >= 0 && !isArgumentReference(arg[start:]):
			masked[i] = Text(arg[:start]) + Mask
		case len(previous) > maxNameLength || strings.ContainsAny(arg, " |\n"):
			masked[i] = Text(arg)
		default: // The previous argument can label a single word.
			masked[i] = maskAfter(previous+" ", arg)
		}
		if next := findPasswordOption(arg); next != nil && (option == nil || !strings.HasPrefix(previous, "-")) {
			option = next
		}
		previous = arg
	}
	return masked
}

// findNamedArgument returns the offset in arg of a value whose option or variable names a credential, or -1.
func findNamedArgument(previous, arg string) int {
	isCredential := func(text string) bool {
		n := parseName("", text)
		return containsOnly(text, isWordByte) && n.isCredential() && n.role != keyRole
	}
	if variable, _, found := strings.Cut(arg, "="); found && isCredential(variable) {
		return len(variable) + 1
	}
	if strings.HasPrefix(previous, "-") && !strings.HasPrefix(arg, "--") && isCredential(previous) {
		return 0
	}
	return -1
}

// isArgumentReference is stricter than isReference, because an argument is never source code or prose.
func isArgumentReference(value string) bool {
	return value == "" || value[0] == '$' && isEnvName(strings.Trim(value, "${}")) || isPath(value) && startsWithAny(value, "/~.")
}
