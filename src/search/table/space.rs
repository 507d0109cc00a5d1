//! The unknown numbers of a case whose functions are tables, and the case that they make.
//!
//! The program runs as ever, but wherever it asks a function about a new point, the answer is the next unknowns.
//! So the table has a row at exactly the points that the claim visits.

use std::sync::Arc;

use super::affine::Spiral;
use crate::claim::class::{Class, Row, Table};
use crate::claim::evaluate::Evaluator;
use crate::claim::inputs::Inputs;
use crate::claim::scalar::Scalar;
use crate::claim::{Case, Objectives, Part, Spec};
use crate::geometry::{Domain, Setting};
use crate::language::{Function, FunctionId, NodeId, Op, Program, Property, Sort};
use crate::number::{Exact, Real, vector};

/// A claim at one horizon, in one setting and dimension, with the values that are given.
#[derive(Clone)]
pub(super) struct Space<'a> {
    pub program: Arc<Program>,
    pub setting: &'a Setting,
    pub given: Case,
    pub dim: usize,
    /// Whether F is a table to be found.
    pub tabulates_objective: bool,
    /// Whether an operator of several classes is a [`Spiral`].
    pub is_affine: bool,
}

/// What the next unknowns are. A function is `None` for F.
#[derive(Clone, Copy)]
pub(super) enum Ask<'a, R> {
    /// The scalar that a case binds by this name.
    Scalar(&'a str),
    /// This variable, or one outcome of it.
    Vector(usize),
    Minimiser(FunctionId),
    /// The slope at the point v with v + η·slope = `anchor`.
    Slope {
        function: Option<FunctionId>,
        anchor: &'a [R],
        eta: f64,
    },
    Value {
        function: Option<FunctionId>,
        point: &'a [R],
    },
    /// The complex factor of a [`Spiral`], and its offset.
    Factor(FunctionId),
    Offset,
}

impl<R> Ask<'_, R> {
    pub(super) fn width(&self, dim: usize) -> usize {
        match self {
            Self::Scalar(_) | Self::Value { .. } => 1,
            Self::Factor(_) => 2,
            Self::Vector(_) | Self::Minimiser(_) | Self::Slope { .. } | Self::Offset => dim,
        }
    }
}

pub(super) type Supply<'a, R> = dyn FnMut(Ask<R>) -> Vec<R> + 'a;

/// The rows found so far for one function.
pub(super) struct Sheet<R> {
    pub table: Table<R>,
    /// Whether each row's slope is tied to a resolvent or a minimiser. Where the function is not smooth, `grad` may
    /// pick another.
    pub is_tied: Vec<bool>,
    pub minimiser: Option<usize>,
    pub spiral: Option<Spiral<R>>,
}

impl<R> Default for Sheet<R> {
    fn default() -> Self {
        Self { table: Table(Vec::new()), is_tied: Vec::new(), minimiser: None, spiral: None }
    }
}

/// Runs the program on unknowns.
pub(super) struct Run<'a, R> {
    pub space: Space<'a>,
    pub inputs: Inputs<R>,
    pub evaluator: Evaluator<'a, R>,
    /// Those of the declared functions, then that of F.
    pub sheets: Vec<Sheet<R>>,
    /// For each question to a function, the row that already answers it. The first run finds out, so its unknowns
    /// must be generic: points that meet only by chance would be taken for one.
    pub plan: Vec<Option<usize>>,
    asked: usize,
}

impl<'a> Space<'a> {
    pub(super) fn new(spec: &Spec, program: Arc<Program>, setting: &'a Setting, given: Case) -> Self {
        let tabulates_objective = tabulates_objective(spec, &program);
        Self { dim: program.least_dim(), program, setting, given, tabulates_objective, is_affine: false }
    }

    pub(super) fn is_open(&self, function: &Function) -> bool {
        !self.given.binds(&function.name)
    }

    /// Whether a minimiser of Φ is just a point at which F is least.
    pub(super) fn is_unconstrained(&self) -> bool {
        *self.setting.domain() == Domain::Free && self.setting.regulariser().is_none()
    }

    /// Elsewhere the judge knows a minimiser only of a convex F.
    pub(super) fn needs_convexity(&self) -> bool {
        self.tabulates_objective && !self.is_unconstrained() && self.program.uses(|op| op == Op::Argmin)
    }

    /// The constants of F that a case must bind.
    pub(super) fn constants(&self) -> impl Iterator<Item = Part> {
        let has_mu = self.program.uses(|op| op == Op::Mu) || self.needs_convexity();
        [Part::Ell].into_iter().chain(has_mu.then_some(Part::Mu)).filter(|_| self.tabulates_objective)
    }

