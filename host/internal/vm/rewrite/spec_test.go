package rewrite_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
)

// specCommand is a command as wast2json writes it.
type specCommand struct {
	Type       string `json:"type"`
	Line       int    `json:"line"`
	Name       string `json:"name"`
	As         string `json:"as"`
	Filename   string `json:"filename"`
	ModuleType string `json:"module_type"`
	Text       string `json:"text"`
	Action     struct {
		Type   string      `json:"type"`
		Module string      `json:"module"`
		Field  string      `json:"field"`
		Args   []specValue `json:"args"`
	} `json:"action"`
	Expected []specValue `json:"expected"`
}

type specValue struct {
	Type     string `json:"type"`
	LaneType string `json:"lane_type"`
	Value    any    `json:"value"`
}

// words returns the value as the engine passes it. Where the specification
// allows a choice of NaNs, only the positive canonical one will do.
func (v specValue) words() []uint64 {
	number := func(kind string, value any) uint64 {
		text := value.(string)
		if strings.HasPrefix(text, "nan:") {
			return map[string]uint64{"f32": 0x7fc00000, "f64": 0x7ff8000000000000}[kind]
		}
		n, _ := strconv.ParseUint(text, 10, 64) // null is 0
		if signed, err := strconv.ParseInt(text, 10, 64); err == nil && signed < 0 {
			n = uint64(signed)
			if kind == "i32" {
				n &= math.MaxUint32
			}
		}
		if kind == "externref" && text != "null" {
			n++
		}
		return n
	}
	lanes, isVector := v.Value.([]any)
	if !isVector {
		return []uint64{number(v.Type, v.Value)}
	}
	words, width := make([]uint64, 2), 128/len(lanes)
	for i, lane := range lanes {
		words[i*width/64] |= number(v.LaneType, lane) << (i * width % 64)
	}
	return words
}

func specDir(t testing.TB) string {
	return filepath.Join(testkit.ModuleDir(t, "github.com/tetratelabs/wazero"), "internal", "integration_test", "spectest")
}

func TestSpecification(t *testing.T) {
	root := specDir(t)
	for version, features := range map[string]api.CoreFeatures{
		"v1": api.CoreFeaturesV1,
		"v2": api.CoreFeaturesV2,
		// The engine is given neither exceptions nor tail calls.
		"exception-handling": api.CoreFeaturesV2,
		"tail-call":          api.CoreFeaturesV2,
		"extended-const":     api.CoreFeaturesV2 | experimental.CoreFeaturesExtendedConst,
	} {
		dir := filepath.Join(root, version, "testdata")
		scripts, _ := filepath.Glob(filepath.Join(dir, "*.json"))
		if len(scripts) == 0 {
			t.Fatalf("no scripts in %s", dir)
		}
		tally := map[string]int{}
		for _, path := range scripts {
			var script struct {
				Commands []specCommand `json:"commands"`
			}
			if err := json.Unmarshal(readFile(t, path), &script); err != nil {
				t.Fatal(err)
			}
			name := version + "/" + strings.TrimSuffix(filepath.Base(path), ".json")
			for engine, config := range engines {
				t.Run(name+"/"+engine, func(t *testing.T) {
					s := specScript{machine: newMachine(t, config.WithCoreFeatures(features)), dir: dir, modules: map[string]api.Module{}}
					s.meter.Slice = 50 // so that refills happen everywhere
					if _, err := s.instantiate(readFile(t, filepath.Join(root, "testdata", "spectest.wasm")), "spectest"); err != nil {
						t.Fatal(err)
					}
					s.run(name, script.Commands, tally)
				})
			}
		}
		t.Logf("%s, on both engines together: %v", version, tally)
	}
}

type specScript struct {
	*machine
	dir     string
	modules map[string]api.Module // the latest is under ""
}

// otherFeatures has the lines of each script whose modules need a feature that is refused.
var otherFeatures = map[string]struct {
	from, to int
	feature  string
}{
	"exception-handling/tag":       {30, 59, "garbage collection"},
	"exception-handling/try_table": {420, 495, "typed function references"},
}

