package conformance

// frostRunners is empty in the browser, whose download has no room for five
// curves: importing them would link their tables even if nothing ran them.
func frostRunners() []suiteRunner { return nil }
