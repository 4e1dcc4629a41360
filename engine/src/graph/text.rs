//! A graph file's text, whichever way an editor saved it.

/// Text with plain line feeds, and how to save it as it came.
#[derive(Clone, PartialEq)]
pub(super) struct Text {
    pub content: String,
    byte_order_mark: bool,
    carriage_returns: bool,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let content = text.trim_start_matches('\u{feff}');
        Self {
            content: kinegraph_text::with_line_feeds(content.into()).into_owned(),
            byte_order_mark: content.len() < text.len(),
            carriage_returns: content.contains("\r\n"),
        }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let text = kinegraph_text::decode(bytes);
        if let Some(offset) = text.find('\0') {
            let line = line_at(text.as_bytes(), offset);
            return Err(format!(
                "line {line} is not UTF-8 text; a graph is a TOML file, saved as UTF-8"
            ));
        }
        Ok(Self {
            byte_order_mark: kinegraph_text::has_byte_order_mark(bytes),
            ..Self::new(&text)
        })
    }

    /// Always UTF-8, which is all that TOML allows.
    pub fn encode(&self) -> Vec<u8> {
        let mark = if self.byte_order_mark { "\u{feff}" } else { "" };
        let line_end = if self.carriage_returns { "\r\n" } else { "\n" };
        format!("{mark}{}", self.content.replace('\n', line_end)).into()
    }
}

/// Counting from one.
pub(super) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}
