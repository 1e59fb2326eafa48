package pathutil

import "testing"

func TestIsMisspelling(t *testing.T) {
	for pair, expected := range map[[2]string]bool{
		{"handler.go", "handlers.go"}: true, {"setpu.md", "setup.md"}: true, {"user-store.ts", "userStore.ts"}: true,
		{"ci.yml", "ci.yaml"}: true, {"App.ts", "App.tsx"}: true,
		{"a.go", "b.go"}: false, {"phase2.md", "phase3.md"}: false, {"index.js", "index.ts"}: false,
		{"australia.jpg", "austria.jpg"}: false, {".env", ".envx"}: false,
	} {
		if actual := IsMisspelling(pair[0], pair[1]); actual != expected {
			t.Errorf("IsMisspelling(%q, %q) = %t, expected %t", pair[0], pair[1], actual, expected)
		}
	}
}
