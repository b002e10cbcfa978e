package deliver

// Protocol plans the stand-in for one secret, with no side effects. It returns
// nil if the secret is not of its kind or, with the reason, if it is but no
// stand-in can work for this command.
type Protocol func(secret Value, offer Offer) (standIn StandIn, unfit string)

// Offer is what a protocol is told beside the secret.
type Offer struct {
	Command Command
	// Beside are the stored values that may say where the secret goes, such as
	// DB_HOST for DB_PASSWORD. Nothing else may.
	Beside Values
}

// StandIn is a delivery under which the command never holds its secrets. Its
// terms have a [terms.Gives] for each of them.
type StandIn interface {
	Delivery
	// Secrets names the secrets that it keeps from the command: the one that it
	// was planned for, then any that go with that one.
	Secrets() []string
	// Places lists where it is known to be used, for the person to allow in advance.
	Places() []Place
}

// Place is where a secret is used. Grants record it exactly.
type Place struct {
	// Address is a host, or a database as in app@db.internal:5432/shop.
	Address string `json:"address"`
	// Server is the address that covers every database beside this one, as in app@db.internal:5432.
	Server string `json:"server,omitempty"`
	// Reading is true for a plain GET or HEAD.
	Reading bool `json:"reading,omitempty"`
	// Field says where in a request the secret goes, unless that is its usual place.
	Field string `json:"field,omitempty"`
}

// Use is one use of a stand-in, which the command has shown that it holds.
type Use struct {
	Secret Value
	Place  Place
	// Request is what the command asks for, as in "POST /v1/refunds". It holds no value.
	Request string
	// Unlisted is true if the stand-in's terms do not say that it goes to this place.
	Unlisted bool
}
