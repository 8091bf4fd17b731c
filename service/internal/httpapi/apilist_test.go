package httpapi

import (
	"maps"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/testkit/apilist"
)

// The fields of requests and answers are those of package api, and listed with the library.
func TestAPIListOfTheRoutes(t *testing.T) {
	apilist.Check(t, "../../../api/routes.txt", slices.Collect(maps.Keys((&Handler{metrics: NewMetrics()}).routes())))
}
