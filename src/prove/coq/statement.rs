//! The Coq proposition that says what a program says: its variables, definitions, assumptions and conclusions.

use std::collections::HashMap;

use super::nodes::{self, Nodes, everywhere};
use super::term::Term;
use crate::claim::{Case, Part};
use crate::language::{
    Comparison, End, FunctionId, NodeId, Op, Program, Property, Randomness, Relation, Shape, Sort,
};
use crate::prove::model::Scope;

/// A binder or a hypothesis, with the names by which a proof introduces it.
#[derive(Clone, Debug)]
struct Line {
    names: String,
    text: String,
}

/// The settings and the objectives about which a statement speaks.
pub(super) enum Range<'a> {
    /// Whatever meets the hypotheses of the theory and has these properties.
    Scope(Scope),
    /// Lines of Coq that bind the setting `X` and, if the program speaks of one, the objective `P`.
    Binders(&'a [String]),
}

pub(super) struct Statement<'a> {
    pub(super) nodes: Nodes<'a>,
    lines: Vec<Line>,
    /// The name of each hypothesis, by its text.
    hypotheses: HashMap<String, String>,
}

/// The name of the hypothesis that a variable is a point, or is centred.
pub(super) fn of_sort(slot: usize) -> String {
    format!("Sort{slot}")
}

/// The name of the hypothesis that a declared function has an entry of its properties.
pub(super) fn of_class(FunctionId(function): FunctionId, property: usize) -> String {
    format!("Class{function}_{property}")
}

/// Whether a declared function has one slope at each point.
pub(super) fn is_single_valued(program: &Program, FunctionId(slot): FunctionId) -> bool {
    let function = &program.functions[slot];
    function.is_operator() || function.properties.iter().any(|(property, _)| *property == Property::Smooth)
}

/// The two inequalities that keep a variable within its bounds, each with whether it is strict.
pub(super) fn bounds(program: &Program, slot: usize) -> [Option<([Term; 2], bool)>; 2] {
    let (name, bounds) =
        (Term::name(nodes::variable(program, slot), Shape::Scalar), &program.variables[slot].bounds);
    let number = |end: &End| Term::number(end.value.exact());
    [
        bounds.low.as_ref().map(|end| ([number(end), name.clone()], !end.is_closed)),
        bounds.high.as_ref().map(|end| ([name.clone(), number(end)], !end.is_closed)),
    ]
}

pub(super) fn inequality([low, high]: &[Term; 2], is_strict: bool) -> String {
    format!("{low} {} {high}", if is_strict { "<" } else { "<=" })
}

/// A name that an author chose, as a comment that it cannot end.
pub(super) fn comment(name: &str) -> String {
    let harmless = |c: char| if c.is_ascii_alphanumeric() || "()_,-= ".contains(c) { c } else { '?' };
    format!("(* {} *)", name.chars().map(harmless).collect::<String>())
}

impl<'a> Statement<'a> {
    /// Of `set` it takes the scalars and the vectors. The objective is for `range` to fix.
    pub(super) fn new(program: &'a Program, set: &Case, range: &Range) -> Self {
        let mut statement =
            Self { nodes: Nodes::new(program), lines: Vec::new(), hypotheses: HashMap::new() };
        match range {
            Range::Scope(scope) => statement.bind_scope(*scope),
            Range::Binders(lines) => lines.iter().for_each(|line| statement.bind("", line.clone())),
        }
        statement.assume("Dimension", format!("({} <= dim)%nat", program.least_dim()));
        if program.uses(|op| op == Op::Mu) {
            statement.bind("mu Modulus", "forall mu : R, is_modulus mu ->".to_owned());
        }
        statement.bind_variables();
        statement.fix(set);
        statement.define();
        for (index, assumption) in program.assumptions.iter().enumerate() {
            statement.assume(&format!("Assumption{index}"), statement.assumption(assumption));
        }
        for id in (0..program.nodes.len()).map(NodeId) {
            if let Some(condition) = statement.nodes.condition(id) {
                statement.assume(&format!("Defined{}", id.0), condition);
            }
        }
        statement
    }

