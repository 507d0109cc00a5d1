//! Each fact of a certificate as an instance of its lemma in Claims/Facts.v.

use super::algebra::norm;
use super::equation::{Equation, Signed};
use super::{Replay, Result, unsupported};
use crate::claim::class::{Class, PairInequality};
use crate::language::Property;
use crate::language::Shape::Scalar;
use crate::prove::algebra::Ratio;
use crate::prove::coq::statement::of_class;
use crate::prove::coq::term::Term;
use crate::prove::fact::{Fact, Pairing};
use crate::prove::model::{Map, PointId, Sense, Side, Step, Vector};

impl Replay<'_> {
    pub(super) fn fact(&mut self, fact: &Fact) -> Result<Signed> {
        let model = self.model;
        let (form, lemma) = match fact {
            Fact::One => return Ok(Signed::number(&1.into())),
            Fact::Premise(index) => return self.premise(*index),
            Fact::Multiple { premise, atom } => {
                return Ok(self.premise(*premise)?.multiple(self.atom(atom)?));
            }
            Fact::Orthogonal { equation, with } => {
                let (index, with) = (model.equations[*equation].0, self.basis(*with)?);
                let relation = &model.program.assumptions[index];
                let [left, right] = [relation.left, relation.right].map(|side| self.vector_of(side).0);
                let lemma = Term::apply(
                    "orthogonal",
                    &[left.written.clone(), right.written.clone(), with.clone()],
                    Scalar,
                );
                return Ok((right - left)
                    .dot(with.into())
                    .has(Sense::Zero, &format!("{lemma} {}", self.assumption(index)?)));
            }

            Fact::Divergence(u, v) => (self.divergence(*u, *v)?, self.at_points("divergence_fact", *u, *v)?),
            Fact::StrongConvexity(u, v) => {
                let difference = self.difference(*u, *v)?;
                let square = self.squared_norm(Side::Primal, difference, &model.difference(*u, *v))?;
                (self.divergence(*u, *v)? - square.half(), self.at_points("strong_convexity_fact", *u, *v)?)
            }
            Fact::Upper(u, v) | Fact::Lower(u, v) | Fact::Curvature(u, v) => {
                let gradient = self.gradient(*v)?;
                let (remainder, divergence) =
                    (self.remainder(Map::Objective, *u, *v, gradient)?, self.divergence(*u, *v)?);
                let (form, lemma) = match fact {
                    Fact::Upper(..) => (self.ell()? * divergence - remainder, "upper_fact"),
                    Fact::Lower(..) => (remainder + self.ell()? * divergence, "lower_fact"),
                    _ => (remainder - self.mu()? * divergence, "curvature_fact Modulus"),
                };
                (form, self.at_points(lemma, *u, *v)?)
            }
            Fact::Optimality { step, at } => {
                let Step { from, direction, eta, to, .. } = &model.steps[*step];
                let eta = Equation::from(self.ratio(eta)?);
                let normal =
                    eta.clone() * self.vector(direction)?.into() + self.mirror(*to)? - self.mirror(*from)?;
                let penalty = self.value(Map::Regulariser, *at)? - self.value(Map::Regulariser, *to)?;
                let lemma = format!("proj2 {} _ {}", self.moves(*step)?, self.inside(*at)?);
                (normal.dot(self.difference(*at, *to)?) + eta * penalty, lemma)
            }
            Fact::Jensen(mean) => self.mixture(*mean).map(|(gap, proof)| (gap, format!("proj2 {proof}")))?,
            Fact::Minimum { minimiser, at } => match model.minimisers[*minimiser] {
                (Map::Objective, best) => {
                    let lemma =
                        format!("minimum_fact {} {}", self.least(Map::Objective, best)?, self.inside(*at)?);
                    (self.composite(*at)? - self.composite(best)?, lemma)
                }
                (map, best) => {
                    let lemma = format!(
                        "le_difference (proj2 {} {})",
                        self.least(map, best)?,
                        self.point(*at)?.argument()
                    );
                    (self.value(map, *at)? - self.value(map, best)?, lemma)
                }
            },
            Fact::Stationarity { minimiser, at } => {
                let (map, best) = model.minimisers[*minimiser];
                let slope = self.gradient(best)?.dot(self.difference(*at, best)?);
                let lemma = format!("stationarity_fact {}", self.least(map, best)?);
                (
                    slope + self.value(Map::Regulariser, *at)? - self.value(Map::Regulariser, best)?,
                    self.at_points(&lemma, best, *at)?,
                )
            }

            Fact::Class { inequality, u, v } => {
                let (coefficients, proof) = self.class_inequality(model.samples[*u].map, *inequality)?;
                self.pair(coefficients, &proof, *u, *v)?
            }
            Fact::Descent { property, u, v } => {
                let (l, smooth) = self.property(model.samples[*u].map, *property)?;
                let coefficients = [Term::number(-1), l / Term::number(2), Term::number(0), Term::number(0)];
                self.pair(coefficients, &format!("(smoothness {smooth})"), *u, *v)?
            }
            Fact::BoundedSlope { property, sample } => {
                let ((bound, class), (slope, proof)) =
                    (self.property(model.samples[*sample].map, *property)?, self.slope(*sample)?);
                let square = Equation::from(slope.clone()).dot(slope.into());
                (Equation::from(bound).squared() - square, format!("bounded_slope_fact {class} {proof}"))
            }
            Fact::Gap { property, minimiser, sample } => {
                let ((map, best), point) = (model.minimisers[*minimiser], model.samples[*sample].point);
                let ((l, smooth), (slope, proof)) = (self.property(map, *property)?, self.slope(*sample)?);
                let least = if map == Map::Objective { "objective_is_least Free Plain" } else { "proj2" };
                let lemma = format!("gap_fact {smooth} ({least} {}) {proof}", self.least(map, best)?);
                let excess = self.value(map, point)? - self.value(map, best)?;
                (
                    Equation::from(Term::number(2) * l) * excess
                        - Equation::from(slope.clone()).dot(slope.into()),
                    lemma,
                )
            }

            Fact::Square(_, vector) if model.scope.euclidean => {
                let vector = self.vector(vector)?;
                (
                    Equation::from(vector.clone()).dot(vector.clone().into()),
                    format!("dot_self_nonneg dim {}", vector.argument()),
                )
            }
            Fact::Square(side, vector) => (self.square_of(*side, vector)?, "pow2_ge_0 _".to_owned()),
            Fact::Young { pairing, weight } => {
                let (Pairing::Dual { w: u, v } | Pairing::Sum { u, v, .. }) = pairing;
                let terms = [self.vector(u)?, self.vector(v)?, self.ratio(weight)?];
                let [first, second, weight] = terms.clone().map(Equation::from);
                let (a, b, c, lemma) = match pairing {
                    Pairing::Dual { .. } => (
                        self.square_of(Side::Dual, u)?,
                        self.square_of(Side::Primal, v)?,
                        first.dot(second),
                        "young_dual".to_owned(),
                    ),
                    Pairing::Sum { side, .. } => {
                        let (a, b) = (self.square_of(*side, u)?, self.square_of(*side, v)?);
                        let sum = self.squared_norm(*side, first + second, &(u.clone() + v.clone()))?;
                        (a.clone(), b.clone(), (sum - a - b).half(), format!("young_sum {}", norm(*side)[1]))
                    }
                };
                (
                    (weight.clone().squared() * a + b).half() - weight * c,
                    Term::apply(&lemma, &terms, Scalar).to_string(),
                )
            }
            Fact::Holder { w, v } => {
                let terms = [self.vector(w)?, self.vector(v)?];
                let [first, second] = terms.clone().map(Equation::from);
                let lengths = self.length(Side::Dual, first.clone(), w)?
                    * self.length(Side::Primal, second.clone(), v)?;
                (lengths - first.dot(second), Term::apply("holder_fact", &terms, Scalar).to_string())
            }
            Fact::Triangle { side, u, v } => {
                let terms = [self.vector(u)?, self.vector(v)?];
                let [first, second] = terms.clone().map(Equation::from);
                let lengths =
                    self.length(*side, first.clone(), u)? + self.length(*side, second.clone(), v)?;
                let lemma = Term::apply(&format!("triangle {}", norm(*side)[1]), &terms, Scalar);
                (lengths - self.length(*side, first + second, &(u.clone() + v.clone()))?, lemma.to_string())
            }
        };
        Ok(form.has(Sense::Nonnegative, &lemma))
    }

    /// `lemma`, applied to the proofs that two points are in the domain.
    fn at_points(&mut self, lemma: &str, u: PointId, v: PointId) -> Result<String> {
        Ok(format!("{lemma} {} {}", self.inside(u)?, self.inside(v)?))
    }

    fn square_of(&mut self, side: Side, vector: &Vector) -> Result<Equation> {
        let term = self.vector(vector)?;
        self.squared_norm(side, term.into(), vector)
    }

    fn class(&self, map: Map) -> Result<&Class<Ratio>> {
        self.model.class(map).map_or_else(|| unsupported("this class"), Ok)
    }

    /// The parameter of an entry of a class's properties, and the proof that the function has that property.
    fn property(&mut self, map: Map, index: usize) -> Result<(Term, String)> {
        let property = self.class(map)?.properties[index].0;
        let (parameter, proof) = match map {
            Map::Declared(id) => (
                self.coefficient(self.model.program.functions[id.0].properties[index].1)?.0,
                of_class(id, index),
            ),
            _ if property == Property::Smooth => {
                (self.ell()?, "(objective_is_smooth Euclid Free)".to_owned())
            }
            _ => (self.mu()?, "(objective_is_convex Euclid Free Modulus)".to_owned()),
        };
        let predicate =
            format!("({} {})", crate::prove::coq::nodes::predicate(property), Self::function(map));
        Ok((parameter.term.clone(), format!("(@transport {predicate} _ _ {} {proof})", parameter.proof())))
    }

    /// The coefficients of an entry of a class's inequalities, and the proof of `pairs` with them.
    fn class_inequality(&mut self, map: Map, index: usize) -> Result<([Term; 4], String)> {
        if let Some(known) = self.known.classes.get(&(map, index)) {
            return Ok(known.clone());
        }
        let coefficients =
            |pair: &PairInequality<Ratio>| [&pair.remainder, &pair.xx, &pair.xg, &pair.gg].map(Ratio::clone);
        let class = self.class(map)?.clone();
        let wanted = coefficients(&class.inequalities()[index]);
        // It comes from one property, or else from smoothness together with convexity.
        let places = 0..class.properties.len();
        let pairs = places.clone().flat_map(|first| places.clone().map(move |second| vec![first, second]));
        let origin = places.clone().map(|only| vec![only]).chain(pairs).find(|places| {
            let properties = places.iter().map(|&place| class.properties[place].clone()).collect();
            Class { properties, one: 1.into() }.inequalities().iter().any(|pair| coefficients(pair) == wanted)
        });
        let mut stated = Vec::new();
        for place in origin.unwrap_or_default() {
            stated.push((class.properties[place].0, self.property(map, place)?.1));
        }
        let lemma = match &stated[..] {
            [(Property::Convex, convex)] => format!("convexity {convex}"),
            [(Property::Smooth, smooth)] => format!("interpolation {smooth} (smooth_is_convex {smooth})"),
            [(Property::Monotone, monotone)] => format!("monotonicity {monotone}"),
            [(Property::Lipschitz, lipschitz)] => format!("lipschitz_continuity {lipschitz}"),
            [(Property::Cocoercive, cocoercive)] => format!("cocoercivity {cocoercive}"),
            [(Property::Smooth, smooth), (Property::Convex, convex)]
            | [(Property::Convex, convex), (Property::Smooth, smooth)] => {
                format!("interpolation {smooth} {convex}")
            }
            _ => return unsupported("this inequality of a class"),
        };
        let [a, xx, xg, gg] = wanted.each_ref().map(|coefficient| self.ratio(coefficient));
        let terms = [a?, xx?, xg?, gg?];
        let proposition = Term::apply(&format!("pairs {}", Self::function(map)), &terms, Scalar).to_string();
        let proof =
            self.script.assert(&proposition, &format!("apply (pairs_congruent _ _ _ _ ({lemma})); rational"));
        self.known.classes.insert((map, index), (terms.clone(), proof.clone()));
        Ok((terms, proof))
    }

    /// An inequality of `pairs` at two samples.
    fn pair(
        &mut self,
        coefficients: [Term; 4],
        proof: &str,
        u: usize,
        v: usize,
    ) -> Result<(Equation, String)> {
        let ((g, first), (h, second)) = (self.slope(u)?, self.slope(v)?);
        let (u, v, map) =
            (self.model.samples[u].point, self.model.samples[v].point, self.model.samples[u].map);
        let at = Term::apply(proof, &[self.point(u)?, g.clone(), self.point(v)?, h.clone()], Scalar);
        let (dx, dg) = (self.difference(u, v)?, Equation::from(g - h.clone()));
        let [a, xx, xg, gg] = coefficients.map(Equation::from);
        let form = a * self.remainder(map, u, v, h.into())?
            + xx * dx.clone().dot(dx.clone())
            + xg * dg.clone().dot(dx)
            + gg * dg.clone().dot(dg);
        Ok((form, format!("{at} {first} {second}")))
    }
}
