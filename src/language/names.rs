//! What each name stands for, and the checks of names that need no types.

use std::collections::HashMap;
use std::ops::Range;

use super::operation::{BUILT_INS, BuiltIn};
use super::syntax::{Binding, Condition, Counter, Declaration, Expr, ExprKind, Head, Parsed, Pattern, Set};
use super::{Diagnostic, Op, Program, Result, Sort, nearest};

/// What a name is declared as unless `vars` or `let` takes it. It may carry digits, as in `x1`.
static DEFAULTS: [(&str, Set); 10] = [
    ("x", Set::Every(Sort::Point)),
    ("y", Set::Every(Sort::Point)),
    ("z", Set::Every(Sort::Point)),
    ("g", Set::Every(Sort::Vector)),
    ("h", Set::Every(Sort::Vector)),
    ("rho", Set::Positive),
    ("eta", Set::Positive),
    ("s", Set::Positive),
    ("t", Set::Positive),
    ("noise", Set::Every(Sort::Noise)),
];

/// The calls whose first argument is the name of a function.
const ON_FUNCTIONS: [(&str, usize, Functional, &str); 5] = [
    ("grad", 2, Functional::Derivative, "grad(f, u)"),
    ("prox", 3, Functional::Prox, "prox(f, u, rho)"),
    ("moreau", 3, Functional::Moreau, "moreau(f, u, rho)"),
    ("argmin", 1, Functional::Argmin, "argmin(f)"),
    ("resolvent", 3, Functional::Resolvent, "resolvent(V, u, eta)"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Functional {
    Derivative,
    Prox,
    Moreau,
    Argmin,
    Resolvent,
}

/// One name of an entry of `vars`.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub text: &'a str,
    pub patterns: &'a [Pattern],
    pub set: &'a Set,
}

/// What a name means where no parameter or counter hides it.
pub(super) enum Meaning<'a> {
    /// Its entries of `let`: one, or the starts and the rule of a recurrence.
    Let(Vec<&'a Parsed<Binding>>),
    Variable(Declared<'a>),
    /// Each declaration of a function or an operator.
    Function(Vec<Declared<'a>>),
    BuiltIn(&'static BuiltIn),
    Functional(Functional),
    /// `sigma2`.
    Variance,
}

/// The entries of `vars` and `let`, checked against each other.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    pub declarations: Vec<Parsed<Declaration>>,
    pub bindings: Vec<Parsed<Binding>>,
    /// For each name, the places of its entries.
    declared: HashMap<String, Vec<(usize, usize)>>,
    bound: HashMap<String, Vec<usize>>,
}

/// The default declaration of `name`, if it has one.
pub(super) fn default_set(name: &str) -> Option<&'static Set> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    DEFAULTS.iter().find(|(known, _)| *known == stem).map(|(_, set)| set)
}

impl Names {
    pub(super) fn new(
        declarations: Vec<Parsed<Declaration>>,
        bindings: Vec<Parsed<Binding>>,
    ) -> Result<Self> {
        let mut names = Self { declarations, bindings, ..Self::default() };
        for (entry, Parsed { text, tree }) in names.declarations.iter().enumerate() {
            for (place, head) in tree.heads.iter().enumerate() {
                let earlier = names.declared.entry(head.name.clone()).or_default();
                let first = earlier.first().map(|&(entry, _)| &names.declarations[entry].tree.set);
                check_declaration(head, &tree.set, first).map_err(|message| fault(text, head, &message))?;
                earlier.push((entry, place));
            }
        }
        for (entry, Parsed { text, tree }) in names.bindings.iter().enumerate() {
            let earlier = names.bound.entry(tree.head.name.clone()).or_default();
            let mut heads = earlier.iter().map(|&entry| &names.bindings[entry].tree.head);
            if names.declared.contains_key(&tree.head.name) || heads.any(|head| clash(head, &tree.head)) {
                return Err(fault(text, &tree.head, "is already defined, and `let` may not redefine it"));
            }
            earlier.push(entry);
        }
        for Parsed { text, tree } in &names.declarations {
            for head in &tree.heads {
                let mut checker = Checker::within(&names, text, head, None)?;
                tree.set.parts().into_iter().try_for_each(|part| checker.expression(part))?;
            }
        }
        for (entry, Parsed { text, tree }) in names.bindings.iter().enumerate() {
            let before = (!names.is_recurrence(&tree.head.name)).then_some(entry);
            Checker::within(&names, text, &tree.head, before)?.expression(&tree.body)?;
        }
        Ok(names)
    }

    /// What `name` means with this many arguments.
    pub(super) fn meaning(&self, name: &str, arguments: usize) -> Option<Meaning<'_>> {
        if let Some(entries) = self.bound.get(name) {
            return Some(Meaning::Let(entries.iter().map(|&entry| &self.bindings[entry]).collect()));
        }
        if let Some(places) = self.declared.get(name) {
            let declared = |&(entry, place): &(usize, usize)| {
                let Parsed { text, tree } = &self.declarations[entry];
                Declared { text, patterns: &tree.heads[place].patterns, set: &tree.set }
            };
            let first = declared(&places[0]);
            return Some(match first.set {
                Set::Class(_) => Meaning::Function(places.iter().map(declared).collect()),
                _ => Meaning::Variable(first),
            });
        }
        let functional = ON_FUNCTIONS.iter().find(|known| (known.0, known.1) == (name, arguments));
        (default_set(name).map(|set| Meaning::Variable(Declared { text: "", patterns: &[], set })))
            .or(functional.map(|known| Meaning::Functional(known.2)))
            .or(BuiltIn::named(name).find(|known| known.parameters.len() == arguments).map(Meaning::BuiltIn))
            .or((name == "sigma2").then_some(Meaning::Variance))
    }

    pub(super) fn declared(&self) -> impl Iterator<Item = &String> {
        self.declared.keys()
    }

    /// The parameter t of a law that is `coin(t)`.
    pub(super) fn coin<'e>(&self, law: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Call(name, arguments) = &law.kind else { return None };
        (name == "coin" && arguments.len() == 1 && self.meaning(name, 1).is_none()).then(|| &arguments[0])
    }

    pub(super) fn check_expression(&self, Parsed { text, tree }: &Parsed<Expr>) -> Result<()> {
        Checker { names: self, text, locals: Vec::new(), before: None }.expression(tree)
    }

    pub(super) fn check_condition(&self, Parsed { text, tree }: &Parsed<Condition>) -> Result<()> {
        Checker { names: self, text, locals: Vec::new(), before: None }.condition(tree)
    }

    /// Refuses a function of the user's that is called F, r or omega where a built-in reads the original instead.
    pub(super) fn check_redefinitions(&self, program: &Program) -> Result<()> {
        let originals: [(_, fn(_) -> _, _); 3] = [
            ("F", Op::uses_objective, "`grad(x)`, `Phi`, `ell` and the measures; write grad(F, x)"),
            ("r", Op::uses_regulariser, "`step`, `Phi` and the measures; --reg chooses theirs"),
            ("omega", Op::uses_omega, "`D`, `step` and A.1; --geometry chooses theirs"),
        ];
        for (name, reads, readers) in originals {
            let (text, span) = match (self.bound.get(name), self.declared.get(name)) {
                (Some(entries), _) if self.bindings[entries[0]].tree.head.patterns.len() == 1 => {
                    (&self.bindings[entries[0]].text, &self.bindings[entries[0]].tree.head.span)
                }
                (_, Some(places)) if matches!(self.meaning(name, 1), Some(Meaning::Function(_))) => {
                    let (Parsed { text, tree }, place) = (&self.declarations[places[0].0], places[0].1);
                    (text, &tree.heads[place].span)
                }
                _ => continue,
            };
            let is_sequence = program.names.iter().any(|(member, _)| member.starts_with(&format!("{name}(")));
            if program.uses(reads) && !is_sequence && !self.is_recurrence(name) {
                let fault = Diagnostic::new(
                    text,
                    span.clone(),
                    format!("this `{name}` is not the one that the built-in names use"),
                );
                return Err(fault.with_hint(format!("it does not reach {readers}. Or give it another name")));
            }
        }
        Ok(())
    }

    fn is_recurrence(&self, name: &str) -> bool {
        let entries = self.bound.get(name).into_iter().flatten();
        entries.flat_map(|&entry| &self.bindings[entry].tree.head.patterns).any(Pattern::needs_an_integer)
    }

    /// Each way to use `name`: its number of arguments, and how that is written.
    fn forms(&self, name: &str) -> Vec<(usize, String)> {
        let form = |patterns: &[Pattern]| {
            let parameters: Vec<&str> =
                patterns.iter().map(|own| own.parameter.as_deref().unwrap_or("k")).collect();
            vec![(patterns.len(), format!("{name}({})", parameters.join(", ")))]
        };
        match self.meaning(name, 0) {
            Some(Meaning::Let(entries)) => form(&entries[0].tree.head.patterns),
            Some(Meaning::Variable(declared)) => form(declared.patterns),
            Some(Meaning::Function(_)) => vec![(1, format!("{name}(u)"))],
            Some(Meaning::Variance) => form(&[]),
            Some(Meaning::BuiltIn(_) | Meaning::Functional(_)) | None => {
                let functionals = ON_FUNCTIONS.iter().filter(|known| known.0 == name);
                (BuiltIn::named(name).map(|known| (known.parameters.len(), known.usage.to_owned())))
                    .chain(functionals.map(|known| (known.1, known.3.to_owned())))
                    .collect()
            }
        }
    }
}

