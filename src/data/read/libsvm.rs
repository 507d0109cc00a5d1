//! The LIBSVM format: a target and then `index:value` pairs on each line.

use std::ops::Range;

use super::labels::Labels;
use super::{Loaded, Missing, Reader, Target, refuse};
use crate::data::error::excerpt;
use crate::data::lines::{MAX_FEATURES, Source};
use crate::data::table::{finite, not_a_number, whole_number};
use crate::data::{DataError, Dataset, Fault, Matrix, Names};

/// The index of a LIBSVM file's first feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum IndexBase {
    /// As scikit-learn writes by default
    #[cfg_attr(feature = "cli", value(name = "0"))]
    Zero = 0,
    /// As LIBSVM itself writes
    #[cfg_attr(feature = "cli", value(name = "1"))]
    One = 1,
}

/// Whether more of the first lines begin with an `index:value` pair than look like a table's rows.
pub(super) fn is_libsvm(source: &Source) -> Result<bool, DataError> {
    let (mut lines, mut line, mut balance) = (source.head(), Vec::new(), 0);
    while lines.read(&mut line)? {
        let line = without_comment(&line).trim_ascii();
        let words = words(line).map(|(_, word)| word);
        let is_pair = |word: &[u8]| word.iter().filter(|&&byte| byte == b':').count() == 1;
        let (mut start, ends_in_pair) = (words.clone().take(2), words.last().is_some_and(is_pair));
        // A time of day also looks like a pair.
        let is_row = start.clone().any(|word| {
            word.iter().any(|byte| b",;|".contains(byte)) && !(ends_in_pair && is_label_list(word))
        }) || (line.contains(&b'\t') && !ends_in_pair);
        balance += if is_row { -1 } else { i64::from(start.any(is_pair)) };
    }
    Ok(balance > 0)
}

fn is_label_list(word: &[u8]) -> bool {
    word.contains(&b',') && word.split(|&byte| byte == b',').all(|label| whole_number(label).is_some())
}

pub(super) fn read(
    source: Source,
    reader: &Reader,
    kind: Target,
    labels: Labels,
) -> Result<Loaded<Dataset>, DataError> {
    refuse(reader.target.is_some(), "--target", "a LIBSVM file, whose targets come first")?;
    refuse(reader.format.header.is_some(), "--header or --no-header", "a LIBSVM file")?;
    refuse(reader.format.decimal.is_some(), "--decimal", "a LIBSVM file")?;
    refuse(reader.format.separator.is_some(), "--separator", "a LIBSVM file")?;
    refuse(reader.missing == Missing::Drop, "--missing", "a LIBSVM file")?;
    if let Some(asked) = reader.features.filter(|&asked| asked > MAX_FEATURES + 1) {
        return Err(DataError::Features { asked, limit: MAX_FEATURES });
    }
    // Until the base is known, an index may be as high as either base allows.
    let (first, after) = reader.index_base.map_or((0, 1), |base| (base as u32, base as u32));
    let allowed = first..reader.features.map_or(MAX_FEATURES as u32 + 1, |count| after + count as u32);
    let (mut lines, mut line) = (source.lines(), Vec::new());
    let mut rows = Rows {
        starts: vec![0],
        indices: Vec::new(),
        values: Vec::new(),
        targets: Vec::new(),
        labels,
        allowed,
    };
    while lines.read(&mut line)? {
        rows.push(without_comment(&line), kind).map_err(|(offset, fault)| DataError::Cell {
            line: lines.number(),
            column: offset + 1,
            name: None,
            fault,
            advice: "",
        })?;
    }
    let note = (kind == Target::None).then(|| "left out the target that begins each line".to_owned());
    Ok(Loaded { data: rows.finish(reader)?, notes: Vec::from_iter(note) })
}

fn without_comment(line: &[u8]) -> &[u8] {
    &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
}

/// The words of a line, each with its offset.
fn words(line: &[u8]) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    let mut offset = 0;
    let words = line.split(u8::is_ascii_whitespace).map(move |word| {
        offset += word.len() + 1;
        (offset - word.len() - 1, word)
    });
    words.filter(|(_, word)| !word.is_empty())
}

/// The rows read so far, with their indices as written.
struct Rows {
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
    targets: Vec<f64>,
    labels: Labels,
    allowed: Range<u32>,
}

impl Rows {
    /// Takes a line. A fault comes with its offset in the line.
    fn push(&mut self, line: &[u8], kind: Target) -> Result<(), (usize, Fault)> {
        let Some((offset, target)) = words(line).next() else { return Ok(()) };
        self.push_target(target, kind).map_err(|fault| (offset, fault))?;
        let start = self.indices.len();
        let mut rest = line[offset + target.len()..].trim_ascii_start();
        if let Some(query) = rest.strip_prefix(b"qid:") {
            rest = query[query.iter().take_while(|byte| byte.is_ascii_digit()).count()..].trim_ascii_start();
        }
        let pairs = line.len() - rest.len();
        while !rest.is_empty() {
            let (index, value, after) =
                leading_pair(rest).ok_or_else(|| (line.len() - rest.len(), diagnose(rest)))?;
            if !self.allowed.contains(&index) {
                let (first, last) = (self.allowed.start, self.allowed.end.saturating_sub(1));
                return Err((line.len() - rest.len(), Fault::StrayIndex { index, first, last }));
            }
            self.indices.push(index);
            self.values.push(value);
            rest = after.trim_ascii_start();
        }
        if let Some((position, index)) = self.sort_row(start) {
            let offset = words(&line[pairs..]).nth(position).map_or(0, |(offset, _)| offset);
            return Err((pairs + offset, Fault::RepeatedIndex(index)));
        }
        self.starts.push(self.indices.len());
        Ok(())
    }

