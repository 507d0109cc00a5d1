//! Lines on logarithmic axes, as an SVG file.

use plotters::prelude::*;

use crate::Result;

const COLOURS: [RGBColor; 3] = [RGBColor(37, 99, 235), RGBColor(234, 118, 20), RGBColor(21, 128, 61)];

/// A measured line and a dashed companion of the same colour, each with its label.
pub type Pair = [(String, Vec<(f64, f64)>); 2];

pub struct Plot {
    pub title: &'static str,
    pub x_label: &'static str,
    pub y_label: &'static str,
    pub legend: SeriesLabelPosition,
    pub pairs: Vec<Pair>,
}

impl Plot {
    /// Writes the plot to `path`, and prints its numbers.
    pub fn draw(&self, path: &str) -> Result<()> {
        let span = |coordinate: fn(&(f64, f64)) -> f64, margin: f64| {
            let values = self.pairs.iter().flatten().flat_map(|(_, points)| points).map(coordinate);
            values.clone().fold(f64::MAX, f64::min) / margin..values.fold(0.0, f64::max) * margin
        };
        let tick = |value: &f64| {
            if (0.1..1e4).contains(value) { format!("{value}") } else { format!("{value:.0e}") }
        };
        let area = SVGBackend::new(path, (720, 460)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(self.title, ("sans-serif", 20))
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(span(|p| p.0, 1.2).log_scale(), span(|p| p.1, 3.0).log_scale())?;
        chart
            .configure_mesh()
            .x_desc(self.x_label)
            .y_desc(self.y_label)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .light_line_style(TRANSPARENT)
            .label_style(("sans-serif", 15))
            .draw()?;
        for ([solid, dashed], colour) in self.pairs.iter().zip(COLOURS.into_iter().cycle()) {
            let line = colour.stroke_width(2);
            let sample = move |length| move |(x, y)| PathElement::new([(x, y), (x + length, y)], line);
            let measured = LineSeries::new(solid.1.clone(), line.filled()).point_size(3);
            chart.draw_series(measured)?.label(&solid.0).legend(sample(20));
            chart
                .draw_series(DashedLineSeries::new(dashed.1.clone(), 6, 5, line))?
                .label(&dashed.0)
                .legend(sample(6));
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(self.legend.clone())
            .background_style(WHITE.mix(0.9))
            .label_font(("sans-serif", 15))
            .draw()?;
        for (label, points) in self.pairs.iter().flatten() {
            println!("{label}: {points:?}");
        }
        Ok(area.present()?)
    }
}
