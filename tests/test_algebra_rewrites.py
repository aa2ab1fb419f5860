"""The rewrites on scripts of the algebra, and generators that never end."""

import random
from typing import Any

import pytest

from harness.process import Run, weft

DECLARATIONS = """
A := [
| id | kind | size |
|----|------|------|
| 1  | x    | 10   |
| 1  | x    | 10   |
| 2  | y    | 20.5 |
| 3  | x    |      |
| 4  | z    | 40   |
];
B := [
| id | kind | size |
|----|------|------|
| 2  | y    | 20.5 |
| 5  | x    | 50   |
];
Colours := [
| colour |
|--------|
| red    |
| blue   |
];
Big := { σ size > 15 (A) };
source Naturals from generator { name: "Naturals" };
source Primes from generator { name: "Primes" };
source Digits from generator { name: "Range", lo: "0", hi: "9" };
"""

RULES = [
    ("EXPR-002", 'π kind + ("a" + "b") → t (A)'),
    ("EXPR-003", "π id + 0 → a, size - 0 → b (A)"),
    ("EXPR-004", "π size * 1 → a (A)"),
    ("EXPR-004", "π id / 1 → a (A)"),
    ("EXPR-005", "π n * 0 → a (Digits)"),
    ("EXPR-006", "π -(-id) → a (A)"),
    ("EXPR-007", "π (id + 1) + 2 → a, 2 * id * 3 → b (A)"),
    ("EXPR-008", "π UCase(UCase(kind)) → a (A)"),
    ("EXPR-008", "π Abs(Abs(id)) → a (A)"),
    ("PRED-004", "σ id > 5 ∧ id < 3 (A)"),
    ("PRED-004", 'σ kind = "x" ∧ kind = "y" (A)'),
    ("PRED-005", "σ size > 15 ∧ size > 3 (A)"),
    ("PRED-006", "σ id > 1 ∧ id > 1 (A)"),
    ("SEL-008", "σ id > 1 (δ (A))"),
    *(("SEL-009", f"σ id > 1 (A {operator} B)") for operator in "∪∩−∆"),
    *(("SEL-010", f"σ id < 4 (A) {operator} σ size > 15 (A)") for operator in "∪∩−∆"),
    *(("SET-001", f"Big {operator} Big") for operator in "∪∩−∆"),
    *(("SET-002", f"Big {operator} A") for operator in "∪∩−∆"),
    ("SET-002", "A − Big"),
    ("SET-004", "π id (A) ∪ π id (B)"),
    ("SET-005", "(Colours × A) ∪ (Colours × B)"),
    ("PROD-001", "A × UNIT"),
    ("EMPTY-002", "σ id > 5 ∧ id < 3 (A) ⋈ B"),
    ("EMPTY-003", "A ⊎ σ id > 5 ∧ id < 3 (B)"),
    ("DIST-002", "γ kind, MAX(size) → most (δ (A))"),
    ("AGG-001", "γ kind, SUM(total) → total (γ kind, SUM(size) → total (A))"),
    ("NEST-001", "μ sizes (γ kind, COLLECT(size) → sizes (A))"),
    ("GEN-001", "σ n < 4 (Naturals)"),
    ("WINDOW-001", 'σ kind = "x" (WINDOW RANK() SORT size PER kind AS r (A))'),
    ("TOPK-001", 'σ kind = "x" (TOP 1 size PER kind (A))'),
    ("SESSION-001", 'σ kind = "x" (SESSIONIZE id GAP 1 PER kind AS s (A))'),
    ("DOWNSAMPLE-001", "σ id = 1 (DOWNSAMPLE t BY '1h' USING COUNT PER id "
                       "(π id, TIMESTAMP '2031-01-01T00:00:00Z' → t (A)))"),
    ("OPTIMIZE-001", 'σ kind = "x" (OPTIMIZE MAXIMIZE SUM(size) SUBJECT TO SUM(id) <= 1 PER kind (A))'),
    ("CLOSURE-001", "σ id = 1 (CLOSURE id, size (A))"),
    ("PATH-001", "σ size = 10 (PATH id, size HOPS 2 AS d (A))"),
    ("TRACE-001", "σ n = 1 (TRACE n, m VIA w MINIMIZE AS p (π n, n + 1 → m, 2 → w (Digits)))"),
    ("FIX-001", 'σ kind = "x" (FIX R (A, π id + 1, kind, size (σ id < 3 (R))))'),
    ("FIX-002", "B ⨝ id = n (CLOSURE n, m (π n, n + 1 → m (Digits)))"),
]

