//! Where least squares start: at random, or at the shadow of a worst case in fewer dimensions.

use rand::RngExt;

use super::affine::fitted_factor;
use super::space::Ask;
use crate::claim::class::{Row, Table};
use crate::claim::{Case, Datum};
use crate::language::{Program, Sort};
use crate::number::vector;
use crate::problem::Random;
use crate::prove::Outline;

fn entries(count: usize, size: f64, random: &mut Random) -> Vec<f64> {
    (0..count).map(|_| size * random.random_range(-1.0..1.0)).collect()
}

/// The slopes are near those of a round quadratic, which is inside most classes if it is flat enough.
pub(super) fn random<'a>(
    scalars: &'a Case,
    dim: usize,
    random: &mut Random,
) -> impl FnMut(Ask<f64>, &mut Random) -> Vec<f64> + use<'a> {
    let [size, roughness] = [-1.0..1.5, -3.0..0.5].map(|range| f64::exp(random.random_range(range)));
    let curvature = random.random_range(0.1..0.9);
    move |ask, random| match ask {
        Ask::Scalar(name) => {
            vec![scalars.get(name).and_then(Datum::number).map_or(1.0, |value| value.nearest())]
        }
        Ask::Vector(_) | Ask::Offset => entries(dim, size, random),
        Ask::Minimiser(_) => entries(dim, size * roughness, random),
        Ask::Slope { anchor, eta, .. } => vector::add_scaled(
            &entries(dim, size * roughness, random),
            &(curvature / (1.0 + eta * curvature)),
            anchor,
        ),
        Ask::Value { point, .. } => vec![curvature * vector::squared_length(point) / 2.0],
        Ask::Factor(_) => entries(2, 1.0, random),
    }
}

/// Orthonormal axes of a space of `dim` dimensions: the outline's most important, tilted at random by `tilt`. They are
/// turned so that its first variables lie along the first axes.
fn axes(outline: &Outline, dim: usize, tilt: f64, random: &mut Random) -> Vec<Vec<f64>> {
    let full = outline
        .variables
        .iter()
        .chain(outline.minimisers.iter().map(|own| &own.1))
        .map(Vec::len)
        .max()
        .unwrap_or(0);
    let orthonormal = |vectors: Vec<Vec<f64>>| {
        vectors.into_iter().fold(Vec::<Vec<f64>>::new(), |mut axes, own| {
            let rest = axes
                .iter()
                .fold(own.clone(), |rest, axis| vector::add_scaled(&rest, &-vector::dot(axis, &rest), axis));
            let square = vector::squared_length(&rest);
            axes.extend(
                (square > 1e-12 * vector::squared_length(&own))
                    .then(|| vector::scaled(&rest, &square.sqrt().recip())),
            );
            axes
        })
    };
    let tilted = |axis: usize| {
        let mut tilted = entries(full, tilt, random);
        tilted[axis] += 1.0;
        tilted
    };
    let span = orthonormal((0..dim.min(full)).map(tilted).collect());
    let shadow = |own: &Vec<f64>| {
        span.iter().fold(vec![0.0; full], |sum, axis| vector::add_scaled(&sum, &vector::dot(axis, own), axis))
    };
    let shadows = outline.variables.iter().filter(|own| !own.is_empty()).map(shadow);
    orthonormal(shadows.chain(span.iter().cloned()).collect())
}

/// Each unknown comes from the row of the outline that is nearest to where it is asked for.
pub(super) fn outlined<'a>(
    program: &'a Program,
    outline: &Outline,
    dim: usize,
    tilt: f64,
    random: &mut Random,
) -> impl FnMut(Ask<f64>, &mut Random) -> Vec<f64> + use<'a> {
    let axes = axes(outline, dim, tilt, random);
    let shadow = |own: &Vec<f64>| -> Vec<f64> {
        (0..dim)
            .map(|axis| axes.get(axis).filter(|_| !own.is_empty()).map_or(0.0, |axis| vector::dot(axis, own)))
            .collect()
    };
    let row = |row: &Row<f64>| Row { point: shadow(&row.point), value: row.value, slope: shadow(&row.slope) };
    // Of two rows at one point, the later is the one that `grad` asks for.
    let tables: Vec<_> = outline
        .tables
        .iter()
        .map(|(own, table)| (*own, Table(table.0.iter().rev().map(row).collect())))
        .collect();
    let minimisers: Vec<_> = outline.minimisers.iter().map(|(own, point)| (*own, shadow(point))).collect();
    let variables: Vec<Vec<f64>> = outline.variables.iter().map(shadow).collect();
    let mut signs = vec![-1.0; variables.len()];
    move |ask, random| {
        let nearest = |function, anchor: &[f64], eta: f64| {
            let (_, table) = tables.iter().find(|(own, table)| *own == function && !table.0.is_empty())?;
            Some(
                table
                    .nearest(|row| {
                        vector::difference(anchor, &vector::add_scaled(&row.point, &eta, &row.slope))
                    })
                    .0,
            )
        };
        let found = match ask {
            // A noise is asked for once for each outcome, and is centred if it changes its sign each time.
            Ask::Vector(slot) if program.variables[slot].sort == Sort::Noise => {
                signs[slot] *= -1.0;
                Some(vector::scaled(&variables[slot], &signs[slot]))
            }
            Ask::Vector(slot) => Some(variables[slot].clone()),
            Ask::Minimiser(function) => {
                minimisers.iter().find(|(own, _)| *own == function).map(|own| own.1.clone())
            }
            Ask::Slope { function, anchor, eta } => {
                nearest(function, anchor, eta).map(|row| row.slope.clone())
            }
            Ask::Value { function, point } => nearest(function, point, 0.0).map(|row| vec![row.value]),
            Ask::Factor(operator) => {
                tables.iter().find(|(own, _)| *own == Some(operator)).map(|(_, table)| fitted_factor(table))
            }
            Ask::Offset => Some(vec![0.0; dim]),
            Ask::Scalar(_) => None,
        };
        found.unwrap_or_else(|| entries(ask.width(dim), 0.7, random))
    }
}
