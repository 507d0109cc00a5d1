//! Inequalities that are linear in some numbers and in the inner products of some vectors.

/// The entries that are not zero, by rising index.
pub(crate) type Sparse<T> = Vec<(usize, T)>;

/// A multiple of the inner product of two of [`System::vectors`].
#[derive(Clone, Debug)]
pub(crate) struct Product<T> {
    pub weight: T,
    pub left: usize,
    pub right: usize,
}

/// A constant, plus a combination of the unknown numbers, plus inner products.
#[derive(Clone, Debug)]
pub(crate) struct Form<T> {
    pub constant: T,
    pub values: Sparse<T>,
    pub products: Vec<Product<T>>,
}

/// What is asked of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense {
    Zero,
    Nonnegative,
    Positive,
}

#[derive(Clone, Debug)]
pub(crate) struct Constraint<T> {
    pub form: Form<T>,
    pub sense: Sense,
    /// Whether a large system leaves it out until a solution breaks it. The others must bound every value.
    pub is_lazy: bool,
}

/// Constraints on `basis` unknown vectors, of any dimension, and on `values` unknown numbers.
#[derive(Clone, Debug)]
pub(crate) struct System<T> {
    pub basis: usize,
    pub values: usize,
    /// Combinations of the basis. A form keeps to a few of these, which is what makes the solver fast.
    pub vectors: Vec<Sparse<T>>,
    pub constraints: Vec<Constraint<T>>,
}

impl<T> Form<T> {
    pub(crate) fn map<U>(&self, convert: impl Fn(&T) -> U) -> Form<U> {
        let product = |&Product { ref weight, left, right }| Product { weight: convert(weight), left, right };
        Form {
            constant: convert(&self.constant),
            values: map(&self.values, &convert),
            products: self.products.iter().map(product).collect(),
        }
    }
}

impl<T> System<T> {
    pub(crate) fn map<U>(&self, convert: impl Fn(&T) -> U) -> System<U> {
        let constraint = |&Constraint { ref form, sense, is_lazy }: &Constraint<T>| Constraint {
            form: form.map(&convert),
            sense,
            is_lazy,
        };
        System {
            basis: self.basis,
            values: self.values,
            vectors: self.vectors.iter().map(|vector| map(vector, &convert)).collect(),
            constraints: self.constraints.iter().map(constraint).collect(),
        }
    }
}

impl<T: Clone> System<T> {
    /// These of its constraints alone.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let constraints =
            rows.iter().map(|&row| Constraint { is_lazy: false, ..self.constraints[row].clone() });
        Self { vectors: self.vectors.clone(), constraints: constraints.collect(), ..*self }
    }
}

fn map<T, U>(entries: &Sparse<T>, convert: impl Fn(&T) -> U) -> Sparse<U> {
    entries.iter().map(|(index, entry)| (*index, convert(entry))).collect()
}
