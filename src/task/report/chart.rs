//! Line charts as inline SVG.

use std::ops::Range;

use plotters::coord::ranged1d::{BoldPoints, KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

const SIZE: (u32, u32) = (520, 300);
const COLOURS: [RGBColor; 4] =
    [RGBColor(37, 99, 235), RGBColor(234, 118, 20), RGBColor(100, 116, 139), RGBColor(21, 128, 61)];
const GRID: RGBColor = RGBColor(232, 236, 242);
const INK: RGBColor = RGBColor(88, 102, 122);

/// A longer series is thinned to about this many points.
const MAX_POINTS: usize = 1000;

/// An axis with its label. The label is no user's text, since the SVG goes into the page as it is.
#[derive(Clone, Copy)]
pub enum Axis {
    Linear(&'static str),
    /// Leaves out the points that are not positive.
    Log(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    Solid,
    Dashed,
}

pub struct Series {
    pub name: String,
    pub stroke: Stroke,
    pub points: Vec<(f64, f64)>,
}

/// A drawn chart, and the legend that the page sets above it.
pub struct Chart {
    pub(super) title: String,
    /// `None` if no point could be drawn.
    pub(super) svg: Option<String>,
    /// Each name with its CSS colour.
    pub(super) legend: Vec<(String, String)>,
}

impl Chart {
    pub fn new(title: &str, x: Axis, y: Axis, mut series: Vec<Series>) -> Self {
        for Series { points, .. } in &mut series {
            let stride = points.len().div_ceil(MAX_POINTS).max(1);
            let thinned = points.iter().step_by(stride).chain(points.last());
            *points = thinned.filter_map(|&(a, b)| x.place(a).zip(y.place(b))).collect();
        }
        series.retain(|series| !series.points.is_empty());
        let entry =
            |(series, RGBColor(r, g, b)): (&Series, _)| (series.name.clone(), format!("rgb({r},{g},{b})"));
        Self {
            title: title.to_owned(),
            svg: if series.is_empty() { None } else { draw(x, y, &series).ok() },
            legend: series.iter().zip(COLOURS.into_iter().cycle()).map(entry).collect(),
        }
    }
}

fn draw(x: Axis, y: Axis, series: &[Series]) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
    let points = series.iter().flat_map(|series| &series.points);
    let (across, up) = (Scale::new(x, points.clone().map(|p| p.0)), Scale::new(y, points.map(|p| p.1)));
    let widest = up
        .key_points(BoldPoints(TICKS))
        .iter()
        .map(|tick| up.format_ext(tick).chars().count())
        .max()
        .unwrap_or(0);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(8)
            .margin_right(20)
            .x_label_area_size(38)
            .y_label_area_size(32 + 7 * widest as u32)
            .build_cartesian_2d(across, up)?;
        chart
            .configure_mesh()
            .x_desc(x.label())
            .y_desc(y.label())
            .x_labels(TICKS)
            .y_labels(TICKS)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(("sans-serif", 15, &INK))
            .draw()?;
        for (series, colour) in series.iter().zip(COLOURS.iter().cycle()) {
            let (points, style) = (series.points.iter().copied(), colour.stroke_width(2));
            match series.stroke {
                Stroke::Solid => chart.draw_series(LineSeries::new(points, style))?,
                Stroke::Dashed => chart.draw_series(DashedLineSeries::new(points, 6, 5, style))?,
            };
            chart.draw_series(series.points.last().map(|&end| Circle::new(end, 3, colour.filled())))?;
        }
        area.present()?;
    }
    // Inline SVG needs no namespace, and the page then holds no address at all.
    Ok(svg.replace(r#" xmlns="http://www.w3.org/2000/svg""#, ""))
}

impl Axis {
    fn label(self) -> &'static str {
        let (Self::Linear(label) | Self::Log(label)) = self;
        label
    }

    /// Where a value lies, if it can be drawn.
    fn place(self, value: f64) -> Option<f64> {
        let place = if let Self::Log(_) = self { value.log10() } else { value };
        (place.abs() < 1e300).then_some(place)
    }
}

/// The most labels on an axis.
const TICKS: usize = 7;

/// An axis over the places of its points. A logarithmic one has its labels at powers of ten.
struct Scale {
    axis: Axis,
    range: Range<f64>,
}

impl Scale {
    fn new(axis: Axis, places: impl Iterator<Item = f64>) -> Self {
        let (low, high) = places.fold((f64::MAX, f64::MIN), |(low, high), v| (low.min(v), high.max(v)));
        let range = match axis {
            Axis::Log(_) => low.floor()..(high + 0.02 * (high - low)).max(low.floor() + 1.0),
            Axis::Linear(_) if low == 0.0 && high == 0.0 => 0.0..1.0,
            Axis::Linear(_) => {
                let margin = (0.03 * (high - low)).max(1e-9 * high.abs()).max(1e-300);
                (if low == 0.0 { low } else { low - margin })..high + margin
            }
        };
        Self { axis, range }
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(place, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        let least = (self.range.end - self.range.start) / hint.max_num_points() as f64;
        let least = if let Axis::Log(_) = self.axis { least.max(1.0) } else { least };
        let decade = 10_f64.powf(least.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|m| m * decade).into_iter().find(|&s| s >= least).unwrap_or(10.0 * decade);
        let multiples = (self.range.start / step).ceil() as i64..=(self.range.end / step).floor() as i64;
        multiples.map(|multiple| multiple as f64 * step).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, &place: &f64) -> String {
        match self.axis {
            Axis::Log(_) if (0.0..4.0).contains(&place) => 10_u32.pow(place as u32).to_string(),
            Axis::Log(_) => format!("1e{place}"),
            Axis::Linear(_) => super::rounded(place, 12),
        }
    }
}
