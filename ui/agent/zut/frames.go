package zut

import "encoding/json"

// incoming is any frame of version 2 of zut's protocol that hush reads.
type incoming struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	Cwd     string          `json:"cwd"`
	Name    string          `json:"name"`
	Args    json.RawMessage `json:"args"`
	PanelID string          `json:"panel_id"`
	Key     string          `json:"key"`
	Text    string          `json:"text"`
}

// outgoing is any frame that hush writes.
type outgoing struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`

	Protocol     int             `json:"protocol_version,omitempty"`
	Name         string          `json:"name,omitempty"`
	Version      string          `json:"version,omitempty"`
	Capabilities []string        `json:"capabilities,omitempty"`
	Description  string          `json:"description,omitempty"`
	Schema       json.RawMessage `json:"schema,omitempty"`

	Content []content `json:"content,omitempty"`
	IsError bool      `json:"is_error,omitempty"`

	Action    string `json:"action,omitempty"`
	OpenPanel *view  `json:"open_panel,omitempty"`

	Panel   *view    `json:"panel,omitempty"`
	PanelID string   `json:"panel_id,omitempty"`
	Title   string   `json:"title,omitempty"`
	Lines   []string `json:"lines,omitempty"`
	Footer  string   `json:"footer,omitempty"`

	Level   string `json:"level,omitempty"`
	Message string `json:"message,omitempty"`
}

type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type view struct {
	ID     string   `json:"id"`
	Title  string   `json:"title"`
	Lines  []string `json:"lines"`
	Footer string   `json:"footer"`
}
