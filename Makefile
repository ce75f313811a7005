PYTHON ?= python3
BIN := .venv/bin
PEERS := .venv-peers
NODE := .ci/node_modules
FRONT_END := $(wildcard siteinsight/reports/html/scripts/*.js siteinsight/reports/html/styles/*.css)

# Passed through the environment, so that neither make nor the shell reads its $, & or quotes.
override URL := $(value URL)
export URL

.PHONY: run test test-slow lint bench

# Crawl URL, or the bundled sample site.
run: .venv/.installed
	@$(BIN)/siteinsight $(if $(URL),crawl "$$URL",demo)

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto -m 'not slow'

test-slow: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto -m slow

lint: .venv/.installed-dev $(NODE)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict siteinsight
	$(BIN)/lint-imports --no-cache
	$(NODE)/.bin/biome check --config-path .ci/biome.json --error-on-warnings $(FRONT_END)

# Needs Linux and the programs that docs/performance.md lists.
bench: .venv/.installed-dev $(PEERS)/.installed
	$(BIN)/python -m benchmarks.peers --venv $(PEERS)
	$(BIN)/python -m benchmarks.recrawl
	$(BIN)/python -m benchmarks.reading_cost
	$(BIN)/python -m benchmarks.kept_html
	$(BIN)/python -m benchmarks.network
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.large_reports
	$(BIN)/python -m benchmarks.report_in_browser
	$(BIN)/python -m benchmarks.workers
	$(BIN)/python -m benchmarks.rendering
	$(BIN)/python -m benchmarks.stored_crawl
	$(BIN)/python -m benchmarks.moves
	$(BIN)/python -m benchmarks.large_move
	$(BIN)/python -m benchmarks.link_suggestions

$(PEERS)/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

$(NODE)/.installed: .ci/package.json
	@command -v npm >/dev/null || { echo "Install Node.js and npm, and run this again." >&2; exit 1; }
	npm install --prefix .ci --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel error
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("SiteInsight needs Python 3.11 or later; name one with PYTHON=python3.11.")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch .venv/.installed $@
