// Package simulation has only tests. They run the signers' own clerks, logs and books under
// seeded faults, with a simulated network, disk and clock, and porcupine checks each history.
//
//	go test ./service/internal/simulation -run Faults -seeds 10000 -timeout 1h
//	go test ./service/internal/simulation -run Faults -first 4711 -seeds 1 -v
package simulation
