//! Enums whose variants have one spelling on the command line, in scripts and in reports.

/// Declares such an enum, with `ALL`, `name`, `Display`, `FromStr` and `Deserialize`.
///
/// The text in parentheses is what errors call a value.
macro_rules! named {
    (
        $(#[$attribute:meta])*
        pub enum $enum:ident($what:literal) {
            $($(#[$variant_attribute:meta])* $variant:ident = $name:literal,)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
        #[serde(try_from = "String")]
        pub enum $enum {
            $($(#[$variant_attribute])* $variant,)+
        }

        impl $enum {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $enum {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $crate::named::find(text, $what, &[$($name),+])
                    .map(|index| Self::ALL[index])
            }
        }

        impl TryFrom<String> for $enum {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }
    };
}

/// Where `text` stands in `names`, whatever its case and whether it has `_` or `-`.
pub(crate) fn find(text: &str, what: &str, names: &[&str]) -> Result<usize, String> {
    let plain = text.trim().to_lowercase().replace('_', "-");
    names.iter().position(|name| *name == plain).ok_or_else(|| {
        format!("the {what} `{}` is unknown; use one of {}", text.escape_debug(), names.join(", "))
    })
}
