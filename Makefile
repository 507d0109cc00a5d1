# `make check` and `make test` do all the set-up on a machine that has Rust, make and apt.

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
APT_INSTALL := $(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq

VENV := target/venv

.PHONY: check test test-rust test-slow test-python test-install test-coq lint bench python-tools build-tools coq-tools

## Build, then print the ledger.
check: build-tools
	cargo run --release --quiet -- check

## The Rust tests, the examples, the commands in the docs, the Python package, and the Coq proofs.
test: test-rust test-slow test-python test-coq

test-rust: build-tools
	cargo test

# The tests that plain `cargo test` leaves out for their time. Those that need Coq run with the proofs.
test-slow: build-tools
	cargo test --test docs --test claims -- --ignored --skip prove::export

# With `--examples`, the dependencies have the features that the Rust tests built them with.
test-python: build-tools python-tools
	PYO3_BUILD_EXTENSION_MODULE=1 cargo build --package mirrorcheck --package mirrorcheck-python --lib --examples
	rm -rf target/python && mkdir target/python && cp -R python/mirrorcheck target/python
	cp $(or $(CARGO_TARGET_DIR),target)/debug/lib_native.so target/python/mirrorcheck/_native.abi3.so
	PYTHONPATH=$(CURDIR)/target/python $(VENV)/bin/pytest --quiet -p no:cacheprovider

## Install the Python package in each way, into clean environments.
test-install: build-tools $(VENV)
	python/tests/install.sh

test-coq: coq-tools build-tools
	$(MAKE) -C verify/coq

lint: build-tools python-tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --no-deps --lib
	@# The solver alone must build with no C compiler.
	CC=false CXX=false cargo clippy --no-default-features -- -D warnings
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/ruff check .
	$(VENV)/bin/mypy

## Time the kernels, runs and readers beside their peers.
bench: build-tools $(VENV)
	cargo build --release --workspace --exclude mirrorcheck-python
	$(VENV)/bin/pip install --quiet --requirement benches/peers/requirements.txt .
	$(VENV)/bin/python benches/peers/compare.py $(ARGS)

python-tools: $(VENV)
	$(VENV)/bin/pip install --quiet --requirement python/requirements.txt

$(VENV):
	python3 -c 'import ensurepip' 2>/dev/null || { $(APT_INSTALL) python3-venv; }
	python3 -m venv $@

# GMP is built from source, which takes a C compiler and m4.
build-tools:
	@command -v cc >/dev/null || { $(APT_INSTALL) gcc libc6-dev; }
	@command -v m4 >/dev/null || { $(APT_INSTALL) m4; }

coq-tools:
	@test -d "$$(coqc -where 2>/dev/null)/user-contrib/Coquelicot" || { $(APT_INSTALL) coq libcoq-coquelicot; }
