package kit

// Pane is one of the window's numbered panes. Its methods run on the window's
// goroutine, at every frame, and do no I/O.
type Pane interface {
	// Title returns the pane's name and a styled badge for its border.
	Title() (name, badge string)
	// Rows returns the pane's list. Embedding a [List] supplies it.
	Rows() Rows
	// Detail writes about the selected row and returns the panel's title and styled badge.
	Detail(sheet *Sheet) (title, badge string)
	// Keys returns the pane's part of the keymap. It wins over the window's.
	Keys() []Binding
}

// Headliner is a pane with something to say in the header.
type Headliner interface {
	// Headline returns styled text, or "".
	Headline() string
}

// QuitGuard is a pane that may have a reason not to quit.
type QuitGuard interface {
	// QuitWarning returns what quitting would stop, or "".
	QuitWarning() string
}

// Focuser is a pane that wants to know when it gains the focus.
type Focuser interface{ Focused() }

// Dialog is drawn over the panes, and the top one gets every key. It removes
// itself with [Shell.Close].
type Dialog interface {
	// View returns lines of equal width that fit the screen's size.
	View(width, height int) []string
	// Press takes a key. The mouse wheel arrives as "up" and "down".
	Press(key Key)
}

// Clicker is a dialog that takes a click on one of its lines.
type Clicker interface{ Click(line int) }
