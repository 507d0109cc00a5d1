//! A claim with its proof or its counterexample, for an appendix or a notebook.

mod math;
mod proof;
mod statement;

use math::{Math, escape, typeset};
use statement::{Formulas, sign};

use super::Proof;
use super::model::Scope;
use crate::claim::{Case, Claim, Datum, Example, Part, readable};
use crate::language::{Op, Program, Sort};

/// What is known of a claim.
#[derive(Clone, Copy, Debug)]
pub enum Evidence<'a> {
    /// It holds in the settings that the proof covers.
    Proof(&'a Proof),
    /// It fails here.
    Counterexample(&'a Example),
    /// Neither.
    None,
}

#[derive(Clone, Debug)]
enum Block {
    /// A sentence with formulas between dollars. None of it is an author's text.
    Words(String),
    Formula(String),
}

/// A statement, and what is said of it.
struct Section {
    kind: &'static str,
    statement: Vec<Block>,
    /// With its heading.
    argument: Option<(&'static str, Vec<Block>)>,
}

/// A file for pdfLaTeX, whose body can be pasted into a paper that loads amsmath, amssymb and amsthm.
pub fn document(claim: &Claim, evidence: Evidence) -> String {
    let blocks = |blocks: &[Block]| -> String {
        let block = |block: &Block| match block {
            Block::Words(words) => format!("{words}\n"),
            // Unlike a display, this lets TeX break a long line.
            Block::Formula(formula) => format!("\\formula{{{formula}}}\n"),
        };
        blocks.iter().map(block).collect()
    };
    let spec = claim.spec();
    let title = match [escape(&spec.title), escape(&spec.source)] {
        [title, source] if title.is_empty() && source.is_empty() => escape(&spec.id),
        [title, source] if title.is_empty() || source.is_empty() => title + &source,
        [title, source] => format!("{title}; {source}"),
    };
    let mut text = String::from(
        "\\documentclass{article}\n\\usepackage{amsmath,amssymb,amsthm}\n\\begin{document}\n\
         \\providecommand{\\formula}[1]{{\\par\\smallskip\\raggedright\\leftskip=1em\\hangindent=2em\\lineskip=3pt\n  \
         \\lineskiplimit=3pt\\noindent$\\displaystyle #1$\\par\\smallskip}\\noindent\\ignorespaces}\n",
    );
    for Section { kind, statement, argument } in sections(claim, evidence, usize::MAX) {
        text += &format!("\n\\medskip\\noindent\\textbf{{{kind}}} ({title}).\n{}", blocks(&statement));
        if let Some((heading, argument)) = argument {
            text += &format!("\\begin{{proof}}[{heading}]\n{}\\end{{proof}}\n", blocks(&argument));
        }
    }
    text + "\n\\end{document}\n"
}

/// The same for MathJax, as text with formulas between dollars. Of many horizons it shows the first two.
pub fn fragment(claim: &Claim, evidence: Evidence) -> String {
    let heading = |words: &str| Block::Words(format!("$\\textbf{{{words}.}}$"));
    let blocks =
        sections(claim, evidence, 2).into_iter().flat_map(|Section { kind, statement, argument }| {
            let argument =
                argument.into_iter().flat_map(|(words, blocks)| [heading(words)].into_iter().chain(blocks));
            [heading(kind)].into_iter().chain(statement).chain(argument)
        });
    let block = |block| match block {
        Block::Words(words) => format!("{words}\n"),
        Block::Formula(formula) => format!("$${formula}$$\n"),
    };
    // MathJax breaks no lines, and does not know the command.
    blocks.map(block).collect::<String>().replace("\\allowbreak", "")
}

/// A section for each of the first `horizons` that the evidence is about.
fn sections(claim: &Claim, evidence: Evidence, horizons: usize) -> Vec<Section> {
    let stated = |formulas: &Formulas, setting: String| {
        let fixed = claim
            .spec()
            .set
            .entries()
            .filter(|(name, _)| formulas.program.horizon.iter().all(|(own, _)| own != name));
        let fixed = fixed.map(|(name, datum)| binding(name, datum)).collect();
        [vec![Block::Words(preamble(formulas.program, &setting))], formulas.statement(fixed)].concat()
    };
    let any_setting = || {
        "$\\omega$, $X$ and $r$ be a mirror map, a domain and a regulariser of the claim's kind".to_owned()
    };
    match evidence {
        Evidence::Proof(proof) => {
            let scopes = proof.theorems().chunk_by(|a, b| a.model().scope == b.model().scope);
            let theorems = scopes.flat_map(|theorems| theorems.iter().take(horizons));
            let section = |theorem: &super::check::Theorem| {
                let formulas = Formulas::new(&theorem.model().program);
                let statement = stated(&formulas, scope(theorem.model().scope));
                Section {
                    kind: "Lemma",
                    statement,
                    // The errors of enclosures have no place in the claim's own notation.
                    argument: theorem
                        .model()
                        .irrationals
                        .is_empty()
                        .then(|| ("Proof", proof::proof(theorem, &formulas))),
                }
            };
            theorems.map(section).collect()
        }
        Evidence::Counterexample(example) => {
            let program = claim.horizon_of(&example.case).and_then(|horizon| claim.program(&horizon));
            let program = program.as_ref().unwrap_or(claim.first_program());
            let argument = Some(("Counterexample", counterexample(program, example)));
            vec![Section {
                kind: "False claim",
                statement: stated(&Formulas::new(program), any_setting()),
                argument,
            }]
        }
        Evidence::None => {
            let statement = stated(&Formulas::new(claim.first_program()), any_setting());
            vec![Section { kind: "Conjecture", statement, argument: None }]
        }
    }
}

fn scope(Scope { euclidean, free, unregularised, strongly_convex }: Scope) -> String {
    let domain =
        if free { "$X = \\mathbb{R}^d$" } else { "$X \\subseteq \\mathbb{R}^d$ be closed and convex" };
    let geometry = match (euclidean, strongly_convex) {
        (true, _) => "$\\omega = \\frac12\\lVert\\cdot\\rVert^2$ in the Euclidean norm",
        (false, true) => "$\\omega$ be differentiable and 1-strongly convex in $\\lVert\\cdot\\rVert$",
        (false, false) => "$\\omega$ be differentiable and convex",
    };
    format!("{domain}, {geometry}, and {}", if unregularised { "$r = 0$" } else { "$r$ be convex" })
}

/// The setting, the horizon, and the definition of each built-in name that `program` uses.
fn preamble(program: &Program, setting: &str) -> String {
    let uses = |ops: &[Op]| program.uses(|op| ops.contains(&op));
    let (envelope, mapping, prox) =
        (uses(&[Op::Envelope]), uses(&[Op::GradientMapping]), uses(&[Op::Proximal]));
    let remainder = "F(u) - F(v) - \\langle\\nabla F(v), u - v\\rangle";
    let smoothness = format!("On $X$ let $\\lvert {remainder}\\rvert \\le \\ell D(u, v)$, with $\\ell > 0$.");
    let curvature = format!("On $X$ let ${remainder} \\ge \\mu D(u, v)$.");
    let sentences = [
        (
            program.uses(Op::uses_omega),
            "$D(u, v) = \\omega(u) - \\omega(v) - \\langle\\nabla\\omega(v), u - v\\rangle$ is the divergence.",
        ),
        (program.uses_ell(), &smoothness),
        (uses(&[Op::Mu]), &curvature),
        (prox || uses(&[Op::Composite, Op::Argmin]), "$\\Phi = F + r$."),
        (
            envelope || mapping || uses(&[Op::Step]),
            "$\\operatorname{step}(u, g, \\eta)$ minimises $\\eta\\langle g, \\cdot\\rangle + \\eta r + D(\\cdot, u)$ on $X$.",
        ),
        (envelope || mapping, "$u^+ = \\operatorname{step}(u, \\nabla F(u), 1/\\rho)$."),
        (
            envelope,
            "$\\operatorname{bfbe}(u, \\rho) = -2\\rho(\\langle\\nabla F(u), u^+ - u\\rangle + \\rho D(u^+, u) + r(u^+) - r(u))$.",
        ),
        (mapping, "$\\operatorname{bgm}(u, \\rho) = \\rho^2(D(u^+, u) + D(u, u^+))$."),
        (
            prox,
            "$\\operatorname{prox}(u, \\rho)$ and $\\operatorname{moreau}(u, \\rho)$ are the minimiser and the minimum of \
             $\\Phi + \\rho D(\\cdot, u)$ on $X$.",
        ),
        (
            program.uses(|op| matches!(op, Op::Resolvent(_))),
            "$\\operatorname{resolvent}(f, u, \\eta)$ is the $v$ at which $(u - v)/\\eta$ is a subgradient, or the value, of $f$.",
        ),
    ];
    let horizon =
        program.horizon.iter().map(|(name, value)| format!("Here ${} = {value}$.", Math::name(name)));
    let definitions =
        sentences.into_iter().filter(|(is_used, _)| *is_used).map(|(_, sentence)| sentence.to_owned());
    [format!("Let {setting}.")].into_iter().chain(definitions).chain(horizon).collect::<Vec<_>>().join("\n")
}

fn datum(value: &Datum) -> Math {
    value.number().map_or_else(
        || Math::between("(", &value.items().iter().map(datum).collect::<Vec<_>>(), ")"),
        Math::number,
    )
}

fn binding(name: &str, value: &Datum) -> String {
    let name = if name.starts_with("argmin(") {
        Math::operator("argmin", &[Math::atom("\\Phi")])
    } else {
        Math::name(name)
    };
    format!("{name} = {}", datum(value))
}

/// How to read the lists of a case.
fn legend(program: &Program, case: &Case) -> Vec<&'static str> {
    let sentences = [
        (
            Part::Table.is_in(program, case) || !program.functions.is_empty(),
            "A function is given by triples of a point, a value and a gradient, and an operator by pairs of a point and \
             a value. A member of its class passes through them.",
        ),
        (
            program.has(Sort::Noise),
            "Noise is a list of outcomes, each a probability and a vector. A later stage lists them for each outcome before it.",
        ),
    ];
    sentences.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence).collect()
}

