//! From the flags and a file to a model in its setting.

use std::cmp::Ordering;
use std::path::Path;
use std::sync::Arc;

use mirrorcheck::data::{Coordinates, Dataset, Loaded, Matrix, Names, Scaling, Target};
use mirrorcheck::geometry::{Reading, Setting};
use mirrorcheck::number::Constant;
use mirrorcheck::problem::{self, Autoencoder, CertifiableModel, Linear, Mdp};

use super::args::{Args, Kind};
use super::files;
use crate::cli::Result;
use crate::cli::options::Common;

/// What is to be solved.
pub struct Task {
    pub model: Arc<dyn CertifiableModel + Send>,
    pub setting: Setting,
    /// The names of the solution's entries.
    pub coordinates: Coordinates,
    pub input: Input,
    /// The same model, if it is an MDP: its solution is a policy, which the solver's point pads.
    mdp: Option<Arc<Mdp>>,
}

/// What was read, as far as the output tells of it.
#[derive(Default)]
pub struct Input {
    /// Such as "270 rows, 13 features".
    pub size: String,
    pub notes: Vec<String>,
    pub labels: Vec<(String, f64)>,
    pub scaling: Option<Scaling>,
}

impl Task {
    pub fn load(args: &Args, common: &Common) -> Result<Self> {
        match args.model {
            Kind::Portfolio => Self::portfolio(args, common),
            Kind::LeastSquares => Self::linear(args, common, Target::Numbers, Linear::least_squares),
            Kind::Logistic => Self::linear(args, common, Target::Labels, Linear::logistic),
            Kind::Sigmoid => Self::linear(args, common, Target::Labels, Linear::sigmoid),
            Kind::Autoencoder => Self::autoencoder(args, common),
            Kind::Mdp => Self::mdp(args, common),
        }
    }

    fn portfolio(args: &Args, common: &Common) -> Result<Self> {
        let rows = args.rows.ok_or("portfolio needs --rows prices, --rows relatives or --rows returns")?;
        let setting = setting(common, Some("entropy"), Some("simplex"))?;
        let Loaded { data, notes } = files::read(&args.data, |file| args.reader(common).prices(file, rows))?;
        let size = size(&[(data.features.rows(), "period"), (data.features.columns(), "asset")]);
        let (model, input) = (Linear::portfolio(data.features)?, Input { size, notes, ..Input::default() });
        let coordinates = Coordinates::new("asset", data.names, "weight");
        Ok(Self { model: Arc::new(model), setting, coordinates, input, mdp: None })
    }

    fn linear(
        args: &Args,
        common: &Common,
        target: Target,
        build: fn(Matrix, Vec<f64>) -> std::result::Result<Linear, problem::Error>,
    ) -> Result<Self> {
        let setting = setting(common, None, None)?;
        let (data, input) = dataset(args, common, target)?;
        let model = Arc::new(build(data.features, data.targets)?);
        let coordinates = Coordinates::new("feature", data.names, "weight");
        Ok(Self { model, setting, coordinates, input, mdp: None })
    }

    fn autoencoder(args: &Args, common: &Common) -> Result<Self> {
        let rank = args.rank.ok_or("autoencoder needs --rank, the number of hidden units")?;
        let setting = setting(common, Some("polynomial:2"), None)?;
        let (Dataset { features, names, .. }, input) = dataset(args, common, Target::None)?;
        let model = Arc::new(Autoencoder::new(features, rank)?);
        let units =
            ["encoder", "decoder"].into_iter().flat_map(|layer| (1..=rank).map(move |unit| (layer, unit)));
        let entries = units.flat_map(|unit| names.iter().map(move |feature| (unit, feature)));
        let coordinates =
            Coordinates::new("layer", entries.clone().map(|((layer, _), _)| layer).collect(), "weight")
                .and("unit", entries.clone().map(|((_, unit), _)| unit).collect())
                .and("feature", entries.map(|(_, feature)| feature).collect());
        Ok(Self { model, setting, coordinates, input, mdp: None })
    }

