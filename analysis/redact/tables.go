package redact

import "strings"

// tableHeader tracks the header of the table that consecutive lines belong to.
type tableHeader struct {
	previousLine string
	// line is the header row, or empty outside a table.
	line string
}

// advance updates the header for the next line, and reports whether that line is a rule such as "|---|---|".
func (h *tableHeader) advance(line string) (isRule bool) {
	isRule = strings.Contains(line, "-") && strings.Trim(line, "|+-: \t\r\n>") == ""
	switch {
	case isRule && h.line == "" && strings.Contains(h.previousLine, "|"):
		h.line = h.previousLine
	case !isRule && !strings.Contains(line, "|"):
		h.line = ""
	}
	h.previousLine = line
	return isRule
}

// scanTables scans each cell whose column header or preceding cell names a credential.
func (s *scanner) scanTables() {
	var header tableHeader
	var columns []name
	offset := 0
	for line := range strings.Lines(s.text) {
		previousHeader := header.line
		isRule := header.advance(line)
		if header.line != previousHeader {
			columns = columns[:0]
			forEachCell(header.line, func(_ int, cell string) { columns = append(columns, parseCellName(cell)) })
		}
		nextLine := truncate(s.text[offset+len(line):], len("| :--"))
		isHeader := header.line == "" && strings.Contains(nextLine, "--")
		if !isRule && !isHeader && (header.line != "" || strings.Contains(line, "|")) {
			s.scanRow(offset, line, columns)
		}
		offset += len(line)
	}
}

// forEachCell calls visit with the offset and the trimmed text of each cell in line.
func forEachCell(line string, visit func(offset int, cell string)) {
	row := strings.TrimPrefix(strings.TrimLeft(line, " \t>"), "|")
	offset := len(line) - len(row)
	for cell := range strings.SplitSeq(row, "|") {
		visit(offset+len(cell)-len(strings.TrimLeft(cell, " \t")), strings.TrimSpace(cell))
		offset += len(cell) + 1
	}
}

func (s *scanner) scanRow(lineOffset int, line string, columns []name) {
	var rowName name
	index, nameIndex := 0, 0
	forEachCell(line, func(offset int, cell string) {
		var column name
		if index < len(columns) {
			column = columns[index]
		}
		if offset += lineOffset; cell != "" && offset > 0 {
			s.scanCell(assignment{name: column, binding: labeled}, offset, cell)
			a := assignment{name: rowName}
			if column.hasWord("value") || index == nameIndex+1 && len(columns) == 0 && strings.Count(cell, " ") < 3 {
				a.binding = labeled
			}
			s.scanCell(a, offset, cell)
		}
		if cellName := parseCellName(cell); cellName.role != noRole && rowName.role == noRole {
			rowName, nameIndex = cellName, index
		}
		index++
	})
}

func (s *scanner) scanCell(a assignment, offset int, cell string) {
	if a.role == noRole {
		return
	}
	// A cell often holds a status or a description, so up to three plain words count only in a code span.
	if !startsWithAny(cell, "`\"'") && !containsByte(cell, isDigit) && strings.Count(cell, " ") < 3 {
		a.binding = adjacent
	}
	s.scanValue(a, offset, false)
}

// parseCellName parses a cell of a few words as a name, ignoring a trailing remark in parentheses.
func parseCellName(cell string) name {
	const maxSpaces = 3
	cell, _, _ = strings.Cut(cell, "(")
	cell = strings.Trim(cell, " `*:")
	if cell == "" || strings.Count(cell, " ") > maxSpaces || !containsOnly(cell, func(c byte) bool { return isWordByte(c) || c == ' ' }) {
		return name{}
	}
	return parseName("", cell)
}

// TableContext returns the context argument of Scan for a row of the table that has the given header row.
func TableContext(header string) string { return strings.TrimRight(header, "\r\n") + "\n|---|\n" }
