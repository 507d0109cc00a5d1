//! The facts that are worth trying on a model.

use std::collections::BTreeSet;

use crate::language::{NodeId, Op, Property};
use crate::prove::algebra::Ratio;
use crate::prove::fact::{Fact, Pairing};
use crate::prove::model::{Atom, Basis, Map, Model, PointId, Premise, Side, Vector};

/// With more points than this, only those of one step are paired with a dual vector.
const FEW_POINTS: usize = 8;

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..count).flat_map(move |u| (0..count).filter(move |&v| u != v).map(move |v| (u, v)))
}

fn domain(model: &Model) -> Vec<PointId> {
    (0..model.points.len()).filter(|&point| model.points[point].in_domain).map(PointId).collect()
}

fn domain_pairs(model: &Model) -> Vec<(PointId, PointId)> {
    let points = domain(model);
    pairs(points.len()).map(|(u, v)| (points[u], points[v])).collect()
}

/// The basis vectors that the claim's vectors are made of.
fn basis(model: &Model) -> BTreeSet<Basis> {
    let vectors = model.values.iter().filter_map(|value| value.as_vector());
    let steps = model.steps.iter().map(|step| &step.direction);
    let slopes =
        model.samples.iter().filter(|sample| model.class(sample.map).is_some()).map(|sample| &sample.slope);
    let points = model.points.iter().map(|point| &point.vector);
    vectors.chain(steps).chain(slopes).chain(points).flat_map(Vector::keys).copied().collect()
}

/// The model with points that a proof may need although the claim does not name them, if there are any.
pub(super) fn with_more_points(model: &Model) -> Option<Model> {
    let mut larger = model.clone();
    add_prox_points(model, &mut larger);
    // The last step of an optimistic method is along the true gradient, and no later term speaks of it.
    let duals = measured(model, Side::Dual);
    for (like, step) in model.steps.iter().enumerate() {
        for (along, value) in model.values.iter().enumerate() {
            let error = value.as_vector().map(|direction| direction.clone() - step.direction.clone());
            if error.is_some_and(|error| duals.contains(&error) || duals.contains(&-error))
                && !model.scope.euclidean
            {
                let is_variable = matches!(model.program.nodes[along].op, Op::Variable(_));
                is_variable.then(|| larger.add_step(like, NodeId(along)));
            }
        }
    }
    (larger.points.len() > model.points.len()).then_some(larger)
}

/// A bound on a sum of envelopes goes through the Moreau envelope at each iterate. Its ρ is that of the claim's
/// own prox points, or else ℓ less than the envelopes'.
fn add_prox_points(model: &Model, larger: &mut Model) -> Option<()> {
    let envelopes = || model.program.nodes.iter().filter(|node| node.op == Op::Envelope);
    let rho = match model.steps.iter().find(|step| step.is_prox) {
        Some(step) => Ratio::from(1).over(&step.eta)?,
        None => &model.values[envelopes().next()?.operands[2].0].as_scalar()? - model.ell.as_ref()?,
    };
    (rho != *model.ell.as_ref()? && !rho.is_zero()).then_some(())?;
    envelopes().try_for_each(|node| {
        larger.add_prox(model.find_point(model.values[node.operands[0].0].as_vector()?)?, &rho)
    })
}

