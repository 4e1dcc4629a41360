//! Reading the usual graph file straight from TOML's tokens, several times as fast as through a document.
//!
//! It takes `format`, then nodes as `[nodes.name]` tables or as one-line tables under `[nodes]`. At anything else, a
//! fault included, it gives up, and the full parser decides. Test: `agrees_with_the_full_parser`.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use toml_parser::decoder::{Encoding, ScalarKind};
use toml_parser::lexer::{Lexer, TokenKind};
use toml_parser::{ParseError, Raw, Span};

use super::FORMAT;
use super::diagnostic::Place;
use super::literal::Literal;
use super::source::{Field, Source, Written, WrittenNode, can_name_a_node};

/// Each key is compared with those before it.
const MOST_FIELDS: usize = 64;
/// A list of points.
const DEEPEST_LIST: usize = 2;

pub(super) fn read(text: &str) -> Option<Source<'_>> {
    let mut reader = Reader {
        text,
        lexer: toml_parser::Source::new(text).lex(),
        kind: TokenKind::Eof,
        span: 0..0,
    };
    reader.advance();
    reader.skip_blank_lines()?;
    let format = reader.field()?;
    require(format.key == "format" && matches!(format.value, Some(Written::Toml(Literal::Integer(FORMAT)))))?;
    reader.end_line()?;
    let mut nodes = Vec::new();
    let mut is_first_header = true;
    while reader.kind != TokenKind::Eof {
        match reader.header()? {
            Some((name, place)) => nodes.push(WrittenNode {
                name,
                place,
                fields: reader.table()?,
            }),
            None if is_first_header => reader.one_line_nodes(&mut nodes)?,
            None => return None,
        }
        is_first_header = false;
    }
    require(nodes.iter().all(|node| can_name_a_node(node.name)))?;
    Some(Source::of(nodes)).filter(Source::has_distinct_names)
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// It stands on a token that is not white space.
struct Reader<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    kind: TokenKind,
    span: Range<usize>,
}

impl<'a> Reader<'a> {
    /// The node that it names, or `None` for `[nodes]`.
    fn header(&mut self) -> Option<Option<(&'a str, Place<'a>)>> {
        require(self.take(TokenKind::LeftSquareBracket) && self.key()?.0 == "nodes")?;
        let node = if self.take(TokenKind::Dot) {
            Some(self.key()?)
        } else {
            None
        };
        require(self.take(TokenKind::RightSquareBracket))?;
        self.end_line().map(|()| node)
    }

    fn is_in_table(&self) -> bool {
        !matches!(self.kind, TokenKind::LeftSquareBracket | TokenKind::Eof)
    }

