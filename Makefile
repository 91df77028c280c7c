FUZZTIME ?= 10s
# The seed of the property tests; 0 draws a new one.
export RAPID_SEED ?= 1

# The linter has its own modfile, so that its dependencies are not ours.
LINT = go tool -modfile=tools/lint.mod golangci-lint

COLYSEUS = bench/peers/colyseus

# Each target first has tools/setup install what it needs. What it fetches is linked here.
export PATH := $(CURDIR)/bin/tools:$(PATH)
export DOTNET_NOLOGO = 1
export DOTNET_CLI_TELEMETRY_OPTOUT = 1

.PHONY: promise web test test-long test-csharp check dist check-dist fuzz simulate bench

# Two set-ups at once would fight over the package manager, and each target can keep the cores busy alone.
.NOTPARALLEL:

# The quick tests, to run before each commit.
test: web/node_modules
	@tools/setup go cc node chromium
	go test -short -count=1 ./...
	cd web && npm test

# The Go tests with all their seeds, and then with the race detector, which is too slow for so many. Then the SDK in Firefox.
test-long: web/node_modules test-csharp
	@tools/setup go cc node chromium firefox
	go test -count=1 -timeout 30m ./...
	go test -short -race -count=1 -timeout 30m ./...
	cd web && npm run test:firefox

# The C# client, on .NET and on Mono.
test-csharp:
	@tools/setup go dotnet mono
	DUNLIN_CSHARP=1 go test -count=1 -timeout 20m ./csharp

# Rebuilds the JavaScript that Go programs embed. Commit the result.
web: web/node_modules
	@tools/setup node
	cd web && npm run --silent build

# The packages of a release. PLATFORMS picks some of the six, as in PLATFORMS="linux/amd64 windows/arm64".
dist: web/node_modules
	@tools/setup go cc dotnet node
	rm -rf dist
	go run ./tools/dist $(PLATFORMS)

# Uses the packages for this machine, and a fresh clone, from outside the checkout.
# It also builds for the platform that is least like Linux, since all six take minutes.
check-dist: PLATFORMS ?= $$(go env GOHOSTOS)/$$(go env GOHOSTARCH) windows/arm64
check-dist: dist
	@tools/setup git
	DUNLIN_DIST=dist go test -count=1 ./tools/dist

# For a release: adds what has become public to the records in compat/. See docs/compatibility.md.
promise: web/node_modules
	@tools/setup go cc git node
	DUNLIN_PROMISE=1 go test -run '^TestPromised' $$(git grep -l --untracked '^func TestPromised' -- '*_test.go' | sed 's|^|./|; s|/[^/]*$$||' | sort -u)
	cd web && DUNLIN_PROMISE=1 npx vitest run test/surface

bench: $(COLYSEUS)/node_modules
	@tools/setup go git node
	cd $(COLYSEUS) && npm run --silent build
	go run ./bench/table

simulate:
	@tools/setup go
	DUNLIN_SEEDS=10000 go test -count=1 -timeout 1h -run TestSimulator ./internal/testing/e2e

check: $(COLYSEUS)/node_modules web/node_modules
	@tools/setup go cc dotnet node
	@files=$$("$$(go env GOROOT)/bin/gofmt" -l .) || exit 1; \
	if [ -n "$$files" ]; then echo "gofmt would change:"; echo "$$files"; exit 1; fi
	go vet ./...
	go mod tidy -diff
	$(LINT) run
	cd $(COLYSEUS) && npm run --silent check
	cd web && npm run --silent check
	cd csharp && dotnet build --configuration Release --disable-build-servers && dotnet format --verify-no-changes --no-restore

%/node_modules: %/package-lock.json
	@tools/setup node
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# go test fuzzes one target at a time, so list each package's and take them in turn.
# Left alone, it would spend most of a short run on minimising inputs that pass.
fuzz:
	@tools/setup go cc
	@set -e; packages=$$(go list ./...); \
	for package in $$packages; do \
		list=$$(go test -list '^Fuzz' $$package) || { echo "$$list"; exit 1; }; \
		for target in $$(echo "$$list" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $$package; \
		done; \
	done
