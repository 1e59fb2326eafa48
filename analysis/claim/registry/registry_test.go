package registry

import (
	"reflect"
	"testing"
)

func TestEveryRegistrationIsComplete(t *testing.T) {
	if len(handlers) != len(kinds) {
		t.Errorf("%d registrations have only %d distinct kinds", len(kinds), len(handlers))
	}
	for _, registration := range kinds {
		if registration.extractor == nil || reflect.ValueOf(*registration.extractor).IsZero() {
			t.Errorf("%s has no extractor", registration.kind)
		}
		for field, value := range reflect.ValueOf(*registration.handler).Fields() {
			if value.IsNil() {
				t.Errorf("the handler of %s has no %s", registration.kind, field.Name)
			}
		}
	}
}
