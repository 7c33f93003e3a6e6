//! Text that has been put together and edited, and still knows where each part was written.

use crate::Error;
use std::{fmt::Write, ops::Range, sync::Arc};

/// The characters of a line that an excerpt shows on each side of the place.
const EXCERPT: usize = 100;

#[derive(Clone)]
pub(crate) struct File {
    pub name: Arc<str>,
    pub text: Arc<str>,
    /// What a `#line` adds to its line numbers.
    pub line_shift: i64,
    pub is_included: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Text {
    pub string: String,
    pieces: Vec<Piece>,
    pub files: Vec<File>,
}

#[derive(Clone)]
struct Piece {
    /// Where it starts in the string.
    start: usize,
    file: usize,
    origin: Range<usize>,
    /// Whether each byte is that of the origin.
    is_copy: bool,
}

/// Bytes, and what to put in their place.
pub(crate) type Edit = (Range<usize>, String);

impl Text {
    pub fn of(name: Arc<str>, text: Arc<str>, is_included: bool) -> Self {
        let pieces = vec![Piece { start: 0, file: 0, origin: 0..text.len(), is_copy: true }];
        Self { string: text.to_string(), pieces, files: vec![File { name, text, line_shift: 0, is_included }] }
    }

    /// Adds what stands for some bytes of a file.
    pub fn push(&mut self, text: &str, file: usize, origin: Range<usize>) {
        self.pieces.push(Piece { start: self.string.len(), file, origin, is_copy: false });
        self.string += text;
    }

    pub fn append(&mut self, other: Self) {
        self.string.push('\n');
        let (start, files) = (self.string.len(), self.files.len());
        let moved = |piece: Piece| Piece { start: start + piece.start, file: files + piece.file, ..piece };
        self.pieces.extend(other.pieces.into_iter().map(moved));
        self.files.extend(other.files);
        self.string += &other.string;
    }

    /// An edit inside an earlier one is dropped.
    pub fn edited(&self, mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|(range, _)| (range.start, !range.is_empty(), std::cmp::Reverse(range.end)));
        let (mut new, mut done) = (Self { files: self.files.clone(), ..Self::default() }, 0);
        for (range, replacement) in edits {
            if range.start >= done {
                self.copy(done..range.start, &mut new);
                let (file, origin) = self.origin(range.clone());
                new.push(&replacement, file, origin);
                done = range.end;
            }
        }
        self.copy(done..self.string.len(), &mut new);
        new
    }

    fn copy(&self, range: Range<usize>, to: &mut Self) {
        let pieces = self.pieces[self.piece_at(range.start)..].iter().take_while(|piece| piece.start < range.end);
        for piece in pieces {
            let skipped = range.start.saturating_sub(piece.start);
            let origin = piece.origin.start + if piece.is_copy { skipped } else { 0 }..piece.origin.end;
            let start = to.string.len() + piece.start + skipped - range.start;
            to.pieces.push(Piece { start, origin, ..*piece });
        }
        to.string += &self.string[range];
    }

    fn piece_at(&self, offset: usize) -> usize {
        self.pieces.partition_point(|piece| piece.start <= offset).saturating_sub(1)
    }

    fn origin(&self, range: Range<usize>) -> (usize, Range<usize>) {
        let piece = |offset| self.pieces.get(self.piece_at(offset));
        let (Some(first), Some(last)) = (piece(range.start), piece(range.end.saturating_sub(1).max(range.start)))
        else {
            return (0, 0..0);
        };
        let inside = |piece: &Piece, offset: usize| {
            piece.is_copy.then(|| (piece.origin.start + offset.saturating_sub(piece.start)).min(piece.origin.end))
        };
        let start = inside(first, range.start).unwrap_or(first.origin.start);
        let end = if first.file == last.file { inside(last, range.end).unwrap_or(last.origin.end) } else { start };
        (first.file, start..end.max(start))
    }

    /// The bytes of a line, counted from 1.
    pub fn line(&self, number: usize) -> Option<Range<usize>> {
        let mut lines = self.string.split_inclusive('\n');
        let start = lines.by_ref().take(number.checked_sub(1)?).map(str::len).sum();
        Some(start..start + lines.next()?.trim_end().len())
    }

    /// Adds an excerpt to an error whose span is in this text, and moves that span to the author's.
    pub fn explain(&self, mut error: Error) -> Error {
        if let Some(span) = error.span.take() {
            self.annotate(&mut error, span, "");
        }
        error
    }

    /// Adds an excerpt with a remark. The first in the source itself becomes the error's span.
    pub fn annotate(&self, error: &mut Error, span: Range<usize>, remark: &str) {
        let (file, span) = self.origin(span);
        if let Some(file) = self.files.get(file) {
            file.annotate(error, span, remark);
        }
    }
}

impl File {
    pub fn line_at(&self, offset: usize) -> i64 {
        self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as i64 + 1 + self.line_shift
    }

    pub fn annotate(&self, error: &mut Error, span: Range<usize>, remark: &str) {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(span.start));
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        let (line, column) = (self.line_at(span.start).to_string(), before.chars().count());
        let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
        let shown = before.chars().skip(column.saturating_sub(EXCERPT)).chain(after.chars().take(EXCERPT));
        let marked = after[..after.floor_char_boundary(span.len())].chars().count().clamp(1, EXCERPT);
        let (margin, indent) = (" ".repeat(line.len()), " ".repeat(column.min(EXCERPT)));
        let (name, shown) = (&self.name, shown.map(printable).collect::<String>());
        let marks = format!("{indent}{} {remark}", "^".repeat(marked));
        let column = column + 1;
        _ = write!(
            error.message,
            "\n{margin}--> {name}:{line}:{column}\n{line} | {shown}\n{margin} | {}",
            marks.trim_end()
        );
        if !self.is_included {
            error.span.get_or_insert(span);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_followed_back_through_edits_and_files() {
        let mut text = Text::of("a".into(), "one two\nthree four".into(), false).edited(vec![(0..7, "1".into())]);
        text.append(Text::of("b".into(), "\n\tfive".into(), true));
        let text = text.edited(vec![(2..2, "new ".into())]);
        let explain = |word: &str| {
            let start = text.string.find(word).unwrap();
            text.explain(error!(Invalid, "no").at(start..start + word.len()))
        };
        assert_eq!(explain("four").message, "no\n --> a:2:7\n2 | three four\n  |       ^^^^");
        assert_eq!([explain("four").span, explain("1").span, explain("five").span], [Some(14..18), Some(0..7), None]);
        assert!(explain("five").message.contains("b:2:2"));
    }
}
