//! The semidefinite program of a goal: its facts and its denial, at numbers for the symbols.

use std::collections::{BTreeMap, BTreeSet};

use super::equations::Equations;
use crate::claim::class::{Class, Coefficient, PairInequality, essential};
use crate::language::Property;
use crate::prove::algebra::Ratio;
use crate::prove::fact::Fact;
use crate::prove::model::{
    Atom, Basis, Form, Goal, Map, Model, PointId, Premise, Sense, Source, Step, Vector,
};
use crate::sdp::{self, Constraint, Product, Sparse, System};

/// What a constraint of the program stands for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Row {
    /// Minus the goal is positive, or for a strict goal not negative.
    Denial,
    Fact(Fact),
    /// A product whose expectation is zero.
    Centred(Basis, Basis),
}

/// A goal with all that may serve to show it.
pub(super) struct Problem<'a> {
    pub model: &'a Model,
    pub premises: &'a [Premise],
    pub goal: &'a Goal,
    pub equations: Equations,
    /// The model's, or wider ones.
    pub classes: Vec<(Map, Class<Ratio>)>,
    /// Each with whether it is lazy.
    pub rows: Vec<(Row, bool)>,
    /// The unknowns. Of those that a symmetry makes redundant, the solver sets the last to zero.
    pub basis: Vec<Basis>,
    pub values: Vec<Atom>,
    /// The forms of the rows that are no inequality of a class.
    forms: BTreeMap<usize, (Form, Sense)>,
}

/// The two operands of each `Dot`.
fn vectors_of(form: &Form) -> impl Iterator<Item = Basis> {
    form.keys().flat_map(|atom| if let Atom::Dot(u, v) = atom { vec![*u, *v] } else { Vec::new() })
}

impl<'a> Problem<'a> {
    /// `size` need only order the coefficients of a class as they are ordered in the region.
    pub(super) fn new(
        model: &'a Model,
        premises: &'a [Premise],
        goal: &'a Goal,
        classes: Vec<(Map, Class<Ratio>)>,
        size: impl Fn(&Ratio) -> f64,
    ) -> Self {
        let equations = Equations::new(model);
        let (rows, basis, values, forms) = Default::default();
        let mut problem = Self { model, premises, goal, equations, classes, rows, basis, values, forms };
        problem.add(Row::Denial, false);
        // The length of a vector is a symbol. Unless it is a coefficient somewhere, its square says all there is.
        let plain = premises.iter().filter(|known| !matches!(known.source, Source::Length(_)));
        let forms =
            plain.map(|known| &known.form).filter(|form| form.as_scalar().is_none()).chain([&goal.form]);
        let coefficients = (forms.flat_map(|form| form.terms().map(|(_, value)| value)))
            .chain(model.points.iter().flat_map(|point| point.vector.terms().map(|(_, value)| value)));
        let used: BTreeSet<usize> = coefficients.flat_map(Ratio::symbols).collect();
        for (index, premise) in premises.iter().enumerate() {
            let is_idle = model.error_of(premise).is_some()
                || matches!(premise.source, Source::Length(symbol) if !used.contains(&symbol));
            if !is_idle && premise.sense != Sense::Nonzero && premise.form.as_scalar().is_none() {
                problem.add(Row::Fact(Fact::Premise(index)), false);
            }
        }
        let anchors = problem.anchors();
        problem.add_facts(&anchors, size);

        let samples =
            model.samples.iter().flat_map(|sample| [&model.points[sample.point.0].vector, &sample.slope]);
        let of_samples =
            samples.flat_map(|vector| problem.equations.reduced(vector).keys().copied().collect::<Vec<_>>());
        let basis: BTreeSet<Basis> =
            problem.forms.values().flat_map(|(form, _)| vectors_of(form)).chain(of_samples).collect();
        problem.basis = basis.into_iter().collect();
        let is_anchor =
            |basis: &Basis| anchors.iter().any(|point| model.points[point.0].vector == Vector::of(*basis));
        problem.basis.sort_by_key(is_anchor);
        if problem.averages() {
            for (u, v) in problem
                .basis
                .clone()
                .into_iter()
                .flat_map(|u| problem.basis.iter().map(move |&v| (u, v)))
                .collect::<Vec<_>>()
            {
                if u < v && model.mean(&Form::of(Atom::Dot(u, v))).is_zero() {
                    problem.add(Row::Centred(u, v), false);
                }
            }
        }
        let of_samples = model.samples.iter().filter(|sample| !is_operator(model, sample.map));
        let atoms = problem.forms.values().flat_map(|(form, _)| form.keys().cloned());
        let atoms: BTreeSet<Atom> =
            atoms.chain(of_samples.map(|own| Atom::Value(own.map, own.point))).collect();
        problem.values =
            atoms.into_iter().filter(|atom| !matches!(atom, Atom::One | Atom::Dot(..))).collect();
        problem.values.sort_by_key(|atom| matches!(atom, Atom::Value(_, point) if anchors.contains(point)));
        problem
    }

