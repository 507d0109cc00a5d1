//! Lines on logarithmic axes, as an SVG file.

use plotters::element::DashedPathElement;
use plotters::prelude::*;

use crate::Result;

const COLOURS: [RGBColor; 3] = [RGBColor(37, 99, 235), RGBColor(234, 118, 20), RGBColor(21, 128, 61)];

/// A measured line and a dashed companion of the same colour, each with its label.
pub type Pair = [(String, Vec<(f64, f64)>); 2];

pub struct Plot {
    pub title: &'static str,
    pub x_label: &'static str,
    pub y_label: &'static str,
    pub pairs: Vec<Pair>,
}

impl Plot {
    /// Writes the plot to `path`, and prints its numbers.
    pub fn draw(&self, path: &str) -> Result<()> {
        let span = |coordinate: fn(&(f64, f64)) -> f64, margin: f64| {
            let values = self.pairs.iter().flatten().flat_map(|(_, points)| points).map(coordinate);
            values.clone().fold(f64::MAX, f64::min) / margin..values.fold(0.0, f64::max) * margin
        };
        let tick = |value: &f64| if *value >= 0.01 { format!("{value}") } else { format!("{value:.0e}") };
        let measured_at = self.pairs.iter().take(1).flat_map(|[(_, points), _]| points).map(|point| point.0);
        let font = ("sans-serif", 15);
        let page = SVGBackend::new(path, (860, 440)).into_drawing_area();
        page.fill(&WHITE)?;
        let (area, legend) = page.titled(self.title, ("sans-serif", 20))?.split_horizontally(600);
        let mut chart = ChartBuilder::on(&area)
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(
                span(|point| point.0, 1.2).log_scale().with_key_points(measured_at.collect()),
                span(|point| point.1, 2.0).log_scale(),
            )?;
        chart
            .configure_mesh()
            .x_desc(self.x_label)
            .y_desc(self.y_label)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .light_line_style(TRANSPARENT)
            .label_style(font)
            .draw()?;
        for (index, (label, points)) in self.pairs.iter().flatten().enumerate() {
            let (line, y) = (COLOURS[index / 2 % COLOURS.len()].stroke_width(2), 30 + 22 * index as i32);
            let dash = if index % 2 == 0 {
                chart.draw_series(LineSeries::new(points.clone(), line.filled()).point_size(3))?;
                24
            } else {
                chart.draw_series(DashedLineSeries::new(points.clone(), 6, 3, line))?;
                6
            };
            legend.draw(&DashedPathElement::new([(0, y), (24, y)], dash, 3, line))?;
            legend.draw(&Text::new(label.as_str(), (32, y - 6), font))?;
            println!("{label}: {points:?}");
        }
        Ok(page.present()?)
    }
}
