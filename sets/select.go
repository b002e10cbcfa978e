package sets

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hush/sets/stage"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/varname"
)

// Choice is what a caller says about the values that it wants.
type Choice struct {
	// Sets replace the project's.
	Sets  []string
	Stage string
	// Inherited is a stage that an outer run was told.
	Inherited string
	// Args is the command, if there is one.
	Args []string
	// Getenv reads the caller's variables. It may be nil.
	Getenv func(string) string
}

// Select layers the sets of a choice, with the stage that it names or that its
// command is meant for. The layers hold only the names that the command is to
// get. It needs no key.
func (m *Manager) Select(p Project, choice Choice) (Layers, error) {
	chosen, err := m.FindAll(p, choice.Sets)
	if err != nil {
		return Layers{}, err
	}
	if len(choice.Sets) > 0 && choice.Stage == "" {
		return Layer(chosen), firstErr(chosen)
	}
	if len(choice.Sets) == 0 {
		chosen = m.Bound(p)
	}
	s, err := m.selection(p, chosen, len(choice.Sets) > 0)
	err = cmp.Or(firstErr(chosen), err)
	if err != nil {
		return Layers{}, err
	}
	told := stage.Canonical(choice.Stage)
	s.forPackages = told != "" && len(choice.Args) > 0 && !s.has(told) && m.packageHas(p, told)
	if len(chosen)+len(s.stages) == 0 && !s.forPackages {
		return Layers{}, m.unbound(p)
	}
	if len(choice.Sets) > 0 {
		for _, set := range chosen {
			if other := p.namedStage(set, chosen); other != "" && other != told {
				return Layers{}, problem.New(fmt.Sprintf("set %q is for stage %s, not %.80s", set.Name, other, told), "leave out the set or {}", problem.Do("--stage"))
			}
		}
	}
	layers, err := s.choose(chosen, choice)
	if err != nil || choice.Stage != "" || choice.Inherited != "" {
		return layers, err
	}
	return s.holdNewStage(layers, chosen, choice)
}

// holdNewStage keeps a commit from steering commands through a stage's set that
// it adds, where the same names in a bound set would wait for a yes.
func (s *selection) holdNewStage(layers Layers, chosen []*vault.Set, choice Choice) (Layers, error) {
	for _, set := range layers.Sets {
		if !set.Shared || set.Pinned || slices.Contains(chosen, set) {
			continue
		}
		steering := slices.DeleteFunc(Layer([]*vault.Set{set}).Names(), func(name string) bool { return !varname.Steers(name) })
		if len(steering) == 0 {
			continue
		}
		what := fmt.Sprintf("the shared set %q is new here, and sets %s, which can load code or redirect connections", set.Name, vault.Some(steering))
		if len(choice.Args) > 0 {
			return Layers{}, problem.New(what, "see who added it with `git log`; one run with {} accepts it", problem.Do("--stage", layers.Stage))
		}
		without := Layer(chosen)
		without.notices = []string{what + ": it is left out until a run names its stage"}
		return without, nil
	}
	return layers, nil
}