ENDED = [
    ("σ n < 3 (Naturals)", [0, 1, 2]),
    ("σ 2.5 ≥ n (Naturals)", [0, 1, 2]),
    ("σ n = 2 + 5 (Naturals)", [7]),
    ("σ n < -1 (Naturals)", []),
    ("σ n IN {9, 3} (Naturals)", [3, 9]),
    ("σ n BETWEEN 10 AND 14 ∨ n < 3 (Primes)", [2, 11, 13]),
    ("γ COUNT(*) → c (σ n < 100 (Primes))", [25]),
    ("γ SUM(n) → s (λ 4 (Primes))", [17]),
    ("σ m ≤ 1 (δ (π n → m (Naturals ⊎ Naturals)))", [0, 1]),
    ("σ n < 6 (Naturals) − σ n < 9 (Primes)", [0, 1, 4]),
    ("σ n < 2 (Naturals) ∆ σ n < 4 (Naturals)", [2, 3]),
    ("π id (σ n < 3 (B ⨝ id = n Naturals))", [2]),
    ("π id (λ 2 (B ⨝ id = n Naturals))", [2, 5]),
    ("π id (λ 2 (Naturals ⨝ id = n B))", [2, 5]),
    ("λ 3 (Naturals ▷ id = n B)", [0, 1, 3]),
]

REFUSED = [
    "τ n (Naturals)",
    "λ 3 (τ n DESC (Primes))",
    "δ (Naturals)",
    "γ COUNT(*) → c (σ n > 3 (Naturals))",
    "γ COUNT(*) → c (σ n < 3 ∨ n > 5 (Naturals))",
    "Naturals ∩ Digits",
    "Naturals × Primes",
    "B ▷ id = n Naturals",
]

WITH_AND_WITHOUT_RULES = pytest.mark.parametrize("options", [[], ["--no-optimize"]])


def ask(query: str, *options: str) -> Run:
    return weft(f"{DECLARATIONS}query {{ {query} }};", "--lang=algebra", *options)


def rules(query: str, *options: str) -> Any:
    return ask(query, "--explain", "--format=json", *options).json()["rules"]


@pytest.mark.parametrize("code, query", RULES)
def test_rule_fires_and_keeps_the_answer(code: str, query: str) -> None:
    assert code in rules(query) and code not in rules(query, "--disable-rule", code)
    assert sorted(ask(query).rows()) == sorted(ask(query, "--no-optimize").rows())


@WITH_AND_WITHOUT_RULES
@pytest.mark.parametrize("query, numbers", ENDED)
def test_generator_ends(query: str, numbers: list[int], options: list[str]) -> None:
    assert sorted(int(n) for (n,) in ask(query, "--timeout=20s", *options).rows()) == numbers


@WITH_AND_WITHOUT_RULES
@pytest.mark.parametrize("query", REFUSED)
def test_waiting_for_all_of_a_generator_is_refused(query: str, options: list[str]) -> None:
    result = ask(query, "--explain", *options)
    assert result.status != 0 and "unbounded" in result.err


def test_bound_does_not_pass_a_limit() -> None:
    assert ask("σ n < 4 (λ 2, 5 (Naturals))").rows() == [["2"], ["3"]]


class Generator:
    """Expressions with the heading of A, made of the shapes that the rules look for."""

    def __init__(self, seed: int) -> None:
        self.pick = random.Random(seed).choice

    def value(self, depth: int) -> str:
        if depth == 0:
            return self.pick(["id", "size"])
        x, number, sign = self.value(depth - 1), self.pick(["0", "1", "2", "0.5", "-1"]), self.pick("+-*")
        return self.pick([x, f"({x} {sign} {number})", f"({number} {sign} {x})", f"(-{x})", f"Abs({x})", f"({x} / 1)"])

    def test(self, depth: int) -> str:
        if depth == 0:
            return f"{self.value(0)} {self.pick('<≤>≥=≠')} {self.pick(['1', '2', '3.5', '10', '20.5'])}"
        p, q = self.test(depth - 1), self.test(depth - 1)
        return self.pick([p, f"({p} ∧ {q})", f"({q} ∧ {p})", f"({p} ∨ {q})", f"¬({p})"])

    def relation(self, depth: int) -> str:
        if depth == 0:
            return self.pick("AAAB")
        r, operator, project = self.relation(depth - 1), self.pick("∪∩−∆⊎"), f"π {self.value(2)} → id, kind, size"
        return self.pick([
            f"σ {self.test(2)} ({r})",
            f"δ ({r})",
            f"({r}) {operator} ({self.relation(depth - 1)})",
            f"({r}) {operator} σ {self.test(1)} ({r})",
            f"{project} (σ {self.test(1)} ({r})) {operator} {project} (σ {self.test(1)} ({r}))",
            f"γ id, kind, {self.pick(['MIN', 'SUM', 'COUNT'])}(size) → size ({r})",
            f"μ size (γ id, kind, COLLECT(size) → size ({r}))",
            f"({r}) {self.pick('⋉▷')} id = other π id → other ({self.relation(depth - 1)})",
            f"(π id (A) × π kind, size ({r})) ∪ (π id (A) × π kind, size (B))",
        ])


def test_random_queries_agree_with_no_rules() -> None:
    generator = Generator(seed=1)
    for query in (generator.relation(depth) for depth in [1, 2, 3] * 40):
        assert sorted(ask(query).rows()) == sorted(ask(query, "--no-optimize").rows()), query
