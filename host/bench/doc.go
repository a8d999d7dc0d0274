// Package bench measures spanseal beside its peers. It is a module of its own,
// so that the product does not depend on them.
package bench
