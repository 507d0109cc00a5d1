//! Which names a text may use, and the checks that need no shapes.

use std::ops::Range;

use super::names::{self, Function};
use super::syntax::{Binding, Expr, ExprKind, Parsed};
use super::{Diagnostic, Kind, NodeId};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The text being compiled, and the names that it may use.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub text: &'a str,
    bindings: &'a [Parsed<Binding>],
    pub parameters: &'a [String],
    pub arguments: &'a [NodeId],
}

impl<'a> Scope<'a> {
    pub(super) fn top(text: &'a str, bindings: &'a [Parsed<Binding>]) -> Self {
        Self { text, bindings, parameters: &[], arguments: &[] }
    }

    pub(super) fn fault(&self, span: &Range<usize>, message: String) -> Diagnostic {
        Diagnostic::new(self.text, span.clone(), message)
    }

    /// The body of the binding `name`, and the scope in which it stands.
    pub(super) fn inside(&self, name: &str, arguments: &'a [NodeId]) -> Option<(&'a Expr, Self)> {
        let index = self.bindings.iter().position(|binding| binding.tree.name == name)?;
        let Parsed { text, tree } = &self.bindings[index];
        Some((
            &tree.body,
            Self { text, bindings: &self.bindings[..index], parameters: &tree.parameters, arguments },
        ))
    }

    /// Checks that every name in `expr` is known, and has the right number of arguments.
    pub(super) fn check_names(&self, expr: &Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Number(_) => Ok(()),
            ExprKind::Name(name) => self.check_use(name, 0, &expr.span),
            ExprKind::Call(name, arguments) => {
                self.check_use(name, arguments.len(), &expr.span)?;
                arguments.iter().try_for_each(|argument| self.check_names(argument))
            }
            ExprKind::Negate(operand) | ExprKind::Index(operand, _) => self.check_names(operand),
            ExprKind::Binary(_, left, right) => self.check_names(left).and_then(|()| self.check_names(right)),
        }
    }

    fn check_use(&self, name: &str, count: usize, span: &Range<usize>) -> Result<()> {
        let is_value = self.parameters.iter().any(|parameter| parameter == name)
            || Kind::of(name).is_some()
            || names::VALUES.contains(&name);
        let forms: Vec<(usize, String)> = match self.inside(name, &[]) {
            _ if is_value => vec![(0, String::new())],
            Some((_, Scope { parameters, .. })) => {
                vec![(parameters.len(), format!("{name}({})", parameters.join(", ")))]
            }
            None => Function::named(name).map(|known| (known.parameters.len(), known.usage.into())).collect(),
        };
        match forms.as_slice() {
            _ if forms.iter().any(|(arity, _)| *arity == count) => Ok(()),
            [] => Err(self.unknown(name, span)),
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

    fn unknown(&self, name: &str, span: &Range<usize>) -> Diagnostic {
        let own = self.bindings.iter().map(|binding| &binding.tree.name).chain(self.parameters);
        let nearest = names::nearest(name, own.map(String::as_str).chain(names::built_in()));
        let start = span.start + self.text[span.clone()].find(name).unwrap_or(0);
        self.fault(&(start..start + name.len()), format!("unknown name `{name}`"))
            .with_hint(nearest.map(|nearest| format!("did you mean `{nearest}`?")))
    }
}

/// Checks an entry of `let`. `later` holds it and those after it.
pub(super) fn check_binding(
    Parsed { text, tree }: &Parsed<Binding>,
    earlier: &[Parsed<Binding>],
    later: &[Parsed<Binding>],
) -> Result<()> {
    let scope = Scope { text, bindings: earlier, parameters: &tree.parameters, arguments: &[] };
    let head = text.len() - text.trim_start().len()..text[..text.find('=').unwrap_or(0)].trim_end().len();
    if names::is_built_in(&tree.name) || scope.inside(&tree.name, &[]).is_some() {
        return Err(
            scope.fault(&head, format!("`{}` is already defined, and `let` may not redefine it", tree.name))
        );
    }
    for (index, parameter) in tree.parameters.iter().enumerate() {
        // A parameter may hide a variable, as in B(x, y).
        let is_reserved = names::is_built_in(parameter) && Kind::of(parameter).is_none();
        if is_reserved || tree.parameters[..index].contains(parameter) {
            return Err(
                scope.fault(&head, format!("`{parameter}` is already defined, and cannot be a parameter"))
            );
        }
    }
    scope.check_names(&tree.body).map_err(|fault| {
        if later.iter().any(|binding| binding.tree.name == fault.culprit()) {
            fault.with_hint("`let` may use only the entries before it, and cannot recurse".to_owned())
        } else {
            fault
        }
    })
}
