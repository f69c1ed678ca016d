//! Code that needs a Cargo feature, which a library user may have left out.

/// The `Result` of `$code`, or in a build without the feature an error that names it.
macro_rules! with_feature {
    ($feature:literal, $code:expr) => {{
        #[cfg(feature = $feature)]
        let outcome = $code;
        #[cfg(not(feature = $feature))]
        let outcome = Err($crate::base::error::Error::usage(concat!(
            "the project needs the Cargo feature `",
            $feature,
            "`, and Rowsmith was built without it"
        )));
        outcome
    }};
}

pub(crate) use with_feature;
