//! Constraints for place and route: clocks, clock crossings, pins and their timing.

mod cables;
mod eye;
mod lpf;
mod sheet;
mod tcl;
mod vivado;

use scivia_rtl::Module;

use crate::{Board, Design, Error};
use sheet::Sheet;
use tcl::Dialect;
pub(crate) use vivado::vivado_script;

pub(crate) const FOLDER: &str = "constraints/";

/// A file's path and its text.
type File = (String, String);

/// For a node or switch in the user's own top level.
pub(crate) fn of_node(design: &Design, module: &Module) -> [File; 3] {
    all_formats(&Sheet::of_node(design, module))
}

/// For the self-test `top`. `verilog` lists the design's files.
pub(crate) fn of_board(
    design: &Design,
    board: &Board,
    top: &Module,
    verilog: &[String],
) -> Result<Vec<File>, Error> {
    let sheet = Sheet::of_board(design, board, top)?;
    let mut files = Vec::from(all_formats(&sheet));
    let name = design.name();
    files.push((format!("{name}_cables.md"), cables::page(design, board, &sheet.pins)));
    if !board.has_open_router() {
        let script = vivado_script(board.part(), &top.name, verilog, &path(&top.name, "xdc"));
        files.push((format!("{name}_vivado.tcl"), script));
    }
    Ok(files)
}

fn all_formats(sheet: &Sheet) -> [File; 3] {
    let formats = [
        ("lpf", lpf::text(sheet)),
        ("xdc", tcl::text(sheet, Dialect::Xdc)),
        ("sdc", tcl::text(sheet, Dialect::Sdc)),
    ];
    formats.map(|(format, text)| (path(&sheet.module.name, format), text))
}

pub(crate) fn path(module: &str, format: &str) -> String {
    format!("{FOLDER}{module}.{format}")
}