// choose picks the stage for a choice, and layers its sets with the chosen ones.
func (s *selection) choose(chosen []*vault.Set, choice Choice) (_ Layers, err error) {
	p := s.project
	told := stage.Canonical(cmp.Or(choice.Stage, choice.Inherited))
	if told == "" && len(s.bases) < len(chosen) {
		return Layer(chosen), nil // the binding names a stage's set
	}
	if choice.Stage != "" && told != stage.Development && !s.has(told) && !s.forPackages {
		return Layers{}, s.noSuchStage(told)
	}
	intent := stage.Detect(stage.Command{Args: choice.Args, Dir: p.Dir, Getenv: choice.Getenv, Has: s.has})
	name := told
	if name == "" {
		name, err = s.guess(intent)
		if err != nil {
			return Layers{}, err
		}
	}
	all, own := s.withStage(name)
	for _, candidate := range s.stages {
		isOpen := func(set *vault.Set) bool { return set.Name == candidate.name }
		if candidate.stage == name && candidate.expected && !slices.ContainsFunc(own, isOpen) && candidate.open() == nil {
			return Layers{}, noLongerThere(candidate.name)
		}
	}
	if len(all) == 0 && !s.forPackages {
		return Layers{}, problem.With(fmt.Errorf("%w for stage %s (%s)", ErrUnbound, name, p.Folder),
			"{} picks one of its stages: "+vault.Some(s.stageNames()), problem.Do("--stage", "NAME"))
	}
	if err := firstErr(own); err != nil {
		return Layers{}, err
	}
	layers := layer(all, own)
	if told != "" || len(own) > 0 {
		layers.Stage = name
	}
	if choice.Stage == "" && name != stage.Development && len(own) > 0 {
		layers.notices = append(layers.notices, fmt.Sprintf("stage %s, from set %s", name, vault.Some(Layers{Sets: own}.SetNames())))
	}
	if name == stage.Test || intent.Build {
		layers.withhold(own, func(secret Layered) bool { return varname.NamesMode(secret.Name) })
	}
	if len(choice.Args) > 0 {
		s.leaveToLoader(&layers, name, own)
	}
	return layers, nil
}

// packageHas reports whether a project below p has a stage, which a run in p would hand down to it.
func (m *Manager) packageHas(p Project, name string) bool {
	for _, binding := range p.bindings {
		sub, below := within(p.shared(p.Dir), binding.Folder)
		if binding.Here {
			sub, below = within(p.Dir, binding.Folder)
		}
		if !below || sub == "." || p.TooWide(p.Dir) {
			continue
		}
		inner, err := m.Project(filepath.Join(p.Dir, sub))
		if err != nil {
			continue
		}
		if s, _ := m.selection(inner, m.Bound(inner), false); name == stage.Development || s.has(name) {
			return true
		}
	}
	return false
}

func firstErr(sets []*vault.Set) error {
	for _, set := range sets {
		if set.Err != nil {
			return set.Err
		}
	}
	return nil
}

// selection is the sets of a binding or of flags, with their stages.
type selection struct {
	project Project
	bases   []*vault.Set
	stages  []stageSet
	hasFile map[string]bool
	// forPackages is true if the stage that was asked for is only a package's.
	forPackages bool
}

func (m *Manager) selection(p Project, chosen []*vault.Set, byFlag bool) (*selection, error) {
	s := &selection{project: p, hasFile: map[string]bool{}}
	var named []stageSet
	for _, set := range chosen {
		if name := p.namedStage(set, chosen); name != "" {
			named = append(named, stageSet{name, len(s.bases) - 1, set.Name, func() *vault.Set { return set }, false})
		} else {
			s.bases = append(s.bases, set)
		}
	}
	found, err := m.stageSets(p, s.bases)
	if byFlag {
		found = slices.DeleteFunc(found, func(candidate stageSet) bool { return candidate.base < 0 })
	}
	s.stages = slices.Concat(found, named)
	return s, err
}

