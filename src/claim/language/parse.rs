//! The grammar, from the loosest construct to the tightest:
//!
//! ```text
//! binding = name ["(" name {"," name} ")"] "=" sum
//! chain   = sum comparison sum {comparison sum}
//! sum     = product {("+" | "-") product}
//! product = signed {("*" | "/") signed}
//! signed  = ("-" | "+") signed | indexed ["^" signed]
//! indexed = atom ["[" digits "]"]
//! atom    = number | name ["(" sum {"," sum} ")"] | "(" sum ")"
//! ```

use std::ops::Range;

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, eof, opt, preceded};
use winnow::error::EmptyError;
use winnow::stream::{LocatingSlice, Location};
use winnow::token::{any, one_of, take_while};
use winnow::{Parser, Result as Lexed};

use super::Diagnostic;
use super::syntax::{Binding, Chain, Comparison, Expr, ExprKind, Operator, Parsed};

/// How deep brackets, calls, signs and powers may nest.
const MAX_NESTING: usize = 100;

/// The operations on the longest path through an expression, such as the terms of one sum.
pub(super) const MAX_HEIGHT: usize = 1000;

type Input<'a> = LocatingSlice<&'a str>;
type Result<T> = std::result::Result<T, Diagnostic>;

impl Parsed<Expr> {
    /// Parses an expression.
    pub fn expression(text: &str) -> Result<Self> {
        Reader::read(text, |reader| Ok(reader.sum()?.expr))
    }
}

impl Parsed<Chain> {
    /// Parses a claim or an assumption.
    pub fn chain(text: &str) -> Result<Self> {
        Reader::read(text, Reader::chain)
    }
}

impl Parsed<Binding> {
    /// Parses an entry of `let`.
    pub fn binding(text: &str) -> Result<Self> {
        Reader::read(text, Reader::binding)
    }
}

fn name<'a>(input: &mut Input<'a>) -> Lexed<&'a str, EmptyError> {
    let tail = take_while(0.., |c: char| c.is_alphanumeric() || c == '_');
    (one_of(|c: char| c.is_alphabetic() || c == '_'), tail).take().parse_next(input)
}

fn number<'a>(input: &mut Input<'a>) -> Lexed<&'a str, EmptyError> {
    let mantissa = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    (mantissa, opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1))).take().parse_next(input)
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
        opt(preceded(take_while(0.., char::is_whitespace), token.with_span()))
            .parse_next(&mut self.input)
            .ok()
            .flatten()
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

    fn binding(&mut self) -> Result<Binding> {
        let (defined, _) = self.expect(name, "a name to define")?;
        let mut parameters = Vec::new();
        if self.accept('(').is_some() {
            loop {
                parameters.push(self.expect(name, "a parameter")?.0.to_owned());
                if self.expect(one_of([',', ')']), "`,` or `)`")?.0 == ')' {
                    break;
                }
            }
        }
        self.expect('=', "`=`")?;
        Ok(Binding { name: defined.to_owned(), parameters, body: self.sum()?.expr })
    }

    fn chain(&mut self) -> Result<Chain> {
        let first = self.sum()?.expr;
        let mut rest = Vec::new();
        while let Some((comparison, _)) = self.accept(comparison) {
            rest.push((comparison, self.sum()?.expr));
        }
        if rest.is_empty() {
            return Err(self.unexpected("an operator or a comparison such as `<=`"));
        }
        Ok(Chain { first, rest })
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
    fn signed(&mut self) -> Result<Tree> {
        if self.nesting > MAX_NESTING {
            let at = self.input.current_token_start();
            let message = format!("an expression may nest at most {MAX_NESTING} levels deep");
            return Err(Diagnostic::new(self.text, at..at, message));
        }
        self.nesting += 1;
        let tree = match self.accept(sign) {
            Some((Operator::Subtract, minus)) => {
                let Tree { expr, height } = self.signed()?;
                self.tree(minus.start..expr.span.end, height, ExprKind::Negate(expr.into()))
            }
            Some(_) => self.signed(),
            None => self.power(),
        };
        self.nesting -= 1;
        tree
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
        let (digits, _) = self.expect(digit1, "an index such as 0")?;
        let (_, close) = self.expect(']', "`]`")?;
        let span = expr.span.start..close.end;
        self.tree(span, height, ExprKind::Index(expr.into(), digits.parse().unwrap_or(usize::MAX)))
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

    fn call(&mut self, name: &str, start: usize) -> Result<Tree> {
        let (mut arguments, mut height) = (Vec::new(), 0);
        loop {
            let argument = self.sum()?;
            height = height.max(argument.height);
            arguments.push(argument.expr);
            if let (')', close) = self.expect(one_of([',', ')']), "an operator, `,` or `)`")? {
                return self.tree(start..close.end, height, ExprKind::Call(name.to_owned(), arguments));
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
