package ui

import (
	"os"

	"golang.org/x/sys/windows"
)

func discardTyped(keyboard *os.File) {
	_ = windows.FlushConsoleInputBuffer(windows.Handle(keyboard.Fd()))
}
