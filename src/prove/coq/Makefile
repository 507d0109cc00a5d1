# `make` checks the theorems of Claim.v, and that they rest on no axiom but those of Coq's own real numbers.
# It needs Coq 8.16 and Coquelicot: on Debian, the packages coq and libcoq-coquelicot.

COQ := -Q . Mirrorcheck
SOURCES := $(wildcard Base/*.v Theory/*.v Claims/*.v) Claim.v

.PHONY: all
.DELETE_ON_ERROR:

all: assumptions.out
	@! grep -v '^ ' $< | cut -d' ' -f1 | grep -vxF -e Axioms: -f axioms.txt
	@echo 'Coq accepts Claim.v.'

assumptions.out: Claim.vo
	@echo 'Require Mirrorcheck.Claim. Print Assumptions Claim.everything.' > Assumptions.v
	coqc -q -noglob -w -ambiguous-paths $(COQ) Assumptions.v > $@

%.vo: %.v
	coqc -q -noglob -w -ambiguous-paths $(COQ) $<

.depend: $(SOURCES)
	@coqdep $(COQ) $^ > $@

include .depend
