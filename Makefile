.DEFAULT_GOAL := build
.PHONY: build test lint bench help

include plugins/plugins.mk

build: ## build bin/spanseal
	go build -o bin/spanseal ./cmd/spanseal

test: ## run the tests
	go test ./...

lint: ## run the linters
	golangci-lint run ./...
	cd host/bench && golangci-lint run ./...

# BENCH=Calls narrows it. Each benchmark prints its own table.
BENCH := .
bench: ## measure every figure in docs/performance.md
	cd host/bench && go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 0 .

help: ## list the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16
