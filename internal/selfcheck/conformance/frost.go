//go:build !wasm

package conformance

func frostRunners() []suiteRunner {
	return []suiteRunner{{"rfc9591", rfc9591Files()}, {"bip445", bip445Files()}}
}
