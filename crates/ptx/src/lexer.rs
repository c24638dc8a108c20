//! The tokens of PTX.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum Token {
    /// A name, an opcode or the sink `_`.
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*|%[A-Za-z0-9_$]+")]
    Word,
    /// A directive, a modifier or a component, with its dot.
    #[regex(r"\.[A-Za-z0-9_]+(::[A-Za-z0-9_]+)*")]
    Dotted,
    #[regex(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|[0-9]+)U?")]
    Integer,
    #[regex(r"0[fF][0-9a-fA-F]{8}")]
    SingleBits,
    #[regex(r"0[dD][0-9a-fA-F]{16}")]
    DoubleBits,
    #[regex(r"[0-9]+(\.[0-9]*([eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)")]
    Decimal,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    String,
    #[regex(r"[-+*/%&|^~!<>=?:;,@(){}\[\]]|<<|>>|<=|>=|==|!=|&&|\|\|")]
    Punctuation,
    /// Text that is no token.
    Stray,
    End,
}

/// The value of a [`Token::Integer`], if it fits 64 bits.
pub fn integer_value(text: &str) -> Option<u64> {
    let text = text.trim_end_matches('U');
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

/// The content of a [`Token::String`]. Compilers write the bytes outside ASCII as octal escapes.
pub fn string_value(text: &str) -> String {
    let mut input = text[1..text.len() - 1].bytes().peekable();
    let mut bytes = Vec::new();
    while let Some(byte) = input.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let digits = std::iter::from_fn(|| input.next_if(|digit| (b'0'..=b'7').contains(digit))).take(3);
        let octal = digits.map(|digit| digit - b'0').reduce(|value, digit| value << 3 | digit);
        bytes.extend(octal.or_else(|| input.next()));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
