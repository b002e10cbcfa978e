package sets

import "hush/vault/plaintext"

// EnvFiles returns the plaintext files in p and its packages, leaving out samples.
func (p Project) EnvFiles() []string { return plaintext.Find(p.Root(), p.Git) }
