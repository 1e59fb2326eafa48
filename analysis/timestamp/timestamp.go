// Package timestamp parses the partial dates and times that people write.
package timestamp

import "time"

// Partial is a timestamp in which the date, the time of day and the zone are each optional.
type Partial struct {
	// wallSeconds is the date and time as written, as a Unix time in UTC.
	wallSeconds int64
	// unlistedZone is the name of a stated zone whose offset is not known.
	unlistedZone                           string
	zoneOffsetSeconds                      int32
	HasDate, HasClock, hasSeconds, hasZone bool
}

const secondsPerDay = 24 * 60 * 60

// FromTime returns the complete timestamp of instant.
func FromTime(instant time.Time) Partial {
	_, offset := instant.Zone()
	return Partial{instant.Unix() + int64(offset), "", int32(offset), true, true, true, true}
}

// WithDateOf gives a time of day the date of reference, and its zone if p has none. Any other p is returned unchanged.
func (p Partial) WithDateOf(reference Partial) Partial {
	if p.HasDate || !p.HasClock || !reference.HasDate {
		return p
	}
	p.wallSeconds, p.HasDate = p.wallSeconds+reference.wallSeconds/secondsPerDay*secondsPerDay, true
	// 23:50 in a handoff that was written at 00:10 is on the previous day.
	if reference.HasClock && p.wallSeconds-reference.wallSeconds > secondsPerDay*3/4 {
		p.wallSeconds -= secondsPerDay
	}
	if !p.hasZone && p.unlistedZone == "" {
		p.zoneOffsetSeconds, p.hasZone, p.unlistedZone = reference.zoneOffsetSeconds, reference.hasZone, reference.unlistedZone
	}
	return p
}

// HasSameDate reports whether p and other have the same date as written.
func (p Partial) HasSameDate(other Partial) bool {
	return p.wallSeconds/secondsPerDay == other.wallSeconds/secondsPerDay
}

// HasUnknownZone reports whether p states a zone that is neither listed nor the abbreviation that location has at that time.
func (p Partial) HasUnknownZone(location *time.Location) bool {
	if p.unlistedZone == "" {
		return false
	}
	earliest, _ := p.rangeIn(location)
	localName, _ := earliest.Zone()
	return localName != p.unlistedZone
}

// Range returns the interval that a timestamp with a date covers. One with no zone is in location, and one with an unknown zone in any.
func (p Partial) Range(location *time.Location) (earliest, latest time.Time) {
	const maxOffsetSeconds, minOffsetSeconds = 14 * 60 * 60, -12 * 60 * 60
	switch {
	case p.hasZone:
		return p.rangeIn(time.FixedZone("", int(p.zoneOffsetSeconds)))
	case p.HasUnknownZone(location):
		earliest, _ = p.rangeIn(time.FixedZone("", maxOffsetSeconds))
		_, latest = p.rangeIn(time.FixedZone("", minOffsetSeconds))
		return earliest, latest
	}
	return p.rangeIn(location)
}

func (p Partial) rangeIn(location *time.Location) (earliest, latest time.Time) {
	t := time.Unix(p.wallSeconds, 0).UTC()
	earliest = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, location)
	switch {
	case p.hasSeconds:
		return earliest, earliest.Add(time.Second)
	case p.HasClock:
		return earliest, earliest.Add(time.Minute)
	}
	return earliest, earliest.AddDate(0, 0, 1)
}
