package fact

import "testing"

func TestCombine(t *testing.T) {
	known, pending, first, second := Of(struct{}{}), Meta{}, Unavailable[struct{}]("first"), Unavailable[struct{}]("second")
	for _, test := range []struct {
		inputs   []Meta
		expected Meta
	}{
		{nil, known},
		{[]Meta{known, known}, known},
		{[]Meta{known, first}, first},
		{[]Meta{first, known, second}, first},
		{[]Meta{first, pending}, pending},
		{[]Meta{pending, known}, pending},
	} {
		if actual := Combine(test.inputs...); actual != test.expected {
			t.Errorf("Combine(%v) = %v, expected %v", test.inputs, actual, test.expected)
		}
	}
}
