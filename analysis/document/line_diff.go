package document

// SelectLines returns a span for each run of lines from first to last that satisfy isSelected, without its final line ending.
func (l *Lines) SelectLines(first, last int, isSelected func(line int) bool) (spans []Span) {
	isInRun := false
	for line := first; line <= last; line++ {
		switch {
		case !isSelected(line):
			isInRun = false
		case isInRun:
			spans[len(spans)-1].End = l.Line(line).End
		default:
			spans, isInRun = append(spans, l.Line(line)), true
		}
	}
	return spans
}

// FindNewLines returns the spans of the lines that differ from the text previous. A line that has only moved is not new.
func (l *Lines) FindNewLines(previous string) []Span {
	if previous == l.Text {
		return nil
	}
	changed := FindChangedSpan(previous, l.Text)
	first, last := l.LineIndex(changed.Start), l.LineIndex(changed.End)
	start, suffixLength := min(l.Line(first).Start, changed.Start), len(l.Text)-max(l.Line(last).End, changed.End)
	replaced, isOld := NewLines(previous[start:len(previous)-suffixLength]), map[string]bool{}
	for line := range replaced.LineCount() {
		span := replaced.Line(line)
		isOld[replaced.Text[span.Start:span.End]] = true
	}
	return l.SelectLines(first, last, func(line int) bool {
		span := l.Line(line)
		return span.End > span.Start && !isOld[l.Text[span.Start:span.End]]
	})
}
