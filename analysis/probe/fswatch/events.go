package fswatch

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"handoff/analysis/probe/recovery"
)

// eventSource accumulates the kernel's file events for a set of directories.
type eventSource struct {
	watcher *fsnotify.Watcher
	mu      sync.Mutex
	batch   eventBatch
}

type eventBatch struct {
	// events is keyed by absolute path.
	events        map[string]fileEvent
	hasOverflowed bool
	// err is set if the source has stopped.
	err error
}

// fileEvent merges the events of one path.
type fileEvent struct {
	receivedAt time.Time
	// isNameChange is true for a create, remove or rename, and false for a write or an attribute change.
	isNameChange bool
}

func openEventSource() (*eventSource, error) {
	// kqueue needs a descriptor per file, and on Windows a watch prevents renaming the directory's ancestors.
	if runtime.GOOS != "linux" {
		return nil, errors.New("file events are used only on Linux")
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot create a file watcher (%w); raise fs.inotify.max_user_instances", err)
	}
	source := &eventSource{watcher: watcher, batch: eventBatch{events: map[string]fileEvent{}}}
	go func() {
		err := recovery.Run(source.receiveEvents)
		source.mu.Lock()
		defer source.mu.Unlock()
		source.batch.err = err
	}()
	return source, nil
}

func (s *eventSource) receiveEvents() {
	for isOpen := true; isOpen; {
		var event fsnotify.Event
		select {
		case event, isOpen = <-s.watcher.Events:
		case _, isOpen = <-s.watcher.Errors:
		}
		s.recordEvent(event)
	}
}

// recordEvent treats a zero event as a queue overflow.
func (s *eventSource) recordEvent(event fsnotify.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if event.Name == "" {
		s.batch.hasOverflowed = true
		return
	}
	isNameChange := s.batch.events[event.Name].isNameChange || event.Has(fsnotify.Create|fsnotify.Remove|fsnotify.Rename)
	s.batch.events[event.Name] = fileEvent{receivedAt: time.Now(), isNameChange: isNameChange}
}

// takeBatch returns and clears the accumulated events.
func (s *eventSource) takeBatch() eventBatch {
	s.mu.Lock()
	defer s.mu.Unlock()
	batch := s.batch
	s.batch = eventBatch{events: map[string]fileEvent{}}
	return batch
}

// addWatch skips a missing or unreadable directory, as git does.
func (s *eventSource) addWatch(directory string) error {
	err := s.watcher.Add(directory)
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return fmt.Errorf("cannot add a file watch (%w); raise fs.inotify.max_user_watches", err)
}

// removeWatch ignores errors, because the kernel removes the watch of a deleted directory itself.
func (s *eventSource) removeWatch(directory string) { _ = s.watcher.Remove(directory) }

func (s *eventSource) close() { _ = s.watcher.Close() }
