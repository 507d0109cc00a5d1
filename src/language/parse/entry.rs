//! The grammar of the entries of `claim`, `assume`, `let` and `vars`:
//!
//! ```text
//! condition   = sum comparison sum {comparison sum} | "all(" counter "," condition ")"
//! binding     = head "=" sum
//! declaration = head {"," head} "in" (("[" | "(") sum "," sum ("]" | ")") | sum [".." sum])
//! head        = name ["(" pattern {"," pattern} ")"]
//! pattern     = name [("+" | "-") digits] | ["-"] digits
//! ```

use winnow::Parser;
use winnow::ascii::digit1;
use winnow::token::one_of;

use super::{Reader, Result, blanks, comparison, membership, name, sign};
use crate::language::syntax::{Binding, Condition, Declaration, ExprKind, Head, Parsed, Pattern, Set};
use crate::language::{Diagnostic, Operator};

impl Parsed<Condition> {
    pub(in crate::language) fn condition(text: &str) -> Result<Self> {
        Reader::read(text, Reader::condition)
    }
}

impl Parsed<Binding> {
    pub(in crate::language) fn binding(text: &str) -> Result<Self> {
        Reader::read(text, |reader| {
            let head = reader.head()?;
            reader.expect('=', "`=`")?;
            Ok(Binding { head, body: reader.sum()?.expr })
        })
    }
}

impl Parsed<Declaration> {
    pub(in crate::language) fn declaration(text: &str) -> Result<Self> {
        Reader::read(text, |reader| {
            let mut heads = vec![reader.head()?];
            while reader.accept(',').is_some() {
                heads.push(reader.head()?);
            }
            reader.expect(membership, "`in`, as in `beta in [0, 1)`")?;
            Ok(Declaration { heads, set: reader.set()? })
        })
    }
}

impl Reader<'_> {
    fn condition(&mut self) -> Result<Condition> {
        let start = self.input;
        if self.accept(("all", blanks, '(')).is_some()
            && let Some((counter, _)) = self.counter()?
        {
            let inner = self.nested(Self::condition)?;
            self.expect(')', "an operator or `)`")?;
            return Ok(Condition::All(counter, inner.into()));
        }
        self.input = start;
        let first = self.sum()?.expr;
        let mut rest = Vec::new();
        while let Some((comparison, _)) = self.accept(comparison) {
            rest.push((comparison, self.sum()?.expr));
        }
        if rest.is_empty() {
            return Err(self.unexpected("an operator or a comparison such as `<=`"));
        }
        Ok(Condition::Chain(first, rest))
    }

    fn head(&mut self) -> Result<Head> {
        let (defined, mut span) = self.expect(name, "a name to define")?;
        let mut patterns = Vec::new();
        let mut is_open = self.accept('(').is_some();
        while is_open {
            patterns.push(self.pattern()?);
            let (next, close) = self.expect(one_of([',', ')']), "`,` or `)`")?;
            (is_open, span.end) = (next == ',', close.end);
        }
        Ok(Head { name: defined.to_owned(), patterns, span })
    }

    fn pattern(&mut self) -> Result<Pattern> {
        let parameter = self.accept(name).map(|(name, _)| name.to_owned());
        let sign = self.accept(sign).map(|(sign, _)| sign);
        let offset = match (&parameter, sign) {
            (Some(_), None) => 0,
            _ => self.expect(digit1.parse_to::<i32>(), "a parameter, or an index such as 0 or k+1")?.0,
        };
        Ok(Pattern { parameter, offset: if sign == Some(Operator::Subtract) { -offset } else { offset } })
    }

    fn set(&mut self) -> Result<Set> {
        if let Some((open, _)) = self.accept(one_of(['[', '('])) {
            let low = self.sum()?.expr;
            self.expect(',', "an operator or `,`")?;
            let high = self.sum()?.expr;
            let (close, _) = self.expect(one_of([']', ')']), "an operator, `]` or `)`")?;
            return Ok(Set::Interval([(low, open == '['), (high, close == ']')]));
        }
        let first = self.sum()?.expr;
        if self.accept("..").is_some() {
            return Ok(Set::Integers([first, self.sum()?.expr]));
        }
        let named = match first.kind {
            ExprKind::Name(name) => Set::named(&name, Vec::new()),
            ExprKind::Call(name, parameters) => Set::named(&name, parameters),
            _ => None,
        };
        named.ok_or_else(|| {
            Diagnostic::new(self.text, first.span, "a name cannot range over this").with_hint(Set::choices())
        })
    }
}