fn fault(text: &str, head: &Head, complaint: &str) -> Diagnostic {
    Diagnostic::new(text, head.span.clone(), format!("`{}` {complaint}", head.name))
}

/// `earlier` is the set of the name's first declaration, unless this is the first.
fn check_declaration(head: &Head, set: &Set, earlier: Option<&Set>) -> std::result::Result<(), String> {
    let is_operator = |set: &Set| match set {
        Set::Class(properties) => Some(properties[0].0.is_of_operators()),
        _ => None,
    };
    let complaint = match set {
        _ if earlier.is_some_and(|earlier| {
            is_operator(set).is_none() || is_operator(set) != is_operator(earlier)
        }) =>
        {
            "is already declared; only two classes of functions, or two of operators, add up"
        }
        _ if head.patterns.iter().any(Pattern::needs_an_integer) => {
            "is declared for every index, as in `a(k)`"
        }
        Set::Integers(_) | Set::Class(_) if !head.patterns.is_empty() => "is declared by its name alone here",
        Set::Every(Sort::Noise) if head.patterns.len() > 1 => "is noise, which has one index: its time",
        _ => return Ok(()),
    };
    Err(complaint.to_owned())
}

/// Whether two entries of `let` cannot both define one name. A start and a rule can.
fn clash(earlier: &Head, later: &Head) -> bool {
    let same = |(a, b): (&Pattern, &Pattern)| a == b || (a.parameter.is_some() && b.parameter.is_some());
    earlier.patterns.len() != later.patterns.len() || earlier.patterns.iter().zip(&later.patterns).all(same)
}

