package main

import (
	"os/exec"
	"runtime"
)

// openBrowser asks the desktop to show a page. It may not return before the browser exits.
func openBrowser(page string) error {
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", page).Run()
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", page).Run()
	default:
		return exec.Command("xdg-open", page).Run()
	}
}
