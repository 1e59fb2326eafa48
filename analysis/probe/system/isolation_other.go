//go:build !linux

package system

import "handoff/analysis/fact"

// measureIsolation reports no isolation, because only Linux has namespaces.
func measureIsolation(string) fact.IsolationInfo { return fact.IsolationInfo{} }
