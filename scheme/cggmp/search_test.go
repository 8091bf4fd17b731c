package cggmp_test

import "github.com/tutti/tutti/scheme/internal/moduli/modulitest"

func init() { search = modulitest.Search() }
