package webpage

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spanseal/spanseal/plugins/internal/webpage/style"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

const maxMathDepth = 100

// raisedEndings read rightly on the line, as in 1st and 2ème.
var raisedEndings = strings.Fields("st nd rd th er re e ère ème nde o a os as tm sm")

// script spells raised or lowered text so that it does not run into its base:
// 10⁶, H₂O, 2^n, V_max.
func script(words string, raised bool) string {
	isMark := !strings.ContainsFunc(words, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	switch {
	case strings.Trim(words, "0123456789+-−=(), ") == "" && raised:
		return outline.Raise(words)
	case strings.Trim(words, "0123456789+-−=(), ") == "":
		return outline.Lower(words)
	case isMark || words[0] == '[' || raised && slices.Contains(raisedEndings, strings.ToLower(words)):
		return words
	case raised:
		return "^" + group(words)
	}
	return "_" + group(words)
}

// group puts brackets round anything but a single number or name.
func group(words string) string {
	words = strings.TrimSpace(words)
	isNumber := strings.Trim(words, "0123456789.,") == ""
	isName := !strings.ContainsFunc(words, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.Is(unicode.No, r) })
	inBrackets := strings.HasPrefix(words, "(") && strings.IndexByte(words, ')') == len(words)-1
	if isNumber || isName || inBrackets || len([]rune(words)) == 1 {
		return words
	}
	return "(" + words + ")"
}

// mathTwin returns the drawing that follows an element that holds only MathML,
// as KaTeX and Wikipedia write formulas. Otherwise it returns nil.
func mathTwin(node *html.Node) *html.Node {
	if only := node.FirstChild; only == nil || only.DataAtom != atom.Math || element(only.NextSibling) != nil {
		return nil
	}
	if next := element(node.NextSibling); next != nil && style.Attribute(next, "aria-hidden") == "true" {
		return next
	}
	return nil
}

func (w *walker) math(node *html.Node) {
	words := strings.Join(strings.Fields(w.formula(node, &w.top().look, 0)), " ")
	if words != "" && isDigit(w.last) {
		words = " " + words // 2 and ½ are not 21/2
	}
	w.text(words)
}

// formula spells MathML on one line.
func (w *walker) formula(node *html.Node, look *style.Look, depth int) string {
	if depth > maxMathDepth {
		w.err = errors.New("a formula nests more than 100 deep")
		return ""
	}
	if look.Unseen() || strings.Contains(style.Attribute(node, "notation"), "strike") {
		return ""
	}
	children := elements(node)
	parts := make([]string, len(children), len(children)+3)
	for i, child := range children {
		childLook := w.sheet.Look(child, look)
		parts[i] = w.formula(child, &childLook, depth+1)
	}
	operands := parts[:cap(parts)] // those that are missing are empty
	base, first, second := group(operands[0]), strings.TrimSpace(operands[1]), strings.TrimSpace(operands[2])
	switch node.Data {
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "mspace":
		return " "
	case "mo":
		return operator(textOf(node), element(node.Parent.FirstChild) == node)
	case "mtext", "ms":
		return " " + textOf(node) + " "
	case "mfrac":
		if strings.HasPrefix(style.Attribute(node, "linethickness"), "0") && !strings.Contains(style.Attribute(node, "linethickness"), ".") {
			return base + " choose " + group(first)
		}
		return base + "/" + group(first)
	case "msup", "mover":
		return base + exponent(first)
	case "msub", "munder":
		return base + script(first, false)
	case "msubsup", "munderover":
		return base + script(first, false) + exponent(second)
	case "mmultiscripts":
		return base + "[" + strings.Join(operands[1:max(len(parts), 1)], ", ") + "]"
	case "msqrt":
		return "√" + group(joinTerms(children, parts))
	case "mroot":
		return base + "^(1/" + group(first) + ")"
	case "mfenced":
		return attributeOr(node, "open", "(") + strings.Join(parts, attributeOr(node, "separators", ",")) + attributeOr(node, "close", ")")
	case "mtable":
		return strings.Join(parts, "; ")
	case "mtr", "mlabeledtr":
		return strings.Join(parts, ", ")
	case "semantics", "maction":
		return operands[0]
	}
	if len(children) == 0 {
		return textOf(node)
	}
	return joinTerms(children, parts)
}

// exponent is script for a formula, where a raised "e" is no ending.
func exponent(words string) string {
	if slices.Contains(raisedEndings, strings.ToLower(words)) {
		return "^" + words
	}
	return script(strings.ReplaceAll(words, " ", ""), true)
}

func attributeOr(node *html.Node, name, otherwise string) string {
	if style.Has(node, name) {
		return style.Attribute(node, name)
	}
	return otherwise
}

func operator(sign string, isFirst bool) string {
	switch {
	case sign >= "\u2061" && sign <= "\u2064": // these do not show
		return " "
	case sign != "" && !isFirst && strings.Contains("=≠≈<>≤≥+-−±×÷→", sign):
		return " " + sign + " "
	}
	return sign
}

// joinTerms keeps numbers apart, and a fraction from the factor after it.
func joinTerms(nodes []*html.Node, parts []string) string {
	var text []byte
	for i, part := range parts {
		if part == "" {
			continue
		}
		if i+1 < len(parts) && isFraction(nodes[i]) && nodes[i+1].Data != "mo" && nodes[i+1].Data != "mtext" && parts[i+1] != "" {
			part = "(" + part + ")"
		}
		if len(text) > 0 && (isFraction(nodes[i]) || isDigit(part[0])) && isAlphanumeric(text[len(text)-1]) {
			text = append(text, ' ')
		}
		text = append(text, part...)
	}
	return string(text)
}

func isFraction(node *html.Node) bool { return node.Data == "mfrac" }

func isAlphanumeric(b byte) bool { return isDigit(b) || unicode.IsLetter(rune(b)) && b < 0x80 }