    /// Whether each fact enters by its expectation. The Gram matrix then holds the expectations of the products.
    fn averages(&self) -> bool {
        self.model.averages && self.model.is_certain(&self.goal.form)
    }

    /// A form as the program reads it.
    pub(super) fn plain(&self, form: Form) -> Form {
        if !self.averages() {
            return form;
        }
        let bare = |atom: &Atom| if let Atom::Mean(inner) = atom { (**inner).clone() } else { atom.clone() };
        form.terms().map(|(atom, value)| (bare(atom), value.clone())).collect()
    }

    fn add(&mut self, row: Row, is_lazy: bool) {
        if !matches!(row, Row::Fact(Fact::Class { .. })) {
            let Some((form, sense)) = self.statement(&row) else { return };
            let form = self.equations.simplified(self.plain(form));
            if form.is_zero() && row != Row::Denial {
                return;
            }
            self.forms.insert(self.rows.len(), (form, sense));
        }
        self.rows.push((row, is_lazy));
    }

    /// Of a row that is no inequality of a class.
    pub(super) fn statement(&self, row: &Row) -> Option<(Form, Sense)> {
        match row {
            Row::Denial => Some((
                -self.goal.form.clone(),
                if self.goal.is_strict { Sense::Nonnegative } else { Sense::Positive },
            )),
            Row::Fact(fact) => fact.statement(self.model, self.premises),
            Row::Centred(u, v) => Some((Form::of(Atom::Dot(*u, *v)), Sense::Zero)),
        }
    }

    /// The points with which a proof is apt to compare all others: those from which no other is computed.
    fn anchors(&self) -> BTreeSet<PointId> {
        let points = &self.model.points;
        let is_anchor = |&id: &usize| {
            let own = &points[id].vector;
            let feeds =
                |basis: &Basis| {
                    let is_step_from = |step: &Step| step.from.0 == id;
                    self.model.steps.iter().any(is_step_from)
                        || self.model.samples.iter().any(|other| {
                            other.point.0 != id && points[other.point.0].vector.get(basis).is_some()
                        })
                };
            own.keys().count() == 1
                && own.keys().all(|basis| matches!(basis, Basis::Node(_)) && !feeds(basis))
        };
        (0..points.len())
            .filter(is_anchor)
            .map(PointId)
            .chain(self.model.minimisers.iter().map(|own| own.1))
            .collect()
    }

    fn add_facts(&mut self, anchors: &BTreeSet<PointId>, size: impl Fn(&Ratio) -> f64) {
        let model = self.model;
        // Each ordered pair of some points, and whether it is lazy: all are but neighbours and those with an anchor.
        let pairs = |points: &[PointId]| {
            let turns: Vec<Option<usize>> = (points.iter())
                .scan(0, |turn, point| {
                    Some((!anchors.contains(point)).then(|| std::mem::replace(turn, *turn + 1)))
                })
                .collect();
            let all = (0..points.len())
                .flat_map(|i| (0..points.len()).map(move |j| (i, j)))
                .filter(|(i, j)| i != j);
            all.map(|(i, j)| (i, j, turns[i].zip(turns[j]).is_some_and(|(a, b)| a.abs_diff(b) > 1)))
                .collect::<Vec<_>>()
        };
        let samples_of = |map: Map| -> (Vec<usize>, Vec<PointId>) {
            let own = model.samples.iter().enumerate().filter(|(_, sample)| sample.map == map);
            own.map(|(index, sample)| (index, sample.point)).unzip()
        };
        let mut facts = Vec::new();
        for (map, class) in &self.classes {
            let ((samples, points), inequalities) = (samples_of(*map), class.inequalities());
            for inequality in essential(&inequalities, &size) {
                let pairs = pairs(&points).into_iter().filter(|(i, j, _)| i < j || !is_operator(model, *map));
                facts.extend(pairs.map(|(i, j, is_lazy)| {
                    (Fact::Class { inequality, u: samples[i], v: samples[j] }, is_lazy)
                }));
            }
            let is_convex = class.parameters(Property::Convex).any(|m| size(m) >= 0.0);
            let minimiser = model.minimisers.iter().position(|(own, _)| own == map).filter(|_| !is_convex);
            for (&sample, &at) in samples.iter().zip(&points) {
                for property in 0..class.properties.len() {
                    facts.push((Fact::BoundedSlope { property, sample }, false));
                    facts.extend(
                        minimiser.map(|minimiser| (Fact::Gap { property, minimiser, sample }, false)),
                    );
                }
                facts.extend(minimiser.map(|minimiser| (Fact::Minimum { minimiser, at }, false)));
            }
        }
        if !model.scope.free {
            let points = samples_of(Map::Objective).1;
            for (u, v, is_lazy) in
                pairs(&points).into_iter().map(|(i, j, is_lazy)| (points[i], points[j], is_lazy))
            {
                facts.extend(
                    [Fact::Upper(u, v), Fact::Lower(u, v), Fact::Curvature(u, v)].map(|fact| (fact, is_lazy)),
                );
            }
        }
        if !model.scope.is_unconstrained() {
            let points: Vec<PointId> = (0..model.points.len()).map(PointId).collect();
            for (step, own) in model.steps.iter().enumerate() {
                let is_near =
                    |at: &PointId| anchors.contains(at) || at.0.abs_diff(own.to.0) <= 2 || *at == own.from;
                facts.extend(points.iter().map(|&at| (Fact::Optimality { step, at }, !is_near(&at))));
            }
            for &at in &points {
                facts.push((Fact::Jensen(at), false));
                for minimiser in
                    (0..model.minimisers.len()).filter(|&own| model.minimisers[own].0 == Map::Objective)
                {
                    facts.extend(
                        [Fact::Stationarity { minimiser, at }, Fact::Minimum { minimiser, at }]
                            .map(|fact| (fact, false)),
                    );
                }
            }
        }
        facts.into_iter().for_each(|(fact, is_lazy)| self.add(Row::Fact(fact), is_lazy));
    }

