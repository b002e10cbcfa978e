package command

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
)

// A marker in text is read as one. In data it is damage, which must not pass in silence.

// dataIn says what kind of data the command's stdout was, or "" if it was text to read.
func (r *Request) dataIn(stdout *binarySniffer) string {
	switch {
	case stdout.binary:
		return "binary output"
	case r.OutputFile:
		return "a file that is no log"
	case slices.ContainsFunc(r.Args, namesDumpTool):
		return "a dump"
	}
	return ""
}

// namesDumpTool also reads a shell's script, and the arguments of the likes of docker exec.
func namesDumpTool(argument string) bool {
	for word := range strings.FieldsSeq(argument) {
		switch path.Base(word) {
		case "pg_dump", "pg_dumpall", "mysqldump", "mysqlpump", "mariadb-dump", "mongodump", "mongoexport", ".dump", "dumpdata":
			return true
		}
	}
	return false
}

// A binarySniffer notes whether what passes through it has a zero byte, as text does not.
type binarySniffer struct {
	to     io.Writer
	binary bool
}

func (s *binarySniffer) Write(p []byte) (int, error) {
	s.binary = s.binary || bytes.IndexByte(p, 0) >= 0
	return s.to.Write(p)
}
