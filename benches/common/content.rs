//! Text like an agent's. `QUIRE_BENCH_SEED` gives other text of the same size.

use fastrand::Rng;

const NOUNS: [&str; 12] = [
    "basket", "invoice", "ledger", "price", "coupon", "parcel", "stock", "refund", "address", "tax", "receipt", "order",
];
const OTHERS: [&str; 14] =
    ["the", "a", "holds", "drops", "adds", "unless", "once", "its", "rounds", "from", "by", "checks", "is", "so"];

pub struct Writer(Rng);

impl Default for Writer {
    fn default() -> Self {
        Self(Rng::with_seed(super::setting("QUIRE_BENCH_SEED", 1)))
    }
}

impl Writer {
    pub fn noun(&mut self) -> &'static str {
        NOUNS[self.0.usize(..NOUNS.len())]
    }

    pub fn words(&mut self, count: usize) -> String {
        let word = |_| if self.0.bool() { self.noun() } else { OTHERS[self.0.usize(..OTHERS.len())] };
        (0..count).map(word).collect::<Vec<_>>().join(" ")
    }

    pub fn code(&mut self, lines: usize) -> String {
        let line = |number: usize| match number % 5 {
            0 => format!("// {}\n", self.words(7)),
            1 => format!(
                "fn {}_{number}({}: &mut Vec<Cents>, rate: f64) -> Option<Cents> {{\n",
                self.noun(),
                self.noun()
            ),
            2 => {
                format!("    let {} = lookup(\"{}\")?.checked_mul({})?;\n", self.noun(), self.words(3), self.0.u16(..))
            }
            3 => format!("    {0}.retain(|entry| entry.0 > {1}); {0}.last().copied()\n", self.noun(), self.0.u8(..)),
            _ => "}\n".to_owned(),
        };
        (0..lines).map(line).collect()
    }

    pub fn table(&mut self, rows: usize) -> String {
        let row = |_| format!("| **{}** | {} | {} |\n", self.noun(), self.words(7), self.0.u16(..));
        format!("| what | why | cents |\n|---|---|--:|\n{}", (0..rows).map(row).collect::<String>())
    }

    pub fn markdown(&mut self, bytes: usize) -> String {
        let mut text = String::new();
        while text.len() < bytes {
            text += &match self.0.u8(..6) {
                0 => format!("### {}\n\n", self.words(4)),
                1 => format!("1. {}\n2. {}\n3. {}\n\n", self.words(12), self.words(16), self.words(9)),
                2 => format!("```rust\n{}```\n\n", self.code(15)),
                3 => format!("{}\n", self.table(4)),
                _ => format!("{} `{}` {}, *{}*.\n\n", self.words(20), self.noun(), self.words(18), self.words(2)),
            };
        }
        text
    }
}
