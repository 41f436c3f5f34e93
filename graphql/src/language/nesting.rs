//! Measures a document, or JSON, before any parser sees it. A parser recurses once for each bracket, and
//! a few thousand of them would overflow its stack and abort the process.

use crate::error::{Error, Result};

/// A longer name is no name of this schema, and is costly to suggest corrections for.
const LONGEST_NAME: usize = 1024;

/// Refuses text that nests too deeply or has too many tokens. Brackets in strings and comments do not
/// count. Returns the number of tokens.
pub fn check(text: &[u8], max_depth: usize, max_tokens: usize) -> Result<usize> {
    let too_complex = |problem: String| Err(Error::too_complex(problem));
    let (mut rest, mut depth, mut tokens) = (text, 0_usize, 0);
    while let Some((&byte, after)) = rest.split_first() {
        let length = match byte {
            b' ' | b'\t' | b'\n' | b'\r' | b',' => {
                rest = after;
                continue;
            }
            b'#' => span(rest, |byte| !matches!(byte, b'\n' | b'\r')),
            // async-graphql reads an unclosed block string as an empty string and the start of another.
            b'"' => rest
                .strip_prefix(b"\"\"\"")
                .and_then(block_string)
                .map_or_else(|| 1 + string(after), |length| 3 + length),
            b'{' | b'[' | b'(' => {
                depth += 1;
                1
            }
            b'}' | b']' | b')' => {
                depth = depth.saturating_sub(1);
                1
            }
            _ => match span(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                length if length > LONGEST_NAME => {
                    return too_complex(format!("a name has over {LONGEST_NAME} characters"));
                }
                length => length.max(1),
            },
        };
        tokens += 1;
        if depth > max_depth {
            return too_complex(format!("the request nests more than {max_depth} levels deep"));
        }
        if tokens > max_tokens {
            return too_complex(format!("the request has more than {max_tokens} tokens"));
        }
        rest = rest.get(length..).unwrap_or_default();
    }
    Ok(tokens)
}

fn span(text: &[u8], continues: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|byte| !continues(*byte)).unwrap_or(text.len())
}

/// The length up to and including the closing quote.
fn string(text: &[u8]) -> usize {
    let mut at = 0;
    while let Some(&byte) = text.get(at).filter(|byte| **byte != b'"') {
        at += if byte == b'\\' { 2 } else { 1 };
    }
    at + 1
}

fn block_string(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        match text.get(at..)? {
            [b'\\', b'"', b'"', b'"', ..] => at += 4,
            [b'"', b'"', b'"', ..] => return Some(at + 3),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use async_graphql::parser::{parse_query, types::Selection};
    use async_graphql_value::Value;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn depth(value: &Value) -> usize {
        if let Value::List(items) = value {
            1 + items.iter().map(depth).max().unwrap_or(0)
        } else {
            0
        }
    }

    /// Lists, with brackets and quotes in all the places where they do not count.
    fn value() -> impl Strategy<Value = String> {
        let leaves = [
            "1",
            "\"\"",
            r#""[\"[""#,
            r#""\\""#,
            r#""""[" \""" [""""#,
            "# [\"\n1",
            "#]\r1",
            r#""""a""#,
        ];
        let leaf = prop::sample::select(leaves.to_vec()).prop_map(str::to_owned);
        leaf.prop_recursive(8, 40, 4, |inner| {
            prop::collection::vec(inner, 0..4).prop_map(|items| format!("[{}]", items.join(" ")))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_guard_sees_the_depth_that_the_parser_does(value in value()) {
            let text = format!("{{ a(b: {value}) }}");
            if let Ok(document) = parse_query(&text) {
                let (_, operation) = document.operations.iter().next().unwrap();
                let Selection::Field(field) = &operation.node.selection_set.node.items[0].node else { unreachable!() };
                let depth = 2 + depth(&field.node.arguments[0].1.node);
                prop_assert!(check(text.as_bytes(), depth, usize::MAX).is_ok());
                prop_assert!(check(text.as_bytes(), depth - 1, usize::MAX).is_err());
            }
        }

        #[test]
        fn any_bytes_within_the_limits_pass(bytes: Vec<u8>) {
            prop_assert!(check(&bytes, bytes.len(), bytes.len()).is_ok());
        }
    }
}
