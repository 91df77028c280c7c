FUZZTIME ?= 10s
# The seed of the property tests; 0 draws a new one.
export RAPID_SEED ?= 1

# The linter has its own modfile, so that its dependencies are not ours.
LINT = go tool -modfile=tools/lint.mod golangci-lint

COLYSEUS = bench/peers/colyseus

.PHONY: promise web test check dist check-dist fuzz simulate bench

# The race detector is slow, so the simulator gets all its seeds, and the demo its long wars, only without it.
# The browser tests need Chromium: on the PATH, or named by DUNLIN_CHROMIUM.
test: web/node_modules
	go test ./...
	DUNLIN_SEEDS=10 go test -race -timeout 30m -skip 'TestTheWarNeverEnds|TestFleetsFightOnRealLevels' ./...
	cd web && npm test

# Rebuilds the JavaScript that Go programs embed. Commit the result.
web: web/node_modules
	cd web && npm run --silent build

# The packages of a release. PLATFORMS picks some of the six, as in PLATFORMS="linux/amd64 windows/arm64".
dist: web/node_modules
	rm -rf dist
	go run ./tools/dist $(PLATFORMS)

# Uses the packages for this machine, and a fresh clone, from outside the checkout.
# It also builds for the platform that is least like Linux, since all six take minutes.
check-dist: PLATFORMS ?= $(shell go env GOHOSTOS)/$(shell go env GOHOSTARCH) windows/arm64
check-dist: dist
	DUNLIN_DIST=dist go test -count=1 ./tools/dist

# For a release: adds what has become public to the records in compat/. See docs/compatibility.md.
promise: web/node_modules
	DUNLIN_PROMISE=1 go test -run '^TestPromised' $$(git grep -l --untracked '^func TestPromised' -- '*_test.go' | sed 's|^|./|; s|/[^/]*$$||' | sort -u)
	cd web && DUNLIN_PROMISE=1 npx vitest run test/surface

bench: $(COLYSEUS)/node_modules
	cd $(COLYSEUS) && npm run --silent build
	go run ./bench/table

simulate:
	DUNLIN_SEEDS=10000 go test -count=1 -timeout 1h -run TestSimulator ./internal/testing/e2e

check: $(COLYSEUS)/node_modules web/node_modules
	@files=$$(gofmt -l .) || exit 1; \
	if [ -n "$$files" ]; then echo "gofmt would change:"; echo "$$files"; exit 1; fi
	go vet ./...
	go mod tidy -diff
	$(LINT) run
	cd $(COLYSEUS) && npm run --silent check
	cd web && npm run --silent check

%/node_modules: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# go test fuzzes one target at a time, so list each package's and take them in turn.
# Left alone, it would spend most of a short run on minimising inputs that pass.
fuzz:
	@set -e; packages=$$(go list ./...); \
	for package in $$packages; do \
		list=$$(go test -list '^Fuzz' $$package) || { echo "$$list"; exit 1; }; \
		for target in $$(echo "$$list" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $$package; \
		done; \
	done
