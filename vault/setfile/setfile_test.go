package setfile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hush/vault/identity"
)

type fixture struct {
	testing.TB
	owner  *identity.Identity
	header *Header
	key    *Key
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{TB: t, owner: must(identity.Generate())}
	var err error
	if f.header, f.key, err = Create("shop", "lead", f.owner); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fixture) line(name string, kind Kind, value string, earlier ...*Line) *Line {
	line := Line{Name: name, Kind: kind, At: time.Now(), By: "lead"}
	line.Succeed(earlier...)
	return must(f.key.Seal(line, value))
}

func (f *fixture) file(lines ...*Line) *File {
	return New(f.header, append(lines, f.line(About, Normal, "")))
}

// revise returns the fixture one generation on.
func (f *fixture) revise(members ...Member) *fixture {
	header, key, err := Revise([]*Header{f.header}, append([]*Key{f.key}, f.header.Retired(f.key)...), "shop", members, f.owner)
	if err != nil {
		f.Fatal(err)
	}
	return &fixture{f.TB, f.owner, header, key}
}

func (f *fixture) with(member Member) *fixture {
	return f.revise(append(slices.Clone(f.header.Members), member)...)
}

func stranger(name string) Member { return Member{Name: name, Key: must(identity.Generate()).Public()} }

func TestEveryByteIsAuthenticated(t *testing.T) {
	f := newFixture(t)
	f = f.with(stranger("leaver"))
	f = f.revise(f.header.Members[0])
	line := Line{Name: "A", Kind: Secret, At: time.Now(), By: "lead", Hosts: []string{"a.example"}, Note: "a note", Rotate: "leaver"}
	line.Succeed(f.line("A", Secret, ""))
	data := f.file(must(f.key.Seal(line, "FAKE-a"))).Bytes()
	opens := func(data []byte) bool {
		file, err := Parse(data)
		return err == nil && !slices.ContainsFunc(file.Lines, func(line *Line) bool {
			_, err := f.key.Open(line)
			return err != nil
		})
	}
	if !opens(data) {
		t.Fatal("the file as written does not open")
	}
	for i := range data {
		flipped := slices.Clone(data)
		if flipped[i] ^= 1; opens(flipped) {
			t.Errorf("byte %d can be changed", i)
		}
		inside := i > 0 && data[i] != '\n' && data[i-1] != '\n'
		if inside && i%3 == 0 && opens(slices.Insert(slices.Clone(data), i, '\r')) {
			t.Errorf("a carriage return can be put before byte %d", i)
		}
	}
}

func TestALineOpensOnlyInItsOwnSet(t *testing.T) {
	f := newFixture(t)
	elsewhere := must(newKey(randomID(longID), f.key.secret))
	if _, err := elsewhere.Open(f.line("A", Secret, "FAKE-a")); err == nil {
		t.Error("the same key opens the line in another set")
	}
}

func TestSealRefusesWhatParseWould(t *testing.T) {
	f := newFixture(t)
	for why, change := range map[string]func(*Line){
		"name":    func(l *Line) { l.Name = "A\nB" },
		"kind":    func(l *Line) { l.Kind = Normal },
		"by":      func(l *Line) { l.By = "" },
		"at":      func(l *Line) { l.At = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC) },
		"hosts":   func(l *Line) { l.Hosts = []string{"a\nb"} },
		"note":    func(l *Line) { l.Note = strings.Repeat("n", MaxNote+1) },
		"version": func(l *Line) { l.Version = "1" },
	} {
		line := *f.line("A", Secret, "")
		change(&line)
		if _, err := f.key.Seal(line, "FAKE-a"); err == nil {
			t.Errorf("a bad %s was sealed", why)
		}
	}
}

func TestHeadersThatAreSignedAndStillWrong(t *testing.T) {
	f := newFixture(t)
	lead, other := f.header.Members[0], f.with(stranger("other")).header.Members[1]
	for why, change := range map[string]func(*Header){
		"a name twice": func(h *Header) { h.Members = []Member{lead, {"LEAD", other.Key, false, other.wrapped}} },
		"a key twice":  func(h *Header) { h.Members = []Member{lead, {"again", lead.Key, false, lead.wrapped}} },
		"a signer not admin": func(h *Header) {
			h.Members = []Member{{"lead", lead.Key, false, lead.wrapped}, {"other", other.Key, true, other.wrapped}}
		},
		"a path for a name":    func(h *Header) { h.Name = "../shop" },
		"a path for an id":     func(h *Header) { h.SetID = "../" + h.SetID[3:] },
		"generation 0":         func(h *Header) { h.Generation = 0 },
		"a huge generation":    func(h *Header) { h.Generation = maxGeneration + 1 },
		"too many ancestors":   func(h *Header) { h.ancestors = slices.Repeat([]string{h.ID}, maxAncestors+1) },
		"an escape for a name": func(h *Header) { h.Members = []Member{lead, {"a\x1b[2J", other.Key, false, other.wrapped}} },
	} {
		header := *f.header
		change(&header)
		if _, err := header.sign(f.owner); err == nil {
			t.Errorf("a header with %s is read", why)
		}
	}
	header := *f.header
	header.KeyID = randomID(shortID)
	if _, err := must(header.sign(f.owner)).Unwrap(f.owner); err == nil {
		t.Error("a key that the header does not name is unwrapped")
	}
}

func TestLimitsOfAMerge(t *testing.T) {
	f := newFixture(t)
	var lines []*Line
	headers := f.file()
	for i := range maxPerName + 1 {
		lines = append(lines, f.line("A", Secret, ""))
		header := *f.header
		header.Generation += i
		headers.Headers = append(headers.Headers, must(header.sign(f.owner)))
	}
	if _, err := Parse(f.file(lines[1:]...).Bytes()); err != nil {
		t.Error(err)
	}
	for _, data := range [][]byte{f.file(lines...).Bytes(), headers.Bytes()} {
		if _, err := Parse(data); err == nil || !strings.Contains(err.Error(), "too many") {
			t.Errorf("got %v", err)
		}
	}
}