/// All that is known of a Euclidean model, but for squares. Some may be no facts in the model's scope.
pub(crate) fn interpolation(model: &Model, premises: &[Premise]) -> Vec<Fact> {
    let (points, basis) = (domain(model), basis(model));
    let mut facts = vec![Fact::One];
    facts.extend(
        (0..premises.len()).filter(|&index| premises[index].form.as_scalar().is_none()).map(Fact::Premise),
    );
    for equation in 0..model.equations.len() {
        facts.extend(basis.iter().map(|&with| Fact::Orthogonal { equation, with }));
    }
    if !model.scope.is_unconstrained() {
        for (step, own) in model.steps.iter().enumerate() {
            facts.extend(points.iter().filter(|&&at| at != own.to).map(|&at| Fact::Optimality { step, at }));
        }
    }
    facts.extend(
        points
            .iter()
            .filter(|point| model.points[point.0].vector.terms().len() > 1)
            .map(|&at| Fact::Jensen(at)),
    );
    for (minimiser, &(map, _)) in model.minimisers.iter().enumerate() {
        let samples = model.samples.iter().filter(|sample| sample.map == map);
        facts.extend(samples.map(|sample| Fact::Minimum { minimiser, at: sample.point }));
        facts.extend(points.iter().map(|&at| Fact::Stationarity { minimiser, at }));
    }
    if model.class(Map::Objective).is_none() {
        facts.extend(smoothness(model));
    }
    for (map, class) in &model.classes {
        let samples: Vec<usize> =
            (0..model.samples.len()).filter(|&sample| model.samples[sample].map == *map).collect();
        for inequality in 0..class.inequalities().len() {
            facts.extend(pairs(samples.len()).map(|(u, v)| Fact::Class {
                inequality,
                u: samples[u],
                v: samples[v],
            }));
        }
        for property in 0..class.properties.len() {
            for &sample in &samples {
                facts.push(Fact::BoundedSlope { property, sample });
                facts.extend((0..model.minimisers.len()).map(|minimiser| Fact::Gap {
                    property,
                    minimiser,
                    sample,
                }));
            }
        }
    }
    facts
}

/// A.1 and μ, anchored where the gradient can cancel.
fn smoothness(model: &Model) -> Vec<Fact> {
    let basis = basis(model);
    let is_anchor = |&(_, v): &(PointId, PointId)| {
        basis.contains(&Basis::Gradient(v))
            || model.points[v.0].vector.terms().len() > 1
            || model.minimisers.contains(&(Map::Objective, v))
    };
    let facts = |(u, v)| [Fact::Upper(u, v), Fact::Curvature(u, v), Fact::Lower(u, v)];
    let is_used = model.program.uses(Op::uses_objective);
    domain_pairs(model).into_iter().filter(|pair| is_used && is_anchor(pair)).flat_map(facts).collect()
}

/// The vectors of which the claim takes this norm.
fn measured(model: &Model, side: Side) -> BTreeSet<Vector> {
    let is_measure = |op| match op {
        Op::Norm | Op::SquaredNorm => side == Side::Primal || model.scope.euclidean,
        Op::DualNorm | Op::SquaredDualNorm => side == Side::Dual || model.scope.euclidean,
        _ => false,
    };
    let nodes = model.program.nodes.iter().filter(|node| is_measure(node.op));
    let vectors = nodes.filter_map(|node| model.values[node.operands[0].0].as_vector());
    vectors.filter(|vector| !vector.is_zero()).cloned().collect()
}

/// One of each two opposite differences of points.
fn differences(model: &Model) -> impl Iterator<Item = Vector> {
    let is_near = |&(u, v): &(usize, usize)| {
        let anchors = |p: usize| {
            model.steps.iter().filter(move |step| step.to.0 == p).map(|step| step.from.0).chain([p])
        };
        model.points.len() <= FEW_POINTS
            || model.steps.is_empty()
            || anchors(u).any(|p| anchors(v).any(|q| p == q))
    };
    let pairs = pairs(model.points.len()).filter(|(u, v)| u > v).filter(is_near);
    pairs.map(|(u, v)| model.difference(PointId(u), PointId(v)))
}

