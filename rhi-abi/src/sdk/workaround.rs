//! Ways around drivers' faults, which each backend keeps in one table.

/// Declares a struct with a flag for each workaround, and its `for_driver`. The doc comment of each names the vendor,
/// the reason and the public report.
///
/// `RHI_WORKAROUNDS` overrides the choice. It is a list with commas, of `all` and of names, where `-name` turns one off.
///
/// ```
/// rhi_abi::workarounds! {
///     struct Workarounds for |vendor: u32| {
///         /// Quartz: a resolve into any layer lands in the first.
///         resolve_after_pass: vendor == 0x1234,
///     }
/// }
/// assert!(Workarounds::for_driver(0x1234).resolve_after_pass);
/// ```
#[macro_export]
macro_rules! workarounds {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident for |$driver:ident: $type:ty| {
        $($(#[$doc:meta])+ $field:ident: $applies:expr,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default)]
        $visibility struct $name {
            $($(#[$doc])+ pub $field: bool,)*
        }

        impl $name {
            /// Those that this driver needs, or that the user asks for.
            $visibility fn for_driver($driver: $type) -> Self {
                let asked = ::std::env::var("RHI_WORKAROUNDS").unwrap_or_default();
                Self { $($field: $crate::sdk::workaround_is_on(&asked, stringify!($field), $applies),)* }
            }
        }
    };
}

/// The last word on a workaround counts. Other names may be another backend's.
#[doc(hidden)]
pub fn workaround_is_on(asked: &str, name: &str, is_needed: bool) -> bool {
    let verdict = |word: &str| {
        let (is_on, word) = word.trim().strip_prefix('-').map_or((true, word.trim()), |word| (false, word));
        ["all", name].contains(&&*word.to_lowercase().replace('-', "_")).then_some(is_on)
    };
    asked.rsplit(',').find_map(verdict).unwrap_or(is_needed)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_user_s_last_word_overrides_the_driver() {
        let outcomes = |asked| [false, true].map(|is_needed| super::workaround_is_on(asked, "split_fills", is_needed));
        for (asked, expected) in [
            ("", [false, true]),
            ("other,-split", [false, true]),
            ("all", [true; 2]),
            ("-all, Split-Fills ", [true; 2]),
            ("all,-split_fills", [false; 2]),
        ] {
            assert_eq!(outcomes(asked), expected, "{asked}");
        }
    }
}