fn counterexample(program: &Program, example: &Example) -> Vec<Block> {
    let Example { setting, case, dim, texts, comparison, place, .. } = example;
    // Flags and places are made of names and numbers, which need no escape but this.
    let plain =
        |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric() && !" ,.:/=-".contains(c), " ");
    let flags = [setting.geometry().name(), setting.domain().to_string(), setting.regulariser().to_string()];
    let [geometry, domain, regulariser] = flags.map(|flag| plain(&flag));
    let opening = format!(
        "Take the geometry {geometry}, the domain {domain}, the regulariser {regulariser}, $d = {dim}$, and"
    );
    let is_failing = |relation: &&crate::language::Relation| {
        let is_same = |(own, text): (&String, &String)| own.split_whitespace().eq(text.split_whitespace());
        relation.texts.iter().zip(texts).all(is_same)
            && (relation.counters.is_empty()
                || place.split(", at ").any(|part| part.split(", in ").next() == Some(&relation.counters)))
    };
    let relation =
        program.conclusions.iter().find(is_failing).map(|relation| Formulas::new(program).relation(relation));
    let [left, right] = example.written_sides().map(Math::number);
    let closing = format!(
        "would read{} ${left} {} {right}$, to the digits shown, which is false.",
        plain(place),
        sign(*comparison)
    );
    let mut blocks = vec![Block::Words(opening)];
    let listed =
        case.entries().filter(|(name, _)| Part::FORMULA.iter().all(|part| part.key(program) != *name));
    blocks.extend(listed.map(|(name, value)| Block::Formula(binding(name, value))));
    blocks.extend(
        readable::formula(program, setting, case)
            .into_iter()
            .flatten()
            .map(|line| Block::Formula(typeset(&line))),
    );
    blocks.push(Block::Words([legend(program, case), vec!["All assumptions hold, but"]].concat().join(" ")));
    blocks.extend(relation.map(Block::Formula));
    blocks.push(Block::Words(closing));
    blocks
}