    fn table(&mut self) -> Option<Vec<Field<'a>>> {
        let mut fields = Vec::new();
        while self.is_in_table() {
            self.add_field(&mut fields)?;
            self.end_line()?;
        }
        Some(fields)
    }

    fn one_line_nodes(&mut self, nodes: &mut Vec<WrittenNode<'a>>) -> Option<()> {
        while self.is_in_table() {
            let (name, place) = self.key()?;
            let mut fields = Vec::new();
            require(self.take(TokenKind::Equals) && self.take(TokenKind::LeftCurlyBracket))?;
            self.add_field(&mut fields)?;
            while self.take(TokenKind::Comma) {
                self.add_field(&mut fields)?;
            }
            require(self.take(TokenKind::RightCurlyBracket))?;
            self.end_line()?;
            nodes.push(WrittenNode { name, place, fields });
        }
        Some(())
    }

    fn add_field(&mut self, fields: &mut Vec<Field<'a>>) -> Option<()> {
        let field = self.field()?;
        require(fields.len() < MOST_FIELDS && fields.iter().all(|earlier| earlier.key != field.key))?;
        fields.push(field);
        Some(())
    }

    fn field(&mut self) -> Option<Field<'a>> {
        let (key, key_place) = self.key()?;
        require(self.take(TokenKind::Equals))?;
        let (value, span) = self.value(0)?;
        Some(Field {
            key,
            key_place,
            value: Some(Written::Toml(value)),
            place: Place::File(span),
        })
    }

    fn key(&mut self) -> Option<(&'a str, Place<'a>)> {
        require(self.kind == TokenKind::Atom || self.kind.encoding().is_some())?;
        let mut key = "";
        let mut fault = None::<ParseError>;
        let span = self.span.clone();
        self.raw(&span, self.kind.encoding()).decode_key(&mut key, &mut fault);
        self.advance();
        fault.is_none().then_some((key, Place::File(span)))
    }

    fn value(&mut self, depth: usize) -> Option<(Literal<'a>, Range<usize>)> {
        let start = self.span.start;
        if !self.take(TokenKind::LeftSquareBracket) {
            return self.scalar();
        }
        require(depth < DEEPEST_LIST)?;
        let mut items = Vec::with_capacity(3);
        self.skip_blank_lines()?;
        while self.kind != TokenKind::RightSquareBracket {
            items.push(self.value(depth + 1)?);
            self.skip_blank_lines()?;
            require(self.take(TokenKind::Comma) || self.kind == TokenKind::RightSquareBracket)?;
            self.skip_blank_lines()?;
        }
        let span = start..self.span.end;
        self.advance();
        Some((Literal::List(items), span))
    }

    fn scalar(&mut self) -> Option<(Literal<'a>, Range<usize>)> {
        let mut span = self.span.clone();
        let encoding = self.kind.encoding();
        require(self.kind == TokenKind::Atom || encoding.is_some())?;
        self.advance();
        // The lexer splits a number at its point.
        while encoding.is_none() && matches!(self.kind, TokenKind::Atom | TokenKind::Dot) && self.span.start == span.end
        {
            span.end = self.span.end;
            self.advance();
        }
        let mut text = Cow::Borrowed("");
        let mut fault = None::<ParseError>;
        let literal = match self.raw(&span, encoding).decode_scalar(&mut text, &mut fault) {
            ScalarKind::String => Literal::Text(text),
            ScalarKind::Boolean(flag) => Literal::Flag(flag),
            ScalarKind::Integer(radix) => Literal::Integer(i64::from_str_radix(&text, radix.value()).ok()?),
            ScalarKind::Float => Literal::Number(text.parse().ok().filter(|number: &f64| number.is_finite())?),
            ScalarKind::DateTime => return None,
        };
        fault.is_none().then_some((literal, span))
    }

    fn end_line(&mut self) -> Option<()> {
        require(matches!(
            self.kind,
            TokenKind::Newline | TokenKind::Comment | TokenKind::Eof
        ))?;
        self.skip_blank_lines()
    }

    fn skip_blank_lines(&mut self) -> Option<()> {
        let mut fault = None::<ParseError>;
        loop {
            match self.kind {
                TokenKind::Newline => self.raw(&self.span, None).decode_newline(&mut fault),
                TokenKind::Comment => self.raw(&self.span, None).decode_comment(&mut fault),
                _ => return require(fault.is_none()),
            }
            self.advance();
        }
    }

    fn take(&mut self, kind: TokenKind) -> bool {
        let is_there = self.kind == kind;
        if is_there {
            self.advance();
        }
        is_there
    }

    fn advance(&mut self) {
        (self.kind, self.span) = match self.lexer.find(|token| token.kind() != TokenKind::Whitespace) {
            Some(token) => (token.kind(), token.span().start()..token.span().end()),
            None => (TokenKind::Eof, self.text.len()..self.text.len()),
        };
    }

    fn raw(&self, span: &Range<usize>, encoding: Option<Encoding>) -> Raw<'a> {
        Raw::new_unchecked(
            &self.text[span.clone()],
            encoding,
            Span::new_unchecked(span.start, span.end),
        )
    }
}
