package kit

// Filter is the typing of a list's query.
type Filter struct {
	Typing bool
	input  Input
}

// Start begins typing, from the query that rows has.
func (f *Filter) Start(rows Rows) {
	f.Typing = true
	f.input.Set(rows.Query())
}

// Press takes a key if it belongs to the filter.
func (f *Filter) Press(key Key, rows Rows) bool {
	switch {
	case key.Name == "esc" && (f.Typing || rows.Query() != ""):
		f.Typing = false
		rows.Filter("")
	case !f.Typing:
		return false
	case key.Name == "enter" || key.Name == "tab":
		f.Typing = false
	case key.Name == "up" || key.Name == "down":
		rows.Move(key.Name)
	default:
		f.input.Press(key)
		rows.Filter(f.input.Value())
	}
	return true
}

// View returns the query, styled, for a border.
func (f *Filter) View(rows Rows) string {
	switch {
	case f.Typing:
		return Accent.Of("/") + f.input.View(24, true)
	case rows.Query() != "":
		return Accent.Of("/") + Plain.Of(rows.Query())
	}
	return ""
}
