//! A bar for each function: the time of its value and gradient over that of the function alone.

use crate::report::Row;
use plotters::prelude::*;
use std::error::Error;

const BAR: RGBColor = RGBColor(0x2a, 0x6f, 0xb0);

pub fn draw(rows: &[Row], path: &str) -> Result<(), Box<dyn Error>> {
    let mut bars: Vec<(&str, f64)> =
        rows.iter().filter_map(|row| Some((row.name.as_str(), row.ratio("grad_into")?))).collect();
    bars.sort_by(|first, second| second.1.total_cmp(&first.1));
    let longest: f64 = bars.first().ok_or("no row to draw")?.1.max(1.0);

    let canvas = SVGBackend::new(path, (720, 70 + 26 * bars.len() as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(10)
        .x_label_area_size(45)
        .y_label_area_size(150)
        .build_cartesian_2d(0.0..1.1 * longest, (0..bars.len() - 1).into_segmented())?;
    chart
        .configure_mesh()
        .disable_mesh()
        .label_style(("sans-serif", 16))
        .x_desc("time of value and gradient ÷ time of the plain function")
        .y_labels(bars.len())
        .y_label_formatter(&|segment| match segment {
            SegmentValue::CenterOf(index) => bars[*index].0.to_string(),
            _ => String::new(),
        })
        .draw()?;
    chart.draw_series(
        Histogram::horizontal(&chart).style(BAR.filled()).margin(4).data(bars.iter().map(|bar| bar.1).enumerate()),
    )?;
    chart.draw_series(LineSeries::new([(1.0, SegmentValue::Exact(0)), (1.0, SegmentValue::Last)], BLACK.mix(0.4)))?;
    chart.draw_series(bars.iter().enumerate().map(|(index, &(_, ratio))| {
        EmptyElement::at((ratio, SegmentValue::CenterOf(index)))
            + Text::new(format!("{ratio:.2}"), (5, -6), ("sans-serif", 15))
    }))?;
    Ok(canvas.present()?)
}