    /// The program, with `at` for the value of each coefficient.
    pub(super) fn system<T: Coefficient + PartialEq>(
        &self,
        at: impl Fn(&Ratio) -> Option<T>,
    ) -> Option<System<T>> {
        let places = self.basis.iter().enumerate().map(|(place, basis)| (*basis, place)).collect();
        let values = self.values.iter().enumerate().map(|(place, atom)| (atom, place)).collect();
        let (zero, one) = (at(&0.into())?, at(&1.into())?);
        let mut writer = Writer { places, values, zero, vectors: Vec::new(), differences: BTreeMap::new() };
        writer.vectors.extend((0..self.basis.len()).map(|place| vec![(place, one.clone())]));
        let mut samples = Vec::new();
        for sample in &self.model.samples {
            let mut entered = |vector: &Vector| {
                let reduced = self.equations.reduced(vector);
                let entries = reduced.terms().map(|(basis, value)| Some((writer.places[basis], at(value)?)));
                let entries = entries.collect::<Option<_>>()?;
                Some(writer.enter(entries))
            };
            samples.push([entered(&self.model.points[sample.point.0].vector)?, entered(&sample.slope)?]);
        }
        let mut inequalities = BTreeMap::new();
        for (map, Class { properties, .. }) in &self.classes {
            let properties = properties.iter().map(|(property, value)| Some((*property, at(value)?)));
            inequalities.insert(
                *map,
                Class { properties: properties.collect::<Option<_>>()?, one: one.clone() }.inequalities(),
            );
        }
        let mut constraints = Vec::with_capacity(self.rows.len());
        for (index, (row, is_lazy)) in self.rows.iter().enumerate() {
            let (form, sense) = if let Row::Fact(Fact::Class { inequality, u, v }) = *row {
                let [own, other] = [u, v].map(|sample| &self.model.samples[sample]);
                let values = [own, other].map(|sample| Atom::Value(sample.map, sample.point));
                (
                    writer.pair(&inequalities[&own.map][inequality], samples[u], samples[v], values),
                    Sense::Nonnegative,
                )
            } else {
                let (form, sense) = &self.forms[&index];
                (writer.form(form, &one, &at)?, *sense)
            };
            let sense = match sense {
                Sense::Zero => sdp::Sense::Zero,
                Sense::Positive if *row == Row::Denial || self.goal.is_strict => sdp::Sense::Positive,
                Sense::Nonnegative | Sense::Positive | Sense::Nonzero => sdp::Sense::Nonnegative,
            };
            constraints.push(Constraint { form, sense, is_lazy: *is_lazy });
        }
        Some(System {
            basis: self.basis.len(),
            values: self.values.len(),
            vectors: writer.vectors,
            constraints,
        })
    }

    /// The symbols on which the program depends.
    pub(super) fn symbols(&self, reduce: impl Fn(&Ratio) -> Ratio) -> BTreeSet<usize> {
        let vectors =
            self.model.samples.iter().flat_map(|own| [&self.model.points[own.point.0].vector, &own.slope]);
        let coefficients = (self.forms.values().flat_map(|(form, _)| form.terms().map(|(_, value)| value)))
            .chain(vectors.flat_map(|vector| vector.terms().map(|(_, value)| value)))
            .chain(
                self.classes.iter().flat_map(|(_, class)| class.properties.iter().map(|(_, value)| value)),
            );
        coefficients
            .filter(|value| value.as_number().is_none())
            .flat_map(|value| reduce(value).symbols())
            .collect()
    }
}

