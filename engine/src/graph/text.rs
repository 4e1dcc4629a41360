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
        let has_returns = content.contains('\r');
        Self {
            content: if has_returns {
                content.replace("\r\n", "\n").replace('\r', "\n")
            } else {
                content.into()
            },
            byte_order_mark: content.len() < text.len(),
            carriage_returns: has_returns && content.contains("\r\n"),
        }
    }

    /// Reads UTF-8, or UTF-16 with a byte order mark, which PowerShell writes.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let unit: fn([u8; 2]) -> u16 = match bytes {
            [0xff, 0xfe, ..] => u16::from_le_bytes,
            [0xfe, 0xff, ..] => u16::from_be_bytes,
            _ => {
                return str::from_utf8(bytes).map(Self::new).map_err(|error| {
                    let line = line_at(bytes, error.valid_up_to());
                    format!("line {line} is not UTF-8 text; a graph is a TOML file, saved as UTF-8")
                });
            }
        };
        let units: Vec<u16> = bytes[2..].as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units)
            .map(|text| Self::new(&text))
            .map_err(|_| "it is damaged; save it as UTF-8".into())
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
