.DEFAULT_GOAL := build
.PHONY: build test test-bench lint cross dist bench help

include plugins/plugins.mk

build: ## build bin/spanseal
	go build -o bin/spanseal ./cmd/spanseal

test: ## run the tests
	go test ./...

# go vet fails if the root needs newer modules; go mod tidy in host/bench mends that.
test-bench: ## run the tests of host/bench, and check that its go.mod is in step
	cd host/bench && go vet . && go test .

lint: ## run the linters
	golangci-lint run ./...
	cd host/bench && golangci-lint run ./...

# Nothing runs the result, so the compiler need not optimise it.
cross: export GOFLAGS += '-gcflags=all=-N -l -dwarf=false' '-ldflags=-s -w'
cross: ## check that the command builds for macOS and Windows
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/spanseal
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/spanseal

VERSION = $(shell git describe --tags --always --dirty)
TARGETS := $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64) wheel
dist: ## build the archives, the wheel and their checksums in dist/
	rm -rf dist
	go run ./host/internal/toolchain/makedist -version '$(VERSION)' $(TARGETS)

# BENCH=Calls or BENCH='Calls|Kit' narrows it. Each topic has a process of its
# own, so that neither its heap nor its failure touches the next.
BENCH := .*
bench: SHELL := bash
bench: ## measure every figure in docs/performance.md, and write it there
	@set -o pipefail; cd host/bench && export TMPDIR=$$(mktemp -d) && trap 'rm -rf "$$TMPDIR"' EXIT && \
	go test -c -o "$$TMPDIR/bench" . || exit; \
	topics=$$("$$TMPDIR/bench" -test.list '^Benchmark($(BENCH))$$' | grep .) || { echo 'no topic is called $(BENCH)'; exit 1; }; \
	for topic in $$topics; do \
		"$$TMPDIR/bench" -test.run '^$$' -test.bench "^$$topic$$" | sed -E '/^(goos|goarch|pkg|cpu|PASS|Benchmark.*ns.op)/d' || failed=1; \
	done; exit $${failed:-0}

help: ## list the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16
