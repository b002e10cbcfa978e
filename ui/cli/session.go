package cli

// session is what every command is handed.
type session struct {
	output
}

func (s *session) names(string) []string { return nil }