/// Checks that every name of a text is known, and has the right number of arguments.
struct Checker<'a> {
    names: &'a Names,
    text: &'a str,
    locals: Vec<&'a str>,
    /// An entry of `let` may use only recurrences from this place on, so that nothing else can recurse.
    before: Option<usize>,
}

impl<'a> Checker<'a> {
    fn within(names: &'a Names, text: &'a str, head: &'a Head, before: Option<usize>) -> Result<Self> {
        let locals: Vec<&str> = head.parameters().collect();
        match (1..locals.len()).find(|&place| locals[..place].contains(&locals[place])) {
            Some(place) => {
                let message = format!("`{}` is already defined, and cannot be a parameter", locals[place]);
                Err(Diagnostic::new(text, head.span.clone(), message))
            }
            None => Ok(Self { names, text, locals, before }),
        }
    }

    fn condition(&mut self, condition: &'a Condition) -> Result<()> {
        match condition {
            Condition::Chain(first, rest) => [first]
                .into_iter()
                .chain(rest.iter().map(|(_, side)| side))
                .try_for_each(|side| self.expression(side)),
            Condition::All(counter, inner) => self.counted(counter, |checker| checker.condition(inner)),
        }
    }

    fn counted(&mut self, counter: &'a Counter, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.expression(&counter.first)?;
        self.expression(&counter.last)?;
        self.with(&counter.name, body)
    }