func (s *selection) stageNames() (names []string) {
	for _, candidate := range s.stages {
		names = append(names, candidate.stage)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// has reports whether there is a set for a stage, or a file for a common one.
func (s *selection) has(name string) bool {
	if slices.ContainsFunc(s.stages, func(candidate stageSet) bool {
		return candidate.stage == name && (candidate.expected || candidate.open() != nil)
	}) {
		return true
	}
	if _, asked := s.hasFile[name]; !asked && stage.Common(name) {
		s.hasFile[name] = len(s.files(name)) > 0
	}
	return s.hasFile[name]
}

func (s *selection) files(name string) []string {
	return stage.Files(name, s.project.Dir, s.project.Root())
}

// withStage returns all the sets in their order, and those of them that are the stage's.
func (s *selection) withStage(name string) (all, own []*vault.Set) {
	all = slices.Clone(s.bases)
	if name == stage.Test && slices.ContainsFunc(all, s.project.isPersonal) && stage.LoaderIn(s.project.Root()) == stage.Next {
		all = slices.DeleteFunc(all, s.project.isPersonal)
	}
	for _, candidate := range s.stages {
		if candidate.stage != name {
			continue
		}
		set := candidate.open()
		// A restored library copy has the id of the shared set that it became, which comes first.
		if set == nil || slices.ContainsFunc(all, func(other *vault.Set) bool { return other.Path == set.Path || set.ID != "" && other.ID == set.ID }) {
			continue
		}
		at := len(all)
		if name == stage.Development {
			// Directly over its base, so that personal sets still win.
			next := slices.IndexFunc(all, func(other *vault.Set) bool {
				if candidate.base < 0 {
					return s.project.isPersonal(other)
				}
				return slices.Index(s.bases, other) > candidate.base
			})
			if next >= 0 {
				at = next
			}
		}
		all, own = slices.Insert(all, at, set), append(own, set)
	}
	return all, own
}

func (p Project) isPersonal(set *vault.Set) bool {
	return slices.ContainsFunc(p.bindings, func(binding Binding) bool { return set.ID != "" && binding.Own[personal].ID == set.ID })
}

// guess returns the stage for a command that was told none. It never picks one
// that holds a secret, but for development and test.
func (s *selection) guess(intent stage.Intent) (string, error) {
	if len(intent.Stages) == 0 {
		return stage.Development, nil
	}
	name := intent.Stages[0]
	if len(intent.Stages) > 1 && slices.ContainsFunc(intent.Stages, s.has) {
		return "", problem.New("the parts of this command are meant for different stages: "+strings.Join(intent.Stages, " and "),
			"run them one by one, or give them all {} or {}", problem.Do("--stage", name), problem.Do("--stage", intent.Stages[1]))
	}
	if name == stage.Development || name == stage.Test {
		return name, nil
	}
	_, own := s.withStage(name)
	if at := slices.IndexFunc(own, holdsSecret); at >= 0 {
		return "", problem.New(fmt.Sprintf("this command points at stage %s, and hush does not guess that it should get the secrets of set %q", name, own[at].Name),
			"say {} for that stage's values, or {} for your everyday ones", problem.Do("--stage", name), problem.Do("--stage", stage.Development))
	}
	return name, nil
}

func holdsSecret(set *vault.Set) bool {
	return slices.ContainsFunc(set.Secrets, func(secret vault.Secret) bool { return !secret.Plain && secret.Length > 0 })
}

func (s *selection) noSuchStage(name string) error {
	names := slices.DeleteFunc(s.stageNames(), func(other string) bool { return other == stage.Development || !s.has(other) })
	what := fmt.Sprintf("there is no stage %.80q here", name)
	next := "the stages are " + vault.Some(append([]string{stage.Development}, names...))
	if !stage.Common(name) {
		return problem.New(what, next)
	}
	return problem.New(what, next+"; {} makes another", problem.Do("import", ".env."+name))
}

// leaveToLoader withholds the names that the program will read from a stage's
// file, since no loader replaces a variable that is already set.
func (s *selection) leaveToLoader(layers *Layers, name string, own []*vault.Set) {
	for _, path := range s.files(name) {
		if len(own) > 0 && stage.IsEnvFile(path) {
			continue
		}
		inFile := stage.NamesIn(path)
		slices.Sort(inFile)
		left := layers.withhold(own, func(secret Layered) bool {
			_, found := slices.BinarySearch(inFile, secret.Name)
			return found && (name != stage.Development || !s.project.isPersonal(secret.Set))
		})
		if len(left) > 0 {
			layers.Stage = name
			layers.notices = append(layers.notices, fmt.Sprintf("stage %s: left %s to %s, for the program to load", name, vault.Some(left), filepath.Base(path)))
		}
	}
}

// withhold takes out the secrets that match and come from outside a stage's own sets.
func (l *Layers) withhold(own []*vault.Set, match func(Layered) bool) (names []string) {
	l.Secrets = slices.DeleteFunc(l.Secrets, func(secret Layered) bool {
		if slices.Contains(own, secret.Set) || !match(secret) {
			return false
		}
		names = append(names, secret.Name)
		return true
	})
	l.Withheld = append(l.Withheld, names...)
	return names
}