/// The pairings whose weight is to be found.
pub(super) fn pairings(model: &Model) -> Vec<Pairing> {
    let (mut duals, measured_primals) = (measured(model, Side::Dual), measured(model, Side::Primal));
    if model.scope.euclidean {
        let bounded =
            |map| model.class(map).is_some_and(|class| class.parameters(Property::BoundedSlope).count() > 0);
        duals.extend(
            model.samples.iter().filter(|sample| bounded(sample.map)).map(|sample| sample.slope.clone()),
        );
    }
    let mut primals = measured_primals.clone();
    primals.extend(differences(model).filter(|v| !measured_primals.contains(&-v.clone())));
    let mut all = Vec::new();
    for w in duals.iter().filter(|w| !w.is_zero()) {
        all.extend(primals.iter().filter(|v| *v != w).map(|v| Pairing::Dual { w: w.clone(), v: v.clone() }));
    }
    if !model.scope.euclidean {
        all.extend(triangles(model, Side::Primal, &primals).map(|(u, v)| Pairing::Sum {
            side: Side::Primal,
            u,
            v,
        }));
        all.extend(triangles(model, Side::Dual, &duals).map(|(u, v)| Pairing::Sum {
            side: Side::Dual,
            u,
            v,
        }));
    }
    all
}

/// Two of `known`, up to their signs, whose sum the claim measures.
fn triangles(model: &Model, side: Side, known: &BTreeSet<Vector>) -> impl Iterator<Item = (Vector, Vector)> {
    let signed: BTreeSet<Vector> =
        known.iter().flat_map(|vector| [vector.clone(), -vector.clone()]).collect();
    let mut found = Vec::new();
    for sum in measured(model, side) {
        let parts = signed.iter().map(|u| (u.clone(), sum.clone() - u.clone()));
        found.extend(parts.filter(|(u, v)| u < v && signed.contains(v)));
    }
    found.into_iter()
}

/// The weights with which a pairing is commonly taken: the size of a step along its dual vector, and twice that.
fn usual_weights(model: &Model, pairing: &Pairing) -> BTreeSet<Ratio> {
    let Pairing::Dual { w, .. } = pairing else { return [1.into()].into() };
    let sizes = model.steps.iter().filter(|step| !step.is_prox).filter_map(|step| {
        w.terms().find_map(|(basis, own)| (step.direction.get(basis)? * &step.eta).over(own))
    });
    // A step that is written out as x − ηg.
    let written = model.points.iter().filter(|_| model.scope.euclidean).filter_map(|point| {
        w.terms()
            .find_map(|(basis, own)| point.vector.get(basis)?.over(own))
            .filter(|size| size.as_number().is_none())
    });
    let mut sizes: BTreeSet<Ratio> = sizes.chain(written).collect();
    // The last gradient of a method leads to no point of the claim, so it takes the size of the step before.
    if sizes.is_empty() {
        let written = model.points.iter().flat_map(|point| point.vector.terms().map(|(_, size)| size));
        let steps = model.steps.iter().filter(|step| !step.is_prox).map(|step| &step.eta);
        sizes.extend(written.chain(steps).rfind(|size| size.as_number().is_none()).cloned());
    }
    sizes.into_iter().flat_map(|size| [1, -1, 2, -2].map(|times| &size * &times.into())).collect()
}

/// The squares that are left over in most short Euclidean proofs.
fn squares(model: &Model) -> BTreeSet<Vector> {
    let mut squares: BTreeSet<Vector> =
        differences(model).chain(basis(model).into_iter().map(Vector::of)).collect();
    for (u, v) in pairs(model.samples.len()).filter(|(u, v)| u > v) {
        let (u, v) = (&model.samples[u], &model.samples[v]);
        let Some(class) = model.class(u.map).filter(|_| u.map == v.map) else { continue };
        // The worst case is often a quadratic of extreme curvature.
        let extremes = class.properties.iter().filter(|(property, _)| *property != Property::BoundedSlope);
        for curvature in extremes.map(|(_, value)| value.clone()).chain([0.into()]) {
            squares
                .insert(u.slope.clone() - v.slope.clone() - model.difference(u.point, v.point) * &curvature);
        }
    }
    squares
}