    fn bind(&mut self, names: &str, text: String) {
        self.lines.push(Line { names: names.to_owned(), text });
    }

    /// Adds a hypothesis, unless it is there already.
    fn assume(&mut self, name: &str, proposition: String) {
        if !self.hypotheses.contains_key(&proposition) {
            self.bind(name, format!("{proposition} ->"));
            self.hypotheses.insert(proposition, name.to_owned());
        }
    }

    /// The proof of a hypothesis, at the outcome `w` if it is about each.
    pub(super) fn hypothesis(&self, proposition: &str) -> Option<String> {
        let name = self.hypotheses.get(proposition)?;
        Some(if proposition.starts_with("(forall w ") { format!("({name} w)") } else { name.clone() })
    }

    fn bind_scope(&mut self, scope: Scope) {
        let program = self.nodes.program;
        self.bind("X", "forall X : Setting,".to_owned());
        let properties = [
            (scope.euclidean, "Euclid", "is_euclidean X"),
            (scope.free, "Free", "is_unconstrained X"),
            (scope.unregularised, "Plain", "is_unregularised X"),
            (scope.is_unconstrained(), "Pads", "pads_steps X"),
        ];
        for (_, name, property) in properties.into_iter().filter(|(holds, ..)| *holds) {
            self.assume(name, property.to_owned());
        }
        if program.uses(Op::uses_objective) {
            self.bind("P", "forall P : Objective,".to_owned());
            if scope.is_unconstrained() {
                self.assume("Gradients", "pads_gradients P".to_owned());
            }
        }
    }

