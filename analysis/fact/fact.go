// Package fact defines the queries that the core makes about external state, and their results, as plain data. It performs no I/O.
package fact

import "time"

// State is the measurement state of a Fact.
type State uint8

// The values of State.
const (
	// Pending is not measured yet, and produces no finding.
	Pending State = iota
	// Known has a valid Value.
	Known
	// Unknown could not be measured, and has a Reason.
	Unknown
)

// Domain identifies the probe that measures a query, and determines the cache TTL of the result.
type Domain uint8

// The values of Domain. Derived queries are evaluated by running the core on other files.
const (
	Files Domain = iota
	Git
	Forge
	System
	Derived
)

// Query is a comparable value that is also its own cache key.
type Query interface {
	Domain() Domain
}

// IsRemote reports whether measuring query can use the network. Such a query is disabled offline and cannot be watched for changes.
func IsRemote(query Query) bool {
	switch query.(type) {
	case ResolveRemote:
		return false
	case CustomProbe:
		return true
	}
	return query.Domain() == Forge
}

// ResultType is embedded in a query to declare T as the type of its result.
type ResultType[T any] struct{}

func (ResultType[T]) zeroValue() (value T) { return value }

// TypedQuery is a query with a result of type T.
type TypedQuery[T any] interface {
	Query
	zeroValue() T
}

// Fact is the result of a query. Value is shared and must not be modified.
type Fact[T any] struct {
	Value T
	State State
	// Reason is the cause of an Unknown state, with the remedy if there is one.
	Reason     string
	MeasuredAt time.Time
}

// OK reports whether State is Known.
func (f Fact[T]) OK() bool { return f.State == Known }

// Result is an untyped Fact, which probes return and caches store.
type Result = Fact[any]

// NewKnown returns a known Result with value. The cache sets MeasuredAt.
func NewKnown(value any) Result { return Of(value) }

// NewUnknown returns an unknown Result with reason.
func NewUnknown(reason string) Result { return Unavailable[any](reason) }

// Source returns the current result of a query without blocking.
type Source interface {
	Lookup(Query) Result
}

// Get returns the typed result of query from source.
func Get[T any](source Source, query TypedQuery[T]) Fact[T] {
	result := source.Lookup(query)
	value, _ := result.Value.(T)
	return Fact[T]{Value: value, State: result.State, Reason: result.Reason, MeasuredAt: result.MeasuredAt}
}

// ResultMap is a Source with fixed results. A query that is not a key is pending.
type ResultMap map[Query]Result

// Lookup implements Source.
func (m ResultMap) Lookup(query Query) Result { return m[query] }

// Of returns a known fact with value.
func Of[T any](value T) Fact[T] { return Fact[T]{Value: value, State: Known} }

// Unavailable returns an unknown fact with reason.
func Unavailable[T any](reason string) Fact[T] { return Fact[T]{State: Unknown, Reason: reason} }

// IsPending reports whether the fact has not been measured yet.
func (f Fact[T]) IsPending() bool { return f.State == Pending }

// Derive returns value with the state and reason of source, the fact that it was computed from.
func Derive[T, Source any](value T, source Fact[Source]) Fact[T] {
	return Fact[T]{Value: value, State: source.State, Reason: source.Reason}
}

// PropagateFailure returns the zero T with the state and reason of source.
func PropagateFailure[T, Source any](source Fact[Source]) Fact[T] {
	return Fact[T]{State: source.State, Reason: source.Reason}
}

// Meta is a fact without its value, so that facts of different types can be combined.
type Meta = Fact[struct{}]

// Meta returns the fact's state and reason.
func (f Fact[T]) Meta() Meta { return Meta{State: f.State, Reason: f.Reason} }

// Combine returns the state of a value that needs all of inputs: pending if any is pending, else the first unknown one, else known.
func Combine(inputs ...Meta) Meta {
	combined := Meta{State: Known}
	for _, input := range inputs {
		if input.IsPending() {
			return input
		}
		if combined.OK() {
			combined = input
		}
	}
	return combined
}
