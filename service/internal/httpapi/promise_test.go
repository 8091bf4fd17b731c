package httpapi

import (
	"maps"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/testkit/promise"
)

// The fields of requests and answers are those of package api, and listed with the library.
func TestPromisesOfTheRoutes(t *testing.T) {
	promise.Keep(t, "../../../api/routes.txt", slices.Collect(maps.Keys((&Handler{metrics: NewMetrics()}).routes())))
}
