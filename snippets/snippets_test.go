package snippets

import (
	"testing"
	"time"
)

func TestFillTemplateInsertsValuesLiterally(t *testing.T) {
	actual := FillTemplate("{{a}} [TODO: x}] {{other}} [link] [TODO: y]", func(name string) (string, bool) {
		return `${1:[TODO: z]} {{a}} \`, name == "a"
	})
	expected := Text{
		Plain:   `${1:[TODO: z]} {{a}} \ [TODO: x}] {{other}} [link] [TODO: y]`,
		Snippet: `\${1:[TODO: z]\} {{a\}\} \\ ${1:[TODO: x\}]} {{other\}\} [link] ${2:[TODO: y]}`,
	}
	if actual != expected {
		t.Errorf("actual %+v\nwant %+v", actual, expected)
	}
}

func TestFillTemplateConvertsHintValueToTabStop(t *testing.T) {
	actual := FillTemplate("[TODO: x] {{a}}", func(string) (string, bool) { return FormatHint("a path"), true })
	if expected := "${1:[TODO: x]} ${2:[TODO: a path]}"; actual.Snippet != expected {
		t.Errorf("actual %s, expected %s", actual.Snippet, expected)
	}
}

func TestEscapeAndFormatFunctions(t *testing.T) {
	now := time.Unix(1e9, 0)
	for _, test := range [][2]string{
		{EscapeLine("a\x1b[31m\nb\u202e"), "a\ufffd[31m b\ufffd"},
		{EscapeMarkdown("[x](command:y) <b> -->"), `\[x\](command:y) \<b\> --\>`},
		{Quote(`say "hi”`), "“say 'hi'”"},
		{FormatCode("a`b"), "``a`b``"},
		{FormatCode("`a"), "`` `a ``"},
		{FormatFence("text", "```"), "````text\n```\n````"},
		{QuoteShell("A=b", "it's", "", "a/b", "$x"), `'A=b' 'it'\''s' '' a/b '$x'`},
		{FormatList([]string{"a", "b", "test", "d", "e"}), "a, b, test and 2 more"},
		{FormatAge(now.Add(-3*time.Hour), now), "3 hours ago"},
		{FormatShortAge(now.Add(-72*time.Hour), now), "3d ago"},
	} {
		if test[0] != test[1] {
			t.Errorf("actual %q, expected %q", test[0], test[1])
		}
	}
}
