package fact

import "reflect"

// GetField returns the field of query with the given name and type T, or the zero value.
// Reflection covers new query types without registration.
func GetField[T any](query Query, name string) (value T) {
	if fields := reflect.ValueOf(query); fields.Kind() == reflect.Struct {
		if field := fields.FieldByName(name); field.IsValid() {
			value, _ = field.Interface().(T)
		}
	}
	return value
}
