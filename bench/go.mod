module github.com/tutti/tutti/bench

go 1.26.0

require github.com/tutti/tutti v0.0.0

require golang.org/x/sys v0.51.0 // indirect

replace github.com/tutti/tutti => ../