fn is_operator(model: &Model, map: Map) -> bool {
    matches!(map, Map::Declared(function) if model.program.functions[function.0].is_operator())
}

/// Writes forms as products of few vectors. The first vectors are the basis.
struct Writer<'a, T> {
    places: BTreeMap<Basis, usize>,
    values: BTreeMap<&'a Atom, usize>,
    zero: T,
    vectors: Vec<Sparse<T>>,
    differences: BTreeMap<(usize, usize), usize>,
}

impl<T: Coefficient + PartialEq> Writer<'_, T> {
    fn enter(&mut self, mut entries: Sparse<T>) -> usize {
        entries.retain(|(_, entry)| *entry != self.zero);
        entries.sort_by_key(|(place, _)| *place);
        self.vectors.push(entries);
        self.vectors.len() - 1
    }

    /// The vector u − v if u < v, and v − u otherwise.
    fn difference(&mut self, u: usize, v: usize) -> usize {
        let (u, v) = (u.min(v), u.max(v));
        if let Some(&known) = self.differences.get(&(u, v)) {
            return known;
        }
        let (mut own, mut entries) = (self.vectors[u].iter().peekable(), Vec::new());
        for (place, entry) in &self.vectors[v] {
            entries.extend(std::iter::from_fn(|| own.next_if(|(earlier, _)| earlier < place).cloned()));
            match own.next_if(|(same, _)| same == place) {
                Some((_, first)) if first == entry => {}
                Some((_, first)) => entries.push((*place, first.clone() - entry.clone())),
                None => entries.push((*place, -entry.clone())),
            }
        }
        entries.extend(own.cloned());
        let vector = self.enter(entries);
        self.differences.insert((u, v), vector);
        vector
    }

    /// An inequality of a class at two samples, each a point and a slope.
    fn pair(
        &mut self,
        pair: &PairInequality<T>,
        u: [usize; 2],
        v: [usize; 2],
        values: [Atom; 2],
    ) -> sdp::Form<T> {
        let (dx, dg) = (self.difference(u[0], v[0]), self.difference(u[1], v[1]));
        // Both differences have the same order, so only the remainder's product with one of them can tell.
        let tangent = if u[0] < v[0] { -pair.remainder.clone() } else { pair.remainder.clone() };
        let products = [
            (tangent, v[1], dx),
            (pair.xx.clone(), dx, dx),
            (pair.xg.clone(), dg, dx),
            (pair.gg.clone(), dg, dg),
        ];
        let is_present = |(weight, left, right): &(T, usize, usize)| {
            *weight != self.zero && !self.vectors[*left].is_empty() && !self.vectors[*right].is_empty()
        };
        let products = products.into_iter().filter(is_present).map(|(weight, left, right)| Product {
            weight,
            left,
            right,
        });
        let mut form =
            sdp::Form { constant: self.zero.clone(), values: Vec::new(), products: products.collect() };
        if pair.remainder != self.zero && values[0] != values[1] {
            form.values = vec![
                (self.values[&values[0]], pair.remainder.clone()),
                (self.values[&values[1]], -pair.remainder.clone()),
            ];
        }
        form
    }

    /// Any form. The vector that meets the most others takes all of its products at once, and so on.
    fn form(&mut self, form: &Form, one: &T, at: &impl Fn(&Ratio) -> Option<T>) -> Option<sdp::Form<T>> {
        let mut written = sdp::Form { constant: self.zero.clone(), values: Vec::new(), products: Vec::new() };
        let (mut dots, mut meetings) = (Vec::new(), vec![0; self.places.len()]);
        for (atom, value) in form.terms() {
            match atom {
                Atom::One => written.constant = at(value)?,
                Atom::Dot(u, v) => {
                    let (u, v) = (self.places[u], self.places[v]);
                    (meetings[u], meetings[v]) = (meetings[u] + 1, meetings[v] + 1);
                    dots.push((u, v, at(value)?));
                }
                Atom::Value(..) | Atom::SquaredNorm(..) | Atom::Node(_) | Atom::Mean(_) => {
                    written.values.push((self.values[atom], at(value)?));
                }
            }
        }
        let mut partners = BTreeMap::<usize, Sparse<T>>::new();
        for (u, v, value) in dots {
            let (busy, other) = if meetings[u] >= meetings[v] { (u, v) } else { (v, u) };
            partners.entry(busy).or_default().push((other, value));
        }
        for (left, entries) in partners {
            written.products.push(Product { weight: one.clone(), left, right: self.enter(entries) });
        }
        Some(written)
    }
}
