//! A named promise about the Verilog.

use scivia_gen::Design;

use super::{Error, Outcome, Search};

/// What a check returns. An error fails the case, and so does a failed `assert!`.
pub type Verdict = Result<(), Box<dyn std::error::Error>>;

/// A strategy that draws cases, and a check that each must pass.
#[derive(Clone, Debug)]
pub struct Property {
    name: String,
    pub(super) cases: u32,
    conditions: Vec<fn(&Design) -> bool>,
    pub(super) body: fn(Search) -> Result<Outcome, Error>,
}

impl Property {
    /// Used by `properties!`. The name keeps the modules of `path`, apart from `properties`.
    #[doc(hidden)]
    pub fn new(path: &str, cases: u32, body: fn(Search) -> Result<Outcome, Error>) -> Self {
        let parts: Vec<_> = path.split("::").skip(1).filter(|&part| part != "properties").collect();
        Self { name: parts.join("::"), cases, conditions: Vec::new(), body }
    }

    /// Adds to its conditions.
    #[doc(hidden)]
    pub fn only_if(mut self, applies: fn(&Design) -> bool) -> Self {
        self.conditions.push(applies);
        self
    }

    /// With only the first third of its own cases, rounded up.
    #[doc(hidden)]
    pub fn abridged(&self) -> Self {
        Self { cases: self.cases.div_ceil(3), ..self.clone() }
    }

    /// Such as `link::keeps_order`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the design has what it checks. A [`Suite`](super::Suite) leaves out those that do not apply.
    pub fn applies_to(&self, design: &Design) -> bool {
        self.conditions.iter().all(|applies| applies(design))
    }
}

/// Declares properties: `check: N cases of STRATEGY;`, where `check` is a function from a
/// [`Rig`](crate::Rig) and a case to a [`Verdict`]. Write `check(design): ...` to let the strategy
/// see the [`Design`].
///
/// Defines `properties()`, which lists them, and a test for each that runs it on a ring of four.
/// A first line `design: "YAML";` gives the tests another configuration.
///
/// Write `check if condition: ...` for a property that only some designs have, where `condition` is
/// a function from a [`Design`] to a `bool`. A line `needs: condition;`, after any `design`, applies
/// to all the properties.
#[macro_export]
macro_rules! properties {
    (
        design: $yaml:expr;
        needs: $needs:path;
        $($check:ident $(($design:ident))? $(if $condition:path)?: $cases:literal cases of $strategy:expr;)+
    ) => {
        pub fn properties() -> Vec<$crate::Property> {
            vec![$($crate::Property::new(
                concat!(module_path!(), "::", stringify!($check)),
                $cases,
                |search| {
                    $(let $design = search.design();)?
                    search.run($strategy, $check)
                },
            ).only_if(|design| $needs(design) $(&& $condition(design))?)),+]
        }

        #[cfg(test)]
        mod holds {
            $(#[test]
            fn $check() {
                let mut properties = super::properties();
                properties.retain(|property| {
                    property.name().rsplit("::").next() == Some(stringify!($check))
                });
                $crate::assert_holds(&properties, &super::tested_design());
            })+
        }

        #[cfg(test)]
        fn tested_design() -> String {
            $yaml.into()
        }
    };
    (design: $yaml:expr; $($lines:tt)+) => {
        $crate::properties! { design: $yaml; needs: $crate::designs::any_design; $($lines)+ }
    };
    ($($lines:tt)+) => {
        $crate::properties! { design: "topology: {ring: 4}"; $($lines)+ }
    };
}
