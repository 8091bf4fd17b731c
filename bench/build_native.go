//go:build !purego

package main

const builtWithPurego = false
