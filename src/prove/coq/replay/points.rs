//! The points of the model in Coq: what each is, why it lies in the domain, and what is evaluated there.

use super::equation::{Equation, Signed};
use super::{Replay, Result, unsupported};
use crate::language::Shape::{Scalar, Vector as VectorShape};
use crate::language::{NodeId, Op};
use crate::prove::algebra::Ratio;
use crate::prove::coq::nodes::function;
use crate::prove::coq::statement::of_sort;
use crate::prove::coq::term::Term;
use crate::prove::model::{Basis, Map, PointId, Sample, Sense, Step, Vector};

/// The hypotheses under which a first-order condition is an equation.
const UNCONSTRAINED: &str = "Free Plain Pads";

impl Replay<'_> {
    /// Whether a step's result is written out as x − ηg.
    fn is_explicit(&self) -> bool {
        self.model.scope.euclidean && self.model.scope.is_unconstrained()
    }

    /// The first step that ends at `point`.
    fn step_to(&self, point: PointId) -> Option<usize> {
        self.model.steps.iter().position(|step| step.to == point)
    }

    pub(super) fn basis(&mut self, basis: Basis) -> Result<Term> {
        let at = |name: &str, point: Term| Term::apply(name, &[point], VectorShape);
        Ok(match basis {
            Basis::Node(id) => self.opaque(id),
            Basis::Point(point) => self.point(point)?,
            Basis::Mirror(point) => at("grad_omega", self.point(point)?),
            // An explicit prox point is written with its own gradient, which therefore cannot be written with it.
            Basis::Gradient(point) => {
                match self.step_to(point).filter(|&step| self.model.steps[step].is_prox) {
                    Some(step) if self.is_explicit() => at("grad", self.formula(step)?),
                    _ => at("grad", self.point(point)?),
                }
            }
            Basis::Slope(index) => {
                let Sample { map, point, node, .. } = self.model.samples[index];
                match node.filter(|&id| matches!(self.model.program[id].op, Op::Resolvent(_))) {
                    Some(id) => self.yosida(map, id),
                    None => at(&format!("slope {}", Self::function(map)), self.point(point)?),
                }
            }
        })
    }

    /// The slope at a resolvent.
    pub(super) fn yosida(&mut self, map: Map, id: NodeId) -> Term {
        let (nodes, is_random) = (&self.statement.nodes, self.is_random(id));
        let given: Vec<Term> =
            self.model.program.arguments(id).into_iter().map(|given| nodes[given].clone()).collect();
        let slope = Term::apply(&format!("yosida {}", Self::function(map)), &given, VectorShape);
        self.known.opaque.entry(id).or_insert_with(|| self.script.pose("v", &slope, is_random)).clone()
    }

    /// The `Function` of Claims/Language.v that a map with slopes is.
    pub(super) fn function(map: Map) -> String {
        if let Map::Declared(id) = map { function(id) } else { "objective_function".to_owned() }
    }

    pub(super) fn point(&mut self, id: PointId) -> Result<Term> {
        if let Some(term) = self.known.points.get(&id) {
            return Ok(term.clone());
        }
        let point = &self.model.points[id.0];
        let term = match self.step_to(id).filter(|_| point.vector == Vector::of(Basis::Point(id))) {
            Some(step) => self.formula(step)?,
            None => self.vector(&point.vector)?,
        };
        let is_name = term.argument() == term.to_string();
        let term = if is_name { term } else { self.script.pose("p", &term, point.stage > 0) };
        self.known.points.insert(id, term.clone());
        Ok(term)
    }

    /// A point as a combination of the basis.
    pub(super) fn position(&mut self, id: PointId) -> Result<Equation> {
        Ok(Equation::from(self.vector(&self.model.points[id.0].vector)?).written_as(self.point(id)?))
    }

    pub(super) fn difference(&mut self, u: PointId, v: PointId) -> Result<Equation> {
        Ok(self.position(u)? - self.position(v)?)
    }

    /// A step as `step x g eta`, or as `prox x rho`.
    fn formula(&mut self, index: usize) -> Result<Term> {
        let Step { from, direction, eta, is_prox, .. } = &self.model.steps[index];
        Ok(if *is_prox {
            Term::apply("prox", &[self.point(*from)?, self.rho(index)?], VectorShape)
        } else {
            Term::apply("step", &[self.point(*from)?, self.vector(direction)?, self.ratio(eta)?], VectorShape)
        })
    }

    pub(super) fn rho(&mut self, step: usize) -> Result<Term> {
        self.ratio(&Ratio::from(1).over(&self.model.steps[step].eta).unwrap_or_default())
    }

    /// The arguments that the lemmas about a step take after its point: `g` and that η is a step size, or for a
    /// prox point that ρ > ℓ and ηρ = 1.
    fn step_data(&mut self, index: usize) -> Result<String> {
        let Step { direction, eta, is_prox, .. } = &self.model.steps[index];
        let Some(size) = self.known.sizes.get(&index).cloned() else { return unsupported("this step") };
        if !is_prox {
            return Ok(format!("{} {size}", self.vector(direction)?.argument()));
        }
        let (eta, rho) = (self.ratio(eta)?, self.rho(index)?);
        let inverse = self.script.identity(&(eta.clone() * rho), &Term::number(1));
        Ok(format!("{} {size} {}", eta.argument(), inverse.proof()))
    }

    /// Records what the prox point of a step needs, from a proof that ρ − ℓ is positive.
    pub(super) fn allow_prox(&mut self, index: usize, margin: Signed) -> Result<()> {
        let rho = Ratio::from(1).over(&self.model.steps[index].eta).unwrap_or_default();
        let difference = Equation::from(self.ratio(&rho)?) - self.ell()?;
        let Some(margin) = self.script.conclude(difference.term.clone(), Sense::Positive, vec![margin])
        else {
            return unsupported("this prox point");
        };
        let size = format!("(lt_of_difference (signed_back {} {}))", difference.proof(), margin.proof);
        let positive = format!("(Rlt_trans _ _ _ ell_pos {size})");
        let term = self.ratio(&rho)?;
        self.may_divide_by(&rho, &Signed { term, sense: Sense::Positive, proof: positive });
        self.known.sizes.insert(index, size);
        Ok(())
    }

    /// ∇ω at the end of an unconstrained step, from its formula.
    fn solved(&mut self, index: usize) -> Result<Equation> {
        let Step { from, direction, eta, is_prox, .. } = &self.model.steps[index];
        let lemma = if *is_prox {
            format!("prox_solves {UNCONSTRAINED} Gradients")
        } else {
            format!("step_solves {UNCONSTRAINED}")
        };
        let lemma = format!("{lemma} {} {}", self.point(*from)?.argument(), self.step_data(index)?);
        let moved = self.mirror(*from)? - (self.ratio(eta)? * self.vector(direction)?).into();
        Ok(moved.after(Term::apply("grad_omega", &[self.formula(index)?], VectorShape), &lemma))
    }

    /// That the formula of a step is the point at which it ends.
    pub(super) fn landing(&mut self, index: usize) -> Result<Equation> {
        if let Some(known) = self.known.landings.get(&index) {
            return Ok(known.clone());
        }
        let (formula, to) = (self.formula(index)?, self.model.steps[index].to);
        let mut landing = Equation::from(formula.clone());
        if self.is_explicit() {
            let lemma = format!("eq_sym (euclidean_grad_omega _ Euclid {})", formula.argument());
            let (solved, vector) = (self.solved(index)?.after(formula, &lemma), self.position(to)?.term);
            landing = self.script.rearrange(solved, vector);
        }
        landing.term = self.point(to)?;
        self.known.landings.insert(index, landing.clone());
        Ok(landing)
    }

    /// The proof of `moves` for a step.
    pub(super) fn moves(&mut self, index: usize) -> Result<String> {
        if let Some(known) = self.known.moves.get(&index) {
            return Ok(known.clone());
        }
        let Step { from, direction, eta, to, is_prox } = &self.model.steps[index];
        let ends = [self.point(*from)?, self.vector(direction)?, self.ratio(eta)?, self.point(*to)?];
        let lemma = match is_prox {
            false if self.model.scope.euclidean => format!("euclidean_moves Euclid {}", ends[0].argument()),
            false => format!("step_moves {}", self.inside(*from)?),
            true => format!("prox_moves {}", self.inside(*from)?),
        };
        let tactic =
            format!("exact (moves_to ({lemma} {}) {})", self.step_data(index)?, self.landing(index)?.proof());
        let proof = self.script.assert(&Term::apply("moves", &ends, Scalar).to_string(), &tactic);
        self.known.moves.insert(index, proof.clone());
        Ok(proof)
    }

    /// The proof that a point is in the domain.
    pub(super) fn inside(&mut self, id: PointId) -> Result<String> {
        let (program, vector) = (&self.model.program, &self.model.points[id.0].vector);
        let variable = vector.keys().find_map(|basis| match *basis {
            Basis::Node(node) if *vector == Vector::of(*basis) => Some(program[node].op),
            _ => None,
        });
        match (variable, self.step_to(id)) {
            _ if self.model.scope.free => Ok(format!("(Free {})", self.point(id)?.argument())),
            _ if !self.model.points[id.0].in_domain => unsupported("a point outside the domain"),
            (Some(Op::Variable(slot)), _) => Ok(of_sort(slot)),
            (_, Some(step)) => Ok(format!("(proj1 {})", self.moves(step)?)),
            _ => Ok(format!("(proj1 {})", self.mixture(id)?.1)),
        }
    }

    /// For a convex combination, Σ wᵢ·r(pᵢ) − r(Σ wᵢ·pᵢ), and the proof that it is a point and that is nonnegative.
    pub(super) fn mixture(&mut self, id: PointId) -> Result<(Equation, String)> {
        let parts = self.model.convex_parts(&self.model.points[id.0].vector).unwrap_or_default();
        let mut all: Option<(Equation, String)> = None;
        for (part, weight) in parts {
            let weight = self.obliged(&weight)?;
            let bound = Equation::from(weight.term) * self.value(Map::Regulariser, part)?;
            let proof = format!("(mixture_one (signed_weakly {}) {})", weight.proof, self.inside(part)?);
            all = Some(match all {
                Some((sum, earlier)) => (sum + bound, format!("(mixture_add {earlier} {proof})")),
                None => (bound, proof),
            });
        }
        let Some((bound, mixture)) = all else { return unsupported("this point") };
        let (gap, position) = (bound - self.value(Map::Regulariser, id)?, self.position(id)?);
        let proposition = format!("point {} /\\ 0 <= {}", position.written.argument(), gap.written);
        let tactic = format!(
            "refine (jensen {} {mixture} _ _); [rational|entrywise_rational]",
            position.term.argument()
        );
        Ok((gap, self.script.assert(&proposition, &tactic)))
    }

    /// F, r, ω or a declared function at a point.
    pub(super) fn value(&mut self, map: Map, id: PointId) -> Result<Equation> {
        let name = match map {
            Map::Objective => "F".to_owned(),
            Map::Regulariser => "r".to_owned(),
            Map::Omega => "omega".to_owned(),
            Map::Declared(id) => format!("value {}", function(id)),
        };
        let point = self.point(id)?;
        let (at, written) = (point.argument(), Term::apply(&name, &[point], Scalar));
        Ok(match map {
            Map::Regulariser if self.model.scope.unregularised => {
                Equation::number(0).after(written, &format!("Plain {at}"))
            }
            Map::Omega if self.model.scope.euclidean => self
                .position(id)?
                .dot(self.position(id)?)
                .half()
                .after(written, &format!("euclidean_omega _ Euclid {at}")),
            Map::Objective | Map::Regulariser | Map::Omega | Map::Declared(_) => written.into(),
        })
    }

    /// Φ at a point.
    pub(super) fn composite(&mut self, id: PointId) -> Result<Equation> {
        Ok(self.value(Map::Objective, id)? + self.value(Map::Regulariser, id)?)
    }

    /// ∇ω at a point.
    pub(super) fn mirror(&mut self, id: PointId) -> Result<Equation> {
        let (point, value) = (self.point(id)?, &self.model.points[id.0].mirror);
        let (at, written) = (point.argument(), Term::apply("grad_omega", &[point], VectorShape));
        if self.model.scope.euclidean {
            return Ok(self.position(id)?.after(written, &format!("euclidean_grad_omega _ Euclid {at}")));
        }
        let Some(step) = self.step_to(id).filter(|_| *value != Vector::of(Basis::Mirror(id))) else {
            return Ok(written.into());
        };
        if !self.known.mirrors.contains_key(&id) {
            let (solved, value) = (self.solved(step)?.written_as(written), self.vector(value)?);
            self.known.mirrors.insert(id, self.script.rearrange(solved, value));
        }
        Ok(self.known.mirrors[&id].clone())
    }

    /// ∇F at a point.
    pub(super) fn gradient(&mut self, id: PointId) -> Result<Equation> {
        let value = &self.model.points[id.0].gradient;
        let (written, term) = (Term::apply("grad", &[self.point(id)?], VectorShape), self.vector(value)?);
        let proof = match self.step_to(id).filter(|_| written != term) {
            _ if value.is_zero() => {
                Some(format!("(argmin_solves Free Plain Gradients {})", self.least(Map::Objective, id)?))
            }
            Some(step) => Some(format!("(f_equal grad (eq_sym {}))", self.landing(step)?.proof())),
            None => None,
        };
        Ok(Equation { written, term, proof })
    }

    /// The hypothesis that makes `point` a minimiser: `is_argmin`, or `has_minimiser`.
    pub(super) fn least(&mut self, map: Map, point: PointId) -> Result<String> {
        let Some(id) = self.known.minimisers.get(&(map, point)) else { return unsupported("this minimiser") };
        self.defined(*id)
    }

    /// f(u) − f(v) − ⟨slope, u − v⟩.
    pub(super) fn remainder(
        &mut self,
        map: Map,
        u: PointId,
        v: PointId,
        slope: Equation,
    ) -> Result<Equation> {
        Ok(self.value(map, u)? - self.value(map, v)? - slope.dot(self.difference(u, v)?))
    }

    pub(super) fn divergence(&mut self, u: PointId, v: PointId) -> Result<Equation> {
        let points = [self.point(u)?, self.point(v)?];
        let written = Term::apply("D", &points, Scalar);
        if self.model.scope.euclidean {
            let (difference, lemma) =
                (self.difference(u, v)?, Term::apply("euclidean_D Euclid", &points, Scalar));
            return Ok(difference.clone().dot(difference).half().after(written, &lemma.to_string()));
        }
        let slope = self.mirror(v)?;
        Ok(self.remainder(Map::Omega, u, v, slope)?.written_as(written))
    }

    /// The slope of a sample, and the proof that it is one at the sample's point.
    pub(super) fn slope(&mut self, index: usize) -> Result<(Term, String)> {
        let Sample { map, point, slope, node } = &self.model.samples[index];
        let proof = match node.map(|id| (id, self.model.program[id].op)) {
            _ if *map == Map::Objective => self.gradient(*point)?.proof(),
            Some((id, Op::Minimiser(_))) => format!("(proj1 {})", self.defined(id)?),
            Some((id, Op::Resolvent(_))) => {
                format!("(slope_at (proj2 (proj2 {})) {})", self.defined(id)?, self.settled(id)?.proof())
            }
            _ => format!("(slope_chosen {} {})", Self::function(*map), self.point(*point)?.argument()),
        };
        Ok((self.vector(slope)?, proof))
    }
}
