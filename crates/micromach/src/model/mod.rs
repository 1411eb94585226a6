pub(crate) fn build(_: &crate::source::Texts) -> (Option<crate::graph::Graph>, Vec<crate::Diagnostic>) {
    (None, Vec::new())
}
