package timestamp

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	datePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(20\d\d)(?:[-/.]|年|년 ?)(\d\d?)(?:[-/.]|月|월 ?)(\d\d?)(?:日|일)?` +
			`|(\d\d?)[-/.](\d\d?)[-/.](20\d\d)` +
			`|([A-Za-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (20\d\d)` +
			`|(\d\d?)(?:st|nd|rd|th)?[ -]([A-Za-z]{3,9})\.?,?[ -](20\d\d))`)
	})
	// The groups are hour, minute, second, AM or PM, zone name, offset hours and offset minutes.
	clockPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:T|[,:]? +(?:at |~|\()?)?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?: ?([AaPp])\.?[Mm]\b)?` +
			`(?: ?(?:\(?(` + zoneNamePattern + `)(?: \((?:UTC|GMT))?)?(?:([+-]\d\d?)(?::?(\d\d))?\b(?:[^:]|$))?)`)
	})
)

// zoneNamePattern matches an abbreviation, an IANA name, or words such as "Eastern", "Beijing time" and "北京时间".
const zoneNamePattern = `(?:Z|[A-Z]{1,4}T|UTC|MSK|WIB|WITA|MES?Z|utc|gmt|[bcegijkmp][sd]t|ces?t` +
	`|(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|US)/[\w/]+` +
	`|[A-Z][A-Za-z]+(?: [A-Z][a-z]+)? [Tt]ime|Eastern|Central|Mountain|Pacific)\b|[^\x00-\x7f]{2,5}(?:时间|時間|시간)`

// zoneOffsetHours has only the abbreviations that are unambiguous.
var zoneOffsetHours = map[string]int{
	"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11,
	"BRT": -3, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}

// Parse reads the date, the time of day or both at the start of text, and returns their length in bytes.
// A date whose day and month could be swapped has a length, but no value.
func Parse(text string) (parsed Partial, length int) {
	const maxLength = 64
	text = strings.ReplaceAll(text[:min(len(text), maxLength)], "\t", " ")
	if groups := datePattern().FindStringSubmatch(text); groups != nil {
		date, isValid, isAmbiguous := buildDate(groups)
		if !isValid {
			return parsed, 0
		}
		length = len(groups[0])
		if isAmbiguous {
			return parsed, length
		}
		parsed.wallSeconds, parsed.HasDate = date.Unix(), true
	}
	length += parsed.parseClock(text[length:])
	return parsed, length
}

// parseClock adds the time of day and the zone at the start of text to p, and returns their length.
func (p *Partial) parseClock(text string) (length int) {
	const maxColonOffset = 16
	if !strings.Contains(text[:min(len(text), maxColonOffset)], ":") {
		return 0
	}
	offsets := clockPattern().FindStringSubmatchIndex(text)
	if offsets == nil {
		return 0
	}
	consumeGroup := func(index int) string {
		if offsets[2*index] < 0 {
			return ""
		}
		length = max(length, offsets[2*index+1])
		return text[offsets[2*index]:offsets[2*index+1]]
	}
	hour, minute, second := parseInt(consumeGroup(1)), parseInt(consumeGroup(2)), parseInt(consumeGroup(3))
	if meridiem := strings.ToLower(consumeGroup(4)); meridiem != "" {
		hour, length = hour%12+12*strings.Count(meridiem, "p"), length+1
	}
	if hour > 23 || minute > 59 || second > 60 {
		return 0
	}
	p.wallSeconds, p.HasClock, p.hasSeconds = p.wallSeconds+int64(hour*3600+minute*60+second), true, consumeGroup(3) != ""
	zoneName := consumeGroup(5)
	// Directly after "10:00", "-11:00" is the end of a range and not an offset.
	isRange := offsets[12] == offsets[5] && text[offsets[5]] == '-' && text[0] != 'T'
	if (p.HasDate || zoneName != "") && !isRange {
		p.setZone(zoneName, consumeGroup(6), consumeGroup(7))
	} else {
		p.setZone(zoneName, "", "")
	}
	if zoneName != "" && strings.Contains(text[:length], "(") && strings.HasPrefix(text[length:], ")") {
		length++
	}
	return length
}

// setZone sets the zone from an offset, whose hours have a sign, or else from name. All may be empty.
func (p *Partial) setZone(name, offsetHours, offsetMinutes string) {
	name = strings.ToUpper(name)
	switch hours, isListed := zoneOffsetHours[name]; {
	case offsetHours != "":
		p.zoneOffsetSeconds, p.hasZone = int32(parseInt(offsetHours)*3600+parseInt(offsetHours[:1]+offsetMinutes)*60), true
	case isListed:
		p.zoneOffsetSeconds, p.hasZone = int32(hours*3600), true
	case name != "LOCAL TIME":
		p.unlistedZone = name
	}
}

// buildDate converts the groups of datePattern.
func buildDate(groups []string) (date time.Time, isValid, isAmbiguous bool) {
	var year, month, day int
	switch {
	case groups[1] != "":
		year, month, day = parseInt(groups[1]), parseInt(groups[2]), parseInt(groups[3])
	case groups[4] != "":
		day, month, year = parseInt(groups[4]), parseInt(groups[5]), parseInt(groups[6])
		if month > 12 {
			day, month = month, day
		}
		isAmbiguous = day <= 12 && day != month
	case groups[7] != "":
		year, month, day = parseInt(groups[9]), parseMonth(groups[7]), parseInt(groups[8])
	default:
		year, month, day = parseInt(groups[12]), parseMonth(groups[11]), parseInt(groups[10])
	}
	date = time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date, int(date.Month()) == month && date.Day() == day, isAmbiguous
}

// parseMonth returns the number of the month whose English name starts with prefix, or 0.
func parseMonth(prefix string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), strings.ToLower(prefix)) {
			return int(month)
		}
	}
	return 0
}

func parseInt(digits string) int {
	value, _ := strconv.Atoi(digits)
	return value
}
