//! FBX's tree of records, and its binary container.

use std::io::Cursor;
use std::rc::Rc;

use fbxcel::low::FbxVersion;
use fbxcel::writer::v7400::binary::{self, FbxFooter, Writer};

use crate::error::{Result, error};
use crate::write::file_buffer;

/// Autodesk's reader checks the footer against the file's id and creation time. These three belong together.
pub(super) const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
pub(super) const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();

macro_rules! fields {
    ($($variant:ident($type:ty)),*) => {
        pub(super) enum Field {
            $($variant($type)),*
        }
        $(impl From<$type> for Field {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        })*
    };
}

fields!(
    Int(i32),
    Long(i64),
    Double(f64),
    Text(String),
    Bytes(Vec<u8>),
    Ints(Vec<i32>),
    Longs(Rc<[i64]>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>)
);

impl From<&str> for Field {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

pub(super) struct Record {
    pub name: &'static str,
    pub fields: Vec<Field>,
    pub children: Vec<Record>,
}

/// A record with no children: its name, then its fields.
macro_rules! record {
    ($name:expr $(, $field:expr)* $(,)?) => {
        $crate::fbx::write::tree::Record { name: $name, fields: vec![$($field.into()),*], children: Vec::new() }
    };
}
pub(super) use record;

impl Record {
    pub(super) fn with(mut self, children: impl IntoIterator<Item = Record>) -> Self {
        self.children.extend(children);
        self
    }

    /// At least as many bytes as it takes in the file.
    fn size(&self) -> usize {
        let field = |field: &Field| match field {
            Field::Int(_) | Field::Long(_) | Field::Double(_) => 0,
            Field::Text(text) => text.len(),
            Field::Bytes(bytes) => bytes.len(),
            Field::Ints(values) => size_of_val(&values[..]),
            Field::Longs(values) => size_of_val(&values[..]),
            Field::Floats(values) => size_of_val(&values[..]),
            Field::Doubles(values) => size_of_val(&values[..]),
        };
        let fields = self.fields.iter().map(|it| 13 + field(it));
        26 + self.name.len() + fields.chain(self.children.iter().map(Self::size)).sum::<usize>()
    }

    fn write(self, writer: &mut Writer<Cursor<Vec<u8>>>) -> binary::Result<()> {
        let mut fields = writer.new_node(self.name)?;
        for field in self.fields {
            match field {
                Field::Int(value) => fields.append_i32(value),
                Field::Long(value) => fields.append_i64(value),
                Field::Double(value) => fields.append_f64(value),
                Field::Text(text) => fields.append_string_direct(&text),
                Field::Bytes(bytes) => fields.append_binary_direct(&bytes),
                Field::Ints(values) => fields.append_arr_i32_from_iter(None, values),
                Field::Longs(values) => fields.append_arr_i64_from_iter(None, values.iter().copied()),
                Field::Floats(values) => fields.append_arr_f32_from_iter(None, values),
                Field::Doubles(values) => fields.append_arr_f64_from_iter(None, values),
            }?;
        }
        self.children.into_iter().try_for_each(|child| child.write(writer))?;
        writer.close_node()
    }
}

pub(super) fn to_bytes(records: Vec<Record>) -> Result<Vec<u8>> {
    let buffer = file_buffer(1000 + records.iter().map(Record::size).sum::<usize>(), "an FBX")?;
    let attempt = || {
        let mut writer = Writer::new(Cursor::new(buffer), FbxVersion::V7_4)?;
        records.into_iter().try_for_each(|record| record.write(&mut writer))?;
        writer.finalize(&FbxFooter {
            unknown1: Some(&FOOTER_ID),
            ..FbxFooter::default()
        })
    };
    attempt()
        .map(Cursor::into_inner)
        .map_err(|cause| error!("it does not fit in an FBX file: {cause}"))
}
