//! `scivia gen`.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::{ConfigArgs, Failure, Report};

/// Write the Verilog, with its manifest, file list, C header, register page and topology picture
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// The folder to write; files of an earlier run are replaced, and others are left alone
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Report, Failure> {
    let files = args.config.load()?.files()?;
    files.write(&args.output)?;
    let (folder, manifest) = (args.output.display().to_string(), files.manifest());
    let text = format!(
        "Wrote {folder}\n  \
         Verilog   {} modules in rtl/, listed in {}\n  \
         node      {}\n  \
         cluster   {}, of {} nodes\n  \
         software  {}",
        manifest.verilog.len(),
        manifest.file_list,
        manifest.nodes[0].module,
        manifest.cluster,
        manifest.nodes.len(),
        manifest.header,
    );
    let written: Vec<_> = files.iter().map(|(path, _)| path).collect();
    Ok(Report::done(&json!({ "folder": folder, "files": written }), text))
}
