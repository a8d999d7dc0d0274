//! Blobs, and the shards of a corpus.

use crate::{Blob, Result, imports};

impl Blob {
    /// Creates an empty blob. Only such a blob can be written.
    pub fn create() -> Self {
        Self(imports::blob_create())
    }

    pub fn size(self) -> usize {
        imports::blob_size(self.0) as usize
    }

    /// Fills `dst` with the bytes from `offset`.
    pub fn read(self, offset: usize, dst: &mut [u8]) {
        imports::read_blob(self.0, offset, dst)
    }

    /// Returns a copy of the whole blob.
    pub fn bytes(self) -> Vec<u8> {
        let mut data = vec![0; self.size()];
        self.read(0, &mut data);
        data
    }

    /// Writes `src` at `offset`, which is at most the blob's size.
    pub fn write(self, offset: usize, src: &[u8]) {
        imports::write_blob(self.0, offset, src)
    }

    pub fn append(self, src: &[u8]) {
        self.write(self.size(), src)
    }
}

const MAGIC: &[u8] = b"spshard1";
const HEADER: usize = MAGIC.len() + 4;
const ROW: usize = 6 * 4;
const MALFORMED: &str = "malformed shard";

/// A shard of the corpus, copied into memory.
pub struct Shard {
    data: Vec<u8>,
    parts: usize,
}

/// A document, or as much of a large one as its shard holds.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub text: &'a str,
    /// Where `text` starts in the document. Add it to the span of a hit.
    pub offset: usize,
}

impl Shard {
    pub fn open(blob: Blob) -> Result<Self> {
        let data = blob.bytes();
        let parts = number(&data, MAGIC.len()).filter(|_| data.starts_with(MAGIC));
        Ok(Self { parts: parts.ok_or(MALFORMED)?, data })
    }

    /// Returns the parts, in the order of their ids.
    pub fn parts(&self) -> impl Iterator<Item = Result<Part<'_>>> {
        (0..self.parts).map(|i| Ok(self.part(HEADER + i * ROW).ok_or(MALFORMED)?))
    }

    /// A field ends where the next one starts, and a text where the next row's does.
    fn part(&self, row: usize) -> Option<Part<'_>> {
        let column = |i: usize| number(&self.data, row + 4 * i);
        let text = |from, to| std::str::from_utf8(self.data.get(column(from)?..column(to)?)?).ok();
        Some(Part { id: text(0, 1)?, title: text(1, 2)?, text: text(3, 9)?, offset: column(4)? })
    }
}

fn number(data: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*data.get(at..)?.first_chunk()?) as usize)
}
