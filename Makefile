# `make check` and `make test` do all the set-up on a machine that has Rust, make and apt.

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
APT_INSTALL := $(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq

VENV := target/venv

.PHONY: check test test-rust test-docs test-coq lint bench build-tools coq-tools

## Build, then print the ledger.
check: build-tools
	cargo run --release --quiet -- check

## The Rust tests, the examples, the commands in the docs, and the Coq proofs.
test: test-rust test-docs test-coq

test-rust: build-tools
	cargo test

test-docs: build-tools
	cargo test --test docs -- --include-ignored

test-coq: coq-tools build-tools
	$(MAKE) -C verify/coq

lint: build-tools $(VENV)
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --no-deps --lib
	@# The solver alone must build with no C compiler.
	CC=false CXX=false cargo clippy --no-default-features -- -D warnings
	$(VENV)/bin/pip install --quiet mypy==2.5.0 numpy==2.4.6 ruff==0.17.8
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/ruff check .
	$(VENV)/bin/mypy

## Time the kernels, runs and readers beside their peers.
bench: build-tools $(VENV)
	cargo build --release --workspace
	$(VENV)/bin/pip install --quiet --requirement benches/peers/requirements.txt
	$(VENV)/bin/python benches/peers/compare.py $(ARGS)

$(VENV):
	python3 -c 'import ensurepip' 2>/dev/null || { $(APT_INSTALL) python3-venv; }
	python3 -m venv $@

# GMP is built from source, which takes a C compiler and m4.
build-tools:
	@command -v cc >/dev/null || { $(APT_INSTALL) gcc libc6-dev; }
	@command -v m4 >/dev/null || { $(APT_INSTALL) m4; }

coq-tools:
	@test -d "$$(coqc -where 2>/dev/null)/user-contrib/Coquelicot" || { $(APT_INSTALL) coq libcoq-coquelicot; }
