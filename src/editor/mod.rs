//! x
pub fn launch(_: Option<std::path::PathBuf>) -> crate::Result<()> {
    Ok(())
}
