//! Quality against latency, as an SVG file.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

pub struct Point {
    pub label: String,
    pub recall: f64,
    pub milliseconds: f64,
}

pub fn draw(path: &Path, points: &[Point]) -> Result<()> {
    let canvas = SVGBackend::new(path, (680, 400)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let slowest = points.iter().map(|point| point.milliseconds).fold(100.0, f64::max);
    let mut chart = ChartBuilder::on(&canvas)
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(56)
        .build_cartesian_2d((1.0..slowest * 6.0).log_scale(), 0.2..1.0)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 16))
        .x_label_formatter(&|milliseconds| format!("{milliseconds:.0}"))
        .x_desc("Median time for a recall, ms")
        .y_desc("Evidence recall@10")
        .draw()?;
    chart.draw_series(points.iter().map(|point| {
        let colour = if point.label.starts_with("Cairn") {
            RGBColor(31, 111, 235)
        } else {
            RGBColor(110, 118, 129)
        };
        EmptyElement::at((point.milliseconds, point.recall))
            + Circle::new((0, 0), 5, colour.filled())
            + Text::new(point.label.clone(), (10, -7), ("sans-serif", 17).into_font())
    }))?;
    Ok(canvas.present()?)
}
