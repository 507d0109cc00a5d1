//! A fault in the text of a claim, shown with a caret under it.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// What is wrong with a text, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    hint: Option<String>,
    text: String,
    span: Range<usize>,
    path: Option<String>,
}

impl Diagnostic {
    pub(crate) fn new(text: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            message: message.into(),
            hint: None,
            text: text.to_owned(),
            span,
            path: None,
        }))
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<Option<String>>) -> Self {
        self.0.hint = hint.into();
        self
    }

    /// Adds the circumstances, such as `with N = 3`, to the message.
    pub(crate) fn when(mut self, circumstances: &str) -> Self {
        if !circumstances.is_empty() {
            self.0.message += &format!(" (with {circumstances})");
        }
        self
    }

    /// Shows the fault within the file that quotes the text, unless escapes have changed it.
    pub(crate) fn in_file(mut self, path: &str, contents: &str) -> Self {
        let Details { text, span, .. } = &mut *self.0;
        let quoted = ['"', '\''].iter().find_map(|quote| contents.find(&format!("{quote}{text}{quote}")));
        if let Some(offset) = quoted.map(|quote| quote + 1).or_else(|| contents.find(text.as_str())) {
            *span = span.start + offset..span.end + offset;
            contents.clone_into(text);
        }
        self.0.path = Some(path.to_owned());
        self
    }

    /// The fault in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The part of the text at fault.
    pub fn culprit(&self) -> &str {
        &self.0.text[self.0.span.clone()]
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, hint, text, span, path } = &*self.0;
        let caret = AnnotationKind::Primary.span(span.clone()).label(hint.as_deref());
        let snippet = Snippet::source(text).path(path.as_deref()).annotation(caret);
        let report = [Level::ERROR.no_name().primary_title(message).element(snippet)];
        formatter.write_str(&Renderer::plain().render(&report))
    }
}
