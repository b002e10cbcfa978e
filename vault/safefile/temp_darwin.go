package safefile

import "os"

func createTemp(path string) (file *os.File, link func() error, err error) { return createNamed(path) }
