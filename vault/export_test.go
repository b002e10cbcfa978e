package vault

import "hush/vault/identity"

func init() { identity.WorkFactor = 4 }
