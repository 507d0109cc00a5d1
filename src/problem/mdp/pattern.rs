//! The sparsity pattern of Markov chains on a process's states, and the order in which to eliminate it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;
use std::ops::Range;

/// Elimination may cost this many multiplications, and for each state and each edge as many as the horizon, up to a
/// limit. Past that, an iterative solve is cheaper.
const FREE_WORK: usize = 100_000;
const MAX_WORK_PER_STATE: usize = 10_000;
const MAX_WORK_PER_EDGE: usize = 50;

/// An undirected graph whose vertices are the states in the order of their elimination.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    /// For each state, its vertex.
    pub vertex_of: Vec<u32>,
    /// For each vertex, the higher ones that it is joined to, in rising order.
    above: Lists,
    /// Whether the edges include all that elimination fills in.
    pub is_filled: bool,
}

/// A move from one state to another. It may be listed many times, and one past the last state is none.
pub(super) type Move = (u32, u32);

impl Pattern {
    /// A pattern that many solves will share, so that a good order is worth the search.
    pub fn lasting(size: usize, horizon: usize, moves: &[Move]) -> Self {
        let graph = Lists::undirected(size, moves);
        let budget = FREE_WORK
            + horizon.min(MAX_WORK_PER_STATE) * size
            + (horizon / 16).min(MAX_WORK_PER_EDGE) * graph.entries.len();
        match eliminate_by_minimum_degree(&graph, budget) {
            Some((order, filled)) => Self::ordered(&order, |state| &filled[state], true),
            None => Self::ordered(&graph.in_waves(), |state| graph.list(state), false),
        }
    }

    /// A pattern for one solve. Waves fill in nothing on a forest, such as a policy's where every move is certain.
    pub fn passing(size: usize, moves: &[Move]) -> Self {
        let graph = Lists::undirected(size, moves);
        let pattern = Self::ordered(&graph.in_waves(), |state| graph.list(state), false);
        Self { is_filled: pattern.above.starts.windows(2).all(|span| span[1] - span[0] <= 1), ..pattern }
    }

    fn ordered<'a>(order: &[u32], neighbours: impl Fn(usize) -> &'a [u32], is_filled: bool) -> Self {
        let mut vertex_of = vec![0; order.len()];
        (0..).zip(order).for_each(|(vertex, &state)| vertex_of[state as usize] = vertex);
        let (mut starts, mut entries) = (Vec::with_capacity(order.len() + 1), Vec::new());
        starts.push(0);
        for (vertex, &state) in (0..).zip(order) {
            let ends = neighbours(state as usize).iter().map(|&state| vertex_of[state as usize]);
            entries.extend(ends.filter(|&end| end > vertex));
            entries[starts[vertex as usize]..].sort_unstable();
            starts.push(entries.len());
        }
        Self { vertex_of, above: Lists { starts, entries }, is_filled }
    }

    pub fn vertices(&self) -> usize {
        self.vertex_of.len()
    }

    /// The entries of `v`, which has one for each vertex, in the order of the states.
    pub fn by_state<R: Clone>(&self, v: &[R]) -> impl Iterator<Item = R> {
        self.vertex_of.iter().map(|&vertex| v[vertex as usize].clone())
    }

    pub fn edges(&self) -> usize {
        self.above.entries.len()
    }

    /// Each edge from `vertex` to a higher one: its index and its other end.
    pub fn edges_above(&self, vertex: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let (edges, ends) = self.row(vertex);
        edges.zip(ends.iter().map(|&end| end as usize))
    }

    /// The same edges, as their indices and their other ends.
    #[inline(always)]
    pub fn row(&self, vertex: usize) -> (Range<usize>, &[u32]) {
        (self.above.span(vertex), self.above.list(vertex))
    }

    /// The index of the edge between two different vertices, which must be joined.
    #[inline]
    pub fn edge(&self, a: u32, b: u32) -> usize {
        let (edges, ends) = self.row(a.min(b) as usize);
        edges.start + ends.partition_point(|&end| end < a.max(b))
    }
}

/// A list of states or vertices for each one, end to end.
#[derive(Clone, Debug)]
struct Lists {
    starts: Vec<usize>,
    entries: Vec<u32>,
}

impl Lists {
    /// The other states that each one leads to or comes from.
    fn undirected(size: usize, moves: &[Move]) -> Self {
        let moves = moves.iter().copied().filter(|&(from, to)| from != to && (to as usize) < size);
        let mut starts = vec![0; size + 1];
        moves.clone().for_each(|(from, to)| [from, to].into_iter().for_each(|end| starts[end as usize] += 1));
        (1..=size).for_each(|state| starts[state] += starts[state - 1]);
        let mut entries = vec![0; starts[size]];
        moves.for_each(|(from, to)| {
            for (here, there) in [(from as usize, to), (to as usize, from)] {
                starts[here] -= 1;
                entries[starts[here]] = there;
            }
        });
        let (mut last_listed_by, mut kept) = (vec![usize::MAX; size], 0);
        for state in 0..size {
            for at in mem::replace(&mut starts[state], kept)..starts[state + 1] {
                entries[kept] = entries[at];
                kept += usize::from(mem::replace(&mut last_listed_by[entries[at] as usize], state) != state);
            }
        }
        starts[size] = kept;
        entries.truncate(kept);
        Self { starts, entries }
    }

    #[inline(always)]
    fn span(&self, index: usize) -> Range<usize> {
        self.starts[index]..self.starts[index + 1]
    }

    #[inline(always)]
    fn list(&self, index: usize) -> &[u32] {
        &self.entries[self.span(index)]
    }

    /// The states in the reverse order of a breadth-first search. Neighbours stay close, which keeps incomplete factors
    /// good, and yet seldom follow one another, so that a substitution need not wait for each result.
    fn in_waves(&self) -> Vec<u32> {
        let size = self.starts.len() - 1;
        let (mut is_seen, mut order, mut visited) = (vec![false; size], Vec::with_capacity(size), 0);
        let mut is_new = |state: &u32| !mem::replace(&mut is_seen[*state as usize], true);
        for root in (0..size as u32).rev() {
            order.extend(Some(root).filter(&mut is_new));
            while let Some(&state) = order.get(visited) {
                order.extend(self.list(state as usize).iter().copied().filter(&mut is_new));
                visited += 1;
            }
        }
        order.reverse();
        order
    }
}

/// The states in the order of elimination, and each one's neighbours at that time, unless that costs too much.
///
/// Chains, trees and small grids stay sparse. A well-connected graph does not, but there iteration is quick.
fn eliminate_by_minimum_degree(graph: &Lists, mut budget: usize) -> Option<(Vec<u32>, Vec<Vec<u32>>)> {
    let size = graph.starts.len() - 1;
    let mut neighbours: Vec<Vec<u32>> = (0..size).map(|state| graph.list(state).to_vec()).collect();
    neighbours.iter_mut().for_each(|list| list.sort_unstable());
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
        let mut clique = mem::take(&mut neighbours[state]);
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
        neighbours[state] = clique;
        order.push(state as u32);
    }
    Some((order, neighbours))
}