    fn with(&mut self, local: &'a str, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.locals.push(local);
        body(self)?;
        self.locals.pop();
        Ok(())
    }

    fn expression(&mut self, expr: &'a Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Number(_) => Ok(()),
            ExprKind::Name(name) => self.usage(name, 0, &expr.span),
            ExprKind::Call(name, arguments) => {
                self.usage(name, arguments.len(), &expr.span)?;
                let mut arguments = arguments.as_slice();
                if let Some(Meaning::Functional(_)) = self.names.meaning(name, arguments.len()) {
                    let Expr { span, .. } = &arguments[0];
                    let misplaced =
                        || self.fault(span, format!("`{name}` needs the name of a function here"));
                    self.usage(arguments[0].as_name().ok_or_else(misplaced)?, 1, span)?;
                    arguments = &arguments[1..];
                }
                arguments.iter().try_for_each(|argument| self.expression(argument))
            }
            ExprKind::Negate(operand) => self.expression(operand),
            ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
                self.expression(left).and_then(|()| self.expression(right))
            }
            ExprKind::Fold(_, counter, body) => self.counted(counter, |checker| checker.expression(body)),
            ExprKind::Draw(drawn, law, body) => {
                self.expression(self.names.coin(law).unwrap_or(law))?;
                self.with(drawn, |checker| checker.expression(body))
            }
        }
    }

    fn usage(&self, name: &str, count: usize, span: &Range<usize>) -> Result<()> {
        let is_local = self.locals.contains(&name);
        let forms = if is_local { vec![(0, String::new())] } else { self.names.forms(name) };
        let start = span.start + self.text[span.clone()].find(name).unwrap_or(0);
        let own = start..start + name.len();
        let is_later = self.names.bound.get(name).zip(self.before).is_some_and(|(its, here)| its[0] >= here);
        match forms.as_slice() {
            _ if is_later && !is_local && !self.names.is_recurrence(name) => {
                Err(self.fault(&own, format!("`{name}` is not defined yet")).with_hint(
                    "only a recurrence may use a later entry of `let`; others cannot recurse".to_owned(),
                ))
            }
            _ if forms.iter().any(|(arity, _)| *arity == count) => Ok(()),
            [] => Err(self.fault(&own, format!("unknown name `{name}`")).with_hint(self.advice(name, count))),
            [(0, _)] if default_set(name).is_some() && !is_local => {
                Err(self.fault(span, format!("`{name}` is a value, not a function")).with_hint(format!(
                    "a product needs `*`, and a sequence a declaration: --var '{name}(k) in ...'"
                )))
            }
            [(0, _)] => Err(self
                .fault(span, format!("`{name}` is a value, not a function"))
                .with_hint("a product needs `*`".to_owned())),
            _ => {
                let usages: Vec<String> = forms.into_iter().map(|(_, usage)| usage).collect();
                let plural = if count == 1 { "" } else { "s" };
                Err(self
                    .fault(
                        span,
                        format!("`{name}` is a function, and does not take {count} argument{plural}"),
                    )
                    .with_hint(format!("write {}", usages.join(" or "))))
            }
        }
    }

    /// What to do about an unknown name.
    fn advice(&self, name: &str, count: usize) -> String {
        let mut own: Vec<&str> =
            self.names.declared().chain(self.names.bound.keys()).map(String::as_str).collect();
        own.sort_unstable();
        let built_in = (BUILT_INS.iter().map(BuiltIn::name))
            .chain(DEFAULTS.iter().map(|(stem, _)| *stem))
            .chain(ON_FUNCTIONS.map(|known| known.0))
            .chain(["sigma2"])
            .map(|name| name as &str);
        let guess = nearest(name, own.into_iter().chain(self.locals.iter().copied()).chain(built_in));
        let declarations = match count {
            0 => format!("'{name} in reals', '{name} in points' or '{name} in 1..10'"),
            _ => format!("'{name}(k) in reals' or '{name} in convex'"),
        };
        format!(
            "did you mean `{}`? To declare it, give --var or `vars` {declarations}",
            guess.unwrap_or_default()
        )
    }

    fn fault(&self, span: &Range<usize>, message: String) -> Diagnostic {
        Diagnostic::new(self.text, span.clone(), message)
    }
}
