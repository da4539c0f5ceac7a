//! Enums that registers hold.

/// Declares an enum whose variants are coded 0, 1, ... in a register.
macro_rules! codes {
    ($(#[$doc:meta])* $name:ident { $($(#[doc = $meaning:literal])* $variant:ident,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[doc = $meaning])* $variant,)+
        }

        impl $name {
            /// In the order of their codes.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            /// The name and meaning of each code.
            pub const DOCS: &[(&str, &str)] =
                &[$((stringify!($variant), concat!($($meaning),*).trim_ascii())),+];

            pub fn from_code(code: u64) -> Option<Self> {
                Self::ALL.get(usize::try_from(code).ok()?).copied()
            }
        }
    };
}

pub(crate) use codes;
