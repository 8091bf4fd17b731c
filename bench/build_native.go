//go:build !purego

package main

func (r row) inThisBuild() bool { return !r.purego }
