package phrase

// LoadPhrases exposes loadPhrases to the external test package.
var LoadPhrases = loadPhrases

// GetSetNames returns the names that were passed to Named.
func GetSetNames() []string { return setNames }
