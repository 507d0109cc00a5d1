//! The grammar of expressions, from the loosest construct to the tightest:
//!
//! ```text
//! sum     = product {("+" | "-") product}
//! product = signed {("*" | "/") signed}
//! signed  = ("-" | "+") signed | indexed ["^" signed]
//! indexed = atom ["[" sum "]"]
//! atom    = number | name | "(" sum ")" | name "(" sum {"," sum} ")"
//!         | ("sum" | "prod" | "min" | "max") "(" counter "," sum ")" | "E(" name "~" sum "," sum ")"
//! counter = name "in" sum ".." sum
//! ```

mod entry;

use std::ops::Range;

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, eof, not, opt, preceded, terminated};
use winnow::error::EmptyError;
use winnow::stream::{LocatingSlice, Location};
use winnow::token::{any, one_of, take_while};
use winnow::{Parser, Result as Lexed};

use super::syntax::{Counter, Expr, ExprKind, Fold, Parsed};
use super::{Comparison, Diagnostic, Operator};

/// How deep brackets, calls, signs and powers may nest.
const MAX_NESTING: usize = 100;

/// The operations on the longest path through an expression, such as the terms of one sum.
const MAX_HEIGHT: usize = 1000;

type Input<'a> = LocatingSlice<&'a str>;
type Result<T> = std::result::Result<T, Diagnostic>;

impl Parsed<Expr> {
    /// Parses an expression.
    pub(super) fn expression(text: &str) -> Result<Self> {
        Reader::read(text, |reader| Ok(reader.sum()?.expr))
    }
}

fn name<'a>(input: &mut Input<'a>) -> Lexed<&'a str, EmptyError> {
    let tail = take_while(0.., |c: char| c.is_alphanumeric() || c == '_');
    (one_of(|c: char| c.is_alphabetic() || c == '_'), tail).take().parse_next(input)
}

fn number<'a>(input: &mut Input<'a>) -> Lexed<&'a str, EmptyError> {
    let mantissa = alt(((digit1, opt(('.', not('.'), digit0))).void(), ('.', digit1).void()));
    (mantissa, opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1))).take().parse_next(input)
}

fn blanks(input: &mut Input<'_>) -> Lexed<(), EmptyError> {
    take_while(0.., char::is_whitespace).void().parse_next(input)
}

fn membership(input: &mut Input<'_>) -> Lexed<(), EmptyError> {
    alt((name.verify(|word: &str| word == "in").void(), '∈'.void())).parse_next(input)
}

fn comparison(input: &mut Input<'_>) -> Lexed<Comparison, EmptyError> {
    alt((
        alt(("<=", "≤")).value(Comparison::AtMost),
        alt((">=", "≥")).value(Comparison::AtLeast),
        "<".value(Comparison::Less),
        ">".value(Comparison::Greater),
        "==".value(Comparison::Equal),
    ))
    .parse_next(input)
}

/// Text pasted from a paper has a typographic minus sign, or a dash.
fn sign(input: &mut Input<'_>) -> Lexed<Operator, EmptyError> {
    alt(('+'.value(Operator::Add), one_of(['-', '−', '–']).value(Operator::Subtract))).parse_next(input)
}

/// An expression with the length of its longest path, which bounds every later recursion over it.
struct Tree {
    expr: Expr,
    height: usize,
}

struct Reader<'a> {
    text: &'a str,
    input: Input<'a>,
    nesting: usize,
}

impl<'a> Reader<'a> {
    fn read<T>(text: &'a str, whole: fn(&mut Self) -> Result<T>) -> Result<Parsed<T>> {
        let mut reader = Self { text, input: LocatingSlice::new(text), nesting: 0 };
        let tree = whole(&mut reader)?;
        reader.expect(eof, "an operator or the end")?;
        Ok(Parsed { text: text.to_owned(), tree })
    }

    /// Takes the next token if `token` matches it.
    fn accept<T>(&mut self, token: impl Parser<Input<'a>, T, EmptyError>) -> Option<(T, Range<usize>)> {
        opt(preceded(blanks, token.with_span())).parse_next(&mut self.input).ok().flatten()
    }

    fn expect<T>(
        &mut self,
        token: impl Parser<Input<'a>, T, EmptyError>,
        expected: &str,
    ) -> Result<(T, Range<usize>)> {
        self.accept(token).ok_or_else(|| self.unexpected(expected))
    }

    fn unexpected(&mut self, expected: &str) -> Diagnostic {
        let follows_star = self.text[..self.input.current_token_start()].ends_with('*');
        let Some((found, span)) = self.accept(alt((name, number, comparison.take(), "!=", any.take())))
        else {
            let end = self.text.trim_end().len();
            return Diagnostic::new(self.text, end..end, format!("expected {expected}, but the text ends"));
        };
        let starts_operand = found.starts_with(|c: char| c.is_alphanumeric() || c == '(');
        let hint = match found {
            "in" => Some("a range is written as in `sum(k in 1..N, a(k))`; `vars` declares a name"),
            "=" => Some("equality is written `==`"),
            "*" if follows_star => Some("a power is written `^`"),
            "|" | "‖" => Some("write abs(a), norm(v) or dual_norm(v)"),
            "and" | "&" => Some("give each assumption apart, or chain them as in `0 < s <= 1`"),
            _ if starts_operand && expected.contains("operator") => Some("a product needs `*`"),
            _ => None,
        };
        Diagnostic::new(self.text, span, format!("expected {expected}, but found `{found}`"))
            .with_hint(hint.map(str::to_owned))
    }

