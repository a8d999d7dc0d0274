# The first-party plugins, whose builds are committed so that go install works.
# Each is NAME.wasm.zst and NAME.interface, which belong in one commit.
# ONLY="lexical calc" narrows either target.

# A module's bytes depend on the compiler. Go fetches this one if need be.
PLUGINS_GO := go1.26.8
MAKEPLUGINS := go run ./host/internal/toolchain/makeplugins -go $(PLUGINS_GO)

.PHONY: plugins plugins-check

plugins: ## rebuild plugins/builds
	$(MAKEPLUGINS) $(ONLY)

plugins-check: ## fail unless plugins/builds is what the source builds
	$(MAKEPLUGINS) -check $(ONLY)