    fn mdp(args: &Args, common: &Common) -> Result<Self> {
        let gamma =
            args.gamma.and_then(Constant::from_f64).ok_or("mdp needs --gamma, at least 0 and below 1")?;
        let Loaded { data: table, notes } =
            files::read(&args.data, |file| args.reader(common).transitions(file))?;
        let mdp = Arc::new(Mdp::new(&table, gamma)?);
        let setting = setting(common, Some("entropy"), Some(&mdp.domain().to_string()))?;
        let (states, actions) = (table.states(), table.actions());
        let state_names: Names = table.choices().map(|outcomes| &states[outcomes[0].state]).collect();
        let coordinates = Coordinates::new("state", state_names, "probability")
            .and("action", table.choices().map(|outcomes| &actions[outcomes[0].action]).collect());
        let size =
            size(&[(states.len(), "state"), (actions.len(), "action"), (table.transitions().len(), "row")]);
        let input = Input { size, notes, ..Input::default() };
        Ok(Self { model: mdp.clone(), setting, coordinates, input, mdp: Some(mdp) })
    }

    /// The solver's point for the solution in a file.
    pub fn read_start(&self, path: &Path) -> Result<Vec<f64>> {
        let values = files::read(path, |file| self.coordinates.read(file))?;
        let x = self.mdp.as_ref().map(|mdp| mdp.point(&values)).unwrap_or(values);
        self.setting.domain().check(&x).map_err(|error| format!("{}: {error}", files::name(path)))?;
        Ok(x)
    }

    /// The value of each of the [coordinates](Self::coordinates) at the solver's point `x`.
    pub fn values(&self, x: &[f64]) -> Vec<f64> {
        self.mdp.as_ref().map_or_else(|| x.to_vec(), |mdp| mdp.policy(x))
    }

    /// What to show of a solution, and those coordinates, the most telling first.
    pub fn highlights(&self, values: &[f64]) -> (&'static str, Vec<usize>) {
        if self.mdp.is_none() {
            return largest_first(values);
        }
        let order: Vec<usize> = (0..values.len()).collect();
        let state = |coordinate| self.coordinates.name(coordinate).next();
        let states = order.chunk_by(|&a, &b| state(a) == state(b));
        let likeliest = states.filter_map(|row| row.iter().copied().min_by(by_size(values)));
        ("the likeliest action in each state", likeliest.collect())
    }
}

/// The [highlights](Task::highlights) of a vector of weights.
pub fn largest_first(values: &[f64]) -> (&'static str, Vec<usize>) {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(by_size(values));
    ("the weights, largest first", order)
}

fn by_size(values: &[f64]) -> impl Fn(&usize, &usize) -> Ordering {
    |&a, &b| values[b].abs().total_cmp(&values[a].abs())
}

fn size(counts: &[(usize, &str)]) -> String {
    let phrase =
        |&(count, noun): &(usize, &str)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    counts.iter().map(phrase).collect::<Vec<_>>().join(", ")
}

/// The setting of the flags, with the model's own defaults for those that are left open.
pub fn setting(common: &Common, geometry: Option<&str>, domain: Option<&str>) -> Result<Setting> {
    let mut selection = common.selection();
    selection.geometry = selection.geometry.or(geometry.map(str::to_owned));
    selection.domain = selection.domain.or(domain.map(str::to_owned));
    Ok(selection.natural(Reading::Nearest)?)
}

/// The records of the file, scaled and with an intercept if that was asked for.
pub fn dataset(args: &Args, common: &Common, target: Target) -> Result<(Dataset, Input)> {
    let Loaded { mut data, notes } =
        files::read(&args.data, |file| args.reader(common).dataset(file, target))?;
    let size = size(&[(data.features.rows(), "row"), (data.features.columns(), "feature")]);
    let scaling = args.scale.map(|scale| data.scale(scale)).transpose()?;
    if args.intercept {
        data.add_intercept()?;
    }
    let labels = data.labels.clone();
    Ok((data, Input { size, notes, labels, scaling }))
}
