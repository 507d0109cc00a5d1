//! From a request and its data to a model in its setting.

use std::sync::Arc;

use super::support::Support;
use super::{ModelKind, RunData, RunError, RunRequest, Watcher, input};
use crate::data::{Coordinates, DataError, Dataset, Loaded, Matrix, Names, Scaling, Target};
use crate::geometry::Setting;
use crate::number::Constant;
use crate::problem::{self, Autoencoder, CertifiableModel, Linear, Mdp, Model};

/// The most entries of a solution.
const MAX_ENTRIES: usize = 100_000_000;

/// What is to be solved.
pub(super) struct Problem {
    pub model: Arc<dyn CertifiableModel + Send>,
    pub setting: Setting,
    /// The solver's first point, if the request gives one.
    pub start: Option<Vec<f64>>,
    variables: Variables,
}

/// How the solver's variables give the entries of the solution.
enum Variables {
    /// One for one.
    Entries,
    /// Those of the columns that are not empty.
    Support(Support),
    /// A policy, in the order of the solver's point.
    Policy(Arc<Mdp>),
}

/// What the result tells of the problem.
pub(super) struct Description {
    pub model: String,
    /// What the data is called.
    pub data: Option<String>,
    /// Such as "270 rows, 13 features".
    pub size: String,
    pub notes: Vec<String>,
    pub scaling: Option<Scaling>,
    /// The names of the solution's entries.
    pub coordinates: Coordinates,
    pub is_policy: bool,
}

impl Description {
    pub fn new(model: impl ToString, counts: &[(usize, &str)], coordinates: Coordinates) -> Self {
        let phrase =
            |&(count, noun): &(usize, &str)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (model, size) = (model.to_string(), counts.iter().map(phrase).collect::<Vec<_>>().join(", "));
        Self { model, data: None, size, notes: Vec::new(), scaling: None, coordinates, is_policy: false }
    }
}

type Built = Result<(Problem, Description), RunError>;

impl Problem {
    pub fn load(kind: ModelKind, data: RunData, request: &RunRequest, watcher: Watcher) -> Built {
        let name = data.name();
        let source = Source { kind, data, request, watcher };
        let (problem, description) = match kind {
            ModelKind::Portfolio => source.portfolio(),
            ModelKind::LeastSquares => source.linear(Target::Numbers, Linear::least_squares),
            ModelKind::Logistic => source.linear(Target::Labels, Linear::logistic),
            ModelKind::Sigmoid => source.linear(Target::Labels, Linear::sigmoid),
            ModelKind::Autoencoder => source.autoencoder(),
            ModelKind::Mdp => source.mdp(),
        }?;
        if let Some(start) = &problem.start {
            let checked = problem.setting.domain().check(start);
            checked.map_err(|cause| RunError::Start { file: input::start_name(request), cause })?;
        }
        Ok((problem, Description { data: Some(name), ..description }))
    }

    /// The entries of the solution at the solver's point `x`.
    pub fn values(&self, x: &[f64]) -> Vec<f64> {
        match &self.variables {
            Variables::Entries => x.to_vec(),
            Variables::Support(support) => support.widen(x),
            Variables::Policy(mdp) => mdp.policy(x),
        }
    }
}

/// All that a problem is built from.
struct Source<'a> {
    kind: ModelKind,
    data: RunData,
    request: &'a RunRequest,
    watcher: Watcher<'a>,
}