    pub(super) fn run<R: Scalar>(&self, convert: impl Fn(&Exact) -> R) -> Run<'a, R> {
        let inputs = Inputs::read(&self.program, self.setting, &self.given, self.dim, Exact::one());
        let (inputs, evaluator) = (inputs.map(convert), Evaluator::new(&self.program, None));
        Run { space: self.clone(), inputs, evaluator, sheets: Vec::new(), plan: Vec::new(), asked: 0 }
    }
}

/// Whether the claim is about every F.
pub(super) fn tabulates_objective(spec: &Spec, program: &Program) -> bool {
    spec.objective == Objectives::Any
        && program.uses(Op::uses_objective)
        && !spec.set.binds_objective(program)
}

impl<R: Scalar> Run<'_, R> {
    /// Takes the scalars that are not given from `supply`.
    pub(super) fn bind_scalars(&mut self, supply: &mut Supply<R>) {
        let (Space { program, given, .. }, inputs) = (&self.space, &mut self.inputs);
        self.evaluator.reset();
        for part in self.space.constants().filter(|part| !part.is_in(program, given)) {
            let value = supply(Ask::Scalar(part.key(program))).swap_remove(0);
            if part == Part::Mu {
                inputs.mu = value;
            } else {
                inputs.ell = value;
            }
        }
        if self.space.tabulates_objective
            && !Part::Mu.is_in(program, given)
            && self.space.constants().all(|part| part != Part::Mu)
        {
            inputs.mu = -inputs.ell.clone();
        }
        for (variable, values) in program.variables.iter().zip(&mut inputs.variables) {
            if variable.sort == Sort::Scalar && !given.binds(&variable.name) {
                *values = supply(Ask::Scalar(&variable.name));
            }
        }
    }

    /// Takes every unknown from `supply`, and computes every node. `None` if one has no value.
    pub(super) fn complete(&mut self, supply: &mut Supply<R>) -> Option<()> {
        let program = self.space.program.clone();
        self.bind_scalars(supply);
        self.asked = 0;
        self.sheets.clear();
        self.sheets.resize_with(program.functions.len() + 1, Sheet::default);
        self.bind_vectors(supply);
        self.evaluator.run(&[], &self.inputs).ok()?;
        for (id, node) in program.nodes.iter().enumerate().map(|(id, node)| (NodeId(id), node)) {
            let function = match node.op {
                Op::Objective | Op::Gradient | Op::Proximal | Op::Argmin
                    if self.space.tabulates_objective =>
                {
                    None
                }
                Op::Member(f) | Op::Value(f) | Op::Slope(f) | Op::Resolvent(f) | Op::Minimiser(f)
                    if self.space.is_open(&program.functions[f.0]) =>
                {
                    Some(f)
                }
                _ => {
                    self.evaluator.run(&[id], &self.inputs).ok()?;
                    continue;
                }
            };
            let mut values = Vec::new();
            for scenario in self.evaluator.scenarios(node.randomness) {
                let operand = |&id: &NodeId| self.evaluator.at(id, &scenario).to_vec();
                let operands: Vec<Vec<R>> = node.operands.iter().map(operand).collect();
                values.extend(self.answer(node.op, function, &operands, supply)?);
            }
            self.evaluator.assign(id, values);
        }
        Some(())
    }

    fn bind_vectors(&mut self, supply: &mut Supply<R>) {
        let Space { program, setting, given, dim, .. } = &self.space;
        for stage in 1..=program.stages() {
            if self.inputs.probabilities[stage - 1].is_empty() {
                self.inputs.probabilities[stage - 1] =
                    vec![R::from_f64(0.5); 2 * self.inputs.outcomes(stage - 1)];
            }
        }
        let minimised =
            program.nodes.iter().find(|node| node.op == Op::Argmin).map(|node| program[node.operands[0]].op);
        for (slot, variable) in
            program.variables.iter().enumerate().filter(|(_, own)| !given.binds(&own.name))
        {
            self.inputs.variables[slot] = match variable.sort {
                Sort::Scalar => continue,
                // Each w gives a minimiser p = step(w, 0, 1), with the gradient p − w there.
                Sort::Point if minimised == Some(Op::Variable(slot)) && self.space.tabulates_objective => {
                    let anchor = supply(Ask::Vector(slot));
                    let point = setting.step(&anchor, &vec![R::zero(); *dim], &R::one());
                    let value = supply(Ask::Value { function: None, point: &point }).swap_remove(0);
                    let row = Row { slope: vector::difference(&point, &anchor), point: point.clone(), value };
                    let sheet = &mut self.sheets[program.functions.len()];
                    *sheet = Sheet {
                        table: Table(vec![row]),
                        is_tied: vec![true],
                        minimiser: Some(0),
                        spiral: None,
                    };
                    point
                }
                Sort::Point if *setting.domain() != Domain::Free => {
                    setting.step(&supply(Ask::Vector(slot)), &vec![R::zero(); *dim], &R::zero())
                }
                Sort::Point | Sort::Vector | Sort::Noise => (0..self.inputs.outcomes(variable.stage))
                    .flat_map(|_| supply(Ask::Vector(slot)))
                    .collect(),
            };
        }
        self.inputs.settle_noise(program);
    }

    fn answer(
        &mut self,
        op: Op,
        function: Option<FunctionId>,
        operands: &[Vec<R>],
        supply: &mut Supply<R>,
    ) -> Option<Vec<R>> {
        let (setting, u) = (self.space.setting, operands.first().map_or(&[][..], Vec::as_slice));
        Some(match op {
            Op::Objective | Op::Value(_) => vec![self.row(function, u, None, false, supply).value.clone()],
            Op::Gradient | Op::Slope(_) => self.row(function, u, None, true, supply).slope.clone(),
            Op::Resolvent(_) => self.row(function, u, Some(&operands[1][0]), false, supply).point.clone(),
            Op::Proximal => {
                let rho =
                    Some(&operands[1][0]).filter(|rho| ((*rho).clone() - &self.inputs.ell).is_positive())?;
                let Row { point, value, .. } = self.row(None, u, Some(&rho.recip()), false, supply);
                let envelope =
                    setting.divergence(point, u) * rho + setting.regulariser().value(point) + value;
                point.iter().cloned().chain([envelope]).collect()
            }
            Op::Minimiser(f) => {
                let point = supply(Ask::Minimiser(f));
                let value = supply(Ask::Value { function, point: &point }).swap_remove(0);
                let sheet = &mut self.sheets[f.0];
                sheet.minimiser = Some(sheet.table.0.len());
                sheet.table.0.push(Row {
                    point: point.clone(),
                    value,
                    slope: vec![R::zero(); self.space.dim],
                });
                sheet.is_tied.push(true);
                point
            }
            Op::Member(f) => {
                if self.space.is_affine && self.space.program.functions[f.0].is_of_several_classes() {
                    let spiral = Spiral::new(f, supply);
                    let table = spiral.frame();
                    let is_tied = vec![false; table.0.len()];
                    self.sheets[f.0] = Sheet { table, is_tied, minimiser: None, spiral: Some(spiral) };
                }
                vec![R::one()]
            }
            _ => u.to_vec(),
        })
    }

    /// The row at `anchor`, or with `eta` at the resolvent of it.
    fn row(
        &mut self,
        function: Option<FunctionId>,
        anchor: &[R],
        eta: Option<&R>,
        picks_slope: bool,
        supply: &mut Supply<R>,
    ) -> &Row<R> {
        let (Space { program, setting, .. }, asked) = (&self.space, self.asked);
        let declared = function.map(|f| &program.functions[f.0]);
        let sheet = &mut self.sheets[function.map_or(program.functions.len(), |f| f.0)];
        let point_at = |slope: &[R]| match (eta, function) {
            (None, _) => anchor.to_vec(),
            (Some(eta), None) => setting.step(anchor, slope, eta),
            (Some(eta), Some(_)) => vector::add_scaled(anchor, &-eta.clone(), slope),
        };
        if asked == self.plan.len() {
            let is_at = |row: &Row<R>| {
                let size = |v: &[R]| vector::largest_magnitude(v).to_f64();
                size(&vector::difference(&point_at(&row.slope), &row.point)) <= 1e-11 * size(&row.point)
            };
            self.plan.push(sheet.table.0.iter().rposition(is_at));
        }
        self.asked += 1;
        let is_operator = declared.is_some_and(Function::is_operator);
        let has_one_slope = is_operator
            || declared
                .is_none_or(|own| own.properties.iter().any(|(property, _)| *property == Property::Smooth));
        let known = self.plan[asked];
        if let Some(index) = known.filter(|&index| has_one_slope || !picks_slope || !sheet.is_tied[index]) {
            return &sheet.table.0[index];
        }
        let slope = match &sheet.spiral {
            Some(spiral) => spiral.slope(anchor, eta),
            None => supply(Ask::Slope { function, anchor, eta: eta.map_or(0.0, R::to_f64) }),
        };
        let point = point_at(&slope);
        let value = match known {
            Some(index) => sheet.table.0[index].value.clone(),
            None if is_operator => R::zero(),
            None => supply(Ask::Value { function, point: &point }).swap_remove(0),
        };
        sheet.is_tied.push(eta.is_some());
        sheet.table.0.push(Row { point, value, slope });
        &sheet.table.0[sheet.is_tied.len() - 1]
    }

    /// The class of the function of each sheet.
    pub(super) fn class(&self, sheet: usize) -> Class<R> {
        let properties = match self.space.program.functions.get(sheet) {
            Some(function) => function
                .properties
                .iter()
                .map(|&(property, id)| (property, self.evaluator.values(id)[0].clone()))
                .collect(),
            None => {
                vec![(Property::Smooth, self.inputs.ell.clone()), (Property::Convex, self.inputs.mu.clone())]
            }
        };
        Class { properties, one: R::one() }
    }
}
