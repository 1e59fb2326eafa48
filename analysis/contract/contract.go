// Package contract defines the conventions that a handoff can follow, and binds the blocks of a document to their sections.
package contract

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// Contract is the definition of a handoff convention. Its templates are input for snippets.FillTemplate.
type Contract struct {
	Name, Summary string
	// Title is the template of the first heading, and Preamble the template of the text before the first section.
	Title, Preamble string
	// Locations holds globs, matched at any depth, of the files that follow this contract unless they declare another.
	Locations []string
	// File is the path of a new handoff, relative to the checkout root.
	File string
	// Companion is the name of the contract of the other file in a pair.
	Companion string
	MaxLines  int `toml:"max_lines"`
	MaxChars  int `toml:"max_chars"`
	// EmptySectionTemplate is the template of the body of an empty section.
	EmptySectionTemplate string `toml:"none"`
	// Rules holds the names of the rules that apply in addition to the common rules.
	Rules  []string
	Traits []Trait
	// Fields holds the required header fields.
	Fields        []Field        `toml:"field"`
	Sections      []Section      `toml:"section"`
	ItemTemplates []ItemTemplate `toml:"shape"`
	// Hints holds the placeholders of the team template that the contract was derived from.
	Hints []string

	nameIndex func() *nameIndex
}

// Trait is a feature flag of a contract. Rules test traits and never a contract's name.
type Trait string

// The values of Trait.
const (
	// AbsolutePaths requires every path to be absolute.
	AbsolutePaths Trait = "absolute-paths"
	// Perishables requires live state to have a PERISHABLE marker, a timestamp and a recheck command.
	Perishables Trait = "perishables"
	// Numbered derives each file name from that of its predecessor, and excludes the files from git.
	Numbered Trait = "numbered"
	// Reasons requires a reason for each "none" and each skipped task.
	Reasons Trait = "reasons"
	// FullEvidence requires the revision, environment and log of each check.
	FullEvidence Trait = "full-evidence"
	// OneTime requires the file to be deleted after pickup.
	OneTime Trait = "one-time"
	// PermanentSkill marks a file that documents a procedure and has no state. Pickup never selects it.
	PermanentSkill Trait = "method"
)

// Role is the contract-independent purpose of a section.
type Role string

// The roles that code refers to. A contract file can define others.
const (
	Meta        Role = "meta"
	Goal        Role = "goal"
	Identity    Role = "identity"
	Done        Role = "done"
	Decisions   Role = "decisions"
	Settled     Role = "settled"
	Gotchas     Role = "gotchas"
	Tools       Role = "tools"
	Reading     Role = "reading"
	Tree        Role = "tree"
	Pull        Role = "pull"
	Live        Role = "live"
	Progress    Role = "progress"
	Tests       Role = "tests"
	FirstTask   Role = "first-task"
	Steps       Role = "steps"
	Resume      Role = "resume"
	Later       Role = "later"
	StopPoint   Role = "stop-point"
	Start       Role = "start"
	Lifetime    Role = "lifetime"
	Conventions Role = "conventions"
	Procedure   Role = "procedure"
)

// Section is the definition of one section of a contract.
type Section struct {
	Role Role
	// Name is the display name, and Number its prefix in a generated heading.
	Name, Number string
	// Names holds alternative full names. Aliases also bind to the section, but do not count towards contract detection.
	Names, Aliases []string
	// Body is the template of the section content.
	Body string
	// RequiresOrderedItems requires numbered or lettered items.
	RequiresOrderedItems bool `toml:"ordered"`
	// RequiresCodeBlock requires a code block.
	RequiresCodeBlock bool `toml:"literal"`
}

// Heading returns the heading text without markdown markers.
func (s *Section) Heading() string { return s.Number + s.Name }

// Field is the definition of a header field.
type Field struct {
	// Key is "time", "repository", "branch", "tree", "head", "file", "lifetime" or "companion".
	Key string
	// Labels holds the accepted labels, the default first.
	Labels []string
}

// ItemTemplate is a list item that completion offers in sections with one of Roles.
type ItemTemplate struct {
	Name  string
	Roles []Role
	Body  string
}

// HasTrait reports whether Traits contains trait.
func (c *Contract) HasTrait(trait Trait) bool { return slices.Contains(c.Traits, trait) }

//go:embed contracts/*.toml
var contractFiles embed.FS

// SkillFile is the name of the file with the PermanentSkill trait in a pair.
const SkillFile = "SKILL.md"

// The names of the fallback contracts.
const (
	FreeformName = "freeform"
	DefaultName  = "compact"
)

var loadBuiltins = sync.OnceValue(func() []*Contract {
	entries, _ := contractFiles.ReadDir("contracts")
	contracts := make([]*Contract, len(entries))
	for i, entry := range entries {
		data, _ := contractFiles.ReadFile("contracts/" + entry.Name())
		contracts[i] = new(Contract)
		if err := toml.Unmarshal(data, contracts[i]); err != nil {
			panic(fmt.Sprintf("contract %s: %v", entry.Name(), err))
		}
		contracts[i].resetNameIndex()
	}
	return contracts
})

// Freeform returns the contract with no required sections.
func Freeform() *Contract { return new(Catalog).Lookup(FreeformName) }
