package cli

type keyCmd struct{}

func (*keyCmd) Help() string { return "" }