    fn bind_variables(&mut self) {
        let program = self.nodes.program;
        for (slot, variable) in program.variables.iter().enumerate() {
            let name = nodes::variable(program, slot);
            let (sort, hypothesis) = match variable.sort {
                Sort::Point => ("vec", format!(" point {name} ->")),
                Sort::Vector => ("vec", String::new()),
                Sort::Scalar => ("R", String::new()),
                Sort::Noise => continue,
            };
            let names =
                if hypothesis.is_empty() { name.clone() } else { format!("{name} {}", of_sort(slot)) };
            self.bind(&names, format!("forall {name} {} : {sort},{hypothesis}", comment(&variable.name)));
            for (end, bound) in ["Low", "High"].into_iter().zip(bounds(program, slot)) {
                if let Some((sides, is_strict)) = bound {
                    self.assume(&format!("{end}{slot}"), inequality(&sides, is_strict));
                }
            }
        }
        self.bind_noise();
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            let name = nodes::function(id);
            self.bind(&name, format!("forall {name} {} : Function,", comment(&function.name)));
        }
    }

    /// One finite space carries all of the noise, and each stage is centred given those before it.
    fn bind_noise(&mut self) {
        let program = self.nodes.program;
        if program.has(Sort::Noise) {
            self.bind("space", "forall space : Sample,".to_owned());
        }
        let mut past = "[]".to_owned();
        for stage in 1..=program.stages() {
            let mut known = past.clone();
            for (slot, variable) in
                program.variables.iter().enumerate().filter(|(_, noise)| noise.stage == stage)
            {
                let (name, comment) = (nodes::variable(program, slot), comment(&variable.name));
                let text =
                    format!("forall {name} {comment} : nat -> vec, centred_given space {past} {name} ->");
                self.bind(&format!("{name} {}", of_sort(slot)), text);
                known = format!("{name} :: {known}");
            }
            if stage < program.stages() {
                past = format!("past{stage}");
                self.bind(&past, format!("let {past} := {known} in"));
            }
        }
    }

    fn fix(&mut self, set: &Case) {
        let program = self.nodes.program;
        let constants =
            [(Part::Ell, "ell", program.uses_ell()), (Part::Mu, "mu", program.uses(|op| op == Op::Mu))];
        let constants = constants.into_iter().filter(|(.., is_used)| *is_used);
        let variables =
            program.variables.iter().enumerate().filter(|(_, variable)| variable.sort != Sort::Noise);
        let names = (constants.map(|(part, name, _)| (part.key(program), name.to_owned(), Shape::Scalar)))
            .chain(variables.map(|(slot, variable)| {
                (&*variable.name, nodes::variable(program, slot), variable.sort.shape())
            }));
        for (key, name, shape) in names {
            let Some(values) = set.numbers(key) else { continue };
            let text = values
                .iter()
                .map(|value| Term::number(value.exact()).to_string())
                .collect::<Vec<_>>()
                .join("; ");
            if shape == Shape::Vector {
                self.assume("Size", format!("dim = {}%nat", values.len()));
            }
            let equation = match shape {
                Shape::Scalar => format!("{name} = {text}"),
                Shape::Vector => format!("{name} = entries [{text}]"),
            };
            self.assume(&format!("Fixed_{name}"), equation);
        }
    }

    /// The abbreviations, and then the classes, whose parameters may use them.
    fn define(&mut self) {
        let program = self.nodes.program;
        for id in (0..program.nodes.len()).map(NodeId) {
            if let Some(definition) = self.nodes.definition(id) {
                let named = program.names.iter().find(|(_, node)| *node == id);
                let remark = named.map_or_else(String::new, |(name, _)| format!(" {}", comment(name)));
                self.bind(&nodes::name(id), format!("let {definition} in{remark}"));
            }
        }
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            let name = nodes::function(id);
            for (index, &(property, parameter)) in function.properties.iter().enumerate() {
                let text =
                    format!("{} {name} {} ->", nodes::predicate(property), self.nodes[parameter].argument());
                self.bind(&of_class(id, index), text);
            }
            if is_single_valued(program, id) {
                self.assume(&format!("Single_{name}"), format!("is_single_valued {name}"));
            }
        }
    }

    /// A relation at the outcome `w`, with the smaller side on the left.
    pub(super) fn relation(&self, relation: &Relation) -> String {
        let (low, high) = relation.low_and_high();
        let sides = [low, high].map(|side| self.nodes[side].entry());
        let text = match relation.comparison {
            Comparison::Equal => format!("{} = {}", sides[0], sides[1]),
            Comparison::AtMost | Comparison::AtLeast => inequality(&sides, false),
            Comparison::Less | Comparison::Greater => inequality(&sides, true),
        };
        everywhere(Randomness::default(), self.nodes[low].shape().max(self.nodes[high].shape()), &text)
    }

    fn randomness(&self, relation: &Relation) -> Randomness {
        let program = self.nodes.program;
        program[relation.left].randomness.with(program[relation.right].randomness)
    }

    /// A relation at every outcome.
    pub(super) fn assumption(&self, relation: &Relation) -> String {
        everywhere(self.randomness(relation), Shape::Scalar, &self.relation(relation))
    }

    /// Whether the conclusions stand under `forall w`.
    pub(super) fn is_random(&self) -> bool {
        self.nodes.program.conclusions.iter().any(|conclusion| !self.randomness(conclusion).is_certain())
    }

    /// What a proof introduces, up to the conclusions.
    pub(super) fn names(&self) -> String {
        self.lines.iter().map(|line| &*line.names).collect::<Vec<_>>().join(" ")
    }

    /// The proposition, each line of it indented.
    pub(super) fn text(&self) -> String {
        let mut links: Vec<_> =
            self.nodes.program.conclusions.iter().map(|link| self.relation(link)).collect();
        if links.is_empty() {
            links.push("True".to_owned());
        }
        let (outcome, conclusion) = (self.is_random().then_some("forall w : nat,"), links.join(" /\\\n  "));
        let lines = self.lines.iter().map(|line| &*line.text).chain(outcome).chain([&*conclusion]);
        lines.flat_map(|line| ["\n  ", line]).collect()
    }
}
