//! The points of a model: which vectors lie in the domain, and what steps, prox points and slopes are.

use super::{Basis, Map, Model, Point, PointId, Sample, Sense, Step, Vector};
use crate::language::{FunctionId, NodeId, Property};
use crate::prove::algebra::Ratio;

impl Model {
    pub(crate) fn find_point(&self, vector: &Vector) -> Option<PointId> {
        self.points.iter().position(|point| point.vector == *vector).map(PointId)
    }

    /// The points of the domain of which `vector` is a combination with weights that sum to one.
    pub(crate) fn convex_parts(&self, vector: &Vector) -> Option<Vec<(PointId, Ratio)>> {
        let part = |(&basis, weight): (&Basis, &Ratio)| {
            let point = self.find_point(&Vector::of(basis)).filter(|point| self.points[point.0].in_domain)?;
            Some((point, weight.clone()))
        };
        let total = vector.terms().fold(Ratio::default(), |sum, (_, weight)| &sum + weight);
        (total == 1.into()).then(|| vector.terms().map(part).collect())?
    }

    /// Whether `value` is nonnegative once the obligations are met.
    pub(crate) fn is_obliged(&self, value: &Ratio) -> bool {
        value.as_number().is_some_and(|number| !number.is_negative())
            || self.obligations.iter().any(|(obliged, _)| obliged == value)
    }

    /// Adds prox(`from`, `rho`), which exists for ρ > ℓ where ω is strongly convex.
    pub(crate) fn add_prox(&mut self, from: PointId, rho: &Ratio) -> Option<()> {
        let margin = rho - self.ell.as_ref()?;
        let eta = Ratio::from(1).over(rho)?;
        (self.scope.strongly_convex && self.points.get(from.0)?.in_domain).then(|| {
            self.oblige(margin, Sense::Positive);
            self.prox(from, eta);
        })
    }

    /// Adds a step like an earlier one but along the value of a node. It exists where ω is strongly convex.
    pub(crate) fn add_step(&mut self, like: usize, along: NodeId) -> Option<()> {
        let Step { from, eta, .. } = self.steps.get(like).filter(|_| self.scope.strongly_convex)?.clone();
        let direction = self.values.get(along.0)?.as_vector()?.clone();
        self.oblige(eta.clone(), Sense::Positive);
        self.step(from, direction, eta);
        Some(())
    }

    fn oblige(&mut self, value: Ratio, sense: Sense) {
        let obligation = (value, sense);
        if !self.obligations.contains(&obligation) {
            self.0.obligations.push(obligation);
        }
    }

    /// Any vector, as a point that need not be in the domain.
    pub(super) fn point(&mut self, vector: &Vector) -> PointId {
        self.find_point(vector)
            .unwrap_or_else(|| self.new_point(vector.clone(), None, self.stage_of_vector(vector)))
    }

    /// `None` unless `vector` is a point of the domain, given the obligations that this adds.
    pub(super) fn domain_point(&mut self, vector: &Vector) -> Option<PointId> {
        let id = self.point(vector);
        if !self.points[id.0].in_domain {
            for (_, weight) in self.convex_parts(vector)? {
                if weight.as_number().is_some_and(rug::Rational::is_negative) {
                    return None;
                }
                if !self.is_obliged(&weight) {
                    self.oblige(weight, Sense::Nonnegative);
                }
            }
        }
        Some(self.admit(id))
    }

    /// Records that a point is in the domain.
    pub(super) fn admit(&mut self, id: PointId) -> PointId {
        self.0.points[id.0].in_domain = true;
        id
    }

    fn new_point(&mut self, vector: Vector, mirror: Option<Vector>, stage: usize) -> PointId {
        let id = PointId(self.points.len());
        let own = || if self.scope.euclidean { vector.clone() } else { Vector::of(Basis::Mirror(id)) };
        let (mirror, gradient) = (mirror.unwrap_or_else(own), Vector::of(Basis::Gradient(id)));
        let in_domain = self.scope.free;
        self.0.points.push(Point { vector, mirror, gradient, in_domain, stage });
        id
    }

