package suggest

import "testing"

func TestHint(t *testing.T) {
	known := []string{"id", "embedding", "embeddings", "x"}
	for name, want := range map[string]string{
		"ID": "; did you mean id?", "embeding": "; did you mean embedding?", "y": "", "title": "", "": "",
	} {
		if got := Hint(name, known); got != want {
			t.Errorf("Hint(%q) = %q, want %q", name, got, want)
		}
	}
}
