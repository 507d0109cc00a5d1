# `make` builds the proofs, then checks what they rest on and that they are tied to the claim files.

COQ := -Q . Mirrorcheck
SOURCES := $(sort $(wildcard */*.v))
OBJECTS := $(SOURCES:.v=.vo)

.PHONY: all proofs assumptions kernel tie generated clean
.DELETE_ON_ERROR:

all: assumptions kernel tie generated

proofs: $(OBJECTS)

## Every theorem rests on the axioms of axioms.txt and on nothing else.
assumptions: Trust.out
	@grep -q '^Axioms:' $<
	@! grep -v '^ ' $< | cut -d' ' -f1 | grep -vxF -e Axioms: -f axioms.txt

## The stand-alone kernel checks our files again, and finds nothing in them assumed or left unchecked.
kernel: $(OBJECTS)
	coqchk -silent -o $(COQ) $(addprefix -norec Mirrorcheck.,$(subst /,.,$(SOURCES:.v=))) > kernel.out 2>&1 \
		|| { cat kernel.out; false; }
	@! grep Mirrorcheck kernel.out

## Ledger/Statements.v says what the claim files say, and no longer compiles once a constant changes.
tie: $(OBJECTS)
	cargo test --test proofs -- --include-ignored

## Coq accepts the proofs that are generated from the prover's certificates.
generated: $(OBJECTS)
	cargo test --test claims prove::export -- --ignored

%.vo: %.v
	coqc -q -noglob -w -ambiguous-paths $(COQ) $<

Trust.v: $(SOURCES)
	@{ for name in $(subst /,.,$(SOURCES:.v=)); do echo "Require Mirrorcheck.$$name."; done; \
	   echo 'Definition everything := (tt'; \
	   grep -E '^ *(Theorem|Corollary) ' $^ | sed -E 's|(.*)/(.*)\.v: *[A-Za-z]+ ([A-Za-z0-9_]+).*|, @\1.\2.\3|'; \
	   echo '). Print Assumptions everything.'; } > $@

Trust.out: Trust.v $(OBJECTS)
	coqc -q -noglob $(COQ) $< > $@

.depend: $(SOURCES)
	@coqdep $(COQ) $^ > $@

clean:
	rm -f .depend .*.cache .*.aux Trust.* kernel.out */*.vo */*.vok */*.vos */.*.aux

include .depend
