package contract

import (
	"fmt"
	"slices"
	"strings"
)

// Catalog holds the available contracts and the settings that assign them to files. The zero value has the built-in contracts.
type Catalog struct {
	// Globs and Exclude match slash-separated paths relative to the directory of the settings file.
	Globs   []Glob
	Exclude []string
	// Template is the path of the team template, or "". Team is the contract derived from it, which is the default for handoffs.
	Template  string
	Team      *Contract
	contracts []*Contract
}

// Glob assigns Contract to the files that match Pattern.
type Glob struct {
	Pattern, Contract string
}

// All returns the built-in contracts and the team contract, if set.
func (c *Catalog) All() []*Contract {
	if c.contracts == nil {
		return loadBuiltins()
	}
	return c.contracts
}

// Names returns the name of each contract.
func (c *Catalog) Names() (names []string) {
	for _, contract := range c.All() {
		names = append(names, contract.Name)
	}
	return names
}

// Lookup returns the contract called name, ignoring case, or nil.
func (c *Catalog) Lookup(name string) *Contract {
	for _, contract := range c.All() {
		if strings.EqualFold(contract.Name, name) {
			return contract
		}
	}
	return nil
}

// SetTeam adds team to the catalog and sets Team.
func (c *Catalog) SetTeam(team *Contract) {
	c.contracts, c.Team = append(slices.Clone(c.All()), team), team
}

// AddAlias adds aliases to the full names of each section called name, in a copy of every contract.
func (c *Catalog) AddAlias(name string, aliases []string) error {
	var validNames []string
	found, normalized := false, normalizeName(name)
	c.contracts = slices.Clone(c.All())
	for i, original := range c.contracts {
		contract := *original
		contract.Sections = slices.Clone(original.Sections)
		for j, section := range original.Sections {
			validNames = append(validNames, section.Name)
			if slices.ContainsFunc(section.listNames(), func(other string) bool { return normalizeName(other) == normalized }) {
				contract.Sections[j].Names, found = slices.Concat(section.Names, aliases), true
			}
		}
		contract.resetNameIndex()
		c.contracts[i] = &contract
		if original == c.Team {
			c.Team = &contract
		}
	}
	if !found {
		return fmt.Errorf("unknown section %q; valid sections: %s", name, strings.Join(validNames, "; "))
	}
	return nil
}

// FormatDeclaration returns the comment that declares the contract called name.
func FormatDeclaration(name string) string { return "<!-- handoff: " + name + " -->" }
