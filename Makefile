.DEFAULT_GOAL := build
.PHONY: build test lint cross bench help

include plugins/plugins.mk

build: ## build bin/spanseal
	go build -o bin/spanseal ./cmd/spanseal

test: ## run the tests
	go test ./...

lint: ## run the linters
	golangci-lint run ./...
	cd host/bench && golangci-lint run ./...

cross: ## check that the command builds for macOS and Windows
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/spanseal
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/spanseal

# BENCH=Calls narrows it. Each benchmark prints its own table.
BENCH := .
bench: ## measure every figure in docs/performance.md
	cd host/bench && go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 0 .

help: ## list the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16
