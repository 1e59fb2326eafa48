package fswatch

import (
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"handoff/analysis/probe/files"
)

// metadata is zero for a missing file.
type metadata files.Metadata

func stat(path string) metadata  { return dropError(files.ReadMetadata(path, true)) }
func lstat(path string) metadata { return dropError(files.ReadMetadata(path, false)) }

func dropError(info files.Metadata, _ error) metadata { return metadata(info) }

// wasMoved reports whether the last change left the modification time unchanged, as a rename does.
func (m metadata) wasMoved() bool {
	return time.Duration(m.ChangeTime-m.ModTime).Abs() > 100*time.Microsecond
}

func (m metadata) exists() bool { return m != metadata{} }

func (m metadata) isSameFile(other metadata) bool {
	return m.Inode == other.Inode && m.Mode == other.Mode
}

// getStableTime returns the time after which another write gets a different ChangeTime.
// Kernels use a coarse clock for timestamps, and some file systems store whole seconds.
func (m metadata) getStableTime() time.Time {
	switch {
	case m.ChangeTime == 0:
		return time.Time{}
	case m.ChangeTime%int64(time.Second) == 0:
		return time.Unix(0, m.ChangeTime).Add(2 * time.Second)
	}
	return time.Unix(0, m.ChangeTime).Add(10 * time.Millisecond)
}

// fingerprint is an order-independent checksum of file metadata.
type fingerprint struct {
	checksum uint64
	// stableAt is the latest stable time of the files.
	stableAt time.Time
}

var getHashSeed = sync.OnceValue(maphash.MakeSeed)

func (f *fingerprint) add(m metadata) {
	f.checksum += maphash.Comparable(getHashSeed(), m)
	f.stableAt = maxTime(f.stableAt, m.getStableTime())
}

func maxTime(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// keyState records when the fingerprint of a key last changed.
type keyState struct {
	isInitialized bool
	checksum      uint64
	changedAt     time.Time
	// directories caches the listings that a HistoryKey needs.
	directories directoryCache
}

// update reports whether current differs from the previous fingerprint. The first call takes changedAt from file timestamps.
func (s *keyState) update(current fingerprint) (hasChanged bool) {
	hasChanged = s.isInitialized && current.checksum != s.checksum
	if hasChanged {
		s.markChanged(time.Now())
	}
	if hasChanged || !s.isInitialized {
		s.markChanged(current.stableAt)
	}
	s.isInitialized, s.checksum = true, current.checksum
	return hasChanged
}

// markChanged advances changedAt to timestamp. It clamps a timestamp in the future, which indicates clock skew.
func (s *keyState) markChanged(timestamp time.Time) {
	const maxClockSkew = 2 * time.Second
	if now := time.Now(); timestamp.Sub(now) > maxClockSkew {
		timestamp = now
	}
	s.changedAt = maxTime(s.changedAt, timestamp)
}

// estimateChangeTime returns an upper bound of the time at which path was last written, removed or replaced. The first poll
// of a key needs it: there is no earlier fingerprint, and the timestamps of a file show only its own changes.
func estimateChangeTime(path string) (latest time.Time) {
	// The change time of the nearest existing ancestor bounds the removal time of a missing path.
	for isNearest, child := true, ""; path != child; child, path = path, filepath.Dir(path) {
		entry, target := lstat(path), stat(path)
		if entry.exists() && !target.exists() {
			return time.Now() // A dangling symlink does not show when its target was removed.
		}
		if isNearest || entry.Mode.Type() == fs.ModeSymlink {
			latest = maxTime(latest, entry.getStableTime())
		}
		if isNearest || target.wasMoved() {
			latest = maxTime(latest, target.getStableTime())
		}
		isNearest = !entry.exists()
	}
	return latest
}

func computeFingerprint(key WatchKey, state *keyState) (result fingerprint) {
	switch key.kind {
	case targetKind:
		info := lstat(key.path)
		result.add(info)
		if info.Mode.Type() == fs.ModeSymlink {
			result.add(stat(key.path))
		}
		result.stableAt = maxTime(result.stableAt, time.Now())
	case existenceKind:
		if info := lstat(key.path); info.exists() {
			result = fingerprint{checksum: 1 + uint64(info.Mode), stableAt: info.getStableTime()}
		}
	case historyKind:
		state.directories = result.addHistory(key.path, state.directories)
	default:
		result.add(stat(key.path))
	}
	if !state.isInitialized && key.kind != targetKind {
		result.stableAt = maxTime(result.stableAt, estimateChangeTime(key.path))
	}
	return result
}

type directoryListing struct {
	metadata
	readAt         time.Time
	subdirectories []string
}

// directoryCache is keyed by absolute path.
type directoryCache map[string]directoryListing

// readDirectory returns cached if directory is unchanged. It does not follow a symlink.
func readDirectory(directory string, cached directoryListing) directoryListing {
	listing := directoryListing{metadata: lstat(directory), readAt: time.Now()}
	if listing.metadata == cached.metadata && cached.readAt.After(cached.getStableTime()) {
		return cached
	}
	if !listing.Mode.IsDir() {
		return listing
	}
	entries, _ := os.ReadDir(directory) // An unreadable directory is treated as empty.
	for _, entry := range entries {
		if entry.IsDir() {
			listing.subdirectories = append(listing.subdirectories, filepath.Join(directory, entry.Name()))
		}
	}
	return listing
}

// addHistory does not stat each ref, because git updates a ref by a rename, which changes its directory.
func (f *fingerprint) addHistory(commonDir string, previous directoryCache) directoryCache {
	for _, name := range []string{"packed-refs", "config", "shallow", "logs/refs/stash", "objects/pack"} {
		f.add(stat(filepath.Join(commonDir, name)))
	}
	current := directoryCache{}
	addDirectory := func(directory string) (subdirectories []string) {
		current[directory] = readDirectory(directory, previous[directory])
		f.add(current[directory].metadata)
		return current[directory].subdirectories
	}
	for queue := []string{filepath.Join(commonDir, "refs")}; len(queue) > 0; {
		queue = append(queue[1:], addDirectory(queue[0])...)
	}
	for _, gitDir := range append([]string{commonDir}, addDirectory(filepath.Join(commonDir, "worktrees"))...) {
		for _, name := range []string{"HEAD", "FETCH_HEAD", "gitdir", "reftable/tables.list"} {
			f.add(stat(filepath.Join(gitDir, name)))
		}
	}
	return current
}