    fn push_target(&mut self, text: &[u8], kind: Target) -> Result<(), Fault> {
        match kind {
            _ if text.contains(&b':') => return Err(Fault::NoTarget),
            Target::None => {}
            _ if is_label_list(text) => return Err(Fault::SeveralLabels(excerpt(text))),
            Target::Numbers => self.targets.push(finite(text).ok_or_else(|| not_a_number(text))?),
            Target::Labels => self.targets.push(self.labels.code(text, finite)?),
        }
        Ok(())
    }

    /// Sorts the last row by index. If an index repeats, gives the position of its second use, and the index.
    fn sort_row(&mut self, start: usize) -> Option<(usize, u32)> {
        let (indices, values) = (&mut self.indices[start..], &mut self.values[start..]);
        if indices.is_sorted_by(|a, b| a < b) {
            return None;
        }
        let mut entries: Vec<_> = (0..indices.len()).map(|at| (indices[at], at, values[at])).collect();
        entries.sort_unstable_by_key(|&(index, position, _)| (index, position));
        for (at, &(index, _, value)) in entries.iter().enumerate() {
            (indices[at], values[at]) = (index, value);
        }
        entries.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| (pair[1].1, pair[1].0)).min()
    }

    fn finish(mut self, reader: &Reader) -> Result<Dataset, DataError> {
        let first =
            reader.index_base.map_or_else(|| u32::from(!self.indices.contains(&0)), |base| base as u32);
        let used = self.indices.iter().max().map_or(0, |last| last + 1 - first) as usize;
        let count = reader.features.unwrap_or(used);
        if count < used {
            return Err(DataError::Shape("a --dim that also counts the index 0"));
        }
        let written = first..first + count as u32;
        let parts = reader.drop.iter().flat_map(|list| list.split(','));
        let dropped = parts.map(|wanted| {
            wanted.trim().parse().ok().filter(|index| written.contains(index)).ok_or_else(|| {
                DataError::NoColumn {
                    wanted: wanted.to_owned(),
                    known: format!("the indices {first} to {}", written.end.saturating_sub(1)),
                }
            })
        });
        let mut dropped = dropped.collect::<Result<Vec<u32>, _>>()?;
        dropped.sort_unstable();
        dropped.dedup();
        self.renumber(first, &dropped);
        let labels =
            self.labels.finish(&mut self.targets).map_err(|fault| DataError::Line { line: 1, fault })?;
        Ok(Dataset {
            features: Matrix::sparse(count - dropped.len(), self.starts, self.indices, self.values)?
                .compacted(),
            targets: self.targets,
            names: Names::numbered(
                first as usize..written.end as usize,
                dropped.iter().map(|&index| index as usize).collect(),
            ),
            labels,
        })
    }

    /// Removes the `dropped` indices, which are sorted, and numbers the others from 0.
    fn renumber(&mut self, first: u32, dropped: &[u32]) {
        let (mut from, mut to) = (0, 0);
        for end in &mut self.starts[1..] {
            for stored in from..*end {
                if let Err(dropped_before) = dropped.binary_search(&self.indices[stored]) {
                    self.indices[to] = self.indices[stored] - first - dropped_before as u32;
                    self.values[to] = self.values[stored];
                    to += 1;
                }
            }
            from = std::mem::replace(end, to);
        }
        self.indices.truncate(to);
        self.values.truncate(to);
    }
}

/// The `index:value` at the start of `text`, and what follows it.
#[inline]
fn leading_pair(text: &[u8]) -> Option<(u32, f64, &[u8])> {
    let (mut index, mut digits) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(digits) {
        index = Some(10 * index + u32::from(digit - b'0')).filter(|&index| index as usize <= MAX_FEATURES)?;
        digits += 1;
    }
    let number = text[digits..].strip_prefix(b":").filter(|_| digits > 0)?;
    let (value, length) = fast_float2::parse_partial::<f64, _>(number).ok()?;
    let rest = &number[length..];
    (value.is_finite() && rest.first().is_none_or(u8::is_ascii_whitespace)).then_some((index, value, rest))
}

/// Why `text` does not begin with a pair.
#[cold]
fn diagnose(text: &[u8]) -> Fault {
    let word = text.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    let (index, rest) = word.split_at(word.iter().take_while(|byte| byte.is_ascii_digit()).count());
    match rest.strip_prefix(b":").filter(|_| !index.is_empty()) {
        None => Fault::NotAFeature(excerpt(word)),
        Some(value) if whole_number(index).is_some_and(|index| index <= MAX_FEATURES as u64) => {
            not_a_number(value)
        }
        Some(_) => Fault::HugeIndex { index: excerpt(index), limit: MAX_FEATURES },
    }
}