func (s specScript) run(name string, commands []specCommand, tally map[string]int) {
	for i, c := range commands {
		place := fmt.Sprintf("%s:%d", name, c.Line)
		switch lines, listed := otherFeatures[name]; {
		case listed && lines.from <= c.Line && c.Line <= lines.to:
			tally["other feature"]++
			if c.Filename != "" {
				if _, _, err := s.compile(readFile(s.t, filepath.Join(s.dir, c.Filename))); !strings.Contains(fmt.Sprint(err), lines.feature) {
					s.t.Errorf("%s: got %v, want a refusal of %s", place, err, lines.feature)
				}
			}
		case c.ModuleType == "text":
			tally["text format"]++
		case c.Type == "assert_uninstantiable" && c.Text == "out of bounds table access":
			// wazero chooses to ignore an element segment that does not fit, rewritten
			// or not. Later commands look at what the module did before that.
			tally["segment out of bounds"]++
			if _, err := s.instantiate(readFile(s.t, filepath.Join(s.dir, c.Filename)), ""); err != nil {
				s.t.Errorf("%s: wazero now refuses this, so stop skipping it: %v", place, err)
			}
		default:
			tally["run"]++
			if err := s.command(c, registeredAs(c, commands[i+1:])); err != nil {
				s.t.Errorf("%s: %s: %v", place, c.Type, err)
			}
		}
	}
}

// registeredAs looks ahead, because wazero names a module as it instantiates it.
func registeredAs(c specCommand, rest []specCommand) string {
	if c.Type == "module" && len(rest) > 0 && rest[0].Type == "register" {
		return rest[0].As
	}
	return ""
}

func (s specScript) command(c specCommand, as string) error {
	switch c.Type {
	case "register":
		return nil
	case "module":
		module, err := s.instantiate(readFile(s.t, filepath.Join(s.dir, c.Filename)), as)
		s.modules[""], s.modules[c.Name] = module, module
		return err
	case "assert_malformed", "assert_invalid":
		if _, _, err := s.compile(readFile(s.t, filepath.Join(s.dir, c.Filename))); err == nil {
			return errors.New("accepted in spite of: " + c.Text)
		}
		return nil
	case "assert_unlinkable", "assert_uninstantiable":
		if _, err := s.instantiate(readFile(s.t, filepath.Join(s.dir, c.Filename)), ""); err == nil {
			return errors.New("instantiated in spite of: " + c.Text)
		}
		return nil
	}

	got, err := s.act(c)
	switch c.Type {
	case "action":
		return err
	case "assert_exhaustion":
		if !errors.Is(err, rewrite.ErrStackOverflow) {
			return fmt.Errorf("got %v, want the meter's stack overflow", fmt.Sprint(err))
		}
		return nil
	case "assert_exception":
		if !errors.Is(err, rewrite.ErrUncaught) {
			return fmt.Errorf("got %v, want an uncaught exception", fmt.Sprint(err))
		}
		return nil
	case "assert_trap":
		if want := trapMessage(c.Text); err == nil || !strings.Contains(err.Error(), want) {
			return fmt.Errorf("got %v, want %s", fmt.Sprint(err), want)
		}
		return nil
	case "assert_return":
		if err != nil {
			return err
		}
		if c.Action.Field == "f64x2_neg_canon" {
			got[0] ^= 1 << 63 // neg is no arithmetic, and must flip the sign of a NaN
		}
		return compareResults(got, c.Expected)
	}
	return errors.New("unknown command")
}

func (s specScript) act(c specCommand) ([]uint64, error) {
	module := s.modules[c.Action.Module]
	if module == nil {
		return nil, errors.New("no module")
	}
	if c.Action.Type == "get" {
		return []uint64{module.ExportedGlobal(c.Action.Field).Get()}, nil
	}
	var args []uint64
	for _, arg := range c.Action.Args {
		args = append(args, arg.words()...)
	}
	if chain, ok := module.ExportedGlobal(rewrite.ChainExport).(api.MutableGlobal); ok {
		chain.Set(0) // a trap may have ended the last call
	}
	return s.invoke(module.ExportedFunction(c.Action.Field), math.MaxUint64, args...)
}

func compareResults(got []uint64, expected []specValue) error {
	var want []uint64
	for _, value := range expected {
		if at := len(want); at < len(got) && strings.HasSuffix(value.Type, "32") {
			got[at] &= math.MaxUint32
		}
		want = append(want, value.words()...)
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("got %x, want %x", got, want)
	}
	return nil
}

// trapMessage turns the specification's wording into wazero's.
func trapMessage(text string) string {
	switch {
	case strings.HasPrefix(text, "undefined"), strings.HasPrefix(text, "uninitialized"), text == "out of bounds table access":
		return "invalid table access"
	case strings.HasPrefix(text, "indirect call"):
		return "indirect call type mismatch"
	}
	return text
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var engines = map[string]wazero.RuntimeConfig{
	"compiler":    wazero.NewRuntimeConfig(),
	"interpreter": wazero.NewRuntimeConfigInterpreter(),
}
