package ui

import (
	"hush/ui/activity"
	"hush/ui/check"
	"hush/ui/kit"
	"hush/ui/manage"
	"hush/ui/requests"
)

// panes returns the window's panes in the order of their numbers.
func panes(desk *manage.Desk) []kit.Pane {
	return append(desk.Panes(), requests.New(desk), activity.New(desk), check.New(desk))
}