    /// The place of step(`from`, `direction`, `eta`) among the steps.
    pub(super) fn step(&mut self, from: PointId, direction: Vector, eta: Ratio) -> usize {
        let is_same = |step: &Step| step.from == from && step.direction == direction && step.eta == eta;
        self.steps.iter().position(is_same).unwrap_or_else(|| {
            let stage = self.points[from.0].stage.max(self.stage_of_vector(&direction));
            self.new_step(from, direction, eta, stage, false)
        })
    }

    /// Likewise for prox(`from`, 1/`eta`), which is the step along the gradient at itself.
    pub(super) fn prox(&mut self, from: PointId, eta: Ratio) -> usize {
        let is_same = |step: &Step| step.is_prox && step.from == from && step.eta == eta;
        self.steps.iter().position(is_same).unwrap_or_else(|| {
            // The point is new, since η is not the zero function and no other has this gradient in it.
            let gradient = Vector::of(Basis::Gradient(PointId(self.points.len())));
            let step = self.new_step(from, gradient, eta, self.points[from.0].stage, true);
            self.sample_objective(self.steps[step].to);
            step
        })
    }

    fn new_step(
        &mut self,
        from: PointId,
        direction: Vector,
        eta: Ratio,
        stage: usize,
        is_prox: bool,
    ) -> usize {
        let solved = || self.points[from.0].mirror.clone() - direction.clone() * &eta;
        let to = match self.scope.is_unconstrained().then(solved) {
            Some(vector) if self.scope.euclidean => {
                self.find_point(&vector).unwrap_or_else(|| self.new_point(vector, None, stage))
            }
            mirror => self.new_point(Vector::of(Basis::Point(PointId(self.points.len()))), mirror, stage),
        };
        self.admit(to);
        self.0.steps.push(Step { from, direction, eta, to, is_prox });
        self.steps.len() - 1
    }

    fn find_sample(&self, map: Map, point: PointId) -> Option<&Sample> {
        self.samples.iter().find(|sample| sample.map == map && sample.point == point)
    }

    pub(super) fn sample_objective(&mut self, point: PointId) {
        if self.find_sample(Map::Objective, point).is_none() {
            let slope = self.points[point.0].gradient.clone();
            self.0.samples.push(Sample { map: Map::Objective, point, slope, node: None });
        }
    }

    /// Records that `point` minimises Φ.
    pub(super) fn minimise_objective(&mut self, point: PointId) {
        if self.scope.is_unconstrained() && self.find_sample(Map::Objective, point).is_none() {
            self.0.points[point.0].gradient = Vector::default();
        }
        self.sample_objective(point);
        self.0.minimisers.push((Map::Objective, point));
    }

    /// The slope that `node` takes at `point`. Only a function that may have kinks can have several there.
    pub(super) fn slope(&mut self, function: FunctionId, point: PointId, node: Option<NodeId>) -> Vector {
        let (map, declared) = (Map::Declared(function), &self.program.functions[function.0]);
        let is_smooth = declared.properties.iter().any(|(property, _)| *property == Property::Smooth);
        let is_unique = is_smooth || declared.is_operator();
        if let Some(known) = self.find_sample(map, point).filter(|_| is_unique || node.is_none()) {
            return known.slope.clone();
        }
        let slope = Vector::of(Basis::Slope(self.samples.len()));
        self.0.samples.push(Sample { map, point, slope: slope.clone(), node });
        slope
    }

    /// The v at which (`from` − v)/`eta` is a slope.
    pub(super) fn resolvent(
        &mut self,
        function: FunctionId,
        from: &Vector,
        eta: &Ratio,
        node: NodeId,
    ) -> Vector {
        let slope = Vector::of(Basis::Slope(self.samples.len()));
        let vector = from.clone() - slope.clone() * eta;
        let point = self
            .find_point(&vector)
            .unwrap_or_else(|| self.new_point(vector.clone(), None, self.stage_of_node(node)));
        self.0.samples.push(Sample { map: Map::Declared(function), point, slope, node: Some(node) });
        vector
    }

    /// A global minimiser, at which zero is a slope.
    pub(super) fn minimiser(&mut self, function: FunctionId, node: NodeId) -> Vector {
        let (map, vector) = (Map::Declared(function), Vector::of(Basis::Node(node)));
        let point = self.point(&vector);
        self.0.samples.push(Sample { map, point, slope: Vector::default(), node: Some(node) });
        self.0.minimisers.push((map, point));
        vector
    }
}