    fn sum(&mut self) -> Result<Tree> {
        let mut sum = self.product()?;
        while let Some((operator, _)) = self.accept(sign) {
            let term = self.product()?;
            sum = self.binary(operator, sum, term)?;
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<Tree> {
        let mut product = self.signed()?;
        while let Some((operator, _)) =
            self.accept(alt(('*'.value(Operator::Multiply), '/'.value(Operator::Divide))))
        {
            let factor = self.signed()?;
            product = self.binary(operator, product, factor)?;
        }
        Ok(product)
    }

    /// Every recursion of the grammar passes through here.
    fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting > MAX_NESTING {
            let at = self.input.current_token_start();
            let message = format!("an expression may nest at most {MAX_NESTING} levels deep");
            return Err(Diagnostic::new(self.text, at..at, message));
        }
        self.nesting += 1;
        let tree = part(self);
        self.nesting -= 1;
        tree
    }

    fn signed(&mut self) -> Result<Tree> {
        self.nested(|reader| match reader.accept(sign) {
            Some((Operator::Subtract, minus)) => {
                let Tree { expr, height } = reader.signed()?;
                reader.tree(minus.start..expr.span.end, height, ExprKind::Negate(expr.into()))
            }
            Some(_) => reader.signed(),
            None => reader.power(),
        })
    }

    fn power(&mut self) -> Result<Tree> {
        let base = self.indexed()?;
        if self.accept('^').is_none() {
            return Ok(base);
        }
        let exponent = self.signed()?;
        self.binary(Operator::Power, base, exponent)
    }

    fn indexed(&mut self) -> Result<Tree> {
        let Tree { expr, height } = self.atom()?;
        if self.accept('[').is_none() {
            return Ok(Tree { expr, height });
        }
        let index = self.sum()?;
        let span = expr.span.start..self.expect(']', "an operator or `]`")?.1.end;
        self.tree(span, height.max(index.height), ExprKind::Index(expr.into(), index.expr.into()))
    }

    fn atom(&mut self) -> Result<Tree> {
        if let Some((digits, span)) = self.accept(number) {
            return match digits.parse() {
                Ok(value) => self.tree(span, 0, ExprKind::Number(Box::new(value))),
                Err(error) => Err(Diagnostic::new(self.text, span, error.to_string())),
            };
        }
        if let Some((name, span)) = self.accept(name) {
            return match self.accept('(') {
                Some(_) => self.call(name, span.start),
                None => self.tree(span, 0, ExprKind::Name(name.to_owned())),
            };
        }
        let (_, open) = self.expect('(', "a number, a name or `(`")?;
        let mut inner = self.sum()?;
        inner.expr.span = open.start..self.expect(')', "an operator or `)`")?.1.end;
        Ok(inner)
    }

    /// The counter that comes next, if one does, with the height of its ends.
    fn counter(&mut self) -> Result<Option<(Counter, usize)>> {
        let Some((name, _)) = self.accept(terminated(name, (blanks, membership))) else { return Ok(None) };
        let first = self.sum()?;
        self.expect("..", "an operator or `..`")?;
        let last = self.sum()?;
        self.expect(',', "an operator or `,`")?;
        let counter = Counter { name: name.to_owned(), first: first.expr, last: last.expr };
        Ok(Some((counter, first.height.max(last.height))))
    }

    /// The rest of a call that binds a name: its body and the closing bracket.
    fn binder(
        &mut self,
        start: usize,
        height: usize,
        kind: impl FnOnce(Box<Expr>) -> ExprKind,
    ) -> Result<Tree> {
        let body = self.sum()?;
        let span = start..self.expect(')', "an operator or `)`")?.1.end;
        self.tree(span, height.max(body.height), kind(body.expr.into()))
    }

    fn call(&mut self, callee: &str, start: usize) -> Result<Tree> {
        if let Some(fold) = Fold::named(callee)
            && let Some((counter, height)) = self.counter()?
        {
            return self.binder(start, height, |body| ExprKind::Fold(fold, counter.into(), body));
        }
        if callee == "E"
            && let Some((drawn, _)) = self.accept(terminated(name, (blanks, one_of(['~', '∼']))))
        {
            let Tree { expr: law, height } = self.sum()?;
            self.expect(',', "an operator or `,`")?;
            return self.binder(start, height, |body| ExprKind::Draw(drawn.to_owned(), law.into(), body));
        }
        let (mut arguments, mut height) = (Vec::new(), 0);
        loop {
            let argument = self.sum()?;
            height = height.max(argument.height);
            arguments.push(argument.expr);
            if let (')', close) = self.expect(one_of([',', ')']), "an operator, `,` or `)`")? {
                return self.tree(start..close.end, height, ExprKind::Call(callee.to_owned(), arguments));
            }
        }
    }

    fn binary(&self, operator: Operator, left: Tree, right: Tree) -> Result<Tree> {
        let (span, below) = (left.expr.span.start..right.expr.span.end, left.height.max(right.height));
        self.tree(span, below, ExprKind::Binary(operator, left.expr.into(), right.expr.into()))
    }

    fn tree(&self, span: Range<usize>, below: usize, kind: ExprKind) -> Result<Tree> {
        if below >= MAX_HEIGHT {
            let message = format!("an expression may chain at most {MAX_HEIGHT} operations");
            return Err(Diagnostic::new(self.text, span.end..span.end, message));
        }
        Ok(Tree { expr: Expr { kind, span }, height: below + 1 })
    }
}