impl Source<'_> {
    fn portfolio(self) -> Built {
        let (request, reader) = (self.request, self.request.reader());
        let requirement = "--rows prices, --rows relatives, --rows returns or --rows percent";
        let rows = request.rows.ok_or(RunError::Needs { subject: "portfolio", requirement })?;
        let Loaded { data: Dataset { features, names, .. }, notes } = self.data.read(
            self.watcher,
            |text| reader.prices(text, rows),
            |features, names, targets| {
                reader.relatives(reader.arrays(features, names, targets, Target::None)?, rows)
            },
        )?;
        // After a total loss the curvature has no bound but relative to Burg's entropy.
        let has_zero = features.values().len() < features.rows() * features.columns()
            || features.values().contains(&0.0);
        let setting = request.setting(Some(if has_zero { "burg" } else { "entropy" }), Some("simplex"))?;
        let counts = [(features.rows(), "period"), (features.columns(), "asset")];
        let description = Description::new(self.kind, &counts, Coordinates::new("asset", names, "weight"));
        let start = input::start(request, &description.coordinates)?;
        let model = Arc::new(Linear::portfolio(features)?);
        Ok((
            Problem { model, setting, start, variables: Variables::Entries },
            Description { notes, ..description },
        ))
    }

    fn linear(self, target: Target, build: fn(Matrix, Vec<f64>) -> Result<Linear, problem::Error>) -> Built {
        let setting = self.request.setting(None, None)?;
        self.of_features(target, setting, |coordinates| coordinates, build)
    }

    fn autoencoder(self) -> Built {
        let requirement = "--rank, the number of hidden units";
        let rank = self.request.rank.ok_or(RunError::Needs { subject: "autoencoder", requirement })?;
        let setting = self.request.setting(Some("polynomial:2"), None)?;
        let in_layers = |features: Coordinates| {
            let units = Names::numbered(1..rank.saturating_add(1), Vec::new());
            features.within("unit", units).within("layer", ["encoder", "decoder"].into_iter().collect())
        };
        self.of_features(Target::None, setting, in_layers, |features, _| Autoencoder::new(features, rank))
    }

    /// A model with one or more weights for each feature. `extend` gives their names from those of the features.
    fn of_features<M: CertifiableModel + Send + 'static>(
        self,
        target: Target,
        setting: Setting,
        extend: impl FnOnce(Coordinates) -> Coordinates,
        build: impl FnOnce(Matrix, Vec<f64>) -> Result<M, problem::Error>,
    ) -> Built {
        let (request, reader) = (self.request, self.request.reader());
        let Loaded { mut data, notes } = self.data.read(
            self.watcher,
            |text| reader.dataset(text, target),
            |features, names, targets| {
                Ok(Loaded { data: reader.arrays(features, names, targets, target)?, notes: Vec::new() })
            },
        )?;
        let counts = [(data.features.rows(), "row"), (data.features.columns(), "feature")];
        let scaling = input::prepare(&mut data, request)?;
        let mut notes = [feature_notes(&data, request), notes].concat();
        let Dataset { mut features, targets, names, .. } = data;

        let coordinates = extend(Coordinates::new("feature", names, "weight"));
        if coordinates.count() > MAX_ENTRIES {
            return Err(RunError::TooManyEntries { entries: coordinates.count(), limit: MAX_ENTRIES });
        }
        let mut start = input::start(request, &coordinates)?;
        if start
            .as_mut()
            .is_some_and(|start| request.intercept && input::free_stored_intercept(&setting, start))
        {
            notes.push(
                "the weights of the start shared the simplex with its intercept, and now sum to 1".to_owned(),
            );
        }
        let support = Support::of(&features, &setting, start.as_deref(), request.rank);
        if let Some(support) = &support {
            features = features.narrowed(support.columns());
            start = start.map(|weights| support.narrow(&weights));
            notes.push(support.note());
        }
        let setting = input::with_intercept(setting, request, features.columns())?;
        let (model, variables) =
            (Arc::new(build(features, targets)?), support.map_or(Variables::Entries, Variables::Support));
        let description = Description { notes, scaling, ..Description::new(self.kind, &counts, coordinates) };
        Ok((Problem { model, setting, start, variables }, description))
    }

    fn mdp(self) -> Built {
        let (request, requirement) = (self.request, "--gamma, at least 0 and below 1");
        let gamma = request
            .gamma
            .and_then(Constant::from_f64)
            .ok_or(RunError::Needs { subject: "mdp", requirement })?;
        let Loaded { data: table, notes } = self.data.read(
            self.watcher,
            |text| request.reader().transitions(text),
            |_, _, _| Err(DataError::Shape("the headings of a table of transitions")),
        )?;
        let mdp = Arc::new(Mdp::new(&table, gamma)?);
        let setting = request.setting(Some("entropy"), Some(&mdp.domain().to_string()))?;
        let setting = mdp.fitted(&setting).unwrap_or(setting);
        let (states, actions) = (table.states(), table.actions());
        let state_names: Names = table.choices().map(|outcomes| &states[outcomes[0].state]).collect();
        let coordinates = Coordinates::new("state", state_names, "probability")
            .and("action", table.choices().map(|outcomes| &actions[outcomes[0].action]).collect());
        let start = input::start(request, &coordinates)?.map(|policy| mdp.point(&policy));
        let counts = [(states.len(), "state"), (actions.len(), "action"), (table.transitions().len(), "row")];
        let description =
            Description { notes, is_policy: true, ..Description::new(self.kind, &counts, coordinates) };
        Ok((Problem { model: mdp.clone(), setting, start, variables: Variables::Policy(mdp) }, description))
    }
}

/// What the user must know to read the weights.
fn feature_notes(data: &Dataset, request: &RunRequest) -> Vec<String> {
    let renamed = data.labels.iter().filter(|(label, sign)| label.parse() != Ok(*sign));
    let labels: Vec<String> = renamed.map(|(label, sign)| format!("`{label}` counts as {sign:+}")).collect();
    let notes = [
        (!labels.is_empty()).then(|| format!("the label {}", labels.join(", and "))),
        request.scale.map(|_| "the weights refer to the scaled columns; --json gives the scaling".to_owned()),
        request.normalise.then(|| "the weights refer to rows of length 1".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}
