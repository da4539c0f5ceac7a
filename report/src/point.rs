//! One run, reduced to what tables and plots need.

use scivia_gen::Design;
use scivia_sim::Report;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::phases::{self, Share};
use crate::timeline::Timeline;

/// One run of a [`Study`](crate::Study). It keeps no list of deliveries, so a study of long runs
/// stays small.
#[derive(Clone, Debug)]
pub struct Point {
    pub(crate) values: Vec<String>,
    pub(crate) design: Design,
    pub(crate) outcome: Result<Measured, String>,
}

/// What a point keeps of a report. One build of scivia can store it, and read it again.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measured {
    pub(crate) report: Report,
    pub(crate) timeline: Timeline,
    pub(crate) shares: Vec<Share>,
}

impl Measured {
    pub fn new(mut report: Report) -> Self {
        let (timeline, shares) = (Timeline::new(&report), phases::shares(&report));
        for flow in &mut report.flows {
            (flow.deliveries, flow.landed) = Default::default();
        }
        Self { report, timeline, shares }
    }
}

impl Point {
    /// `values` are those of the study's keys. An error says why the run gave no report.
    pub fn new(values: Vec<String>, design: Design, outcome: Result<Report, String>) -> Self {
        Self::from_measured(values, design, outcome.map(Measured::new))
    }

    #[doc(hidden)]
    pub fn from_measured(
        values: Vec<String>,
        design: Design,
        outcome: Result<Measured, String>,
    ) -> Self {
        Self { values, design, outcome }
    }

    pub fn is_ok(&self) -> bool {
        self.report().is_some_and(|report| report.ok)
    }

    pub(crate) fn measured(&self) -> Option<&Measured> {
        self.outcome.as_ref().ok()
    }

    pub(crate) fn report(&self) -> Option<&Report> {
        self.measured().map(|measured| &measured.report)
    }

    /// Why it is not ok.
    pub(crate) fn problems(&self) -> &[String] {
        match &self.outcome {
            Ok(measured) => &measured.report.problems,
            Err(error) => std::slice::from_ref(error),
        }
    }

    /// Such as `size=64, op=send`, of the keys whose index is `wanted`.
    pub(crate) fn label(&self, keys: &[String], wanted: impl Fn(usize) -> bool) -> String {
        let settings =
            keys.iter().zip(&self.values).enumerate().filter(|(index, _)| wanted(*index));
        Vec::from_iter(settings.map(|(_, (key, value))| format!("{key}={value}"))).join(", ")
    }

    /// What `sim --json` would print, after the values that make this point.
    pub(crate) fn json(&self, keys: &[String]) -> Value {
        let values = keys.iter().cloned().zip(self.values.iter().map(|value| json!(value)));
        let mut object = Map::from_iter([("values".to_owned(), Value::from_iter(values))]);
        let result = match &self.outcome {
            Ok(measured) => json!(measured.report),
            Err(error) => json!({ "ok": false, "error": error }),
        };
        object.extend(result.as_object().cloned().unwrap_or_default());
        object.into()
    }
}
