// Package bridge lets the page call Go functions by name, with JSON both ways.
//
// A reply is {"ok": result} or {"error": {"message": ..., "field": ...}}, where
// field is present only if one argument is at fault.
package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tutti/tutti/lab/internal/fault"
)

// MaxArguments is the most JSON that a call takes. It leaves room for two
// messages of the greatest size with every character escaped.
const MaxArguments = 16 << 20

// A Method turns JSON arguments into a result.
type Method func(arguments []byte, report Report) (result any, err error)

// A Report sends an event to the page, as JSON, while its method is still running.
type Report func(event any)

// Methods is everything that one module offers.
type Methods map[string]Method

// A Caller is [Methods.Call], or a way to reach it.
type Caller func(name, arguments string) (reply string)

// Pure makes a method of a function of its arguments alone.
func Pure[Arguments, Result any](run func(Arguments) (Result, error)) Method {
	return Reporting(nil, func(_ io.Reader, arguments Arguments, _ Report) (Result, error) { return run(arguments) })
}

// Random makes a method of a function that also draws from rand.
func Random[Arguments, Result any](rand io.Reader, run func(io.Reader, Arguments) (Result, error)) Method {
	return Pure(func(arguments Arguments) (Result, error) { return run(rand, arguments) })
}

// Reporting makes a method of a slow function that draws from rand and tells of
// its progress. The page cancels it by ending the worker.
func Reporting[Arguments, Result any](rand io.Reader, run func(io.Reader, Arguments, Report) (Result, error)) Method {
	return func(encoded []byte, report Report) (any, error) {
		var arguments Arguments
		if err := Unmarshal(encoded, &arguments); err != nil {
			return nil, err
		}
		return run(rand, arguments, report)
	}
}

// Call runs a method, ignores its progress, and returns the reply.
func (m Methods) Call(name, arguments string) (reply string) {
	return m.Watch(name, arguments, func(string) {})
}

// Watch runs a method, passes on its progress, and returns the reply. It never
// panics, since that would end the module for every exhibit.
func (m Methods) Watch(name, arguments string, progress func(event string)) (reply string) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = failure(fmt.Errorf("internal error in %s: %v", name, cause))
		}
	}()
	method, known := m[name]
	if !known {
		return failure(fmt.Errorf("there is no method %.40q", name))
	}
	if len(arguments) > MaxArguments {
		return failure(fault.In(largestMember(arguments), "This is too large for the lab."))
	}
	result, err := method([]byte(arguments), func(event any) { progress(Marshal(event)) })
	if err != nil {
		return failure(err)
	}
	return `{"ok":` + Marshal(result) + "}"
}

func largestMember(object string) (largest string) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(object), &members) // without members, no field is blamed
	for name, value := range members {
		if len(value) > len(members[largest]) {
			largest = name
		}
	}
	return largest
}

func failure(err error) string {
	var field string
	if cause, ok := errors.AsType[*fault.Error](err); ok {
		field = cause.Field
	}
	reply := `{"error":{"message":` + Marshal(err.Error())
	if field != "" {
		reply += `,"field":` + Marshal(field)
	}
	return reply + "}}"
}
