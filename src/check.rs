//! `scivia check`.

use serde_json::{Value, json};

use crate::cli::{ConfigArgs, Failure, Report};

/// Validate a configuration, and print it with its defaults filled in
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
}

pub fn run(args: Args) -> Result<Report, Failure> {
    let design = args.config.load()?;
    let rings: Value =
        design.rings().iter().map(|ring| (&ring.name, json!(ring.members))).collect();
    let (nodes, timeout, latency) =
        (design.nodes(), design.params().timeout, design.host_latency());
    let fields = json!({
        "config": design,
        "nodes": nodes,
        "rings": rings,
        "cycles": { "timeout": timeout, "host_latency": latency },
    });
    let switches = match design.topology().switches().len() {
        0 => String::new(),
        1 => ", one of them a switch,".to_owned(),
        count => format!(", {count} of them switches,"),
    };
    let rings = match design.rings() {
        [ring] => format!("ring {}", ring.name),
        rings => format!("{} rings", rings.len()),
    };
    let summary = format!(
        "{nodes} nodes{switches} on {rings}. In cycles: timeout {timeout}, host latency {latency}."
    );
    Ok(Report::done(&fields, format_args!("# {summary}\n{design}")))
}