/// The facts for a linear program. Some may be no facts in the model's scope.
pub(super) fn linear(model: &Model, premises: &[Premise], pairings: &[Pairing]) -> Vec<Fact> {
    let mut facts = interpolation(model, premises);
    let (duals, primals) = (measured(model, Side::Dual), measured(model, Side::Primal));
    if model.scope.euclidean {
        facts.extend(
            squares(model)
                .into_iter()
                .chain(primals.clone())
                .map(|vector| Fact::Square(Side::Primal, vector)),
        );
        for (map, class) in &model.classes {
            if *map == Map::Objective {
                facts.extend(smoothness(model));
                continue;
            }
            let samples = pairs(model.samples.len()).filter(|&(u, _)| model.samples[u].map == *map);
            facts.extend(samples.flat_map(|(u, v)| {
                (0..class.properties.len()).map(move |property| Fact::Descent { property, u, v })
            }));
        }
    } else {
        facts.extend(domain_pairs(model).into_iter().map(|(u, v)| Fact::Divergence(u, v)));
        if !pairings.is_empty() || !primals.is_empty() {
            facts.extend(domain_pairs(model).into_iter().map(|(u, v)| Fact::StrongConvexity(u, v)));
            let squares = primals.iter().cloned().chain(differences(model));
            facts.extend(squares.map(|vector| Fact::Square(Side::Primal, vector)));
            facts.extend(duals.iter().map(|vector| Fact::Square(Side::Dual, vector.clone())));
        }
    }
    for pairing in pairings {
        facts.extend(
            usual_weights(model, pairing)
                .into_iter()
                .map(|weight| Fact::Young { pairing: pairing.clone(), weight }),
        );
    }
    for w in &duals {
        let signed = primals.iter().flat_map(|v| [v.clone(), -v.clone()]);
        facts.extend(signed.map(|v| Fact::Holder { w: w.clone(), v }));
    }
    for (side, known) in [(Side::Primal, &primals), (Side::Dual, &duals)] {
        facts.extend(triangles(model, side, known).map(|(u, v)| Fact::Triangle { side, u, v }));
    }
    facts
}

/// Whether a fact fits a Lyapunov argument by the Moreau envelope, which compares each step with the prox point of
/// its anchor, and each prox point with its siblings and with the one before it. Among all facts a linear program
/// finds other proofs, each for only some step sizes.
pub(super) fn is_local(model: &Model, fact: &Fact) -> bool {
    let step = |to: PointId| model.steps.iter().find(|step| step.to == to);
    let anchor = |to: PointId| step(to).map(|step| step.from);
    let prox =
        |from: PointId| model.steps.iter().find(|step| step.is_prox && step.from == from).map(|step| step.to);
    let follows = |u: PointId, v: PointId| {
        let is_prox = step(u).is_some_and(|step| step.is_prox);
        anchor(u) == Some(v)
            || (is_prox
                && ((anchor(u) == anchor(v) && prox(v).is_none())
                    || anchor(u).and_then(anchor).and_then(prox) == Some(v)))
    };
    match *fact {
        Fact::Optimality { step, at } => {
            let step = &model.steps[step];
            if step.is_prox { follows(step.to, at) } else { prox(step.from).is_none_or(|prox| prox == at) }
        }
        Fact::Upper(u, v) | Fact::StrongConvexity(u, v) => follows(u, v),
        Fact::Lower(u, v) | Fact::Divergence(u, v) => follows(u, v) || follows(v, u),
        // At an iterate, or where the method ends.
        Fact::Minimum { at, .. } => {
            let is_iterate = |point: PointId| model.steps.iter().any(|step| step.from == point);
            is_iterate(at)
                || !model.steps.iter().any(|step| Some(step.from) == anchor(at) && is_iterate(step.to))
        }
        Fact::Stationarity { .. } => false,
        _ => true,
    }
}

/// Whether a fact can only take up what a proof leaves over.
pub(super) fn is_slack(fact: &Fact) -> bool {
    matches!(fact, Fact::One | Fact::Square(..) | Fact::Divergence(..))
}

/// An atom that no model has. In a search for a contradiction it counts the positive facts.
pub(super) fn tally() -> Atom {
    Atom::Node(NodeId(usize::MAX))
}
