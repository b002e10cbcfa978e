package ui

import (
	"hush/ui/kit"
	"hush/ui/manage"
)

// panes returns the window's panes in the order of their numbers.
func panes(desk *manage.Desk) []kit.Pane {
	return desk.Panes()
}
