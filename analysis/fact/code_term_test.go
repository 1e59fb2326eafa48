package fact

import "testing"

func TestRankLine(t *testing.T) {
	for line, expected := range map[string]DefinitionRank{
		"func (q *Queue) flush() error {": Declaration, "export async function flush(a) {": Declaration, "  def self.flush": Declaration,
		"pub(crate) fn flush<T>(a: T) {": Declaration, "#define flush 3": Declaration, "export const flush = () => {": Declaration,
		"  const flush = 3": PossibleDefinition, "flush = 3": PossibleDefinition, "  async flush(a: number) {": PossibleDefinition,
		"static int flush(void)": PossibleDefinition, "  public List<String> flush(int a) {": PossibleDefinition,
		"  return flush(a)": Reference, "  q.flush()": Reference, "  flush(a);": Reference, "if flush == 3 {": Reference,
	} {
		if actual := NewCodeTerm("flush").RankLine(line); actual != expected {
			t.Errorf("the rank of %q is %d, expected %d", line, actual, expected)
		}
	}
}

func TestCodeTermMatchesWholeTokens(t *testing.T) {
	for line, expected := range map[string]bool{
		`mode = "fast"`: true, "\tthis.mode='fast';": true, `mode = "faster"`: false, `old_mode = "fast"`: false, `  // mode = "fast"`: false,
	} {
		if actual := NewCodeTerm(`mode = "fast"`).Matches(line); actual != expected {
			t.Errorf("Matches(%q) is %t, expected %t", line, actual, expected)
		}
	}
}
