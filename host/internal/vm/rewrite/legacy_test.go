package rewrite_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// This has the parts of the generator and of the oracle for the legacy form of
// exceptions. wazero cannot run such originals, so V8 shows that the oracle is right.

// legacyGuarded is a try whose body is likely to throw.
func (g *generator) legacyGuarded(depth int) []*node {
	try := &node{op: wasm.LegacyTry}
	g.open = append(g.open, try)
	try.body = slices.Concat(g.statements(depth), g.laterStatement(depth))
	if g.draw(2) == 0 {
		try.body = slices.Concat(try.body, g.value(0), leaf(wasm.Throw, g.draw(2)))
	}
	g.endTry(try, depth)
	g.open = g.open[:len(g.open)-1]
	return []*node{try}
}

// endTry gives the innermost open try a delegate, or any clauses.
func (g *generator) endTry(try *node, depth int) {
	if g.draw(3) == 0 {
		try.clauses = leaf(wasm.Delegate, g.draw(len(g.open)-1))
		return
	}
	for range g.draw(3) {
		try.clauses = append(try.clauses, leaf(wasm.LegacyCatch, g.draw(2))...)
	}
	if g.draw(2) == 0 {
		try.clauses = append(try.clauses, leaf(wasm.LegacyCatchAll, 0)...)
	}
	for _, clause := range try.clauses {
		try.openClause = clause
		if clause.arg == 1 {
			clause.body = leaf(wasm.LocalSet, g.anyLocal())
		}
		clause.body = slices.Concat(clause.body, g.statements(depth), g.laterStatement(depth))
		if depth > 0 {
			clause.body = append(clause.body, g.legacyGuarded(depth-1)...)
		}
		if g.draw(2) == 0 {
			clause.body = append(clause.body, g.rethrow()...)
		}
		if try.results > 0 {
			clause.body = append(clause.body, g.value(0)...)
		}
	}
}

// rethrow names any open clause. Without one it is a plain throw.
func (g *generator) rethrow() []*node {
	var depths []int
	for i, n := range g.open {
		if n != nil && n.openClause != nil {
			depths = append(depths, len(g.open)-1-i)
		}
	}
	if depths == nil {
		return leaf(wasm.Throw, 0)
	}
	depth := depths[g.draw(len(depths))]
	g.open[len(g.open)-1-depth].openClause.targeted = true
	return leaf(wasm.Rethrow, depth)
}

func (n *node) delegates() bool { return len(n.clauses) > 0 && n.clauses[0].op == wasm.Delegate }

// runClause runs the clause of a try that takes the flying exception, if any does.
func (o *oracle) runClause(try *node, locals *frame) int {
	for _, clause := range try.clauses {
		if clause.op == wasm.LegacyCatch {
			o.spent += 100
			thrown := o.thrown[o.flying-1]
			if thrown.tag != clause.arg {
				continue
			}
			o.stack, o.spent = append(o.stack, thrown.payload...), o.spent+100*uint64(len(thrown.payload))
		}
		if clause.targeted {
			o.spent += 100
		}
		o.caught[len(o.caught)-1] = o.flying
		o.catches++
		return o.run(clause.body, locals)
	}
	return throwing
}

func TestFuelIsAPlainCountWithLegacyExceptions(t *testing.T) {
	machines, seen := bothEngines(t), map[verdict]int{}
	var caught, rethrown, delegated int
	for seed := range uint64(1000) {
		draw := rand.New(rand.NewPCG(seed, 5)).IntN
		p := generateIn(draw, dialect{legacy: true, standard: seed%3 == 0})
		o := newOracle(p, 60_000)
		if o.main(0); o.catches+o.delegations == 0 {
			continue
		}
		seen[checkProgram(t, machines, p, draw)]++
		caught, rethrown, delegated = caught+min(o.catches, 1), rethrown+min(o.rethrows, 1), delegated+min(o.delegations, 1)
	}
	t.Log(seen, caught, rethrown, delegated)
	if len(seen) < 5 || caught < 40 || rethrown < 30 || delegated < 30 {
		t.Errorf("the programs are too tame: %v, %d that catch, %d that rethrow, %d that delegate", seen, caught, rethrown, delegated)
	}
}

// inV8 returns, for each module, what a JavaScript function makes of its bytes.
func inV8(t *testing.T, function string, modules [][]byte) []string {
	var input strings.Builder
	for _, module := range modules {
		fmt.Fprintln(&input, base64.StdEncoding.EncodeToString(module))
	}
	node := exec.Command(testkit.Tool(t, "node"), "-e",
		`for (const line of fs.readFileSync(0, "utf8").trim().split("\n")) console.log((`+function+`)(Buffer.from(line, "base64")))`)
	node.Stdin = strings.NewReader(input.String())
	output, err := node.CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(lines) != len(modules) {
		t.Fatalf("%v\n%.2000s", err, output)
	}
	return lines
}

func TestTheOracleAgreesWithV8OnLegacyExceptions(t *testing.T) {
	var modules [][]byte
	var want []string
	for seed := range uint64(1000) {
		p := generateIn(rand.New(rand.NewPCG(seed, 6)).IntN, dialect{legacy: true})
		if out, _ := predict(p, 0, 60_000); out.verdict != outOfFuel && out.verdict != stackOverflow {
			modules, want = append(modules, p.encode()), append(want, fmt.Sprintf("%s %d %d", out.verdict, out.result, out.trace))
		}
	}
	const run = `bytes => {
		const {main, trace} = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports
		try {
			return ["returned", main(0) >>> 0, trace.value >>> 0].join(" ")
		} catch (thrown) {
			return thrown instanceof WebAssembly.Exception ? "uncaught 0 0" : "trapped 0 0"
		}
	}`
	for i, got := range inV8(t, run, modules) {
		if got != want[i] {
			t.Errorf("V8 gave %s, the oracle %s\n%x", got, want[i], modules[i])
		}
	}
	t.Log(len(modules), "programs")
}

func TestTypeErrorsSurviveInLegacyExceptions(t *testing.T) {
	m := newMachine(t, engines["interpreter"])
	var modules [][]byte
	for seed := range uint64(500) {
		draw := rand.New(rand.NewPCG(seed, 7)).IntN
		modules = append(modules, generateIn(draw, dialect{legacy: true}).misTyped(draw))
	}
	for i, valid := range inV8(t, "WebAssembly.validate", modules) {
		if _, _, err := m.compile(modules[i]); valid != fmt.Sprint(err == nil) {
			t.Errorf("valid in V8: %s; rewritten: %v\n%x", valid, err, modules[i])
		}
	}
}
