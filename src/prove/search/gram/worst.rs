//! The other side of the semidefinite program: the worst case of a claim whose scalars are all given, and the value
//! of one of them at which there ceases to be any. All of it is in floating point, and only guides a search.

use std::sync::Arc;

use super::pose::Problem;
use crate::claim::class::{Row, Table};
use crate::claim::evaluate::Evaluator;
use crate::claim::inputs::Inputs;
use crate::claim::{Case, Part, fit};
use crate::geometry::Setting;
use crate::language::{FunctionId, Node, NodeId, Op, Program, Shape};
use crate::number::{Enclosure, Exact, Real};
use crate::prove::algebra::Ratio;
use crate::prove::model::{Atom, Form, Map, Model, Premise, Scope, Sense, Value, Vector};
use crate::sdp::{Float, Margin, Matrix, Quad, Relaxation, System, rounded};

/// The cases of `min`, `max` and `abs` that are tried for one goal.
const MAX_BRANCHES: usize = 64;

/// A claim at one horizon, in one Euclidean setting, with every scalar given.
#[derive(Clone)]
pub(crate) struct Instance {
    pub program: Arc<Program>,
    pub setting: Setting,
    pub scalars: Case,
}

/// One goal of an instance, with the bounds of its choices that are taken to be equalities.
#[derive(Clone, Debug)]
struct Branch {
    goal: usize,
    tight: Vec<usize>,
}

/// The branch that comes closest to failing.
pub(crate) struct Worst {
    model: Model,
    branch: Branch,
    relaxation: Relaxation,
    pub margin: Margin,
}

/// A worst case, in as many dimensions as the program has vectors, the most important first.
pub(crate) struct Outline {
    pub conclusion: usize,
    /// How many of them matter.
    pub rank: usize,
    /// For each of the program's variables; empty for a scalar.
    pub variables: Vec<Vec<f64>>,
    /// For F, which is `None`, and for each declared function.
    pub tables: Vec<(Option<FunctionId>, Table<f64>)>,
    pub minimisers: Vec<(FunctionId, Vec<f64>)>,
}

fn number<T: Float>(value: &Ratio) -> Option<T> {
    value.as_number().map(T::from_rational)
}

impl Instance {
    /// Every node that the scalars determine is a number here, if need be a close one.
    fn model(&self) -> Option<Model> {
        let dim = fit::dimension(&self.program, &self.scalars).ok()?.map_or(1, |(dim, _)| dim);
        let inputs =
            Inputs::read(&self.program, &self.setting, &self.scalars, dim, Exact::one().with_precision(160));
        let (mut evaluator, mut folded) = (Evaluator::new(&self.program, None), (*self.program).clone());
        for (id, is_scalar) in self.program.scalar_nodes().into_iter().enumerate() {
            if is_scalar && !folded.nodes[id].operands.is_empty() {
                evaluator.run(&[NodeId(id)], &inputs).ok()?;
                let value = &evaluator.values(NodeId(id))[0];
                let short =
                    value.as_rational().filter(|value| value.denom().significant_bits() < 200).cloned();
                folded
                    .constants
                    .push((&short.or_else(|| Some(rounded(&value.nearby_rational()?, 30)))?).into());
                (folded.nodes[id].op, folded.nodes[id].operands) =
                    (Op::Constant(folded.constants.len() - 1), Vec::new());
            }
        }
        // A table of F has an ℓ and a μ even if the claim does not speak of them.
        for (part, op) in [(Part::Ell, Op::Ell), (Part::Mu, Op::Mu)] {
            let node =
                Node { op, operands: Vec::new(), shape: Shape::Scalar, randomness: Default::default() };
            folded.nodes.extend(part.is_in(&self.program, &self.scalars).then_some(node));
        }
        Model::new(folded.into(), Scope::of(&self.setting), &self.scalars).ok()
    }

    /// `None` if no goal is linear in the Gram matrix. The margin has about four digits, and `work` grows by its cost.
    pub(crate) fn worst(&self, work: &mut f64) -> Option<Worst> {
        *work += 1e4 * self.program.nodes.len() as f64;
        let model = self.model()?;
        *work += 2e3 * (model.program.nodes.len() * model.points.len()) as f64;
        let mut worst: Option<(Branch, Relaxation, Margin)> = None;
        for goal in 0..model.goals.len() {
            let mut pending = vec![Branch { goal, tight: Vec::new() }];
            for _ in 0..MAX_BRANCHES {
                let Some(branch) = pending.pop() else { break };
                if let Some(bounds) = branch.open_choice(&model) {
                    pending.extend(
                        bounds.map(|bound| Branch { goal, tight: [&branch.tight[..], &[bound]].concat() }),
                    );
                    continue;
                }
                let Some(system) = branch.system(&model) else { continue };
                let Some(mut relaxation) = Relaxation::new(&system) else { continue };
                let margin = relaxation.margin(&system, 1e-4);
                *work += relaxation.work;
                if worst.as_ref().is_none_or(|(.., known)| margin.value > known.value) {
                    worst = Some((branch, relaxation, margin));
                }
            }
        }
        worst.map(|(branch, relaxation, margin)| Worst { model, branch, relaxation, margin })
    }
}

impl Branch {
    fn premises(&self, model: &Model) -> Vec<Premise> {
        let mut premises = model.premises.clone();
        self.tight.iter().for_each(|&bound| premises[bound].sense = Sense::Zero);
        premises
    }

