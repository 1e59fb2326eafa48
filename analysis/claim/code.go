package claim

import (
	"handoff/analysis/document"
	"handoff/analysis/fact"
)

// CodeReference is the operand of a symbol claim. It has a Name, a Quotation or both.
type CodeReference struct {
	// Name is the last part of a qualified name, and Owner the part before it, if any.
	Name, Owner fact.CodeTerm
	// NameSpan and OwnerSpan are relative to the claim.
	NameSpan, OwnerSpan document.Span
	// Quotation is a quoted line of code.
	Quotation fact.CodeTerm
	// File is the file that the text locates the symbol in, if any.
	File string
	// IsPlainWord is true for a name that may be an ordinary word, and HasCodeSyntax for one with parentheses or "::".
	IsPlainWord, HasCodeSyntax bool
}

// Command is the operand of a target claim.
type Command struct {
	// Tool is the program that runs the target.
	Tool string
	// Directory is where it runs, relative to where the reader starts. ChainedDirectory is
	// where it runs if the directory changes of the block's earlier commands are still in effect.
	Directory, ChainedDirectory string
	// File is the build file that a flag names, and Workspace the package filter.
	File, Workspace string
	// SearchesParents is true if Tool looks for its build file above Directory too.
	SearchesParents bool
	// HasRun is true if the subcommand "run" precedes the target.
	HasRun bool
}
