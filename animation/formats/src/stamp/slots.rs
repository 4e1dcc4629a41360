//! Where each format holds its stamp: always in a place that other programs' readers pass over.
//!
//! | Format | Place | Written as |
//! |---|---|---|
//! | GLB | The end of the JSON chunk | Blanks |
//! | BVH | After the first `{` | Blanks, since BVH has no comments |
//! | FBX | The top-level `Creator` | Hexadecimal |
//! | NPZ, PNG, GIF | A comment at the end | Hexadecimal |
//! | MP4 | A `free` box at the end | Hexadecimal |

use std::ops::Range;

/// What the FBX writer gives as `Creator`. The file's offsets are absolute, so the room cannot be made afterwards.
pub(crate) const FBX_CREATOR: &str = "Kinegraph 00000000000000000000000000000000";

const COMMENT: &[u8] = FBX_CREATOR.as_bytes();
const NAME: &[u8] = b"Kinegraph ";
const DIGITS: usize = 32;
/// One for each bit: a space for 0, and a tab for 1.
const BLANKS: usize = 128;

const FBX_HEADER_BYTES: usize = 4096;
const GLB_FILE_LENGTH_AT: usize = 8;
const GLB_JSON_LENGTH_AT: usize = 12;
const GLB_JSON_AT: usize = 20;
const PNG_TEXT: &[u8] = b"tEXtSoftware\0";
const PNG_CRC_BYTES: usize = 4;
const PNG_END_BYTES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Glb,
    Bvh,
    Fbx,
    Zip,
    Png,
    Gif,
    Mp4,
}

impl Container {
    fn of(bytes: &[u8]) -> Option<Self> {
        let signatures: [(usize, &[u8], Self); 7] = [
            (0, b"glTF", Self::Glb),
            (0, b"HIERARCHY", Self::Bvh),
            (0, b"Kaydara FBX Binary", Self::Fbx),
            (0, b"PK", Self::Zip),
            (0, b"\x89PNG", Self::Png),
            (0, b"GIF8", Self::Gif),
            (4, b"ftyp", Self::Mp4),
        ];
        signatures
            .into_iter()
            .find(|(at, signature, _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(signature)))
            .map(|(.., container)| container)
    }

    fn uses_blanks(self) -> bool {
        matches!(self, Self::Glb | Self::Bvh)
    }
}

/// The bytes of one file that hold its stamp, if it has one.
pub(super) struct Slot {
    container: Container,
    range: Range<usize>,
}

impl Slot {
    /// Adds an empty slot to a file.
    pub fn make(bytes: &mut Vec<u8>) -> Option<Self> {
        let (at, room) = match Container::of(bytes)? {
            Container::Glb => {
                let end = glb_json_end(bytes)?;
                for at in [GLB_FILE_LENGTH_AT, GLB_JSON_LENGTH_AT] {
                    let length = word_at(bytes, at)?.checked_add(BLANKS as u32)?;
                    bytes[at..at + 4].copy_from_slice(&length.to_le_bytes());
                }
                (end, vec![b' '; BLANKS])
            }
            Container::Bvh => (after_first_brace(bytes)?, vec![b' '; BLANKS]),
            Container::Fbx => return Self::find(bytes),
            Container::Zip => {
                // An archive ends with the length of its comment.
                *bytes.last_chunk_mut()? = (COMMENT.len() as u16).to_le_bytes();
                (bytes.len(), COMMENT.to_vec())
            }
            Container::Png => {
                let length = (PNG_TEXT.len() - b"tEXt".len() + COMMENT.len()) as u32;
                let chunk = [&length.to_be_bytes()[..], PNG_TEXT, COMMENT, &[0; PNG_CRC_BYTES]].concat();
                (bytes.len().checked_sub(PNG_END_BYTES)?, chunk)
            }
            Container::Gif => {
                let extension = [&[0x21, 0xFE, COMMENT.len() as u8][..], COMMENT, &[0]].concat();
                (bytes.len() - 1, extension)
            }
            Container::Mp4 => {
                let length = (8 + COMMENT.len()) as u32;
                (bytes.len(), [&length.to_be_bytes()[..], b"free", COMMENT].concat())
            }
        };
        // Growing by itself, the vector would double.
        bytes.reserve_exact(room.len());
        bytes.splice(at..at, room);
        Self::find(bytes)
    }

