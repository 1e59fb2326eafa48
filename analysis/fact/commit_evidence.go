package fact

// Revert queries the commit of HEAD that reverted the commit SHA. The result is zero if there is none, or if the change was applied again.
type Revert struct {
	gitQuery[Commit]
	Root, SHA string
	// Since is the commit time of SHA in Unix seconds, which bounds the search.
	Since int64
}

// FilesWithID queries the files of the working tree that contain the hexadecimal ID, except ignored, binary and markdown files.
type FilesWithID struct {
	gitQuery[[]string]
	Root, ID string
}
