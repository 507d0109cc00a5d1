//! The sparsity pattern that the Markov chains of all policies share, and the order in which to eliminate it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Elimination may cost this many multiplications, and for each state and each edge as many as the horizon, up to a
/// limit. Past that, an iterative solve is cheaper.
const FREE_WORK: usize = 100_000;
const MAX_WORK_PER_STATE: usize = 10_000;
const MAX_WORK_PER_EDGE: usize = 50;

/// An undirected graph whose vertices are numbered in the order of their elimination.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    /// The edges from vertex k to higher vertices are `ends[starts[k]..starts[k + 1]]`, in rising order.
    starts: Vec<usize>,
    ends: Vec<u32>,
    /// Whether the edges include all that elimination fills in.
    pub is_filled: bool,
    /// About the multiplications of a solve.
    pub work: usize,
}

impl Pattern {
    /// The pattern of a graph on `size` states, and the vertex that each state becomes.
    pub fn new(
        size: usize,
        horizon: usize,
        edges: impl Iterator<Item = (usize, usize)>,
    ) -> (Self, Vec<usize>) {
        let mut neighbours = vec![Vec::new(); size];
        for (from, to) in edges.filter(|(from, to)| from != to) {
            neighbours[from].push(to as u32);
            neighbours[to].push(from as u32);
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        let edges: usize = neighbours.iter().map(Vec::len).sum();
        let budget = FREE_WORK
            + horizon.min(MAX_WORK_PER_STATE) * size
            + (horizon / 16).min(MAX_WORK_PER_EDGE) * edges;
        let filled = eliminate_by_minimum_degree(neighbours.clone(), budget);
        let is_filled = filled.is_some();
        let order = filled.unwrap_or_else(|| neighbours.into_iter().enumerate().collect());

        let mut vertices = vec![0; size];
        for (vertex, (state, _)) in order.iter().enumerate() {
            vertices[*state] = vertex;
        }
        let (mut starts, mut ends) = (vec![0], Vec::new());
        for (vertex, (_, list)) in order.iter().enumerate() {
            let higher = list.iter().map(|&state| vertices[state as usize]).filter(|&end| end > vertex);
            ends.extend(higher.map(|end| end as u32));
            ends[starts[vertex]..].sort_unstable();
            starts.push(ends.len());
        }
        let elimination = starts.windows(2).map(|span| (span[1] - span[0]).pow(2)).sum();
        let work = if is_filled { elimination } else { 2 * MAX_WORK_PER_EDGE * edges };
        (Self { starts, ends, is_filled, work }, vertices)
    }

    pub fn vertices(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn edges(&self) -> usize {
        self.ends.len()
    }

    /// Each edge from `vertex` to a higher one: its index and its other end.
    pub fn edges_above(&self, vertex: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let (edges, ends) = self.row(vertex);
        edges.zip(ends.iter().map(|&end| end as usize))
    }

    /// The same edges, as their indices and their other ends.
    #[inline(always)]
    pub fn row(&self, vertex: usize) -> (Range<usize>, &[u32]) {
        let edges = self.starts[vertex]..self.starts[vertex + 1];
        (edges.clone(), &self.ends[edges])
    }

    /// The index of the edge between two different vertices, which must be joined.
    pub fn edge(&self, a: usize, b: usize) -> usize {
        let (low, high) = (a.min(b), a.max(b));
        let ends = &self.ends[self.starts[low]..self.starts[low + 1]];
        self.starts[low] + ends.partition_point(|&end| (end as usize) < high)
    }
}

/// The states in the order of elimination, each with its neighbours at that time, unless that costs too much.
///
/// Chains, trees and small grids stay sparse. A well-connected graph does not, but there iteration is quick.
fn eliminate_by_minimum_degree(
    mut neighbours: Vec<Vec<u32>>,
    mut budget: usize,
) -> Option<Vec<(usize, Vec<u32>)>> {
    let size = neighbours.len();
    let mut degrees: Vec<usize> = neighbours.iter().map(Vec::len).collect();
    let mut queue: BinaryHeap<_> = degrees.iter().copied().zip(0..size).map(Reverse).collect();
    let (mut is_gone, mut order) = (vec![false; size], Vec::with_capacity(size));
    while let Some(Reverse((degree, state))) = queue.pop() {
        if is_gone[state] || degree != degrees[state] {
            continue;
        }
        // The least degree seldom falls until only a clique is left, so a hopeless graph is given up early.
        if degree * degree * (size - order.len() - degree) > budget {
            return None;
        }
        budget -= degree * degree;
        is_gone[state] = true;
        let mut clique = std::mem::take(&mut neighbours[state]);
        clique.retain(|&member| !is_gone[member as usize]);
        for &member in &clique {
            // A state that is gone stays listed until the list grows, so that a hub's is seldom rewritten.
            let list = &mut neighbours[member as usize];
            let known = list.len();
            let mut at = 0;
            for &other in clique.iter().filter(|&&other| other != member) {
                // Both are sorted, and but for a hub's list the next one is seldom further on than this.
                at += usize::from(at < known && list[at] < other);
                if at < known && list[at] < other {
                    at += list[at..known].partition_point(|&listed| listed < other);
                }
                if at == known || list[at] != other {
                    list.push(other);
                }
            }
            let added = list.len() - known;
            if added > 0 {
                list.retain(|&other| !is_gone[other as usize]);
                list.sort();
            }
            degrees[member as usize] = degrees[member as usize] + added - 1;
            queue.push(Reverse((degrees[member as usize], member as usize)));
        }
        order.push((state, clique));
    }
    Some(order)
}