    pub fn find(bytes: &[u8]) -> Option<Self> {
        let container = Container::of(bytes)?;
        let end = match container {
            Container::Glb => glb_json_end(bytes)?,
            Container::Bvh => after_first_brace(bytes)? + BLANKS,
            Container::Fbx => {
                let mut windows = bytes.windows(NAME.len()).take(FBX_HEADER_BYTES);
                windows.position(|window| window == NAME)? + COMMENT.len()
            }
            Container::Zip | Container::Mp4 => bytes.len(),
            Container::Png => bytes.len().checked_sub(PNG_CRC_BYTES + PNG_END_BYTES)?,
            // The comment's terminator and the file's follow.
            Container::Gif => bytes.len() - 2,
        };
        let length = if container.uses_blanks() { BLANKS } else { DIGITS };
        let range = end.checked_sub(length)?..end;
        (end <= bytes.len()).then_some(Self { container, range })
    }

    /// All of the file that the stamp vouches for.
    pub fn content<'a>(&self, bytes: &'a [u8]) -> Vec<&'a [u8]> {
        let before = &bytes[..self.range.start];
        let after = &bytes[self.range.end..];
        match self.container {
            Container::Png => vec![before, &after[PNG_CRC_BYTES..]],
            // Version control may change a text file's line ends, which is no edit.
            Container::Bvh => [before, after]
                .into_iter()
                .flat_map(|part| part.split(|&byte| byte == b'\r'))
                .collect(),
            _ => vec![before, after],
        }
    }

    pub fn write(&self, bytes: &mut [u8], stamp: u128) {
        bytes[self.range.clone()].copy_from_slice(self.spell(stamp).as_bytes());
        if self.container == Container::Png {
            let crc = png_crc(stamp);
            bytes[self.range.end..][..PNG_CRC_BYTES].copy_from_slice(&crc);
        }
    }

    pub fn read(&self, bytes: &[u8]) -> Option<u128> {
        let text = str::from_utf8(&bytes[self.range.clone()]).ok()?;
        let stamp = if self.container.uses_blanks() {
            u128::from_str_radix(&text.replace(' ', "0").replace('\t', "1"), 2)
        } else {
            u128::from_str_radix(text, 16)
        };
        let stamp = stamp.ok().filter(|&stamp| self.spell(stamp) == text)?;
        (self.container != Container::Png || bytes[self.range.end..].starts_with(&png_crc(stamp))).then_some(stamp)
    }

    fn spell(&self, stamp: u128) -> String {
        if self.container.uses_blanks() {
            format!("{stamp:0BLANKS$b}").replace('0', " ").replace('1', "\t")
        } else {
            format!("{stamp:0DIGITS$x}")
        }
    }
}

fn png_crc(stamp: u128) -> [u8; PNG_CRC_BYTES] {
    let digits = format!("{stamp:0DIGITS$x}");
    crc32fast::hash(&[PNG_TEXT, NAME, digits.as_bytes()].concat()).to_be_bytes()
}

fn word_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn glb_json_end(bytes: &[u8]) -> Option<usize> {
    let end = GLB_JSON_AT.checked_add(word_at(bytes, GLB_JSON_LENGTH_AT)? as usize)?;
    (end <= bytes.len()).then_some(end)
}

fn after_first_brace(bytes: &[u8]) -> Option<usize> {
    Some(bytes.iter().position(|&byte| byte == b'{')? + 1)
}
