//! `--junit`: the verdicts as JUnit XML, for a CI service.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::path::Path;

use scivia_gen::markup::Escaped;

use super::findings::{Findings, Verdict};
use crate::cli::{Failure, unwritable};

pub struct Junit<'a> {
    path: &'a Path,
    file: File,
}

impl<'a> Junit<'a> {
    /// Before the checks, so that a bad path costs no time, and no earlier run's verdicts remain.
    pub fn create(path: &'a Path) -> Result<Self, Failure> {
        Ok(Self { path, file: File::create(path).map_err(unwritable(path))? })
    }

    /// A run that could not finish becomes one case with an error.
    pub fn write(mut self, design: &str, run: &Result<Findings, Failure>) -> Result<(), Failure> {
        let verdicts = run.as_ref().map_or(&[][..], |findings| &findings.verdicts);
        let mut cases: String = verdicts.iter().map(|verdict| case(design, verdict)).collect();
        if let Err(failure) = run {
            cases += &element(design, "verify", &problem("error", &failure.to_string()));
        }
        let errors = usize::from(run.is_err());
        let failures = verdicts.iter().filter(|verdict| verdict.failure.is_some()).count();
        let tests = verdicts.len() + errors;
        let suite = format!(
            r#"name="{}" tests="{tests}" failures="{failures}" errors="{errors}""#,
            Escaped(design)
        );
        let xml = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <testsuites {suite}>\n  <testsuite {suite}>\n{cases}  </testsuite>\n</testsuites>\n"
        );
        self.file.write_all(xml.as_bytes()).map_err(unwritable(self.path))
    }
}

fn case(design: &str, verdict: &Verdict) -> String {
    let mut body = verdict.failure.as_ref().map_or(String::new(), |why| problem("failure", why));
    if !verdict.notes.is_empty() {
        _ = write!(body, "<system-out>{}</system-out>", Escaped(&verdict.notes.join("\n")));
    }
    match verdict.name.rsplit_once("::") {
        Some((group, name)) => {
            element(&format!("{design}.{}", group.replace("::", ".")), name, &body)
        }
        None => element(design, &verdict.name, &body),
    }
}

fn element(class: &str, name: &str, body: &str) -> String {
    let (class, name) = (Escaped(class), Escaped(name));
    format!("    <testcase classname=\"{class}\" name=\"{name}\">{body}</testcase>\n")
}

fn problem(tag: &str, text: &str) -> String {
    let summary = text.lines().next().unwrap_or_default();
    format!("<{tag} message=\"{}\">{}</{tag}>", Escaped(summary), Escaped(text))
}
