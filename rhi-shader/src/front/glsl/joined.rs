//! A backslash joins two lines before anything else is read, even inside a word, a number or a comment's marks.

pub(super) struct Joined {
    pub text: String,
    /// For each joint, its place in `text` and the bytes that have been left out up to there.
    joints: Vec<(usize, usize)>,
}

impl Joined {
    pub fn of(written: &str) -> Self {
        let (mut text, mut joints, mut kept) = (String::with_capacity(written.len()), Vec::new(), 0);
        for (at, _) in written.match_indices('\\') {
            let length = match written.as_bytes()[at + 1..] {
                [b'\r', b'\n', ..] => 3,
                [b'\r' | b'\n', ..] => 2,
                _ => continue,
            };
            text.push_str(&written[kept..at]);
            kept = at + length;
            joints.push((text.len(), kept - text.len()));
        }
        text.push_str(&written[kept..]);
        Self { text, joints }
    }

    /// Where an offset of `text` is in what was written.
    pub fn origin(&self, offset: usize) -> usize {
        let before = &self.joints[..self.joints.partition_point(|&(place, _)| place <= offset)];
        offset + before.last().map_or(0, |&(_, left_out)| left_out)
    }
}