    /// The bounds of a choice whose value a counterexample would like to take beyond both of them.
    fn open_choice(&self, model: &Model) -> Option<[usize; 2]> {
        let premises = self.premises(model);
        let mut open = model
            .choices
            .iter()
            .rev()
            .filter(|choice| !choice.bounds.iter().any(|own| self.tight.contains(own)));
        let choice = open.find(|choice| {
            let pull =
                |form: &Form| form.get(&Atom::Node(choice.node)).and_then(number::<f64>).unwrap_or(0.0);
            let away = pull(&premises[choice.bounds[0]].form);
            let mut others = premises.iter().enumerate().filter(|(index, _)| !choice.bounds.contains(index));
            pull(&model.goals[self.goal].form) * away < 0.0
                || others.any(|(_, own)| {
                    pull(&own.form) * away > 0.0 || (own.sense == Sense::Zero && pull(&own.form) != 0.0)
                })
        });
        choice.map(|choice| choice.bounds)
    }

    fn with_problem<R>(&self, model: &Model, then: impl FnOnce(Problem) -> R) -> R {
        let (premises, mut goal) = (self.premises(model), model.goals[self.goal].clone());
        // Only a failure with room to spare can be rounded.
        goal.is_strict = false;
        then(Problem::new(model, &premises, &goal, model.classes.clone(), |value| {
            number(value).unwrap_or(f64::NAN)
        }))
    }

    fn system<T: Float>(&self, model: &Model) -> Option<System<T>> {
        model.goals.get(self.goal)?;
        self.with_problem(model, |problem| problem.system(number))
    }
}

impl Worst {
    /// Whether 106 bits cost little.
    pub(crate) fn is_small(&self) -> bool {
        self.relaxation.size() <= 120
    }

    /// The same branch of a like instance, in 106 bits if `is_fine` or if `f64` leaves its sign in doubt.
    pub(crate) fn again(&self, instance: &Instance, is_fine: bool) -> Option<Self> {
        let model = instance.model()?;
        let system = self.branch.system(&model)?;
        let mut relaxation = self.relaxation.transferred(&system)?;
        let coarse = (!is_fine).then(|| relaxation.margin(&system, 1e-6));
        let is_clear = coarse.as_ref().is_some_and(|margin| margin.value.abs() > 30.0 * margin.error);
        let fine = || relaxation.fine_margin(&self.branch.system::<Quad>(&model)?, |entry| *entry);
        let margin = (!is_clear && self.is_small()).then(fine).flatten().or(coarse)?;
        Some(Self { model, branch: self.branch.clone(), relaxation, margin })
    }

    /// To first order, what the margin of a like instance exceeds this one's by.
    pub(crate) fn gain(&self, instance: &Instance) -> Option<f64> {
        let [here, there] = [&self.model, &instance.model()?].map(|model| {
            let system = self.branch.system::<Quad>(model).filter(|system| self.relaxation.fits(system))?;
            Some(self.relaxation.lagrangian(&system, &self.margin))
        });
        Some((there? - here?).nearest())
    }

    pub(crate) fn outline(&self) -> Option<Outline> {
        let (model, program) = (&self.model, &self.model.program);
        self.branch.with_problem(model, |problem| {
            let (coordinates, values, rank) = self.relaxation.vectors(&self.margin)?;
            let at = |vector: &Vector| {
                let reduced = problem.equations.reduced(vector);
                let weight = |basis| reduced.get(basis).and_then(number).unwrap_or(0.0);
                Matrix::apply_transposed(
                    &coordinates,
                    &problem.basis.iter().map(weight).collect::<Vec<f64>>(),
                )
            };
            let table = |map: Map| {
                let rows = model.samples.iter().filter(|sample| sample.map == map).map(|sample| {
                    let place =
                        problem.values.iter().position(|atom| *atom == Atom::Value(map, sample.point));
                    let (point, slope) = (at(&model.points[sample.point.0].vector), at(&sample.slope));
                    Row { point, slope, value: place.map_or(0.0, |place| values[place]) }
                });
                Table(rows.collect())
            };
            let (mut variables, mut minimisers) = (vec![Vec::new(); program.variables.len()], Vec::new());
            for (node, value) in program.nodes.iter().zip(&model.values) {
                let Value::Vector(vector) = value else { continue };
                match (node.op, node.operands.first().map(|&operand| program[operand].op)) {
                    (Op::Variable(slot), _) => variables[slot] = at(vector),
                    (Op::Minimiser(function), _) => minimisers.push((function, at(vector))),
                    // The search gives a minimiser of Φ by the point that steps to it.
                    (Op::Argmin, Some(Op::Variable(slot))) => {
                        let gradient = &model.points[model.find_point(vector)?.0].gradient;
                        variables[slot] = at(&(vector.clone() - gradient.clone()));
                    }
                    _ => {}
                }
            }
            let declared =
                (0..program.functions.len()).map(FunctionId).map(|f| (Some(f), table(Map::Declared(f))));
            let tables = declared.chain([(None, table(Map::Objective))]).collect();
            Some(Outline {
                conclusion: model.goals[self.branch.goal].conclusion,
                rank,
                variables,
                tables,
                minimisers,
            })
        })
    }
}
