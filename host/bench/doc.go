// Package bench measures spanseal beside its peers, for docs/performance.md. It
// is a module of its own, so that the product does not depend on them.
//
// Each benchmark is one topic of that page. It chooses how often to repeat its
// work, and writes its table there.
// `make bench` gives each a process of its own.
package bench