func TestLongHistoriesStayWithinTheFormat(t *testing.T) {
	first := newFixture(t)
	f, guest := first, stranger("guest")
	guest.Admin = true
	for range maxAncestors + 2 {
		f = f.with(guest)
		f = f.revise(f.header.Members[0])
	}
	if !f.header.Follows(first.header) || !first.header.Vouches(f.header) || len(f.header.Retired(f.key)) != maxRetired {
		t.Error("the last header does not lead on from the first")
	}
	line := f.line("A", Secret, "")
	for range 2 * maxReplaces {
		next := f.line("A", Secret, "", line)
		if !next.Follows(line) {
			t.Fatal("a line does not follow the one before")
		}
		line = next
	}
}

func TestOnlyALiveLineReplacesAnother(t *testing.T) {
	old := newFixture(t).with(stranger("leaver"))
	f := old.revise(old.header.Members[0])
	base := old.line("A", Secret, "FAKE-a")
	resealed := must(f.key.Seal(*base, "FAKE-a"))
	a, b := *f.line("A", Secret, ""), *f.line("A", Secret, "")
	a.Replaces, b.Replaces = []string{b.Version}, []string{a.Version}
	for why, c := range map[string]struct {
		lines []*Line
		stand int
	}{
		"sealed anew":          {[]*Line{base, resealed}, 1},
		"replaced":             {[]*Line{base, resealed, f.line("A", Deleted, "", base)}, 1},
		"under a retired key":  {[]*Line{resealed, old.line("A", Deleted, "", base)}, 2},
		"replaced in a circle": {[]*Line{must(f.key.Seal(a, "")), must(f.key.Seal(b, ""))}, 2},
	} {
		if got := len(f.file(c.lines...).Standing(f.header).Named("A")); got != c.stand {
			t.Errorf("%s: %d lines stand, want %d", why, got, c.stand)
		}
	}
}

// A union can keep any line that either branch ever had, in any order and any
// number of times. What stands is the last version on each branch that changed it.
func TestAnyUnionOfTwoHistoriesInAnyOrder(t *testing.T) {
	f := newFixture(t)
	later := f.with(stranger("teammate"))
	names := []string{"0", "A", "A-", "A.B", "AB", "_", "a"}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		rows := []string{f.header.text, later.header.text, "", "=======", "<<<<<<< ours", "||||||| base", ">>>>>>> theirs"}
		grow := func(file *File) *File {
			for range random.IntN(10) {
				name := names[random.IntN(len(names))]
				line := f.line(name, []Kind{Secret, Plain, Deleted}[random.IntN(3)], "", file.Named(name)...)
				rows, file = append(rows, slices.Repeat([]string{line.text}, random.IntN(3))...), file.With(line)
			}
			return file
		}
		base := grow(f.file())
		branches := slices.Concat(grow(base).Lines, grow(base).Lines)
		changed := slices.DeleteFunc(slices.Clone(branches), func(line *Line) bool { return slices.Contains(base.Lines, line) })
		for _, line := range branches {
			rows = append(rows, line.text)
		}
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		file, err := Parse([]byte(strings.Join(rows, []string{"\n", "\r\n"}[seed%2])))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		got, want := file.Standing(file.Heads()...).Bytes(), New(later.header, base.With(changed...).Lines).Bytes()
		if !bytes.Equal(got, want) {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, got, want)
		}
	}
}

func TestAKeyIsNeverFormatted(t *testing.T) {
	key := newFixture(t).key
	if got := fmt.Sprintf("%v %+v", key, key); got != "set key "+key.ID+" set key "+key.ID {
		t.Errorf("got %q", got)
	}
}

// Whatever parses is written back as something that parses to the same, and an
// error quotes nothing.
func FuzzParse(f *testing.F) {
	for _, path := range must(filepath.Glob("../testdata/v*/*/*.hush")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Add([]byte("PASSWORD=FAKE-quoted\n"))
	key := newFixture(f).key
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(data)
		if err != nil {
			if strings.Contains(err.Error(), "FAKE") || len(err.Error()) > 100 {
				t.Fatalf("the error quotes the file: %v", err)
			}
			return
		}
		again, err := Parse(file.Bytes())
		if err != nil || !bytes.Equal(again.Bytes(), file.Bytes()) {
			t.Fatalf("it does not read back: %v", err)
		}
		if _, err := Parse(Merge(&File{}, file, again.In(Format2)).Bytes()); err != nil {
			t.Fatalf("merged with itself, it does not read back: %v", err)
		}
		heads := file.Heads()
		if len(file.Standing(heads...).Named(About)) == 0 {
			t.Fatal("nothing stands for the set")
		}
		// A line that could not be sealed anew would block a member's removal.
		for _, line := range file.Lines {
			if _, err := key.Seal(*line, ""); err != nil && !line.Absent() {
				t.Fatal(err)
			}
		}
	})
}

func TestOneMemberTooManyIsRefused(t *testing.T) {
	f := newFixture(t)
	header := *f.header
	for i := range MaxMembers {
		member := stranger(fmt.Sprint("member", i))
		member.wrapped = header.Members[0].wrapped
		header.Members = append(header.Members, member)
	}
	if _, err := header.sign(f.owner); err == nil {
		t.Error("the header is read")
	}
	header.Members = header.Members[:MaxMembers]
	must(header.sign(f.owner))
}
