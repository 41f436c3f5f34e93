//! A place in the binary log.

/// Later places are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The number that ends the file's name.
    pub file: u64,
    pub offset: u64,
}

impl Position {
    pub fn new(file_name: &str, offset: u64) -> Option<Self> {
        Some(Self { file: file_name.rsplit_once('.')?.1.parse().ok()?, offset })
    }

    /// An event says where it ends in 32 bits, and a large transaction can make a file longer than that.
    pub fn moved_to(self, low_bits: u32) -> Self {
        Self { offset: self.offset + u64::from(low_bits.wrapping_sub(self.offset as u32)), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::Position;

    #[test]
    fn places_keep_their_order_past_four_gigabytes_and_a_million_files() {
        let near_the_end = Position::new("log.999999", u64::from(u32::MAX) - 10).unwrap();

        assert_eq!(near_the_end.moved_to(5).offset, (1 << 32) + 5);
        assert!(near_the_end.moved_to(5) < Position::new("log.1000000", 4).unwrap());
    }
}
