//! Draws the plots of the docs: `cargo run --release --example rates -- steps|dimension|actions [FILE.svg]`.

mod actions;
mod dimension;
mod plot;
mod steps;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let name = arguments.next().unwrap_or_default();
    let plot = match name.as_str() {
        "steps" => steps::plot()?,
        "dimension" => dimension::plot()?,
        "actions" => actions::plot()?,
        _ => return Err("name a plot: steps, dimension or actions".into()),
    };
    let path = arguments.next().unwrap_or_else(|| format!("docs/images/rate-{name}.svg"));
    plot.draw(&path)?;
    println!("wrote {path}");
    Ok(())
}
