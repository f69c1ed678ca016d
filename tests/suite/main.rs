//! All integration tests, in one binary so that it is linked once.

mod support;

mod awkward;
mod changes;
mod errors;
mod examples;
mod files;
mod generate;
mod lossless;
mod manuals;
mod oracle;
mod paths;
mod properties;
